//! The round log: a JSON object a line, only ever appended to. A kill or a full disk can cut the last
//! line short; the next write starts a new line, and readers skip the stump.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::host::{Aim, Played};
use crate::event::Winner;
use crate::game::rules::{Mode, Seen};
use crate::usage::UsageError;

pub(super) const VERSION: u32 = 1;
/// How every line starts.
const LINE_START: &str = "{\"version\":";
/// Rounds held in memory while the disk refuses them: a week of unbroken play, in about 30 MB.
const MAX_WAITING: usize = 120_000;

/// One line of the log, and one row of its CSV export.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(super) version: u32,
    /// RFC 3339, in UTC.
    pub(super) time: String,
    pub(super) mode: Mode,
    /// What the robot tried for.
    pub(super) outcome: Aim,
    pub(super) human: Seen,
    pub(super) robot: Seen,
    pub(super) result: Winner,
    pub(super) lead_ms: Option<f64>,
    best_of: u8,
    robot_score: u8,
    human_score: u8,
    /// Set on the round that decides a match.
    pub(super) match_winner: Option<Winner>,
    /// In fair mode, the text whose SHA-256 was shown before the throw.
    pub(super) seal: Option<String>,
}

impl Entry {
    /// The field names, in order.
    pub const COLUMNS: [&str; 13] = [
        "version",
        "time",
        "mode",
        "outcome",
        "human",
        "robot",
        "result",
        "lead_ms",
        "best_of",
        "robot_score",
        "human_score",
        "match_winner",
        "seal",
    ];

    pub(super) fn new(played: &Played, time: jiff::Timestamp) -> Self {
        let Played { round, mode, aim, game, seal } = *played;
        Self {
            version: VERSION,
            time: format!("{time:.3}"),
            mode,
            outcome: aim,
            human: round.human,
            robot: round.robot,
            result: round.result,
            lead_ms: round.lead_ms.map(|lead| (lead * 10.0).round() / 10.0),
            best_of: game.best_of,
            robot_score: game.robot,
            human_score: game.human,
            match_winner: game.winner,
            seal: seal.map(|seal| seal.text()),
        }
    }
}

/// Where live play logs, and `stats` looks, unless told otherwise.
pub(crate) fn default_log_path() -> PathBuf {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    variable("ROSHAMBOT_LOG").unwrap_or_else(|| {
        let state = variable("XDG_STATE_HOME")
            .or_else(|| variable("LOCALAPPDATA"))
            .or_else(|| Some(std::env::home_dir()?.join(".local/state")));
        let folder = variable("STATE_DIRECTORY").or_else(|| Some(state?.join("roshambot")));
        folder.unwrap_or_default().join("rounds.jsonl")
    })
}

/// The file that holds the older half of the log at `path`.
pub(super) fn older_half(path: &Path) -> PathBuf {
    path.with_added_extension("1")
}

/// Writes the log, and holds on to rounds for as long as the disk refuses them.
pub(super) struct RoundLog {
    path: PathBuf,
    limit_bytes: u64,
    waiting: VecDeque<String>,
    /// Rounds pushed out of `waiting`.
    pub lost: u64,
}

