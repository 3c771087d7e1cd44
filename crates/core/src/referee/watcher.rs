//! The referee's step: a frame in, and now and then a call out.

use super::table::Table;
use super::verdict::Call;
use crate::follower::Follower;
use crate::forecaster::{Forecaster, Hints};
use crate::frame::Frame;
use crate::models::Models;
use crate::stopwatch::Stopwatch;
use crate::time::Timestamp;
use crate::track::Sample;
use crate::tracker::Samples;
use crate::tuning::Tuning;

/// Several people take more room than one, so their hands are smaller in the picture.
const DETAIL: f32 = 2.0;

pub struct Referee {
    tuning: Tuning,
    follower: Follower,
    forecaster: Forecaster,
    table: Table,
    samples: Samples,
    now: Timestamp,
}

impl Referee {
    /// Of the `tuning` it heeds the play area, the strokes and the lead-in.
    pub fn new(models: &Models, tuning: Tuning) -> Self {
        Self {
            tuning,
            follower: Follower::new(models, tuning.play_area, DETAIL),
            forecaster: Forecaster::new(models),
            table: Table::default(),
            samples: Samples::new(),
            now: Timestamp::ZERO,
        }
    }

    /// Nobody waits for an answer, so it passes over the frames between two searches.
    pub fn step(&mut self, frame: Frame<'_>) -> Option<Call> {
        self.now = frame.time;
        if !self.follower.is_search_due(frame.time) {
            return None;
        }
        self.samples = self.follower.search(frame, None, &mut Stopwatch::default());
        self.follower.remember(frame);
        let hints = Hints { strokes: self.tuning.strokes, lead_in: self.tuning.lead_in };
        for sample in &self.samples {
            self.table.hear(sample, self.forecaster.forecast(sample, hints));
        }
        self.table.call_if_due(self.now)
    }

    /// The hands at the latest search.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// Judges a round that is still open when the frames end.
    pub fn finish(&mut self) -> Option<Call> {
        self.table.call(self.now)
    }

    /// Forgets all frames so far, and abandons the round in progress.
    pub fn reset(&mut self) {
        self.follower.reset(self.tuning.play_area);
        self.forecaster.reset();
        self.samples.clear();
        self.table.interrupt();
    }

    /// Forgets who has played so far.
    pub fn new_game(&mut self) {
        self.table.lineup.clear();
    }
}
