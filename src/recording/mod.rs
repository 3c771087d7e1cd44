//! Recordings: exactly the frames that a live pipeline used, so that a replay gives the same commands.
//!
//! A pipeline's commands depend on every frame since its last reset. A recording is therefore a folder of
//! stretches, each a file that runs from one reset to the next. Live play resets in an empty scene, whether
//! or not it is recorded, and a stretch in which nobody tried to play is deleted.

mod format;
mod frames;
mod job;
mod jpeg;
mod labelled;
mod limits;
mod open_stretch;
mod playback;
mod prompted;
mod recorder;
mod stretches;
#[cfg(test)]
mod tests;
mod writer;

#[cfg(fuzzing)]
pub(crate) use format::fuzz as fuzz_recording;
pub(crate) use format::{PLANS, StoredTuning};
pub(crate) use labelled::LabelledSet;
pub(crate) use limits::Limits;
pub(crate) use playback::{Cues, Playback};
pub(crate) use prompted::PromptedThrow;
pub(crate) use recorder::{Next, RecordArgs, Recorder};
pub(crate) use stretches::is_recording;
pub(crate) use writer::Keep;
