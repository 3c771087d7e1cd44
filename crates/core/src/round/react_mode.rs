//! React mode: answers whatever the leading hand shows. Evidence is gathered over time, not over frames.

use super::plan::Phase;
use super::state::RobotState;
use crate::detection::Reading;
use crate::event::Round;
use crate::forecaster::{Forecast, Throw};
use crate::rules::Shape;
use crate::sample::Sample;
use crate::time::{Timestamp, blend};

/// One clear frame at 30 fps is nearly enough, and so are three at 120.
const EVIDENCE_MS: f32 = 16.0;
/// How long the evidence outlasts a hand that goes out of sight.
const FADE_MS: f32 = 90.0;
/// A frame after a gap counts for no more than one of a slow camera's.
const LONGEST_FRAME_MS: f32 = 50.0;
/// Fingers this far from where they lately were are still moving.
const FINGER_TRAVEL: f32 = 0.24;

#[derive(Default)]
pub(super) struct ReactMode {
    /// For rock, paper and scissors. They add up to less than 1 when the hand is unclear.
    pub evidence: [f32; 3],
    fingers: [f32; 4],
    updated: Option<Timestamp>,
    /// When the fingers last moved, which is all the landing that there is.
    landing: Option<Timestamp>,
    /// The shape that is being answered.
    throw: Option<Throw>,
}

impl ReactMode {
    pub fn update(&mut self, sample: &Sample, certainty: f32, state: &mut RobotState) -> Option<Round> {
        let now = sample.time;
        if sample.leading {
            self.weigh(sample.seen.map(|seen| seen.reading), now);
            sample.seen.iter().for_each(|_| state.renew(now));
        }
        // Fingers that leave a fist are answered sooner than any other change.
        let needed = match state.guess {
            Some(Shape::Rock) => between(0.35, 0.8, certainty),
            _ => between(0.6, 0.9, certainty),
        };
        if sample.seen.is_some() && sample.leading {
            // Here nothing is forecast: a shape lands when the fingers have stopped and it has been answered.
            let since = self.landing.unwrap_or_default().max(state.moved);
            let shown = Forecast {
                shapes: self.evidence,
                landing_in_ms: since.millis_since(now),
                ..Forecast::default()
            };
            self.throw.iter_mut().for_each(|throw| throw.update(&shown, now));
            if let Some(shape) = strongest(self.evidence, needed).filter(|&shape| Some(shape) != state.guess)
            {
                self.throw = Some(Throw::new(&Forecast { landing_in_ms: 0.0, ..shown }, now));
                state.commit(shape, now);
            }
        }
        let is_final = self.throw.is_some_and(|throw| throw.is_final(now));
        (state.phase == Phase::Commit && is_final).then(|| self.judge(state, now))
    }

    pub fn judge(&mut self, state: &mut RobotState, now: Timestamp) -> Round {
        state.judge(self.throw.take().and_then(|throw| throw.shape_beyond(0.35)), self.landing, now)
    }

    fn weigh(&mut self, reading: Option<Reading>, now: Timestamp) {
        let elapsed_ms =
            self.updated.replace(now).map_or(0.0, |then| now.millis_since(then).min(LONGEST_FRAME_MS));
        let approach = |values: &mut [f32], target: &[f32], memory_ms: f32| {
            let gain = blend(elapsed_ms, memory_ms);
            values.iter_mut().zip(target).for_each(|(value, target)| *value += (target - *value) * gain);
        };
        let Some(reading) = reading else { return approach(&mut self.evidence, &[0.0; 3], FADE_MS) };
        let travel = self.fingers.iter().zip(reading.fingers).map(|(old, new)| (new - old).abs());
        if travel.fold(0.0, f32::max) > FINGER_TRAVEL {
            self.landing = Some(now);
        }
        approach(&mut self.evidence, &reading.probabilities, EVIDENCE_MS);
        approach(&mut self.fingers, &reading.fingers, EVIDENCE_MS);
    }
}

/// A threshold that `certainty` moves from `early` to `sure`.
fn between(early: f32, sure: f32, certainty: f32) -> f32 {
    early + (sure - early) * certainty
}

/// The shape with the most evidence, if it has at least `needed`.
fn strongest(evidence: [f32; 3], needed: f32) -> Option<Shape> {
    let weighed = Shape::ALL.into_iter().zip(evidence).filter(|&(_, weight)| weight >= needed);
    weighed.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(shape, _)| shape)
}
