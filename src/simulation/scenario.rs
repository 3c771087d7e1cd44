//! A rendered clip by name: who is in it, its seed and its camera.

use std::fmt;

use roshambot_core::rules::Mode;
use roshambot_core::tuning::Tuning;
use roshambot_render::{Animation, Kind, Optics, Party, Props, Script};
use serde::{Deserialize, Serialize};

/// One player or none, or several at a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Cast {
    Kind(Kind),
    Party(Party),
}

impl fmt::Display for Cast {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Kind(kind) => kind.fmt(formatter),
            Self::Party(party) => party.fmt(formatter),
        }
    }
}

/// All that is needed to render a clip again, but for its props.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Scenario {
    #[serde(flatten)]
    pub cast: Cast,
    pub seed: u64,
    #[serde(flatten)]
    pub optics: Optics,
}

impl Scenario {
    pub fn animation(&self, props: Props<'_>) -> Animation {
        let script = match self.cast {
            Cast::Kind(kind) => Script::new(kind, self.seed),
            Cast::Party(party) => Script::gathering(party, self.seed),
        };
        Animation::new(script, self.optics, self.seed, props)
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.cast == Cast::Kind(kind)
    }

    pub fn file_name(&self) -> String {
        format!("{}-{}-{}fps.y4m", self.cast, self.seed, self.optics.fps)
    }

    /// The settings that it is meant for, where flags do not say otherwise.
    pub fn tuning(&self, lead_in: bool) -> Tuning {
        let mode = if self.is(Kind::Opening) { Mode::React } else { Mode::Throw };
        Tuning { mode, lead_in, ..Tuning::default() }
    }
}
