//! The one step that live play, replay and the duel all run: a frame in, a command out.

use std::time::Duration;

use crate::event::{Command, Round};
use crate::game::decision::{Plan, Progress};
use crate::game::rules::{Mode, Seen};
use crate::picture::{Frame, Rect};
use crate::vision::{Models, Sighting};

/// Everything besides the frames that a pipeline's commands depend on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tuning {
    /// `Fair` keeps time like `Throw`; the caller gives each round's shape with `set_plan`.
    pub mode: Mode,
    /// From 0 (commit as early as possible) to 1 (commit only when sure).
    pub certainty: f32,
    /// Where hands count, in shares of the picture's width and height.
    pub play_area: Rect,
    /// The stroke on which players usually throw, from 2 to 6.
    pub strokes: u8,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { mode: Mode::Throw, certainty: 0.5, play_area: Rect::WHOLE, strokes: 3 }
    }
}

/// Real time spent in each stage of a step. It never feeds back into a decision.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct StageTimes {
    /// Cropping and shrinking.
    pub prepare: Duration,
    /// The finder; zero while tracking.
    pub find: Duration,
    /// The reader.
    pub read: Duration,
    pub decide: Duration,
}

/// The result of one frame. A `round` is reported before a `command` of the same step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub command: Option<Command>,
    pub round: Option<Round>,
    pub sighting: Sighting,
    pub progress: Progress,
    /// Whether the finder ran before the decision.
    pub searched: bool,
    pub times: StageTimes,
}

pub(crate) struct Pipeline {
    tuning: Tuning,
}

impl Pipeline {
    pub fn new(_models: &Models, tuning: Tuning) -> Self {
        Self { tuning }
    }

    /// Runs one frame. `send` gets the command the moment that it is decided; whatever can wait is
    /// done after it returns. Allocates only when the picture's size changes.
    pub fn step(&mut self, _frame: Frame<'_>, _send: impl FnOnce(&Command)) -> Step {
        let sighting = Sighting { seen: Seen::None, confidence: 0.0, hand: None };
        Step {
            command: None,
            round: None,
            sighting,
            progress: Progress::default(),
            searched: false,
            times: StageTimes::default(),
        }
    }

    /// Judges a round that is still open when the frames end.
    pub fn finish(&mut self) -> Option<Round> {
        None
    }

    /// Forgets all frames so far, and abandons the round in progress without a result.
    pub fn reset(&mut self) {}

    /// Sets what to play. A round that has already committed keeps its plan.
    pub fn set_plan(&mut self, _plan: Plan) {}

    /// Changes the tuning, and resets.
    pub fn retune(&mut self, tuning: Tuning) {
        self.tuning = tuning;
    }
}
