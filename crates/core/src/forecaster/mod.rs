//! A track in, a forecast out. A small recurrent network, learned from rendered people, does the judging.
//!
//! It steps about once in [`STEP_MS`] whatever the camera's rate: each sample continues from the newest one
//! that is at least that old. So a fast camera runs a few chains of steps in turn, and their forecasts are
//! blended.

mod features;
mod forecast;
mod showing;

use arrayvec::ArrayVec;

pub use self::features::Hints;
use self::features::{FEATURES, Trail};
pub use self::forecast::Forecast;
pub(crate) use self::forecast::{LIKELY, UNLIKELY};
pub(crate) use self::showing::Showing;
use crate::models::{MEMORY, Models};
use crate::network::Runner;
use crate::time::{Timestamp, blend};
use crate::track::{HandId, MOST_HANDS, STEP_MS, Sample};

/// Steps are kept this far apart, and enough of them to reach back one whole step.
const KEPT_EVERY_MS: f32 = 7.0;
const KEPT: usize = 6;
/// Long enough to blend neighbouring chains, and too short to delay a slow camera's forecast.
const BLEND_MS: f32 = 9.0;

#[derive(Clone, Copy)]
struct Step {
    time: Timestamp,
    trail: Trail,
    memory: [f32; MEMORY],
}

/// What is remembered of one hand.
#[derive(Clone)]
struct History {
    hand: HandId,
    /// The newest last.
    steps: ArrayVec<Step, KEPT>,
    latest: Option<(Timestamp, Forecast)>,
}

pub struct Forecaster {
    runner: Runner,
    /// Twice as many as the tracker follows, so that the stalest is of a hand that it has forgotten.
    histories: Vec<History>,
}

impl Forecaster {
    pub fn new(models: &Models) -> Self {
        let runner = Runner::new(models.forecaster.clone(), 1, 1).expect("loading it tried this size");
        Self { runner, histories: Vec::with_capacity(2 * MOST_HANDS + 1) }
    }

    pub fn reset(&mut self) {
        self.histories.clear();
    }

    pub(crate) fn warm_up(&mut self) {
        self.runner.warm_up();
    }

    /// Takes the next sample of any hand.
    pub fn forecast(&mut self, sample: &Sample, hints: Hints) -> Forecast {
        let (now, place) = (sample.time, self.place_of(sample.hand));
        let history = &mut self.histories[place];
        let old_enough = history.steps.iter().rfind(|step| now.millis_since(step.time) >= STEP_MS);
        let earlier = old_enough.or(history.steps.first());
        let mut step =
            earlier.copied().unwrap_or(Step { time: now, trail: Trail::default(), memory: [0.0; MEMORY] });

        let (features, memory) = self.runner.input_mut().split_at_mut(FEATURES);
        features.copy_from_slice(&step.trail.advance(sample, now.millis_since(step.time), hints));
        memory.copy_from_slice(&step.memory);
        let output = self.runner.run();
        // After the forecast come how far to change each number of the memory, and what to.
        let (forecast, changes) = output.as_slice().unwrap_or_default().split_at(Forecast::OUTPUTS);
        let (gates, targets) = changes.split_at(MEMORY);
        for ((number, &gate), &target) in step.memory.iter_mut().zip(gates).zip(targets) {
            *number += (target.clamp(-1.0, 1.0) - *number) / (1.0 + (-gate).exp());
        }

        if history.steps.last().is_none_or(|newest| now.millis_since(newest.time) >= KEPT_EVERY_MS) {
            if history.steps.is_full() {
                history.steps.remove(0);
            }
            history.steps.push(Step { time: now, ..step });
        }
        let mut forecast = Forecast::from_outputs(forecast);
        if let Some((then, before)) = history.latest {
            forecast = before.towards(&forecast, blend(now.millis_since(then), BLEND_MS));
        }
        history.latest = Some((now, forecast));
        forecast
    }

    /// A new hand starts with what has been seen of the scene so far.
    fn place_of(&mut self, hand: HandId) -> usize {
        if let Some(place) = self.histories.iter().position(|history| history.hand == hand) {
            return place;
        }
        if self.histories.len() == self.histories.capacity() {
            let heard = |place: &usize| self.histories[*place].latest.map(|(time, _)| time);
            let stalest = (0..self.histories.len()).min_by_key(heard).unwrap_or(0);
            self.histories.swap_remove(stalest);
        }
        let unseen = self.histories.iter().find(|history| history.hand == HandId::UNSEEN);
        let steps = unseen.map(|history| history.steps.clone()).unwrap_or_default();
        self.histories.push(History { hand, steps, latest: None });
        self.histories.len() - 1
    }
}
