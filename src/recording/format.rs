//! The bytes of a stretch, in version 2.
//!
//! Numbers are little-endian. After `ROSHREC\n` and a `u32` version come records: a `u32` length, the content's `u32`
//! CRC-32 (zlib's), and the content, which starts with its kind.
//!
//! | kind | content |
//! |---|---|
//! | `T` | First, JSON: `mode`, `certainty`, `play_area`, `strokes`, optional `lead_in`. It resets the pipeline. |
//! | `L` | Plan byte: 0 win, 1 lose, 2 tie, or show 3 rock, 4 paper, 5 scissors. |
//! | `F` | A frame: `u64` index, `u64` microseconds, the luma plane, any Cb and Cr. |
//! | `B` | Those two numbers: the last frame, turned grey. |
//! | `E` | A JSON `command`, `round` or `missed`. Replay decides afresh. |
//! | `R`, `P` | Version 1's frames: those numbers, `u32` width and height, raw luma or a PNG. |
//!
//! A plane is a `u32` length, width and height, then byte 0 and raw samples, or 1 and those that `crates/codec` has coded.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, bail, ensure};
use crc::{CRC_32_ISO_HDLC, Crc, Table};
use serde::{Deserialize, Serialize};

use super::frames::{Coding, MAX_SIDE, Planes};
use super::job::Job;
use roshambot_core::round::Plan;
use roshambot_core::rules::{Mode, Outcome, Shape};
use roshambot_core::time::Timestamp;
use roshambot_core::tuning::Tuning;

const MAGIC: &[u8; 8] = b"ROSHREC\n";
const VERSION: u32 = 2;

const MAX_RECORD_BYTES: u64 = 4 * (MAX_SIDE * MAX_SIDE) as u64;

static CHECKSUM: Crc<u32, Table<16>> = Crc::<u32, Table<16>>::new(&CRC_32_ISO_HDLC);

const TUNING: u8 = b'T';
const PLAN: u8 = b'L';
const EVENT: u8 = b'E';
const FRAME: u8 = b'F';
const BLANK_FRAME: u8 = b'B';
/// Version 1 has these two instead.
const RAW_FRAME: u8 = b'R';
const PNG_FRAME: u8 = b'P';
const FRAMES: [u8; 4] = [FRAME, BLANK_FRAME, RAW_FRAME, PNG_FRAME];

/// Plans are stored as their place in this list.
pub(crate) const PLANS: [Plan; 6] = [
    Plan::Answer(Outcome::Win),
    Plan::Answer(Outcome::Lose),
    Plan::Answer(Outcome::Tie),
    Plan::Show(Shape::Rock),
    Plan::Show(Shape::Paper),
    Plan::Show(Shape::Scissors),
];

/// The plan of a pipeline that has not been given one.
pub(super) const FIRST_PLAN: Plan = PLANS[0];

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredTuning {
    mode: Mode,
    certainty: f32,
    play_area: [f32; 4],
    strokes: u8,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    lead_in: bool,
}

impl StoredTuning {
    pub fn of(Tuning { mode, certainty, play_area, strokes, lead_in }: Tuning) -> Self {
        Self { mode, certainty, play_area: play_area.edges(), strokes, lead_in }
    }

    /// `None` if a value is out of range.
    pub fn checked(self) -> Option<Tuning> {
        let Self { mode, certainty, play_area, strokes, lead_in } = self;
        let tuning = Tuning { mode, lead_in, ..Tuning::default() };
        tuning.with_certainty(certainty).ok()?.with_play_area(play_area).ok()?.with_strokes(strokes).ok()
    }
}

pub(super) fn has_magic(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && &start == MAGIC
}

/// Collects the bytes of whole records.
#[derive(Default)]
pub(super) struct Encoder {
    pub bytes: Vec<u8>,
}

impl Encoder {
    /// Begins a stretch.
    pub fn start(&mut self, tuning: Tuning) -> io::Result<()> {
        self.bytes.extend(MAGIC.iter().chain(&VERSION.to_le_bytes()));
        self.record(TUNING, |body| Ok(serde_json::to_writer(body, &StoredTuning::of(tuning))?))
    }

    /// Adds the plan, and the job's frame and events. The frame is blank unless there are `planes` for it to follow.
    pub fn job(
        &mut self,
        plan: Option<Plan>,
        job: &Job,
        planes: Option<(&mut Planes, Coding)>,
    ) -> io::Result<()> {
        if let Some(place) = PLANS.iter().position(|&known| Some(known) == plan) {
            self.record(PLAN, |body| body.write_all(&[place as u8]))?;
        }
        if let Some(frame) = &job.frame {
            self.record(if planes.is_some() { FRAME } else { BLANK_FRAME }, |body| {
                body.extend([frame.index, frame.time.as_micros()].map(u64::to_le_bytes).as_flattened());
                if let Some((planes, coding)) = planes {
                    planes.encode(&frame.picture, coding, body);
                }
                Ok(())
            })?;
        }
        job.events
            .iter()
            .try_for_each(|event| self.record(EVENT, |body| Ok(serde_json::to_writer(body, event)?)))
    }

