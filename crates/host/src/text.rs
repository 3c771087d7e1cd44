//! Text as people save it: UTF-8, or UTF-16 with a byte-order mark. A byte that is neither becomes [`UNREAD`].

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytes;

use crate::usage_error::UsageError;

pub const UNREAD: char = char::REPLACEMENT_CHARACTER;

/// The mark is dropped, and every line ends in `\n`.
pub fn decode(bytes: &[u8]) -> String {
    UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

/// A whole file, decoded. One of over `most_bytes` is refused as no file of its `kind`, such as "a settings file".
pub fn read(path: &Path, most_bytes: u64, kind: &str) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(most_bytes + 1).read_to_end(&mut bytes)?;
    let (limit, unit) =
        if most_bytes < 1 << 20 { (most_bytes >> 10, "KiB") } else { (most_bytes >> 20, "MiB") };
    anyhow::ensure!(
        bytes.len() as u64 <= most_bytes,
        UsageError(format!("it is over {limit} {unit}, which is too large for {kind}; check its name"))
    );
    Ok(decode(&bytes))
}

/// `input` as UTF-8, decoded as it comes. Line ends stay as they are.
pub fn stream(input: impl Read) -> impl BufRead {
    BufReader::new(DecodeReaderBytes::new(input))
}

/// The lines of UTF-8 `input`, each as soon as it ends in `\n`, `\r` or both. One that reaches `most_bytes` comes
/// in pieces of that size.
pub fn lines(input: impl BufRead, most_bytes: usize) -> impl Iterator<Item = io::Result<String>> {
    let mut bytes = input.bytes();
    let mut previous = 0;
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        while line.len() < most_bytes {
            match bytes.next() {
                None if line.is_empty() => return None,
                None => break,
                Some(Err(error)) => return Some(Err(error)),
                Some(Ok(byte)) => match (std::mem::replace(&mut previous, byte), byte) {
                    (b'\r', b'\n') => {}
                    (_, b'\r' | b'\n') => break,
                    _ => line.push(byte),
                },
            }
        }
        Some(Ok(String::from_utf8_lossy(&line).into_owned()))
    })
}
