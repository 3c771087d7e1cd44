//! The one step that live play, replay, the duel and the library all run:
//!
//! ```text
//! frame -> detector -> detections -> tracker -> samples -> forecaster -> forecasts -> round -> command
//! ```
//!
//! The player's hand goes through first, and alone. The search for every other hand follows, and can still give the
//! frame's command.

#[cfg(test)]
mod tests;

use crate::detection::Detection;
use crate::detector::{Classification, Detector, Effort, Proposal};
use crate::event::{Advice, Command, Event, Missed, PlayerForecast, Round, WristCommand};
use crate::forecaster::{Forecast, Forecaster};
use crate::frame::Frame;
use crate::models::Models;
use crate::round::{Plan, Progress, RoundMachine, WristTiming};
use crate::rules::Pose;
use crate::sample::{Sample, TrackId};
use crate::sight::Sight;
use crate::stopwatch::{Clock, StageTimes};
use crate::time::Timestamp;
use crate::tracker::{Samples, Tracker};
use crate::tuning::Tuning;

/// What the log of the finder's score counts for, beside a proposal's place.
const SCORE_WEIGHT: f32 = 3.0;

/// The result of one frame. A `round` is reported before a `command` of the same step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Step {
    pub command: Option<Command>,
    /// To be sent after the `command`.
    pub wrist: Option<WristCommand>,
    pub round: Option<Round>,
    /// It may come with a void `round`, and never with another.
    pub missed: Option<Missed>,
    /// Of the try that the `round` or `missed` ends.
    pub sight: Option<Sight>,
    /// Given once; [`Progress::advice`] says for how long it holds.
    pub advice: Option<Advice>,
    /// Whether there is a hand that is too small or too dark to have a `classification`.
    pub glimpsed: bool,
    /// Of the player's hand, or else of the leading one.
    pub classification: Classification,
    /// Of the same hand, if it was seen in this frame.
    pub forecast: Option<PlayerForecast>,
    pub progress: Progress,
    /// Whether the finder ran before the decision.
    pub searched: bool,
    pub times: StageTimes,
}

impl Step {
    /// The round, the miss and the command, in the order in which they are reported.
    pub fn events(&self) -> impl Iterator<Item = Event> + use<> {
        let events =
            [self.round.map(Event::Round), self.missed.map(Event::Missed), self.command.map(Event::Command)];
        events.into_iter().flatten()
    }
}

pub struct Pipeline {
    detector: Detector,
    tracker: Tracker,
    forecaster: Forecaster,
    round: RoundMachine,
    tuning: Tuning,
    samples: Samples,
}

/// The player's hand, read ahead of the search.
#[derive(Clone, Copy)]
struct FirstLook {
    track: TrackId,
    detection: Detection,
    /// `None` if the detection was too doubtful to do without the search.
    sample: Option<Sample>,
}

impl Pipeline {
    pub fn new(models: &Models, tuning: Tuning) -> Self {
        Self {
            detector: Detector::new(models, tuning.play_area, 1.0),
            tracker: Tracker::default(),
            forecaster: Forecaster::new(models),
            round: RoundMachine::new(tuning),
            tuning,
            samples: Samples::new(),
        }
    }

    /// Makes each [`Step`] say how long its stages took.
    pub fn timed_by(mut self, clock: Clock) -> Self {
        self.detector.stopwatch.clock = Some(clock);
        self
    }

    /// Runs one frame. `send` gets the command the moment that it is decided; whatever can wait is
    /// done after it returns. Allocates only when the picture's size changes.
    pub fn step(&mut self, frame: Frame<'_>, mut send: impl FnMut(&Command)) -> Step {
        self.step_with(frame, |command| command.map_or((), &mut send))
    }

    /// As [`Self::step`], but `decided` is also called when the decision is to do nothing. The search may
    /// follow that with a command.
    pub fn step_with(&mut self, frame: Frame<'_>, mut decided: impl FnMut(Option<&Command>)) -> Step {
        let mut step = Step::default();
        self.samples.clear();
        self.tracker.set_area(self.detector.begin(frame));
        let is_search_due = self.detector.is_search_due(frame.time);

        let mut look = self.look_where_predicted(frame);
        if let Some(failed) = look.filter(|look| look.sample.is_none() && is_search_due) {
            look = self.look_where_proposed(frame, failed.track).or(look);
            step.searched = true;
        }
        let player = look.and_then(|look| look.sample);
        if player.is_some() || !is_search_due {
            self.decide(player.as_slice(), &mut step, |_, _| {});
            step.times = self.detector.stopwatch.times;
            decided(step.command.as_ref());
        }

        if is_search_due {
            let first_command = step.command;
            let crops = self.tracker.predicted_crops(frame.time, look.map(|look| look.track));
            let detections = self.detector.search(frame, look.map(|look| look.detection), crops);
            let samples =
                self.tracker.update(&detections, self.detector.motion_energy(), frame.index, frame.time);
            self.decide(&samples, &mut step, |_, _| {});
            if player.is_none() || step.command != first_command {
                step.searched = true;
                step.times = self.detector.stopwatch.times;
                decided(step.command.as_ref());
            }
            self.detector.remember(frame);
        }

        self.pump(frame.index, frame.time, &mut step);
        if let Some(reading) = self.tracker.latest_reading(self.round.player(), frame.time) {
            step.classification = Classification::of(&reading, frame.picture);
        }
        step
    }

