//! Facts about a video file that OpenCV does not give reliably. It ends a truncated file without a word, its
//! versions disagree on the sign of a rotation, and it loses the times of the last frames.

mod mp4;

use std::io::{self, Read, Seek, SeekFrom};

/// How to stand stored frames upright: transpose first, then mirror.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Turn {
    pub transpose: bool,
    pub mirror_x: bool,
    pub mirror_y: bool,
}

#[derive(Debug, Default)]
pub(super) struct Facts {
    /// `None` unless the file is MP4 or QuickTime.
    pub turn: Option<Turn>,
    pub cut_short: bool,
    /// Microseconds from each frame to the next, as far as the file lists them.
    pub gaps_us: Vec<u32>,
}

pub(super) fn inspect(file: &mut (impl Read + Seek)) -> io::Result<Facts> {
    let length = file.seek(SeekFrom::End(0))?;
    let start = read_at(file, 0, 256)?;
    let cut_short = match *start.as_slice() {
        [_, _, _, _, b'f', b't', b'y', b'p', ..] | [_, _, _, _, b'm', b'o', b'o', b'v', ..] => {
            return mp4::inspect(file, length);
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
    Ok(Facts { cut_short, ..Facts::default() })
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

#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz(data: &[u8]) {
    assert!(inspect(&mut io::Cursor::new(data)).is_ok());
}
