//! Runs the network on each track, and keeps its memory.
//!
//! It steps about once in [`STEP_MS`] whatever the camera's rate: each sample continues from the newest one
//! that is at least that old. So a fast camera runs a few chains of steps in turn, and their forecasts are
//! blended.

use arrayvec::ArrayVec;

use super::features::{FEATURES, Hints, Trail};
use super::forecast::Forecast;
use crate::maths::exp;
use crate::models::{MEMORY, Models};
use crate::network::Runner;
use crate::sample::{MOST_TRACKS, STEP_MS, Sample, TrackId};
use crate::time::{Timestamp, blend};

/// States are kept this far apart, and enough of them to reach back one whole step.
const KEPT_EVERY_MS: f32 = 7.0;
const KEPT: usize = 6;
/// Long enough to blend neighbouring chains, and too short to delay a slow camera's forecast.
const BLEND_MS: f32 = 9.0;

/// What one step hands to the next.
#[derive(Clone, Copy)]
struct State {
    time: Timestamp,
    trail: Trail,
    memory: [f32; MEMORY],
}

/// What is remembered of one hand.
#[derive(Clone)]
struct History {
    track: TrackId,
    /// The newest last.
    states: ArrayVec<State, KEPT>,
    latest: Option<(Timestamp, Forecast)>,
}

pub struct Forecaster {
    runner: Runner,
    /// Twice as many as the tracker holds, so that the stalest is of a hand that it has dropped.
    histories: Vec<History>,
}

impl Forecaster {
    pub fn new(models: &Models) -> Self {
        let runner = Runner::new(models.forecaster.clone(), 1, 1).expect("loading it tried this size");
        Self { runner, histories: Vec::with_capacity(2 * MOST_TRACKS + 1) }
    }

    pub fn reset(&mut self) {
        self.histories.clear();
    }

    pub(crate) fn warm_up(&mut self) {
        self.runner.warm_up();
    }

    /// Takes the next sample of any hand.
    pub fn update(&mut self, sample: &Sample, hints: Hints) -> Forecast {
        let now = sample.time;
        let index = self.index_of(sample.track);
        let history = &mut self.histories[index];
        let old_enough = history.states.iter().rfind(|state| now.millis_since(state.time) >= STEP_MS);
        let earlier = old_enough.or(history.states.first());
        let mut state =
            earlier.copied().unwrap_or(State { time: now, trail: Trail::default(), memory: [0.0; MEMORY] });

        let (features, memory) = self.runner.input_mut().split_at_mut(FEATURES);
        features.copy_from_slice(&state.trail.advance(sample, now.millis_since(state.time), hints));
        memory.copy_from_slice(&state.memory);
        let output = self.runner.run();
        // After the forecast come how far to change each number of the memory, and what to.
        let (forecast, changes) = output.as_slice().unwrap_or_default().split_at(Forecast::OUTPUTS);
        let (gates, targets) = changes.split_at(MEMORY);
        for ((number, &gate), &target) in state.memory.iter_mut().zip(gates).zip(targets) {
            *number += (target.clamp(-1.0, 1.0) - *number) / (1.0 + exp(-gate));
        }

        if history.states.last().is_none_or(|newest| now.millis_since(newest.time) >= KEPT_EVERY_MS) {
            if history.states.is_full() {
                history.states.remove(0);
            }
            history.states.push(State { time: now, ..state });
        }
        let mut forecast = Forecast::from_outputs(forecast);
        if let Some((then, before)) = history.latest {
            forecast = before.towards(&forecast, blend(now.millis_since(then), BLEND_MS));
        }
        history.latest = Some((now, forecast));
        forecast
    }

    /// A new hand starts with what has been seen of the scene so far.
    fn index_of(&mut self, track: TrackId) -> usize {
        if let Some(index) = self.histories.iter().position(|history| history.track == track) {
            return index;
        }
        if self.histories.len() == self.histories.capacity() {
            let updated = |index: &usize| self.histories[*index].latest.map(|(time, _)| time);
            let stalest = (0..self.histories.len()).min_by_key(updated).unwrap_or(0);
            self.histories.swap_remove(stalest);
        }
        let unseen = self.histories.iter().find(|history| history.track == TrackId::UNSEEN);
        let states = unseen.map(|history| history.states.clone()).unwrap_or_default();
        self.histories.push(History { track, states, latest: None });
        self.histories.len() - 1
    }
}
