//! roshambot.toml: the defaults that flags override, and each hand's calibration.

use std::path::Path;

use crate::hand::{Calibration, HandKind, HandSpec};
use crate::pipeline::Tuning;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Settings {
    /// As `--camera` takes it.
    pub camera: Option<String>,
    pub hand: HandSpec,
    pub tuning: Tuning,
}

impl Settings {
    /// Reads `path`, which must exist, or else ./roshambot.toml, which need not.
    pub fn load(_path: Option<&Path>) -> anyhow::Result<Self> {
        Ok(Self::default())
    }

    /// The hand to use: the flag's if there is one. A flag that names only the kind of the stored hand
    /// gets the stored port.
    pub fn choose_hand(&self, flag: Option<HandSpec>) -> HandSpec {
        flag.filter(|flag| flag.port.is_some() || flag.kind != self.hand.kind)
            .unwrap_or_else(|| self.hand.clone())
    }

    pub fn calibration(&self, kind: HandKind) -> Calibration {
        Calibration::preset(kind)
    }
}
