//! How large and how old a recording may grow.

use std::time::Duration;

use crate::settings::{AGES, Settings, age_of_days};

const DEFAULT_MB: u32 = 4000;

#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Limits {
    /// Stop recording when the folder's recordings take this many megabytes [default: 4000]
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u32).range(1..))]
    pub record_max_mb: Option<u32>,
    /// Delete the folder's recordings when they are this many days old; 0.5 is twelve hours [default: never]
    #[arg(long = "record-max-days", value_name = "DAYS", value_parser = days)]
    pub record_max_age: Option<Duration>,
}

impl Limits {
    /// The flags that were given, and otherwise the settings.
    pub fn over(self, settings: &Settings) -> Self {
        Self {
            record_max_mb: self.record_max_mb.or(settings.record_max_mb),
            record_max_age: self.record_max_age.or(settings.record_max_age),
        }
    }

    pub(super) fn megabytes(self) -> u64 {
        self.record_max_mb.unwrap_or(DEFAULT_MB).into()
    }
}

fn days(text: &str) -> Result<Duration, String> {
    text.trim().parse().ok().and_then(age_of_days).ok_or_else(|| format!("give {AGES}"))
}