impl RoundLog {
    pub fn new(path: PathBuf, limit_bytes: u64) -> Self {
        Self { path, limit_bytes, waiting: VecDeque::new(), lost: 0 }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Lines that are not on the disk yet.
    pub fn waiting(&self) -> &VecDeque<String> {
        &self.waiting
    }

    /// Refuses a file of another kind, which appending would spoil and the size cap would delete.
    pub fn check_kind(&self) -> Result<(), UsageError> {
        let mut start = Vec::new();
        if self.path.is_file() {
            // An unreadable file is reported by the first write.
            let _ = File::open(&self.path).and_then(|file| file.take(64).read_to_end(&mut start));
        }
        let start = String::from_utf8_lossy(&start);
        let line = start.trim_start_matches(['\u{feff}', '\0', '\r', '\n', ' ']).lines().next().unwrap_or("");
        if line.starts_with(LINE_START) || LINE_START.starts_with(line) {
            return Ok(());
        }
        let path = self.path.display();
        Err(UsageError(format!(
            "{path} is not a round log, so it was left alone; name another file with --log"
        )))
    }

    pub fn push(&mut self, entry: &Entry) {
        if self.waiting.len() >= MAX_WAITING {
            self.waiting.pop_front();
            self.lost += 1;
        }
        self.waiting.extend(serde_json::to_string(entry).map(|line| line + "\n"));
    }

    /// Writes what is waiting. The file is opened anew each time, so staff can move it away at will.
    pub fn flush(&mut self) -> io::Result<()> {
        loop {
            let (mut file, size) = self.open()?;
            let room = (self.limit_bytes / 2).saturating_sub(size);
            append(&mut self.waiting, &mut file, room)?;
            // Devices and some network file systems cannot sync, and the lines are written either way.
            let _ = file.sync_data();
            if self.waiting.is_empty() {
                return Ok(());
            }
            if self.path.is_file() {
                fs::rename(&self.path, older_half(&self.path))?;
            }
        }
    }

    /// Opens the file at the start of a line, and gives its size.
    fn open(&self) -> io::Result<(File, u64)> {
        if let Some(folder) = self.path.parent() {
            fs::create_dir_all(folder)?;
        }
        let mut file = File::options().read(true).append(true).create(true).open(&self.path)?;
        let size = file.metadata()?.len();
        let mut last = [b'\n'];
        if size > 0 {
            file.seek(SeekFrom::End(-1))?;
            file.read_exact(&mut last)?;
        }
        if last != *b"\n" {
            file.write_all(b"\n")?;
        }
        Ok((file, size))
    }
}

/// Moves lines from `waiting` to `sink`, each in one write, while they fit in `room` bytes.
fn append(waiting: &mut VecDeque<String>, sink: &mut impl Write, mut room: u64) -> io::Result<()> {
    while let Some(line) = waiting.front().filter(|line| line.len() as u64 <= room) {
        let (length, written) = (line.len(), sink.write(line.as_bytes())?);
        // A line that lacks only its end is a whole record, and writing it again would count it twice.
        if written + 1 >= length {
            waiting.pop_front();
        }
        if written < length {
            return Err(io::ErrorKind::StorageFull.into());
        }
        room -= length as u64;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::super::summary::{SAMPLE, read_log};
    use super::*;

    fn numbered(number: usize) -> Entry {
        let entry: Entry = serde_json::from_str(SAMPLE.lines().next().unwrap()).unwrap();
        Entry { lead_ms: Some(number as f64), ..entry }
    }

    fn numbers_in(path: &Path) -> Vec<usize> {
        let mut numbers = Vec::new();
        let keep = |entry: Entry| {
            numbers.extend(entry.lead_ms.map(|number| number as usize));
            Ok(())
        };
        read_log(path, keep).unwrap();
        numbers
    }

    #[test]
    fn lines_are_written_as_in_the_stored_sample() {
        for line in SAMPLE.lines() {
            assert_eq!(serde_json::to_string(&serde_json::from_str::<Entry>(line).unwrap()).unwrap(), line);
        }
    }

    #[test]
    fn a_disk_that_fills_at_any_byte_neither_loses_nor_repeats_a_round() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("rounds.jsonl");
        let length = serde_json::to_string(&numbered(0)).unwrap().len() + 1;
        for free in (0..15).chain(length - 3..length + 3).chain((15..2 * length).step_by(17)) {
            let mut log = RoundLog::new(path.clone(), 1_000_000);
            (0..3).for_each(|number| log.push(&numbered(number)));
            let mut disk = vec![0; free];
            assert!(append(&mut log.waiting, &mut disk.as_mut_slice(), u64::MAX).is_err());
            fs::write(&path, disk).unwrap();
            log.check_kind().unwrap();
            log.flush().unwrap();
            assert_eq!(numbers_in(&path), [0, 1, 2], "{free} bytes free");
        }
    }

    #[test]
    fn the_cap_drops_the_oldest_rounds_only() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new folder/rounds.jsonl");
        let mut log = RoundLog::new(path.clone(), 10_000);
        for number in 0..200 {
            log.push(&numbered(number));
            if number % 70 == 59 {
                log.flush().unwrap();
            }
        }
        let size = |path: &Path| fs::metadata(path).unwrap().len();
        assert!((5000..=10_000).contains(&(size(&path) + size(&older_half(&path)))));
        let kept = numbers_in(&path);
        assert_eq!(kept, (200 - kept.len()..200).collect::<Vec<_>>());
    }
}
