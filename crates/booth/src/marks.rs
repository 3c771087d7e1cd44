//! Whether a round's move was corrected, late or on time.

use crate::setup::Aim;
use crate::snapshot::Played;
use roshambot_core::event::Winner;
use roshambot_core::rules::Mode;

/// In a throw, a move sent earlier than this before the landing is a false start.
pub const EARLIEST_MS: f64 = 400.0;
/// The leads that are on time, as in docs/eval.md, with its millisecond of grace.
const ON_TIME_MS: std::ops::RangeInclusive<f64> = -1.0..=EARLIEST_MS;

/// Each is `None` where it is unknown, or means nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    pub corrected: Option<bool>,
    pub late: Option<bool>,
    pub on_time: Option<bool>,
}

impl Marks {
    pub fn of(Played { round, setup, shapes_sent, .. }: &Played) -> Self {
        // A fair robot races nobody.
        if round.result == Winner::Void || setup.tuning.mode == Mode::Fair {
            return Self::default();
        }
        let wanted = match setup.aim {
            Aim::Win => Winner::Robot,
            Aim::Lose => Winner::Human,
            Aim::Tie => Winner::Tie,
        };
        let corrected = *shapes_sent > 1;
        let is_clean = round.result == wanted && !corrected;
        Self {
            corrected: Some(corrected),
            late: round.lead_ms.map(|lead| lead < *ON_TIME_MS.start()),
            on_time: if is_clean {
                round.lead_ms.map(|lead| ON_TIME_MS.contains(&lead))
            } else {
                Some(false)
            },
        }
    }
}