    fn record(&mut self, kind: u8, write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> io::Result<()> {
        let start = self.bytes.len();
        self.bytes.extend([0, 0, 0, 0, 0, 0, 0, 0, kind]);
        write(&mut self.bytes)?;
        let (head, content) = self.bytes[start..].split_at_mut(8);
        let fields = [content.len() as u32, CHECKSUM.checksum(content)];
        head.copy_from_slice(fields.map(u32::to_le_bytes).as_flattened());
        Ok(())
    }
}

#[derive(Debug, PartialEq)]
pub(super) enum Record {
    Tuning(Tuning),
    Plan(Plan),
    /// The pixels are in the planes that were passed in.
    Frame {
        index: u64,
        time: Timestamp,
    },
    End,
    /// The file stops in the middle of a record, as after a kill or on a full disk.
    Torn,
}

pub(super) struct Decoder<R> {
    input: R,
    bytes: Vec<u8>,
}

impl<R: Read> Decoder<R> {
    pub fn new(input: R) -> anyhow::Result<Self> {
        let mut decoder = Self { input, bytes: Vec::new() };
        // A file that was made just before a kill may lack even its header, and is merely empty.
        let whole = decoder.take(12)?;
        let (magic, version) = decoder.bytes.split_at(decoder.bytes.len().min(MAGIC.len()));
        ensure!(MAGIC.starts_with(magic), "it is not a recording");
        let version = little_endian(version);
        if whole && !(1..=u64::from(VERSION)).contains(&version) {
            bail!("it is a version {version} recording, and this roshambot reads 1 to {VERSION}; upgrade it");
        }
        Ok(decoder)
    }

    /// Reads up to `count` bytes, and returns whether they were all there.
    fn take(&mut self, count: u64) -> io::Result<bool> {
        self.bytes.clear();
        Ok(self.input.by_ref().take(count).read_to_end(&mut self.bytes)? as u64 == count)
    }

    /// The next record that matters to a replay.
    pub fn next(&mut self, planes: &mut Planes) -> anyhow::Result<Record> {
        const DAMAGED: &str = "the recording is damaged";
        loop {
            if !self.take(8)? {
                return Ok(if self.bytes.is_empty() { Record::End } else { Record::Torn });
            }
            let length = little_endian(&self.bytes[..4]);
            let checksum = little_endian(&self.bytes[4..]);
            ensure!(length <= MAX_RECORD_BYTES, DAMAGED);
            // After a power cut, some file systems show zeros for what was never written.
            if length == 0 || !self.take(length)? {
                return Ok(Record::Torn);
            }
            ensure!(u64::from(CHECKSUM.checksum(&self.bytes)) == checksum, DAMAGED);
            let record = match *self.bytes.as_slice() {
                [TUNING, ref body @ ..] => decode_tuning(body).map(Record::Tuning),
                [PLAN, place] => PLANS.get(usize::from(place)).copied().map(Record::Plan),
                [kind, ref body @ ..] if FRAMES.contains(&kind) => decode_frame(kind, body, planes),
                [EVENT, ..] => continue,
                _ => None,
            };
            return record.context(DAMAGED);
        }
    }
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))
}

fn decode_tuning(body: &[u8]) -> Option<Tuning> {
    serde_json::from_slice::<StoredTuning>(body).ok()?.checked()
}

fn decode_frame(kind: u8, body: &[u8], planes: &mut Planes) -> Option<Record> {
    let (head, pixels) = body.split_at_checked(16)?;
    match kind {
        FRAME => planes.decode(pixels)?,
        BLANK_FRAME => planes.blank(),
        _ => planes.decode_version_1(pixels, kind == PNG_FRAME)?,
    }
    let time = Timestamp::from_micros(little_endian(&head[8..]));
    Some(Record::Frame { index: little_endian(&head[..8]), time })
}

#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz(data: &[u8]) {
    // Random bytes seldom pass the checksum, so the bodies are also tried alone.
    decode_tuning(data);
    for kind in FRAMES {
        decode_frame(kind, data, &mut Planes::default());
    }
    let Ok(mut decoder) = Decoder::new(data) else { return };
    let mut planes = Planes::default();
    while decoder.next(&mut planes).is_ok_and(|record| !matches!(record, Record::End | Record::Torn)) {
        assert!(planes.view().is_some());
    }
}
