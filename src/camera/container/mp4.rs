//! The index of an MP4 or QuickTime file: nested boxes, each a size, a name and a body.

use std::io::{self, Cursor, Read, Seek};
use std::iter;
use std::ops::Range;

use super::{Facts, Turn, big_endian, read_at};

/// Bounds on the work that a damaged file can cause. Past them a video still plays, by OpenCV's word alone.
const MOST_BOXES: usize = 100_000;
const MOST_INDEX_BYTES: u64 = 64 << 20;
const MOST_FRAMES: usize = 1 << 20;

pub(super) fn inspect(file: &mut (impl Read + Seek), length: u64) -> io::Result<Facts> {
    let top = boxes(file, length)?;
    // Phones append trailers of their own, which are no boxes and hold no frames.
    let cut_short =
        top.iter().any(|(name, body)| matches!(name, b"mdat" | b"moov" | b"moof") && body.end > length);
    let Some((_, index)) = top.into_iter().find(|(name, _)| name == b"moov") else {
        return Ok(Facts { cut_short: true, ..Facts::default() });
    };
    let index = read_at(file, index.start, (index.end - index.start).min(MOST_INDEX_BYTES))?;
    let video = children(&index, b"trak").find_map(|track| Some((track, turn(find(track, &[b"tkhd"])?)?)));
    let gaps_us = video.and_then(|(track, _)| gaps_us(track)).unwrap_or_default();
    Ok(Facts { turn: video.map(|(_, turn)| turn), cut_short, gaps_us })
}

/// The names and bodies of the outermost boxes. The last body may reach past `length`.
fn boxes(file: &mut (impl Read + Seek), length: u64) -> io::Result<Vec<([u8; 4], Range<u64>)>> {
    let (mut found, mut at) = (Vec::new(), 0);
    while at < length && found.len() < MOST_BOXES {
        let head = read_at(file, at, 16)?;
        let Some(&[a, b, c, d]) = head.get(4..8) else { break };
        let (head_size, size) = match (big_endian(&head[..4]), head.get(8..16)) {
            (0, _) => (8, length - at),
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

fn children<'a>(parent: &'a [u8], wanted: &[u8; 4]) -> impl Iterator<Item = &'a [u8]> + use<'a> {
    let (all, wanted) = (boxes(&mut Cursor::new(parent), parent.len() as u64).unwrap_or_default(), *wanted);
    let named = all.into_iter().filter(move |(name, _)| *name == wanted);
    named.filter_map(|(_, body)| parent.get(body.start as usize..body.end as usize))
}

fn find<'a>(parent: &'a [u8], path: &[&[u8; 4]]) -> Option<&'a [u8]> {
    path.iter().try_fold(parent, |parent, name| children(parent, name).next())
}

/// The 32-bit word at `index` in a box of version 0, or at `wide_index` in one of version 1.
fn word(body: &[u8], index: usize, wide_index: usize) -> Option<i32> {
    let index = if *body.first()? == 1 { wide_index } else { index };
    Some(big_endian(body.get(4 * index..4 * index + 4)?) as i32)
}

/// The turn in a track's header, if the track has pictures.
fn turn(header: &[u8]) -> Option<Turn> {
    let matrix = |at: usize| word(header, 10 + at, 13 + at);
    // A stored point (x, y) is shown at (ax + cy, bx + dy). The track's width follows the nine words.
    let (a, b, c, d, width) = (matrix(0)?, matrix(1)?, matrix(3)?, matrix(4)?, matrix(9)?);
    let transpose = b.unsigned_abs() > a.unsigned_abs();
    let (x, y) = if transpose { (c, b) } else { (a, d) };
    (width != 0).then_some(Turn { transpose, mirror_x: x < 0, mirror_y: y < 0 })
}

fn gaps_us(track: &[u8]) -> Option<Vec<u32>> {
    let ticks_a_second = word(find(track, &[b"mdia", b"mdhd"])?, 3, 5).filter(|&ticks| ticks > 0)?;
    let tables = find(track, &[b"mdia", b"minf", b"stbl"])?;
    // A trimmed clip still holds the frames before its start.
    let start = find(track, &[b"edts", b"elst"]).and_then(|edits| word(edits, 3, 5)).unwrap_or_default();
    let reorderings = runs(find(tables, &[b"ctts"]).unwrap_or_default()).chain(iter::repeat(0));
    let (mut decoded, mut shown) = (0, Vec::new());
    for (duration, reordering) in runs(find(tables, &[b"stts"])?).zip(reorderings).take(MOST_FRAMES) {
        shown.push(decoded + reordering);
        decoded += duration;
    }
    shown.retain(|&ticks| ticks >= start.into());
    shown.sort_unstable();
    let micros = |ticks: i64| (ticks as f64 * 1e6 / f64::from(ticks_a_second)).round() as u32;
    Some(shown.windows(2).map(|pair| micros(pair[1] - pair[0])).collect())
}

/// A value for each frame, from a table of counts and values.
fn runs(table: &[u8]) -> impl Iterator<Item = i64> {
    let entries = table.get(8..).unwrap_or_default().chunks_exact(8);
    entries.flat_map(|run| {
        iter::repeat_n(i64::from(big_endian(&run[4..]) as i32), big_endian(&run[..4]) as usize)
    })
}
