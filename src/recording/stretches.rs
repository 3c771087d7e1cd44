//! The files of a recording.

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::format;

const EXTENSION: &str = "rec";

/// Whether `path` is a stretch, or a folder with stretches in it.
pub(crate) fn is_recording(path: &Path) -> bool {
    if path.is_dir() {
        stretches_in(path).is_ok_and(|stretches| !stretches.is_empty())
    } else {
        path.is_file() && format::has_magic(path)
    }
}

/// The stretches in a folder, with their numbers, oldest first.
pub(super) fn stretches_in(folder: &Path) -> io::Result<Vec<(u64, PathBuf)>> {
    let mut stretches = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        let number = path.file_stem().and_then(|stem| stem.to_str()?.parse::<u32>().ok());
        if let Some(number) = number.filter(|_| path.extension().is_some_and(|ending| ending == EXTENSION)) {
            stretches.push((number.into(), path));
        }
    }
    stretches.sort();
    Ok(stretches)
}

pub(super) fn stretch_name(number: u64) -> String {
    format!("{number:06}.{EXTENSION}")
}

/// Whether `path` is a stretch, not a link to one or another program's file, and was last written `age` ago or more.
pub(super) fn has_expired(path: &Path, age: Duration) -> bool {
    let written =
        path.symlink_metadata().ok().filter(Metadata::is_file).and_then(|file| file.modified().ok());
    written.and_then(|time| time.elapsed().ok()).is_some_and(|elapsed| elapsed >= age)
        && format::has_magic(path)
}
