//! What the first bytes of a video file say about its length. FFmpeg ends a truncated file without a word.

use std::io::{self, Read, Seek, SeekFrom};

#[derive(Debug)]
pub(super) struct Facts {
    /// MP4 or QuickTime, which cannot be opened without its index.
    pub is_mp4: bool,
    pub cut_short: bool,
}

pub(super) fn inspect(file: &mut (impl Read + Seek)) -> io::Result<Facts> {
    let mut start = Vec::new();
    file.take(1024).read_to_end(&mut start)?;
    let length = file.seek(SeekFrom::End(0))?;
    let cut_short = match *start.as_slice() {
        // A writer that cannot seek back leaves the size at its maximum.
        [b'R', b'I', b'F', b'F', a, b, c, d, ..] => {
            let size = u32::from_le_bytes([a, b, c, d]);
            size != u32::MAX && u64::from(size) + 8 > length
        }
        [0x1A, 0x45, 0xDF, 0xA3, ..] => matroska_end(&start).is_some_and(|end| end > length),
        // A transport stream's packets, bare or each after a camcorder's four bytes of time.
        _ => [(0, 188), (4, 192)].into_iter().any(|(sync, packet)| {
            (0..5).all(|index| start.get(sync + index * packet) == Some(&0x47)) && length % packet as u64 != 0
        }),
    };
    Ok(Facts { is_mp4: matches!(start.get(4..8), Some(b"ftyp" | b"moov")), cut_short })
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

#[test]
fn only_a_transport_stream_is_judged_by_the_length_of_its_packets() {
    let is_cut = |bytes: &[u8]| inspect(&mut io::Cursor::new(bytes)).unwrap().cut_short;
    for lead in [0, 4] {
        let stream = [vec![0; lead], vec![0x47], vec![0; 187]].concat().repeat(20);
        assert_eq!([is_cut(&stream), is_cut(&stream[..3000])], [false, true]);
    }
    let mut gif = [b"GIF89a".as_slice(), &[0; 2000]].concat();
    gif[188] = b'G';
    assert!(!is_cut(&gif));
}
