//! roshambot.toml: the defaults that flags override, and each hand's calibration.

mod read;
mod table;
mod write;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, ensure};

use crate::hand::{Calibration, HandKind, HandSpec};
use crate::pipeline::Tuning;
use crate::text;
use crate::usage::UsageError;

pub(crate) use write::save_calibration;

/// Where settings are looked for when no file is named.
pub(crate) const DEFAULT_PATH: &str = "roshambot.toml";
const VERSION: i64 = 1;
/// Every kind of hand together takes a tenth of this.
const MAX_BYTES: u64 = 64 * 1024;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Settings {
    /// As `--camera` takes it.
    pub camera: Option<String>,
    pub hand: HandSpec,
    pub tuning: Tuning,
    hands: BTreeMap<HandKind, Calibration>,
}

impl Settings {
    /// Reads `path`, which must exist, or else ./roshambot.toml, which need not.
    pub fn load(path: Option<&Path>) -> anyhow::Result<Self> {
        let file = path.unwrap_or(Path::new(DEFAULT_PATH));
        let text = read_text(file)?;
        ensure!(
            text.is_some() || path.is_none(),
            "the settings file {} does not exist; check the path, or leave `--settings` out",
            file.display()
        );
        Ok(read::parse(&text.unwrap_or_default(), file)?)
    }

    /// The hand to use: the flag's if there is one. A flag that names only the kind of the stored hand
    /// gets the stored port.
    pub fn choose_hand(&self, flag: Option<HandSpec>) -> HandSpec {
        flag.filter(|flag| flag.port.is_some() || flag.kind != self.hand.kind)
            .unwrap_or_else(|| self.hand.clone())
    }

    pub fn calibration(&self, kind: HandKind) -> Calibration {
        self.hands.get(&kind).cloned().unwrap_or_else(|| Calibration::preset(kind))
    }
}

/// `None` if there is no such file.
fn read_text(path: &Path) -> anyhow::Result<Option<String>> {
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        result => result.with_context(|| format!("cannot read the settings file {}", path.display()))?,
    };
    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        UsageError(format!(
            "{} is over {} KiB, so it is not a settings file",
            path.display(),
            MAX_BYTES / 1024
        ))
    );
    Ok(Some(text::decode(&bytes)))
}

/// Reads `data` as settings. Whatever is accepted must keep every pose within the mechanism.
#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz(data: &[u8]) {
    let Ok(settings) = read::parse(&text::decode(data), Path::new(DEFAULT_PATH)) else { return };
    for joint in settings.hands.values().flat_map(|calibration| &calibration.joints) {
        let (low, high) = joint.limits();
        assert!(joint.range.0 <= low && (low..=high).contains(&joint.ready) && high <= joint.range.1);
    }
}

#[cfg(test)]
mod tests;
