//! How the booth is set to play, as far as the operator can change it.

use std::fmt;

use serde::{Deserialize, Serialize};

use roshambot_core::geometry::FractionRect;
use roshambot_core::rules::Mode;
use roshambot_core::tuning::Tuning;

/// How the robot tries to end a round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Aim {
    #[default]
    Win,
    Lose,
    Tie,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setup {
    pub tuning: Tuning,
    /// Always `Win` in fair mode, which chooses before it sees the throw.
    pub aim: Aim,
    pub best_of: u8,
}

/// Changes to a [`Setup`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choices {
    pub mode: Option<Mode>,
    pub outcome: Option<Aim>,
    pub best_of: Option<u8>,
    /// Left, top, right and bottom, in fractions of the picture.
    pub play_area: Option<[f32; 4]>,
}

impl Setup {
    pub const USUAL_BEST_OF: u8 = 3;

    pub fn with(self, choices: Choices) -> Self {
        let mode = choices.mode.unwrap_or(self.tuning.mode);
        let area = choices.play_area.map(FractionRect::from_edges);
        Self {
            tuning: Tuning { mode, play_area: area.unwrap_or(self.tuning.play_area), ..self.tuning },
            aim: if mode == Mode::Fair { Aim::Win } else { choices.outcome.unwrap_or(self.aim) },
            best_of: choices.best_of.unwrap_or(self.best_of),
        }
    }

    /// The values of this one that `other` does not share.
    pub fn unlike(self, other: Self) -> Choices {
        Choices {
            mode: Some(self.tuning.mode).filter(|&mode| mode != other.tuning.mode),
            outcome: Some(self.aim).filter(|&aim| aim != other.aim),
            best_of: Some(self.best_of).filter(|&rounds| rounds != other.best_of),
            play_area: Some(self.play_area()).filter(|&area| area != other.play_area()),
        }
    }

    pub fn play_area(self) -> [f32; 4] {
        self.tuning.play_area.edges()
    }
}

impl Choices {
    /// Those that `--mode` and `--play-area` make.
    pub fn of_flags(mode: Option<Mode>, play_area: Option<FractionRect>) -> Self {
        Self { mode, play_area: play_area.map(FractionRect::edges), ..Self::default() }
    }

    /// Without what `flags` settle. A flag that stages the outcome also rules out fair mode.
    pub fn yielding_to(self, flags: Self) -> Self {
        let is_staged = flags.outcome.is_some_and(|aim| aim != Aim::Win);
        Self {
            mode: self.mode.filter(|&mode| flags.mode.is_none() && !(is_staged && mode == Mode::Fair)),
            outcome: self.outcome.filter(|_| flags.outcome.is_none()),
            best_of: self.best_of.filter(|_| flags.best_of.is_none()),
            play_area: self.play_area.filter(|_| flags.play_area.is_none()),
        }
    }

    pub fn check(self) -> Result<(), &'static str> {
        // A tenth, less what rounding takes.
        let spans = |from: f32, to: f32| from >= 0.0 && to <= 1.0 && to - from >= 0.0999;
        if self.best_of.is_some_and(|rounds| rounds % 2 == 0 || rounds > 99) {
            Err("a match has an odd number of rounds from 1 to 99, so that it has a winner")
        } else if self.play_area.is_some_and(|[x0, y0, x1, y1]| !spans(x0, x1) || !spans(y0, y1)) {
            Err("the play area must lie in the picture, and take a tenth of its width and height or more")
        } else {
            Ok(())
        }
    }
}

/// As the flags that would make them.
impl fmt::Display for Choices {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flags = [
            self.mode.map(|mode| format!("--mode {}", mode.name())),
            self.outcome.map(|aim| format!("--outcome {aim:?}").to_lowercase()),
            self.best_of.map(|rounds| format!("--best-of {rounds}")),
            self.play_area.map(|[x0, y0, x1, y1]| format!("--play-area {x0},{y0},{x1},{y1}")),
        ];
        formatter.write_str(&flags.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}
