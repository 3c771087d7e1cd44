//! The one step that live play, replay, the duel and the library all run:
//!
//! ```text
//! frame -> detector -> detections -> tracker -> samples -> forecaster -> forecasts -> round -> command
//! ```
//!
//! Once the command is out, the witness notes how well each hand is seen, the lookout takes a second look for one that
//! is not, and the adviser says what went wrong. None of those three moves the robot.

mod adviser;
mod lookout;
mod stages;
mod step;
#[cfg(test)]
mod tests;

pub use step::Step;

use crate::event::Command;
use crate::forecaster::Forecast;
use crate::frame::Frame;
use crate::geometry::Rect;
use crate::models::Models;
use crate::round::{Plan, Progress, WristTiming};
use crate::rules::Pose;
use crate::sample::Sample;
use crate::stopwatch::Clock;
use crate::tuning::Tuning;
use crate::witness::Witness;
use adviser::Adviser;
use lookout::{Glimpses, Lookout};
use stages::Stages;

pub struct Pipeline {
    stages: Stages,
    witness: Witness,
    lookout: Lookout,
    adviser: Adviser,
    tuning: Tuning,
    /// The play area, and the bytes in a row of luma, that the witness and the lookout have allocated for.
    prepared: Option<(Rect, usize)>,
}

impl Pipeline {
    pub fn new(models: &Models, tuning: Tuning) -> Self {
        Self {
            stages: Stages::new(models, tuning, 1.0),
            witness: Witness::default(),
            lookout: Lookout::new(models, tuning),
            adviser: Adviser::default(),
            tuning,
            prepared: None,
        }
    }

    /// Makes each [`Step`] say how long its stages took.
    pub fn timed_by(mut self, clock: Clock) -> Self {
        self.stages.detector.stopwatch.clock = Some(clock);
        self
    }

    /// Runs one frame. `send` gets the command the moment that it is decided; whatever can wait is
    /// done after it returns. Allocates only when the picture's size changes.
    pub fn step(&mut self, frame: Frame<'_>, mut send: impl FnMut(&Command)) -> Step {
        self.step_with(frame, |command| command.map_or((), &mut send))
    }

    /// As [`Self::step`], but `decided` is also called when the decision is to do nothing. The search may
    /// follow that with a command.
    pub fn step_with(&mut self, frame: Frame<'_>, decided: impl FnMut(Option<&Command>)) -> Step {
        let is_look_due = self.lookout.is_due(self.stages.detector.is_search_due(frame.time));
        let mut step = self.stages.step(frame, decided);
        self.prepare(frame);
        self.witness.follow(&self.stages.samples, &self.stages.round, Some(frame.picture.luma()));
        let seen = self.witness.testify(step.round, step.progress.phase);
        let mut glimpsed = Glimpses::default();
        if self.witness.hands().any(|hand| hand.is_plain()) {
            self.lookout.rest();
        } else if is_look_due {
            glimpsed = self.lookout.look(frame, &self.stages.detector);
        }
        step.glimpsed = self.lookout.has_someone();
        self.adviser.advise(&mut step, seen, glimpsed, frame.time);
        step
    }

    fn prepare(&mut self, frame: Frame<'_>) {
        let luma = frame.picture.luma();
        let area = self.stages.detector.area();
        let layout = Some((area, luma.width() * luma.step()));
        if std::mem::replace(&mut self.prepared, layout) != layout {
            self.witness.prepare(luma);
            self.lookout.prepare(frame, area);
        }
    }

    /// Runs the last two stages on one frame's samples, such as those of stored tracks. `each` sees every forecast.
    /// With no picture, nothing is known to be dark, and the lookout is blind.
    pub fn step_samples(&mut self, samples: &[Sample], each: impl FnMut(&Sample, &Forecast)) -> Step {
        let mut step = self.stages.step_samples(samples, each);
        if let Some(sample) = samples.last() {
            self.witness.follow(samples, &self.stages.round, None);
            let seen = self.witness.testify(step.round, step.progress.phase);
            self.adviser.advise(&mut step, seen, Glimpses::default(), sample.time);
        }
        step
    }

    /// Runs a few microseconds of the networks, and changes no result. Call it over and over while a frame is
    /// awaited: after only 2 ms of other work, cold caches and idle vector units make the reader 70% slower.
    pub fn warm_up(&mut self) {
        self.stages.detector.warm_up();
        self.stages.forecaster.warm_up();
    }

    /// What the last step added to the tracks.
    pub fn samples(&self) -> &[Sample] {
        &self.stages.samples
    }

    /// The pose of the last command.
    pub fn pose(&self) -> Pose {
        self.stages.round.pose()
    }

    pub fn progress(&self) -> Progress {
        Progress { advice: self.adviser.advice(), ..self.stages.round.progress() }
    }

    /// Ends a try that is still open when the frames end. The step has no command.
    pub fn finish(&mut self) -> Step {
        let mut step = Step { round: self.stages.round.finish(), ..Step::default() };
        let seen = self.witness.finish(step.round);
        self.adviser.finish(&mut step, seen, self.lookout.finish());
        step
    }

    /// Forgets all frames so far, and abandons the round in progress without a result.
    pub fn reset(&mut self) {
        self.stages.reset(self.tuning);
        self.witness.reset();
        self.lookout.reset(self.tuning);
        self.adviser = Adviser::default();
    }

    /// Sets what to play. A round that has already committed keeps its plan.
    pub fn set_plan(&mut self, plan: Plan) {
        self.stages.round.set_plan(plan);
    }

    /// Says how slow the wrist is, or that there is none, as at first. No pose depends on it.
    pub fn set_wrist(&mut self, timing: Option<WristTiming>) {
        self.stages.round.set_wrist(timing);
    }

    /// Says that the player is being counted in, with the first stroke one beat from now. The wrist keeps that
    /// beat until the player sets one.
    pub fn count_in(&mut self, beat_ms: f32) {
        self.stages.round.count_in(beat_ms);
    }

    /// Changes the tuning, and resets.
    pub fn retune(&mut self, tuning: Tuning) {
        self.tuning = tuning;
        self.reset();
    }
}
