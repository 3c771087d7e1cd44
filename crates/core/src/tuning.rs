//! How the robot is set to play.

use crate::geometry::FractionRect;
use crate::rules::Mode;

/// Everything besides the frames that a pipeline's commands depend on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuning {
    /// `Fair` keeps time like `Throw`; the caller gives each round's shape with `set_plan`.
    pub mode: Mode,
    /// From 0 (commit as early as possible) to 1 (commit only when sure).
    pub certainty: f32,
    /// Where hands count.
    pub play_area: FractionRect,
    /// The stroke on which players usually throw, from 2 to 6.
    pub strokes: u8,
    /// Whether players first pump to a fist that they hold, which is no throw.
    pub lead_in: bool,
}

/// A value of a [`Tuning`] that is out of range.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum TuningError {
    #[error("certainty is {0}, but must be from 0 to 1")]
    Certainty(f32),
    #[error(
        "play_area is {0:?}, but must be left, top, right and bottom in fractions from 0 to 1, in that order"
    )]
    PlayArea([f32; 4]),
    #[error("strokes is {0}, but must be from 2 to 6")]
    Strokes(u8),
}

/// A value from outside the program comes in through one of these, which hold the only checks.
impl Tuning {
    pub fn with_certainty(self, certainty: f32) -> Result<Self, TuningError> {
        is_fraction(certainty).then_some(Self { certainty, ..self }).ok_or(TuningError::Certainty(certainty))
    }

    pub fn with_play_area(self, edges @ [left, top, right, bottom]: [f32; 4]) -> Result<Self, TuningError> {
        let is_area = edges.into_iter().all(is_fraction) && left < right && top < bottom;
        is_area
            .then_some(Self { play_area: FractionRect::from_edges(edges), ..self })
            .ok_or(TuningError::PlayArea(edges))
    }

    pub fn with_strokes(self, strokes: u8) -> Result<Self, TuningError> {
        (2..=6).contains(&strokes).then_some(Self { strokes, ..self }).ok_or(TuningError::Strokes(strokes))
    }
}

fn is_fraction(value: f32) -> bool {
    (0.0..=1.0).contains(&value)
}

impl Default for Tuning {
    fn default() -> Self {
        Self { mode: Mode::Throw, certainty: 0.5, play_area: FractionRect::WHOLE, strokes: 3, lead_in: false }
    }
}
