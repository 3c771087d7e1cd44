//! The file in the configuration folder that keeps what `latency --loop` has measured.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::loops::{HandSetup, Loop};
use crate::console::say;
use crate::{folders, outfile, text};

const VERSION: u64 = 1;
/// Room for two thousand measurements.
const MAX_BYTES: u64 = 1 << 20;
/// Above the slowest hand behind the slowest camera.
const LONGEST_MS: f64 = 10_000.0;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    version: u64,
    loops: Vec<Loop>,
}

#[derive(Debug, thiserror::Error)]
#[error("it has version {0}, and this roshambot reads up to {VERSION}; upgrade it")]
struct Newer(u64);

pub(crate) struct LoopFile {
    pub path: PathBuf,
}

impl LoopFile {
    /// `None` for a user who has no home.
    pub fn find() -> Option<Self> {
        Some(Self { path: folders::configuration()?.join("loops.json") })
    }

    /// Takes the place of an earlier measurement of the same thing, and of a damaged file.
    pub fn store(&self, new: Loop) -> anyhow::Result<()> {
        let name = self.path.display();
        let mut loops = match self.read() {
            Ok(loops) => loops,
            Err(cause) if cause.is::<Newer>() || cause.is::<std::io::Error>() || !self.path.is_file() => {
                return Err(cause.context(format!("cannot store the measurement in {name}")));
            }
            Err(cause) => {
                say(format_args!("{name} is damaged ({cause}), so it starts afresh"));
                Vec::new()
            }
        };
        loops.retain(|old| old.camera != new.camera || old.hand != new.hand || old.signal != new.signal);
        loops.push(new);
        let text = serde_json::to_string_pretty(&Contents { version: VERSION, loops })? + "\n";
        outfile::replace(&self.path, text.as_bytes()).with_context(|| {
            format!(
                "cannot store the measurement in {name}; check that its folder may be written and has room"
            )
        })
    }

    fn read(&self) -> anyhow::Result<Vec<Loop>> {
        if !self.path.exists() {
            return Ok(Vec::new());
        }
        // Opening a named pipe would wait for ever.
        ensure!(self.path.is_file(), "it is not a file; move it away");
        parse(&text::read(&self.path, MAX_BYTES, "a file of measurements")?)
    }
}

/// The measurements of `hand`, with any camera. No game needs them, so a file that cannot be used draws only a message.
pub(crate) fn stored_loops(hand: &HandSetup) -> Vec<Loop> {
    let Some(file) = LoopFile::find() else { return Vec::new() };
    let mut loops = file.read().unwrap_or_else(|cause| {
        say(format_args!(
            "cannot use {}: {cause}. Delays are modelled until `roshambot latency --loop` stores them anew",
            file.path.display()
        ));
        Vec::new()
    });
    loops.retain(|one| one.hand == *hand);
    loops
}

fn parse(text: &str) -> anyhow::Result<Vec<Loop>> {
    let version = serde_json::from_str::<Value>(text)?["version"].as_u64().unwrap_or(VERSION);
    ensure!(version <= VERSION, Newer(version));
    let Contents { loops, .. } = serde_json::from_str(text)?;
    for Loop { begun_ms, complete_ms, frame_ms, camera, .. } in &loops {
        ensure!(
            [0.0, *begun_ms, *complete_ms, LONGEST_MS].is_sorted() && (0.0..LONGEST_MS).contains(frame_ms),
            "the times for {} must be from 0 to {LONGEST_MS} ms, with `begun_ms` no more than `complete_ms`",
            camera.name
        );
    }
    Ok(loops)
}

#[cfg(fuzzing)]
pub(crate) fn fuzz(data: &[u8]) {
    let _ = parse(&text::decode(data));
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = include_str!("../../fixtures/formats/loops-v1.json");

    fn file_in(folder: &tempfile::TempDir) -> LoopFile {
        LoopFile { path: folder.path().join("new/loops.json") }
    }

    #[test]
    fn a_measurement_replaces_only_its_own_kind_and_is_written_as_in_the_stored_sample() {
        let folder = tempfile::tempdir().unwrap();
        let file = file_in(&folder);
        let loops = parse(SAMPLE).unwrap();
        file.store(Loop { complete_ms: 999.0, ..loops[0].clone() }).unwrap();
        loops.into_iter().for_each(|one| file.store(one).unwrap());
        assert_eq!(std::fs::read_to_string(file.path).unwrap(), SAMPLE);
    }

    #[test]
    fn a_damaged_file_is_replaced_and_a_newer_one_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let file = file_in(&folder);
        let one = parse(SAMPLE).unwrap().remove(0);
        outfile::replace(&file.path, &SAMPLE.as_bytes()[..100]).unwrap();
        file.store(one.clone()).unwrap();
        assert_eq!(file.read().unwrap(), std::slice::from_ref(&one));

        outfile::replace(&file.path, b"{\"version\": 2}").unwrap();
        assert!(format!("{:#}", file.store(one).unwrap_err()).contains("upgrade"));
        assert_eq!(std::fs::read(file.path).unwrap(), b"{\"version\": 2}");
    }

    #[test]
    fn a_damaged_byte_gives_an_error_or_times_that_can_be_true() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let mut bytes = SAMPLE.as_bytes().to_vec();
            bytes[random.usize(..SAMPLE.len())] = b"-9e0\" {\xff"[random.usize(..8)];
            for one in parse(&text::decode(&bytes)).unwrap_or_default() {
                assert!((0.0..=one.complete_ms).contains(&one.begun_ms) && one.complete_ms <= LONGEST_MS);
            }
        }
    }
}
