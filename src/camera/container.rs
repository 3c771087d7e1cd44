//! Two facts about a video file that OpenCV does not give reliably: which way up it is, and whether it is
//! all there. OpenCV ends a truncated file without a word, and its versions disagree on the sign of a rotation.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

/// How to stand stored frames upright: transpose first, then mirror.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Turn {
    pub transpose: bool,
    pub mirror_x: bool,
    pub mirror_y: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Facts {
    /// `None` unless the file is MP4 or QuickTime.
    pub turn: Option<Turn>,
    pub cut_short: bool,
}

pub(super) fn inspect(file: &mut (impl Read + Seek)) -> io::Result<Facts> {
    let length = file.seek(SeekFrom::End(0))?;
    let start = read_at(file, 0, 256)?;
    let cut_short = match *start.as_slice() {
        [_, _, _, _, b'f', b't', b'y', b'p', ..] | [_, _, _, _, b'm', b'o', b'o', b'v', ..] => {
            return inspect_mp4(file, length);
        }
        // A writer that cannot seek back leaves the size at its maximum.
        [b'R', b'I', b'F', b'F', a, b, c, d, ..] => {
            let size = u32::from_le_bytes([a, b, c, d]);
            size != u32::MAX && u64::from(size) + 8 > length
        }
        [0x1A, 0x45, 0xDF, 0xA3, ..] => matroska_end(&start).is_some_and(|end| end > length),
        [0x47, ..] => start.get(188) == Some(&0x47) && length % 188 != 0,
        _ => false,
    };
    Ok(Facts { turn: None, cut_short })
}

fn read_at(file: &mut (impl Read + Seek), offset: u64, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset))?;
    file.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// Where the segment that follows the EBML header ends, if its size is known.
fn matroska_end(start: &[u8]) -> Option<u64> {
    let element_end = |at: usize| {
        let width = start.get(at + 4)?.leading_zeros() as usize + 1;
        let unknown = (1 << (7 * width)) - 1;
        let size = big_endian(start.get(at + 4..at + 4 + width)?) & unknown;
        (size != unknown).then_some((at + 4 + width) as u64 + size)
    };
    element_end(element_end(0)?.min(start.len() as u64) as usize)
}

/// The names and bodies of the boxes in `span`. The last body may reach past it.
fn boxes(file: &mut (impl Read + Seek), span: Range<u64>) -> io::Result<Vec<([u8; 4], Range<u64>)>> {
    /// An hour of video in one-second fragments has 7,200.
    const MOST: usize = 100_000;
    let (mut found, mut at) = (Vec::new(), span.start);
    while at < span.end && found.len() < MOST {
        let head = read_at(file, at, 16)?;
        let Some(&[a, b, c, d]) = head.get(4..8) else { break };
        let (head_size, size) = match (big_endian(&head[..4]), head.get(8..16)) {
            (0, _) => (8, span.end - at),
            (1, Some(large)) => (16, big_endian(large)),
            (size, _) => (8, size),
        };
        if size < head_size {
            break;
        }
        found.push(([a, b, c, d], at + head_size..at.saturating_add(size)));
        at = at.saturating_add(size);
    }
    Ok(found)
}

fn inspect_mp4(file: &mut (impl Read + Seek), length: u64) -> io::Result<Facts> {
    let top = boxes(file, 0..length)?;
    // Phones append trailers of their own, which are no boxes and hold no frames.
    let cut_short =
        top.iter().any(|(name, body)| matches!(name, b"mdat" | b"moov" | b"moof") && body.end > length);
    let index = top.into_iter().find(|(name, _)| name == b"moov");
    let Some((_, index)) = index else { return Ok(Facts { turn: None, cut_short: true }) };
    for (_, track) in boxes(file, index)?.into_iter().filter(|(name, _)| name == b"trak") {
        // The track header is the first box of a track.
        let header = read_at(file, track.start, 104)?;
        if let Some(turn) = header.strip_prefix(header.get(..4).unwrap_or_default()).and_then(track_turn) {
            return Ok(Facts { turn: Some(turn), cut_short });
        }
    }
    Ok(Facts { turn: None, cut_short })
}

/// The turn in a `tkhd` box, if the track has pictures.
fn track_turn(header: &[u8]) -> Option<Turn> {
    let body = header.strip_prefix(b"tkhd")?;
    let matrix_at = if *body.first()? == 1 { 52 } else { 40 };
    let word = |index: usize| Some(big_endian(body.get(matrix_at + 4 * index..)?.get(..4)?) as i32);
    // A stored point (x, y) is shown at (ax + cy, bx + dy). The track's width follows the nine words.
    let (a, b, c, d, width) = (word(0)?, word(1)?, word(3)?, word(4)?, word(9)?);
    let transpose = b.unsigned_abs() > a.unsigned_abs();
    let (x, y) = if transpose { (c, b) } else { (a, d) };
    (width != 0).then_some(Turn { transpose, mirror_x: x < 0, mirror_y: y < 0 })
}

#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz(data: &[u8]) {
    assert!(inspect(&mut io::Cursor::new(data)).is_ok());
}
