//! The one step that live play, replay and the duel all run: a frame in, a command out.

use crate::event::{Command, Round};
use crate::game::decision::{Decider, Plan, Progress, Style};
use crate::game::observation::Observation;
use crate::game::rules::Mode;
use crate::picture::{Frame, Rect};
pub(crate) use crate::vision::StageTimes;
use crate::vision::{Models, Sighting, Tracker, timed};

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

impl Tuning {
    pub fn style(&self) -> Style {
        Style { mode: self.mode, certainty: self.certainty, strokes: self.strokes }
    }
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
    tracker: Tracker,
    decider: Decider,
}

impl Pipeline {
    pub fn new(models: &Models, tuning: Tuning) -> Self {
        Self {
            tuning,
            tracker: Tracker::new(models, tuning.play_area),
            decider: Decider::new(tuning.style()),
        }
    }

    /// Runs one frame. `send` gets the command the moment that it is decided; whatever can wait is
    /// done after it returns. Allocates only when the picture's size changes.
    pub fn step(&mut self, frame: Frame<'_>, send: impl FnOnce(&Command)) -> Step {
        self.step_with(frame, |command| command.map_or((), send))
    }

    /// As [`Self::step`], but `decided` is called on every frame, with or without a command.
    pub fn step_with(&mut self, frame: Frame<'_>, decided: impl FnOnce(Option<&Command>)) -> Step {
        let mut times = StageTimes::default();
        let hand = self.tracker.observe(frame, &mut times);
        let (command, round) = timed(&mut times.decide, || self.decider.step(hand, frame.time, frame.index));
        decided(command.as_ref());
        self.tracker.tidy(frame);
        let (sighting, progress) = (sighting(hand, frame), self.decider.progress());
        Step { command, round, sighting, progress, searched: !times.find.is_zero(), times }
    }

    /// Judges a round that is still open when the frames end.
    pub fn finish(&mut self) -> Option<Round> {
        self.decider.finish()
    }

    /// Forgets all frames so far, and abandons the round in progress without a result.
    pub fn reset(&mut self) {
        self.tracker.reset(self.tuning.play_area);
        self.decider.reset(self.tuning.style());
    }

    /// Sets what to play. A round that has already committed keeps its plan.
    pub fn set_plan(&mut self, plan: Plan) {
        self.decider.set_plan(plan);
    }

    /// Changes the tuning, and resets.
    pub fn retune(&mut self, tuning: Tuning) {
        self.tuning = tuning;
        self.reset();
    }
}

fn sighting(hand: Option<Observation>, frame: Frame<'_>) -> Sighting {
    let Some(Observation { reading, .. }) = hand else { return Sighting::NOTHING };
    let (seen, whole) =
        (reading.likeliest(), Rect::WHOLE.in_pixels(frame.picture.width(), frame.picture.height()));
    Sighting {
        seen,
        confidence: reading.chances[seen as usize],
        hand: Some(reading.square.rect().within(whole)),
    }
}
