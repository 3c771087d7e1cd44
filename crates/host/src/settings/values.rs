//! What the settings say.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use crate::console::say;
use crate::usage_error::UsageError;
use roshambot_core::tuning::Tuning;
use roshambot_hands::{Calibration, Hand, HandKind, HandSpec};

/// What [`age_of_days`] takes.
pub const AGES: &str = "a number of days from 0.00001 to 36500, such as 7 or 0.5";

/// The age at which recordings are deleted. 0 is refused, as some would mean "never" by it and some "at once".
pub fn age_of_days(days: f64) -> Option<Duration> {
    (0.00001..=36_500.0).contains(&days).then(|| Duration::from_secs_f64(days * 86_400.0))
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// As `--camera` takes it.
    pub camera: Option<String>,
    pub hand: HandSpec,
    pub tuning: Tuning,
    pub record_max_mb: Option<u32>,
    pub record_max_age: Option<Duration>,
    pub(super) hands: BTreeMap<HandKind, Calibration>,
    /// A later one wins.
    pub(super) read_from: Vec<PathBuf>,
}

impl Settings {
    /// Says which files are in use, if any is.
    pub fn announced(self) -> Self {
        let names: Vec<_> = self.read_from.iter().map(|path| path.display().to_string()).collect();
        if !names.is_empty() {
            say(format_args!("settings from {}", names.join(", and over them ")));
        }
        self
    }

    /// The hand to use: the flag's if there is one. A flag that names only the kind of the stored hand
    /// gets the stored port.
    pub fn choose_hand(&self, flag: Option<HandSpec>) -> HandSpec {
        flag.filter(|flag| flag.port.is_some() || flag.kind != self.hand.kind)
            .unwrap_or_else(|| self.hand.clone())
    }

    /// The calibration to open `spec` with, unless the flags and settings say too little for that. What
    /// is risky about it is said first.
    pub fn for_opening(&self, spec: &HandSpec) -> Result<Calibration, UsageError> {
        let calibration = self.calibration(spec.kind);
        Hand::check(spec, &calibration).map_err(|error| UsageError(error.0))?;
        calibration.warnings().iter().for_each(say);
        Ok(calibration)
    }

    pub fn calibration(&self, kind: HandKind) -> Calibration {
        self.hands.get(&kind).cloned().unwrap_or_else(|| Calibration::preset(kind))
    }
}
