//! The file beside the round log that keeps the operator's choices over a restart.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Context;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::setup::Choices;
use super::stop_file::StopFile;
use crate::usage_error::UsageError;
use crate::{outfile, text};

const VERSION: u64 = 2;
const MAX_BYTES: u64 = 64 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Kept {
    version: u64,
    pub choices: Choices,
    /// The end of the day on which the operator chose to lose or tie.
    pub staged_until_unix_s: Option<i64>,
    /// Only in version 1.
    #[serde(default, skip_serializing)]
    stopped: bool,
}

impl Kept {
    pub fn new(choices: Choices, staged_until_unix_s: Option<i64>) -> Self {
        Self { version: VERSION, choices, staged_until_unix_s, stopped: false }
    }

    /// What is kept for `log`, and whether it held a stop. A file of version 1 gives its stop to `stop`, and is then
    /// replaced. Its name lacked the log's ending, so other logs could find it too.
    pub fn load(log: &Path, stop: &StopFile) -> anyhow::Result<(Self, bool)> {
        let path = beside(log);
        let first_name = log.with_extension("state.json");
        let (found, kept) = match Self::read(&path)? {
            Some(kept) => (&path, Some(kept)),
            None => (&first_name, Self::read(&first_name)?.filter(|kept| kept.version == 1)),
        };
        let Some(old) = kept.filter(|kept| kept.version == 1) else {
            return Ok((kept.unwrap_or(Self::new(Choices::default(), None)), false));
        };
        let chosen = Timestamp::try_from(found.metadata()?.modified()?)?;
        let kept = Self::new(old.choices, Some(end_of_day(chosen, &TimeZone::system())));
        if (!old.stopped || stop.set(true)) && kept.save(&path).is_ok() && *found != path {
            std::fs::remove_file(found).with_context(|| format!("cannot remove {}", found.display()))?;
        }
        Ok((kept, old.stopped))
    }

    /// A file that cannot be understood is an error, as it may say that the hand is stopped.
    fn read(path: &Path) -> Result<Option<Self>, UsageError> {
        let read = || Self::parse(&text::read(path, MAX_BYTES, "a state file")?);
        path.is_file().then(read).transpose().map_err(|cause| {
            let name = path.display();
            UsageError(format!(
                "cannot use {name}: {cause}; mend it, or delete it to start from the settings"
            ))
        })
    }

    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let version = serde_json::from_str::<Value>(text)?["version"].as_u64().unwrap_or(VERSION);
        anyhow::ensure!(
            (1..=VERSION).contains(&version),
            "it has version {version}, and this roshambot reads up to {VERSION}"
        );
        let kept: Self = serde_json::from_str(text)?;
        kept.choices.check().map_err(anyhow::Error::msg)?;
        Ok(kept)
    }

    pub fn save(&self, path: &Path) -> io::Result<()> {
        outfile::replace(path, (serde_json::to_string(self)? + "\n").as_bytes())
    }
}

pub(super) fn beside(log: &Path) -> PathBuf {
    log.with_added_extension("state.json")
}

/// The next local midnight, in Unix seconds.
pub(super) fn end_of_day(time: Timestamp, zone: &TimeZone) -> i64 {
    let midnight =
        zone.to_datetime(time).date().tomorrow().and_then(|day| day.to_zoned_datetime(zone.clone()));
    midnight.map_or(time, |midnight| midnight.timestamp()).as_second()
}
