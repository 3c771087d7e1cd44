//! What the settings say.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::console::say;
use crate::usage_error::UsageError;
use roshambot_core::tuning::Tuning;
use roshambot_hands::{Calibration, Hand, HandKind, HandSpec};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// As `--camera` takes it.
    pub camera: Option<String>,
    pub hand: HandSpec,
    pub tuning: Tuning,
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
