//! The referee's step: a frame in, and now and then a call out.

use super::round::GroupRound;
use super::verdict::Call;
use crate::detector::Detector;
use crate::forecaster::{Forecaster, Hints};
use crate::frame::Frame;
use crate::models::Models;
use crate::sample::Sample;
use crate::time::Timestamp;
use crate::tracker::{Samples, Tracker};
use crate::tuning::Tuning;

/// Several people take more room than one, so their hands are smaller in the picture.
const DETAIL: f32 = 2.0;

pub struct Referee {
    tuning: Tuning,
    detector: Detector,
    tracker: Tracker,
    forecaster: Forecaster,
    round: GroupRound,
    samples: Samples,
    now: Timestamp,
}

impl Referee {
    /// Of the `tuning` it heeds the play area, the strokes and the lead-in.
    pub fn new(models: &Models, tuning: Tuning) -> Self {
        Self {
            tuning,
            detector: Detector::new(models, tuning.play_area, DETAIL),
            tracker: Tracker::default(),
            forecaster: Forecaster::new(models),
            round: GroupRound::default(),
            samples: Samples::new(),
            now: Timestamp::ZERO,
        }
    }

    /// Nobody waits for an answer, so it passes over the frames between two searches.
    pub fn step(&mut self, frame: Frame<'_>) -> Option<Call> {
        self.now = frame.time;
        self.tracker.set_area(self.detector.begin(frame));
        if !self.detector.is_search_due(frame.time) {
            return None;
        }
        let detections = self.detector.search(frame, None, self.tracker.predicted_crops(frame.time, None));
        self.samples =
            self.tracker.update(&detections, self.detector.motion_energy(), frame.index, frame.time);
        self.detector.remember(frame);
        let hints = Hints { strokes: self.tuning.strokes, lead_in: self.tuning.lead_in };
        for sample in &self.samples {
            self.round.update(sample, self.forecaster.update(sample, hints));
        }
        self.round.call_if_due(self.now)
    }

    /// The hands at the latest search.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// Judges a round that is still open when the frames end.
    pub fn finish(&mut self) -> Option<Call> {
        self.round.call(self.now)
    }

    /// Forgets all frames so far, and abandons the round in progress.
    pub fn reset(&mut self) {
        self.detector.reset(self.tuning.play_area);
        self.tracker.reset();
        self.forecaster.reset();
        self.samples.clear();
        self.round.interrupt();
    }

    /// Forgets who has played so far.
    pub fn new_game(&mut self) {
        self.round.lineup.clear();
    }
}
