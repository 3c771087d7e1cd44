//! What the operator can do.

use serde::Deserialize;

use crate::setup::{Aim, Choices};
use roshambot_core::rules::Mode;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(tag = "action", content = "value", rename_all = "snake_case", deny_unknown_fields)]
pub enum Control {
    Stop,
    Resume,
    Demonstrate,
    NewMatch,
    /// The scoreboard has begun to count the player in, with so many milliseconds to a beat.
    CountIn(u16),
    /// Back to the settings file and the flags.
    Reset,
    Mode(Mode),
    Outcome(Aim),
    BestOf(u8),
    PlayArea([f32; 4]),
}

impl Control {
    pub fn choices(self) -> Choices {
        let none = Choices::default();
        match self {
            Self::Mode(mode) => Choices { mode: Some(mode), ..none },
            Self::Outcome(aim) => Choices { outcome: Some(aim), ..none },
            Self::BestOf(rounds) => Choices { best_of: Some(rounds), ..none },
            Self::PlayArea(area) => Choices { play_area: Some(area), ..none },
            _ => none,
        }
    }
}
