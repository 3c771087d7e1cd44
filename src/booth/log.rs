//! The round log: a JSON object a line, only ever appended to. A kill or a full disk can cut the last
//! line short; the next write starts a new line, and readers skip the stump.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use serde::{Deserialize, Serialize};

use crate::console::say;
use crate::delays::Timing;
use crate::folders;
use crate::outfile::{Kind, start_of, sync_folder};
use roshambot_booth::{Aim, Marks, Played, VoidReason};
use roshambot_core::event::{Cause, Winner};
use roshambot_core::rules::{Mode, Seen};

pub(super) const VERSION: u32 = 1;
/// Rounds held in memory while the disk refuses them: a week of unbroken play, in about 60 MB.
const MAX_WAITING: usize = 120_000;

/// One line of the log. A miss has every field of a void round, so that any reader of this version can take it.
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
    pub(super) best_of: u8,
    pub(super) robot_score: u8,
    pub(super) human_score: u8,
    /// Set on the round that decides a match.
    pub(super) match_winner: Option<Winner>,
    /// In fair mode, the text whose SHA-256 was shown before the throw.
    pub(super) seal: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub void_reason: Option<VoidReason>,
    /// Its place in its match, from 1, counting ties and voids. Older lines lack it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub match_round: Option<u32>,
    /// Older lines lack it, as do rounds that were not timed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timing: Option<Timing>,
    /// These three are the round's `Marks`. Older lines lack them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub corrected: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub late: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_time: Option<bool>,
    /// Set on a miss, which counts as no round.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missed: Option<Cause>,
}

impl Entry {
    /// The fields that every line has, in order.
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

    pub fn time(&self) -> Option<jiff::Timestamp> {
        self.time.parse().ok()
    }

    pub(super) fn new(played: &Played, time: jiff::Timestamp) -> Self {
        let Played { round, report, setup, score, seal, missed, .. } = *played;
        let Marks { corrected, late, on_time } = Marks::of(played);
        Self {
            version: VERSION,
            time: format!("{time:.3}"),
            mode: setup.tuning.mode,
            outcome: setup.aim,
            human: round.human,
            robot: round.robot,
            result: round.result,
            lead_ms: round.lead_ms.map(|lead| (lead * 10.0).round() / 10.0),
            best_of: score.best_of,
            robot_score: score.robot,
            human_score: score.human,
            match_winner: score.winner,
            seal: seal.map(|seal| seal.text()),
            void_reason: report.void_reason,
            match_round: Some(score.rounds),
            timing: report.timing,
            corrected,
            late,
            on_time,
            missed,
        }
    }
}

/// Where live play logs, and `stats` looks, unless told otherwise.
pub(crate) fn default_log_path() -> PathBuf {
    folders::variable("ROSHAMBOT_LOG").unwrap_or_else(|| folders::state().join("rounds.jsonl"))
}

/// The file that holds the older half of the log at `path`.
pub(crate) fn older_half(path: &Path) -> PathBuf {
    path.with_added_extension("1")
}

/// Appending would spoil a file of another kind, and a size limit would delete it.
pub(super) const ROUND_LOG: Kind = Kind { name: "a round log", is_in: is_log };

/// A log has a round among its first lines, or nothing but the stumps of rounds.
fn is_log(path: &Path) -> bool {
    let is_round = |line: &str| {
        let fields = serde_json::from_str::<serde_json::Value>(line).unwrap_or_default();
        ["version", "time", "human", "robot", "result"].iter().all(|name| fields.get(name).is_some())
    };
    let opening = format!("{{\"version\":{VERSION},\"time\":\"");
    let is_stump =
        |line: &str| opening.starts_with(line) || line.starts_with(&opening) && !line.ends_with('}');
    let start = start_of(path);
    // A power cut can leave zeros.
    let lines = start.lines().map(|line| line.trim_matches(['\0', ' ']));
    // Other formats begin with zeros too, so beyond the start they prove nothing.
    let is_all_seen = || path.metadata().is_ok_and(|file| file.len() <= start.len() as u64);
    lines.clone().any(is_round) || lines.clone().all(is_stump) && (is_all_seen() || start.contains(&opening))
}

/// Writes the log, and holds on to rounds for as long as the disk refuses them.
pub(super) struct RoundLog {
    path: PathBuf,
    /// Without one, no round is ever deleted.
    limit_bytes: Option<u64>,
    waiting: VecDeque<String>,
    /// Rounds pushed out of `waiting`.
    pub lost: u64,
}

impl RoundLog {
    pub fn new(path: PathBuf, limit_bytes: Option<u64>) -> Self {
        Self { path, limit_bytes, waiting: VecDeque::new(), lost: 0 }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Lines that are not on the disk yet.
    pub fn waiting(&self) -> &VecDeque<String> {
        &self.waiting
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
            let room = self.limit_bytes.map_or(u64::MAX, |limit| (limit / 2).saturating_sub(size));
            append(&mut self.waiting, &mut file, room)?;
            // Devices and some network file systems cannot sync, and the lines are written either way.
            let _ = file.sync_data();
            if self.waiting.is_empty() {
                return Ok(());
            }
            if self.path.is_file() {
                self.rotate()?;
            }
        }
    }

    /// Makes the file the older half, and says which rounds that deletes. The caller holds its lock.
    fn rotate(&self) -> io::Result<()> {
        let older = older_half(&self.path);
        let deleted = describe_rounds(&older);
        fs::rename(&self.path, &older)?;
        std::path::absolute(&older)?.parent().into_iter().for_each(sync_folder);
        if let Some(rounds) = deleted {
            say(format_args!("--log-limit deleted the oldest of {}: {rounds}", self.path.display()));
        }
        Ok(())
    }

    /// Locks the file against other writers until it is dropped. One of them may rotate it meanwhile.
    fn lock(&self) -> io::Result<File> {
        loop {
            let file = File::options().read(true).append(true).create(true).open(&self.path)?;
            if !file.metadata()?.is_file() {
                return Ok(file);
            }
            file.lock()?;
            if Handle::from_path(&self.path).ok() == Some(Handle::from_file(file.try_clone()?)?) {
                return Ok(file);
            }
        }
    }

    /// Opens and locks the file at the start of a line, and gives its size.
    fn open(&self) -> io::Result<(File, u64)> {
        if let Some(folder) = self.path.parent() {
            fs::create_dir_all(folder)?;
        }
        let mut file = self.lock()?;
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

/// How many rounds a file holds, and from when to when. `None` if it has none.
fn describe_rounds(path: &Path) -> Option<String> {
    let lines = BufReader::new(File::open(path).ok()?).split(b'\n').map_while(Result::ok);
    let mut times = lines.filter_map(|line| Some(serde_json::from_slice::<Entry>(&line).ok()?.time));
    let first = times.next()?;
    let (count, last) = times.fold((1_u64, first.clone()), |(count, _), time| (count + 1, time));
    Some(format!("{count} rounds, from {first} to {last}"))
}

/// Moves lines from `waiting` to `sink`, each in one write, while they fit in `room` bytes.
fn append(waiting: &mut VecDeque<String>, sink: &mut impl Write, mut room: u64) -> io::Result<()> {
    while let Some(line) = waiting.front().filter(|line| line.len() as u64 <= room) {
        let length = line.len();
        let written = sink.write(line.as_bytes())?;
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
mod tests;
