//! Text as people really save it.

/// Decodes UTF-8, or UTF-16 with a byte-order mark, or else Windows-1252. The mark is dropped and
/// every line ends in `\n`.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let valid = std::str::from_utf8(bytes).is_ok();
    let unmarked = if valid { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    unmarked.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}
