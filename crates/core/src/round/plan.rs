//! What a round is told, and what it tells.

use serde::Serialize;

use crate::event::Cause;
use crate::rules::{Outcome, Shape, Wrist};

/// How far a round has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    #[default]
    Idle,
    WindUp,
    Commit,
    Result,
}

/// What the robot plays once it commits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plan {
    /// Whatever gets this outcome against the shape seen.
    Answer(Outcome),
    /// This shape, whatever is seen.
    Show(Shape),
}

impl Plan {
    pub(super) fn against(self, human: Shape) -> Shape {
        match self {
            Self::Answer(outcome) => human.answer(outcome),
            Self::Show(shape) => shape,
        }
    }
}

/// The round's inner state, for display.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    pub phase: Phase,
    /// Downstrokes that have landed in this wind-up.
    pub strokes: u8,
    /// The time between them, once known.
    pub beat_ms: Option<f32>,
    /// Belief in rock, paper and scissors, each from 0 to 1.
    pub evidence: [f32; 3],
    /// Where the robot's wrist was last sent.
    pub wrist: Wrist,
    /// How long it takes one way, if there is one.
    pub wrist_travel_ms: Option<f32>,
    /// What is wrong with the hand that is being held up.
    pub advice: Option<Cause>,
}
