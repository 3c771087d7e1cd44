//! The four stages, joined. The player's hand goes through first, and alone. The search for every other hand follows,
//! and can still give the frame's command.

use super::step::Step;
use crate::detection::Detection;
use crate::detector::{Classification, Detector, Effort, Proposal};
use crate::event::Command;
use crate::forecaster::{Forecast, Forecaster};
use crate::frame::Frame;
use crate::maths::ln;
use crate::models::Models;
use crate::round::RoundMachine;
use crate::sample::{Sample, TrackId};
use crate::time::Timestamp;
use crate::tracker::{Samples, Tracker};
use crate::tuning::Tuning;

/// What the log of the finder's score counts for, beside a proposal's place.
const SCORE_WEIGHT: f32 = 3.0;

pub(super) struct Stages {
    pub detector: Detector,
    pub tracker: Tracker,
    pub forecaster: Forecaster,
    pub round: RoundMachine,
    /// Those of the last step.
    pub samples: Samples,
}

/// The player's hand, read ahead of the search.
#[derive(Clone, Copy)]
struct FirstLook {
    track: TrackId,
    detection: Detection,
    /// `None` if the detection was too doubtful to do without the search.
    sample: Option<Sample>,
}

impl Stages {
    /// `detail` is the detector's.
    pub fn new(models: &Models, tuning: Tuning, detail: f32) -> Self {
        Self {
            detector: Detector::new(models, tuning.play_area, detail),
            tracker: Tracker::default(),
            forecaster: Forecaster::new(models),
            round: RoundMachine::new(tuning),
            samples: Samples::new(),
        }
    }

    pub fn reset(&mut self, tuning: Tuning) {
        self.detector.reset(tuning.play_area);
        self.tracker.reset();
        self.forecaster.reset();
        self.round.reset(tuning);
    }

    /// Calls `decided` when the player's hand has been through, and again if the search changes the decision.
    pub fn step(&mut self, frame: Frame<'_>, mut decided: impl FnMut(Option<&Command>)) -> Step {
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
            self.tracker.position_cost(track, proposal.crop(), frame.time) - SCORE_WEIGHT * ln(proposal.score)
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
}
