//! Reads the round log, whatever a kill, a full disk or an editor has done to it.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::Context;
use serde::Deserialize;

use super::log::{Entry, VERSION, older_half};
use crate::text;
use crate::usage_error::UsageError;
use roshambot_core::rules::Shape;

/// Far above any real line. A longer one is read in pieces, none of which parses.
const MAX_LINE_BYTES: usize = 4096;
/// A file with no round in this many bytes is something else, however long it is.
const MAX_BAD_START: usize = 16 << 20;

/// Gives each round in the log at `path` to `visit`, oldest first, and counts the damaged lines.
pub(crate) fn read_log(
    path: &Path,
    mut visit: impl FnMut(Entry) -> anyhow::Result<()>,
) -> anyhow::Result<u64> {
    let older = older_half(path);
    let paths = match (older.is_file(), path.exists()) {
        (true, true) => vec![&*older, path],
        (true, false) => vec![&*older],
        (false, _) => vec![path],
    };
    let mut damaged = 0;
    for path in paths {
        let name = path.display();
        let file = File::open(path).with_context(|| {
            format!("cannot open the round log {name}; `roshambot play` writes it, or name another file")
        })?;
        damaged += read_lines(BufReader::new(file), &mut visit).with_context(|| name.to_string())?;
    }
    Ok(damaged)
}

pub(super) fn read_lines(
    input: impl BufRead,
    visit: &mut impl FnMut(Entry) -> anyhow::Result<()>,
) -> anyhow::Result<u64> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let mut good = 0_u64;
    let mut damaged = 0;
    let mut only_stumps = true;
    let mut read = 0;
    for line in text::lines(input, MAX_LINE_BYTES) {
        if good == 0 && read > MAX_BAD_START {
            only_stumps = false;
            break;
        }
        let line = line?;
        read += line.len() + 1;
        let line = without_padding(&line);
        if line.is_empty() {
            continue;
        }
        let parsed = serde_json::from_str::<Entry>(&line);
        let version = match &parsed {
            Ok(entry) => entry.version,
            Err(_) => serde_json::from_str::<Versioned>(&line).map_or(0, |line| line.version),
        };
        anyhow::ensure!(
            version <= VERSION,
            "the log has version {version}, and this roshambot reads up to version {VERSION}; upgrade it"
        );
        match parsed {
            Ok(entry) if is_sound(&entry) => {
                good += 1;
                visit(entry)?;
            }
            other => {
                damaged += 1;
                only_stumps &= line.starts_with("{\"") && other.is_err_and(|error| error.is_eof());
            }
        }
    }
    if good == 0 && !only_stumps {
        return Err(
            UsageError("this is not a round log; name a file that `play` or `--log` wrote".into()).into()
        );
    }
    Ok(damaged)
}

/// A power cut can leave zeros. A round is ASCII, so without them and a byte-order mark it is the same in UTF-16.
/// No one decoder would do: `play` appends UTF-8 to a log that an editor has saved as UTF-16.
fn without_padding(line: &str) -> String {
    let is_padding = |letter: char| letter.is_whitespace() || ['\u{FEFF}', text::UNREAD].contains(&letter);
    line.replace('\0', "").trim_matches(is_padding).to_owned()
}

/// Checks the free text, so that nothing a spreadsheet would run reaches the CSV export.
fn is_sound(entry: &Entry) -> bool {
    let sealed = |seal: &String| {
        let hex = |salt: &str| salt.bytes().all(|byte| byte.is_ascii_hexdigit());
        seal.split_once(':')
            .is_some_and(|(shape, salt)| Shape::ALL.iter().any(|s| s.name() == shape) && hex(salt))
    };
    entry.time().is_some() && entry.seal.as_ref().is_none_or(sealed)
}

#[cfg(test)]
pub(super) const SAMPLE: &str = include_str!("../../fixtures/formats/rounds-v1.jsonl");
