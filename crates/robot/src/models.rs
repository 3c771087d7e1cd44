//! Reads the networks from a folder, or takes the built-in ones.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::Context;
use roshambot_core::models::{Models, Role};
use roshambot_core::network::MAX_FILE_BYTES;
use roshambot_models::{FINDER, FORECASTER, READER};

/// In the order of [`Role`].
static BUILT_IN: [&[u8]; 3] = [FINDER, READER, FORECASTER];

/// Touches no file unless it is given a `folder`.
pub fn load(folder: Option<&Path>) -> anyhow::Result<Models> {
    let Some(folder) = folder else {
        return Ok(Models::from_onnx(|role| BUILT_IN[role as usize]).map_err(|(_, error)| error)?);
    };
    let path = |role: Role| folder.join(role.name()).with_extension("onnx");
    let needed = |role| {
        let remedy = "--model names a folder with finder.onnx and reader.onnx";
        read(&path(role)).with_context(|| format!("cannot read {}; {remedy}", path(role).display()))
    };
    // Folders of model format 1 have no forecaster, and neither has one that was tuned for a venue.
    let forecaster = match path(Role::Forecaster).exists() {
        true => needed(Role::Forecaster)?,
        false => BUILT_IN[Role::Forecaster as usize].to_vec(),
    };
    let files = [needed(Role::Finder)?, needed(Role::Reader)?, forecaster];
    Models::from_onnx(|role| &files[role as usize])
        .or_else(|(role, error)| Err(error).with_context(|| format!("cannot use {}", path(role).display())))
}

/// Reads one byte past the limit, so that a larger file is refused without being read whole.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[test]
fn the_built_in_networks_were_trained_together() {
    assert_eq!(load(None).unwrap().were_trained_together(), Some(true));
}
