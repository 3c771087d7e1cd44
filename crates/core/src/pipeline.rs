//! The one step that live play, replay and the duel all run: a frame in, a command out.
//!
//! The player's hand is read and answered first: where it is expected, or else where the finder best places it.
//! Every other hand is read after that, and can still give the frame's command.

use crate::event::{Command, Round};
use crate::follower::Follower;
use crate::frame::Frame;
use crate::models::Models;
use crate::responder::Responder;
use crate::round::{Decider, Plan, Progress};
use crate::stopwatch::{Clock, StageTimes, Stopwatch};
use crate::track::Sample;
use crate::tracker::Samples;
use crate::tuning::Tuning;
use crate::vision::Sighting;

/// The result of one frame. A `round` is reported before a `command` of the same step.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub command: Option<Command>,
    pub round: Option<Round>,
    pub sighting: Sighting,
    pub progress: Progress,
    /// Whether the finder ran before the decision.
    pub searched: bool,
    pub times: StageTimes,
}

pub struct Pipeline {
    tuning: Tuning,
    follower: Follower,
    responder: Responder,
    samples: Samples,
    clock: Option<Clock>,
}

impl Pipeline {
    pub fn new(models: &Models, tuning: Tuning) -> Self {
        Self {
            tuning,
            follower: Follower::new(models, tuning.play_area, 1.0),
            responder: Responder::new(models, tuning),
            samples: Samples::new(),
            clock: None,
        }
    }

    /// Makes each [`Step`] say how long its stages took.
    pub fn timed_by(self, clock: Clock) -> Self {
        Self { clock: Some(clock), ..self }
    }

    /// Runs one frame. `send` gets the command the moment that it is decided; whatever can wait is
    /// done after it returns. Allocates only when the picture's size changes.
    pub fn step(&mut self, frame: Frame<'_>, mut send: impl FnMut(&Command)) -> Step {
        self.step_with(frame, |command| command.map_or((), &mut send))
    }

    /// As [`Self::step`], but `decided` is also called when the decision is to do nothing. The search may
    /// follow that with a command.
    pub fn step_with(&mut self, frame: Frame<'_>, mut decided: impl FnMut(Option<&Command>)) -> Step {
        let (now, mut stopwatch) = (frame.time, Stopwatch { clock: self.clock, ..Stopwatch::default() });
        let (sighting, progress, times) = (Sighting::NOTHING, Progress::default(), StageTimes::default());
        let mut step = Step { command: None, round: None, sighting, progress, searched: false, times };
        self.samples.clear();

        let mut look = self.follower.look(frame, self.responder.decider.player(), &mut stopwatch);
        let is_due = self.follower.is_search_due(now);
        if let Some(failed) = look.filter(|look| is_due && look.sample.is_none()) {
            (look, step.searched) = (Some(self.follower.look_again(frame, failed, &mut stopwatch)), true);
        }
        let confirmed = look.and_then(|look| look.sample);
        if confirmed.is_some() || !is_due {
            self.hear(confirmed.as_slice(), &mut step, &mut stopwatch);
            step.times = stopwatch.times;
            decided(step.command.as_ref());
        }
        if is_due {
            let (samples, had_command) =
                (self.follower.search(frame, look, &mut stopwatch), step.command.is_some());
            self.hear(&samples, &mut step, &mut stopwatch);
            if confirmed.is_none() || step.command.is_some() && !had_command {
                (step.searched, step.times) = (true, stopwatch.times);
                decided(step.command.as_ref());
            }
            self.follower.remember(frame);
        }

        let shown = self.follower.in_view(self.responder.decider.player(), now);
        let sighting = shown.map_or(sighting, |reading| Sighting::of(&reading, frame.picture.luma()));
        Step { sighting, progress: self.responder.decider.progress(), ..step }
    }

    /// Runs a few microseconds of the networks, and changes no result. Call it over and over while a frame is
    /// awaited: after only 2 ms of other work, cold caches and idle vector units make the reader 70% slower.
    pub fn warm_up(&mut self) {
        self.follower.warm_up();
        self.responder.forecaster.warm_up();
    }

    /// What the last step added to the hands' tracks.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// The owner of the robot's pose and of the round in progress.
    pub fn decider(&self) -> &Decider {
        &self.responder.decider
    }

    /// Judges a round that is still open when the frames end.
    pub fn finish(&mut self) -> Option<Round> {
        self.responder.decider.finish()
    }

    /// Forgets all frames so far, and abandons the round in progress without a result.
    pub fn reset(&mut self) {
        self.follower.reset(self.tuning.play_area);
        self.responder.reset(self.tuning);
    }

    /// Sets what to play. A round that has already committed keeps its plan.
    pub fn set_plan(&mut self, plan: Plan) {
        self.responder.decider.set_plan(plan);
    }

    /// Changes the tuning, and resets.
    pub fn retune(&mut self, tuning: Tuning) {
        self.tuning = tuning;
        self.reset();
    }

    fn hear(&mut self, samples: &[Sample], step: &mut Step, stopwatch: &mut Stopwatch) {
        for sample in samples {
            let (_, (round, command)) =
                stopwatch.time(|times| &mut times.decide, || self.responder.hear(sample));
            (step.round, step.command) = (step.round.or(round), step.command.or(command));
            // Only frames that share a time could give more samples than there are hands.
            self.samples.try_push(*sample).ok();
        }
    }
}
