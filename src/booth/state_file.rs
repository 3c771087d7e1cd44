//! The file beside the round log that keeps the operator's choices over a restart.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Context;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::stop_file::StopFile;
use crate::usage_error::UsageError;
use crate::{outfile, text};
use roshambot_booth::{Choices, Kept, end_of_day};

const VERSION: u64 = 2;
const MAX_BYTES: u64 = 64 * 1024;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Contents {
    version: u64,
    choices: Choices,
    staged_until_unix_s: Option<i64>,
    /// Only in version 1.
    #[serde(default, skip_serializing)]
    stopped: bool,
}

/// What is kept for `log`, and whether it held a stop. A file of version 1 gives its stop to `stop`, and is then
/// replaced. Its name lacked the log's ending, so other logs could find it too.
pub(super) fn load(log: &Path, stop: &StopFile) -> anyhow::Result<(Kept, bool)> {
    let path = beside(log);
    let first_name = log.with_extension("state.json");
    let (found, contents) = match read(&path)? {
        Some(contents) => (&path, Some(contents)),
        None => (&first_name, read(&first_name)?.filter(|contents| contents.version == 1)),
    };
    let Some(Contents { version, choices, staged_until_unix_s, stopped }) = contents else {
        return Ok((Kept::default(), false));
    };
    if version == VERSION {
        return Ok((Kept { choices, staged_until_unix_s }, false));
    }
    let chosen = Timestamp::try_from(found.metadata()?.modified()?)?;
    let kept = Kept { choices, staged_until_unix_s: Some(end_of_day(chosen, &TimeZone::system())) };
    if (!stopped || stop.set(true)) && save(kept, &path).is_ok() && *found != path {
        std::fs::remove_file(found).with_context(|| format!("cannot remove {}", found.display()))?;
    }
    Ok((kept, stopped))
}

/// A file that cannot be understood is an error, as it may say that the hand is stopped.
fn read(path: &Path) -> Result<Option<Contents>, UsageError> {
    let read = || parse(&text::read(path, MAX_BYTES, "a state file")?);
    path.is_file().then(read).transpose().map_err(|cause| {
        let name = path.display();
        UsageError(format!("cannot use {name}: {cause}; mend it, or delete it to start from the settings"))
    })
}

pub(super) fn parse(text: &str) -> anyhow::Result<Contents> {
    let version = serde_json::from_str::<Value>(text)?["version"].as_u64().unwrap_or(VERSION);
    anyhow::ensure!(
        (1..=VERSION).contains(&version),
        "it has version {version}, and this roshambot reads up to {VERSION}"
    );
    let contents: Contents = serde_json::from_str(text)?;
    contents.choices.check().map_err(anyhow::Error::msg)?;
    Ok(contents)
}

pub(super) fn save(Kept { choices, staged_until_unix_s }: Kept, path: &Path) -> io::Result<()> {
    let contents = Contents { version: VERSION, choices, staged_until_unix_s, stopped: false };
    outfile::replace(path, (serde_json::to_string(&contents)? + "\n").as_bytes())
}

pub(super) fn beside(log: &Path) -> PathBuf {
    log.with_added_extension("state.json")
}
