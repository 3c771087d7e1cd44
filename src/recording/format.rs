//! The bytes of a stretch. docs/recording.md specifies them.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use anyhow::{Context, bail, ensure};
use crc::{CRC_32_ISO_HDLC, Crc, Table};
use image::codecs::png::{CompressionType, FilterType, PngDecoder, PngEncoder};
use image::{ColorType, ImageDecoder, ImageEncoder};
use serde::{Deserialize, Serialize};

use roshambot_core::colour::{ColourImage, ColourView};
use roshambot_core::event::Event;
use roshambot_core::picture::{GreyImage, GreyView};
use roshambot_core::round::Plan;
use roshambot_core::rules::{Mode, Outcome, Shape};
use roshambot_core::time::Timestamp;
use roshambot_core::tuning::Tuning;

const MAGIC: &[u8; 8] = b"ROSHREC\n";
const VERSION: u32 = 2;

const MAX_SIDE: u32 = 16_384;
const MAX_RECORD_BYTES: u32 = 3 * MAX_SIDE * MAX_SIDE + 64;

static CHECKSUM: Crc<u32, Table<16>> = Crc::<u32, Table<16>>::new(&CRC_32_ISO_HDLC);

const TUNING: u8 = b'T';
const PLAN: u8 = b'L';
const EVENT: u8 = b'E';
const RAW_FRAME: u8 = b'R';
const PNG_FRAME: u8 = b'P';
const RAW_COLOUR_FRAME: u8 = b'C';
const PNG_COLOUR_FRAME: u8 = b'Z';
const FRAMES: [u8; 4] = [RAW_FRAME, PNG_FRAME, RAW_COLOUR_FRAME, PNG_COLOUR_FRAME];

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

    pub fn plan(&mut self, plan: Plan) -> io::Result<()> {
        self.record(PLAN, |body| {
            body.extend(PLANS.iter().position(|&known| known == plan).map(|place| place as u8));
            Ok(())
        })
    }

    pub fn event(&mut self, event: Event) -> io::Result<()> {
        self.record(EVENT, |body| Ok(serde_json::to_writer(body, &event)?))
    }

    /// Both forms are lossless. Packing takes about half the room and many times the work.
    pub fn frame(
        &mut self,
        index: u64,
        time: Timestamp,
        picture: &ColourImage,
        pack: bool,
    ) -> io::Result<()> {
        let luma = picture.view().luma();
        let chroma = picture.view().chroma();
        let kind = match (chroma, pack) {
            (None, false) => RAW_FRAME,
            (None, true) => PNG_FRAME,
            (Some(_), false) => RAW_COLOUR_FRAME,
            (Some(_), true) => PNG_COLOUR_FRAME,
        };
        self.record(kind, |body| {
            body.extend([index, time.as_micros()].map(u64::to_le_bytes).as_flattened());
            for plane in chroma.into_iter().flatten() {
                let start = body.len();
                body.extend([0; 4]);
                encode_plane(plane, pack, body)?;
                let length = (body.len() - start - 4) as u32;
                body[start..][..4].copy_from_slice(&length.to_le_bytes());
            }
            encode_plane(luma, pack, body)
        })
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

/// Appends the size and the pixels of a plane that has no padding.
fn encode_plane(plane: GreyView<'_>, pack: bool, body: &mut Vec<u8>) -> io::Result<()> {
    let pixels = plane.array().to_slice().ok_or(io::ErrorKind::InvalidInput)?;
    let width = plane.width() as u32;
    let height = plane.height() as u32;
    body.extend([width, height].map(u32::to_le_bytes).as_flattened());
    if !pack {
        body.extend_from_slice(pixels);
        return Ok(());
    }
    PngEncoder::new_with_quality(body, CompressionType::Fast, FilterType::Up)
        .write_image(pixels, width, height, ColorType::L8.into())
        .map_err(io::Error::other)
}

#[derive(Debug, PartialEq)]
pub(super) enum Record {
    Tuning(Tuning),
    Plan(Plan),
    /// The pixels are in the picture that was passed in.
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
    pub fn next(&mut self, picture: &mut ColourImage) -> anyhow::Result<Record> {
        const DAMAGED: &str = "the recording is damaged";
        loop {
            if !self.take(8)? {
                return Ok(if self.bytes.is_empty() { Record::End } else { Record::Torn });
            }
            let length = little_endian(&self.bytes[..4]);
            let checksum = little_endian(&self.bytes[4..]);
            ensure!(length <= MAX_RECORD_BYTES.into(), DAMAGED);
            // After a power cut, some file systems show zeros for what was never written.
            if length == 0 || !self.take(length)? {
                return Ok(Record::Torn);
            }
            ensure!(u64::from(CHECKSUM.checksum(&self.bytes)) == checksum, DAMAGED);
            let record = match *self.bytes.as_slice() {
                [TUNING, ref body @ ..] => decode_tuning(body).map(Record::Tuning),
                [PLAN, place] => PLANS.get(usize::from(place)).copied().map(Record::Plan),
                [kind, ref body @ ..] if FRAMES.contains(&kind) => decode_frame(kind, body, picture),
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

fn decode_frame(kind: u8, body: &[u8], picture: &mut ColourImage) -> Option<Record> {
    let (head, mut planes) = body.split_at_checked(16)?;
    let is_packed = matches!(kind, PNG_FRAME | PNG_COLOUR_FRAME);
    if matches!(kind, RAW_COLOUR_FRAME | PNG_COLOUR_FRAME) {
        for plane in picture.chroma_mut(1, 1) {
            let length = little_endian(planes.split_off(..4)?) as usize;
            decode_plane(planes.split_off(..length)?, is_packed, plane)?;
        }
    } else if picture.view().chroma().is_some() {
        *picture = GreyImage::new(1, 1).into();
    }
    decode_plane(planes, is_packed, picture.luma_mut())?;
    if let Some([cb, cr]) = picture.view().chroma() {
        ColourView::new(picture.view().luma(), cb, cr)?;
    }
    let time = Timestamp::from_micros(little_endian(&head[8..]));
    Some(Record::Frame { index: little_endian(&head[..8]), time })
}

fn decode_plane(bytes: &[u8], is_packed: bool, plane: &mut GreyImage) -> Option<()> {
    let (size, pixels) = bytes.split_at_checked(8)?;
    let width = little_endian(&size[..4]) as u32;
    let height = little_endian(&size[4..]) as u32;
    if width.min(height) == 0 || width.max(height) > MAX_SIDE {
        return None;
    }
    if !is_packed {
        return GreyView::new(pixels, width as usize, height as usize).map(|view| plane.copy_from(view));
    }
    let png = PngDecoder::new(Cursor::new(pixels)).ok()?;
    if png.dimensions() != (width, height) || png.color_type() != ColorType::L8 {
        return None;
    }
    plane.reshape(width as usize, height as usize);
    png.read_image(plane.pixels_mut()).ok()
}

#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz(data: &[u8]) {
    let mut picture = GreyImage::new(1, 1).into();
    // Random bytes seldom pass the checksum, so the bodies are also tried alone.
    decode_tuning(data);
    for kind in FRAMES {
        decode_frame(kind, data, &mut picture);
    }
    let Ok(mut decoder) = Decoder::new(data) else { return };
    while decoder.next(&mut picture).is_ok_and(|record| !matches!(record, Record::End | Record::Torn)) {
        let view = picture.view();
        assert!(view.chroma().is_none_or(|[cb, cr]| ColourView::new(view.luma(), cb, cr).is_some()));
    }
}
