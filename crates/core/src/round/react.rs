//! React mode: answers whatever the leading hand shows. Evidence is gathered over time, not over frames.

use super::answer::{Answer, between};
use super::plan::Phase;
use crate::event::Round;
use crate::forecaster::{Forecast, Showing};
use crate::rules::Shape;
use crate::time::{Timestamp, blend};
use crate::track::{Reading, Sample};

/// One clear frame at 30 fps is nearly enough, and so are three at 120.
const QUICK_MS: f32 = 16.0;
/// How long the evidence outlasts a hand that goes out of sight.
const FADE_MS: f32 = 90.0;
/// A frame after a gap counts for no more than one of a slow camera's.
const LONGEST_FRAME_MS: f32 = 50.0;
/// Fingers this far from where they lately were are still moving.
const FINGER_TRAVEL: f32 = 0.24;

#[derive(Default)]
pub(super) struct React {
    /// For rock, paper and scissors. They add up to less than 1 when the hand is unclear.
    pub quick: [f32; 3],
    fingers: [f32; 4],
    heard: Option<Timestamp>,
    /// When the fingers last moved.
    formed: Option<Timestamp>,
    /// The shape that is being answered.
    showing: Option<Showing>,
}

impl React {
    pub fn hear(&mut self, sample: &Sample, certainty: f32, answer: &mut Answer) -> Option<Round> {
        let now = sample.time;
        if sample.leading {
            self.weigh(sample.seen.map(|glimpse| glimpse.find.reading), now);
            sample.seen.iter().for_each(|_| answer.renew(now));
        }
        // Fingers that leave a fist are answered sooner than any other change.
        let needed = match answer.guess {
            Some(Shape::Rock) => between(0.35, 0.8, certainty),
            _ => between(0.6, 0.9, certainty),
        };
        if sample.seen.is_some() && sample.leading {
            // Here nothing is forecast: a shape lands when the fingers have stopped and it has been answered.
            let since = self.formed.unwrap_or_default().max(answer.moved);
            let shown = Forecast {
                shapes: self.quick,
                landing_in_ms: since.millis_since(now),
                ..Forecast::default()
            };
            self.showing.iter_mut().for_each(|showing| showing.hear(&shown, now));
            if let Some(shape) = strongest(self.quick, needed).filter(|&shape| Some(shape) != answer.guess) {
                self.showing = Some(Showing::new(&Forecast { landing_in_ms: 0.0, ..shown }, now));
                answer.commit(shape, now);
            }
        }
        let has_stood = self.showing.is_some_and(|showing| showing.has_stood(now));
        (answer.phase == Phase::Commit && has_stood).then(|| self.judge(answer, now))
    }

    pub fn judge(&mut self, answer: &mut Answer, now: Timestamp) -> Round {
        answer.judge(self.showing.take().and_then(|showing| showing.shape_beyond(0.35)), self.formed, now)
    }

    fn weigh(&mut self, reading: Option<Reading>, now: Timestamp) {
        let elapsed_ms =
            self.heard.replace(now).map_or(0.0, |then| now.millis_since(then).min(LONGEST_FRAME_MS));
        let approach = |values: &mut [f32], target: &[f32], memory_ms: f32| {
            let share = blend(elapsed_ms, memory_ms);
            values.iter_mut().zip(target).for_each(|(value, target)| *value += (target - *value) * share);
        };
        let Some(reading) = reading else { return approach(&mut self.quick, &[0.0; 3], FADE_MS) };
        let travel = self.fingers.iter().zip(reading.fingers).map(|(old, new)| (new - old).abs());
        if travel.fold(0.0, f32::max) > FINGER_TRAVEL {
            self.formed = Some(now);
        }
        approach(&mut self.quick, &reading.chances, QUICK_MS);
        approach(&mut self.fingers, &reading.fingers, QUICK_MS);
    }
}

/// The shape with the most evidence, if it has at least `needed`.
fn strongest(evidence: [f32; 3], needed: f32) -> Option<Shape> {
    let weighed = Shape::ALL.into_iter().zip(evidence).filter(|&(_, weight)| weight >= needed);
    weighed.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(shape, _)| shape)
}
