//! What the operator can do.

use serde::Deserialize;

use super::setup::{Aim, Choices};
use roshambot_core::rules::Mode;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(tag = "action", content = "value", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Control {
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

/// Takes `data` as a request's headers, and then as a control.
#[cfg(fuzzing)]
pub(crate) fn fuzz(data: &[u8]) {
    crate::web::fuzz_headers(data);
    let _ = serde_json::from_slice(data).map(|control: Control| control.choices().check());
}
