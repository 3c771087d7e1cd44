//! Recordings: exactly the frames that a live pipeline used, so that a replay gives the same commands.
//!
//! A pipeline's commands depend on every frame since its last reset. A recording is therefore a folder of
//! stretches, each a file that runs from one reset to the next. While nobody plays, the recorder asks for a
//! reset every few seconds, and a stretch in which nothing happened is deleted.

mod format;
mod labelled;
mod playback;
mod recorder;
mod take;
#[cfg(test)]
mod tests;
mod writer;

use std::io;
use std::path::{Path, PathBuf};

#[cfg(fuzzing)]
pub(crate) use format::fuzz as fuzz_recording;
pub(crate) use labelled::LabelledSet;
pub(crate) use playback::{Cues, Playback};
pub(crate) use recorder::{Next, RecordArgs, Recorder, SizeCap};
pub(crate) use take::Take;
pub(crate) use writer::Keep;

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
fn stretches_in(folder: &Path) -> io::Result<Vec<(u64, PathBuf)>> {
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

fn stretch_name(number: u64) -> String {
    format!("{number:06}.{EXTENSION}")
}