    /// Runs the last two stages on one frame's samples, such as those of stored tracks. `each` sees every forecast.
    pub fn step_samples(&mut self, samples: &[Sample], each: impl FnMut(&Sample, &Forecast)) -> Step {
        let mut step = Step::default();
        self.samples.clear();
        self.decide(samples, &mut step, each);
        if let Some(sample) = samples.last() {
            self.pump(sample.frame, sample.time, &mut step);
        }
        step
    }

    /// Reads the player's hand, or else the leading one, where the tracker expects it.
    fn look_where_predicted(&mut self, frame: Frame<'_>) -> Option<FirstLook> {
        let (track, crop) = self.tracker.predict(self.round.player(), frame.time)?;
        let detection = self.tracker.with_last_scores(track, self.detector.read(frame, crop, Effort::Quick));
        Some(FirstLook {
            track,
            detection,
            sample: self.tracker.confirm(track, detection, frame.index, frame.time),
        })
    }

    /// Starts the search, and reads only the proposal that best fits a track. `None` if that is not its hand either.
    fn look_where_proposed(&mut self, frame: Frame<'_>, track: TrackId) -> Option<FirstLook> {
        let cost = |proposal: &Proposal| {
            self.tracker.position_cost(track, proposal.crop(), frame.time)
                - SCORE_WEIGHT * proposal.score.ln()
        };
        let proposal = self.detector.propose(frame).into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
        let detection = self.detector.read_proposal(frame, proposal, Effort::Quick);
        let sample = self.tracker.confirm(track, detection, frame.index, frame.time)?;
        Some(FirstLook { track, detection, sample: Some(sample) })
    }

    /// Takes samples through the forecaster and the round.
    fn decide(&mut self, samples: &[Sample], step: &mut Step, mut each: impl FnMut(&Sample, &Forecast)) {
        for sample in samples {
            self.detector.stopwatch.time(
                |times| &mut times.decide,
                || {
                    let forecast = self.forecaster.update(sample, self.round.hints());
                    each(sample, &forecast);
                    step.round = step.round.or(self.round.update(sample, &forecast));
                    step.command = step.command.or(self.round.command(sample.frame));
                    let is_player = self.round.player().map_or(sample.leading, |track| track == sample.track);
                    if is_player && sample.seen.is_some() {
                        step.forecast = Some(forecast.of_player(sample));
                    }
                },
            );
            // Only frames that share a time could give more samples than there are tracks.
            self.samples.try_push(*sample).ok();
        }
    }

    /// Ends a frame's step with the wrist, which can wait for everything else.
    fn pump(&mut self, frame: u64, now: Timestamp, step: &mut Step) {
        step.wrist = self.round.wrist_command(frame, now);
        step.progress = self.round.progress();
    }

    /// Runs a few microseconds of the networks, and changes no result. Call it over and over while a frame is
    /// awaited: after only 2 ms of other work, cold caches and idle vector units make the reader 70% slower.
    pub fn warm_up(&mut self) {
        self.detector.warm_up();
        self.forecaster.warm_up();
    }

    /// What the last step added to the tracks.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// The pose of the last command.
    pub fn pose(&self) -> Pose {
        self.round.pose()
    }

    pub fn progress(&self) -> Progress {
        self.round.progress()
    }

    /// Ends a try that is still open when the frames end. The step has no command.
    pub fn finish(&mut self) -> Step {
        Step { round: self.round.finish(), ..Step::default() }
    }

    /// Forgets all frames so far, and abandons the round in progress without a result.
    pub fn reset(&mut self) {
        self.detector.reset(self.tuning.play_area);
        self.tracker.reset();
        self.forecaster.reset();
        self.round.reset(self.tuning);
    }

    /// Sets what to play. A round that has already committed keeps its plan.
    pub fn set_plan(&mut self, plan: Plan) {
        self.round.set_plan(plan);
    }

    /// Says how slow the wrist is, or that there is none, as at first. No pose depends on it.
    pub fn set_wrist(&mut self, timing: Option<WristTiming>) {
        self.round.set_wrist(timing);
    }

    /// Says that the player is being counted in, with the first stroke one beat from now. The wrist keeps that
    /// beat until the player sets one.
    pub fn count_in(&mut self, beat_ms: f32) {
        self.round.count_in(beat_ms);
    }

    /// Changes the tuning, and resets.
    pub fn retune(&mut self, tuning: Tuning) {
        self.tuning = tuning;
        self.reset();
    }
}
