//! One hand with all that has been worked out about it, and what that says of any of its holds.

use std::ops::Range;

use roshambot_core::forecaster::{Forecast, Hints};
use roshambot_core::models::Models;
use roshambot_core::rules::Shape;

use super::holds::{Hold, holds};
use super::opinion::forecasts;
use super::path::{Leg, legs};
use super::track::{Moment, Scene, Track};

/// The change of a hand that is moving fast.
const BLURRED: f32 = 0.7;

pub(super) struct Hand<'a> {
    /// Of its track.
    pub number: usize,
    pub scene: &'a Scene,
    pub track: &'a Track,
    pub legs: Vec<Leg>,
    forecasts: Vec<Forecast>,
}

impl<'a> Hand<'a> {
    pub fn new(scene: &'a Scene, number: usize, models: &Models, hints: Hints) -> Self {
        let track = &scene.tracks[number];
        Self {
            number,
            scene,
            track,
            legs: legs(scene, track),
            forecasts: forecasts(scene, number, models, hints),
        }
    }

    /// Those that its motion shows, and those that the forecaster sees through a rebound or a shaking camera. In order.
    pub fn holds(&self) -> Vec<Hold> {
        /// A stroke lands within this time of when the forecaster says.
        const NEAR_MS: f64 = 200.0;
        let mut holds = holds(self.scene, self.track, &self.legs);
        let has_thrown = |frame: usize| {
            let forecast = self.forecasts[frame];
            self.track.moments[frame].is_some() && forecast.throwing() > 0.4 && forecast.landing_in_ms < 0.0
        };
        let frames = Vec::from_iter(0..self.forecasts.len());
        for run in frames.chunk_by(|&a, &b| has_thrown(a) == has_thrown(b)).filter(|run| has_thrown(run[0])) {
            let start_ms = self.scene.times_ms[run[0]];
            let until_ms = self.scene.times_ms[run[run.len() - 1]] + self.scene.frame_ms;
            let from_ms = self
                .forecast_landing(start_ms - NEAR_MS..until_ms)
                .unwrap_or(start_ms + f64::from(self.forecasts[run[0]].landing_in_ms));
            let near = self
                .legs
                .iter()
                .filter(|leg| (leg.landed_ms - from_ms).abs() < NEAR_MS && leg.from_ms < from_ms);
            let stroke = near.max_by(|a, b| a.vigour().total_cmp(&b.vigour())).copied();
            let is_known = holds.iter().any(|hold| {
                (-NEAR_MS / 2.0..2.0 * NEAR_MS).contains(&(from_ms - hold.from_ms))
                    && hold.until_ms > from_ms + NEAR_MS
            });
            // A clip may start with a shape that is already held.
            let has_begun = stroke.is_some() || from_ms > self.scene.times_ms[0] + NEAR_MS;
            if !is_known && has_begun && until_ms - from_ms > NEAR_MS {
                holds.push(Hold { stroke, opening: None, from_ms, until_ms });
            }
        }
        holds.sort_by(|a, b| a.from_ms.total_cmp(&b.from_ms));
        holds
    }

    /// When a hold began, and whether motion and forecaster agree on that. Their errors differ, so both count.
    pub fn landing(&self, hold: &Hold) -> (f64, bool) {
        const AGREED_MS: f64 = 60.0;
        let forecast_ms =
            self.forecast_landing(hold.from_ms - 300.0..hold.until_ms.min(hold.from_ms + 700.0));
        let forecast_ms = forecast_ms.unwrap_or(hold.from_ms);
        let apart_ms = hold.from_ms - forecast_ms;
        let ms = forecast_ms + apart_ms.clamp(-AGREED_MS, AGREED_MS) / 2.0;
        let ms = self.slowed(self.sharpened(ms, hold.until_ms));
        let times_ms = &self.scene.times_ms;
        (ms.clamp(times_ms[0], times_ms[times_ms.len() - 1]), apart_ms.abs() < 4.0 * AGREED_MS)
    }

    /// Puts a landing off until the hand is last lost in a blur. A track can stay on the palm while the fist goes on.
    fn sharpened(&self, ms: f64, until_ms: f64) -> f64 {
        const MOST_MS: f64 = 600.0;
        const LEAST_BLUR_MS: f64 = 80.0;
        const LEAST_HOLD_MS: f64 = 300.0;
        let usual = self.mean(ms..until_ms, |moment| moment.detection.confidence()).unwrap_or(0.0);
        let is_lost = |moment: Moment| moment.change > BLURRED && moment.detection.confidence() < 0.6 * usual;
        let frames = self.scene.frames(ms..(ms + MOST_MS).min(until_ms - LEAST_HOLD_MS));
        let lost: Vec<_> = frames.filter(|&frame| self.track.moments[frame].is_some_and(is_lost)).collect();
        let last = lost.last().filter(|_| lost.len() as f64 * self.scene.frame_ms > LEAST_BLUR_MS);
        last.map_or(ms, |&frame| self.scene.times_ms[frame] + self.scene.frame_ms)
    }

    /// Puts a landing off while the pixels change as fast as ever. A box stops early where it meets the other palm.
    fn slowed(&self, ms: f64) -> f64 {
        const MOST_MS: f64 = 130.0;
        let change = |frame: usize| self.track.moments[frame].map_or(0.0, |moment| moment.change);
        let greatest = self.scene.frames(ms - 200.0..ms + MOST_MS).map(change).fold(0.0, f32::max);
        let after = self.scene.frames(ms + 1.0..ms + MOST_MS + self.scene.frame_ms);
        let last = after.rev().find(|&frame| change(frame) > BLURRED.max(0.85 * greatest));
        last.map_or(ms, |frame| ms.max(self.scene.times_ms[frame] - self.scene.frame_ms / 2.0))
    }

    /// The landing by the forecasts of this time, if enough of them see a throw.
    fn forecast_landing(&self, ms: Range<f64>) -> Option<f64> {
        /// Only a frame that was exposed after the landing shows it.
        const EXPOSURE_MS: f64 = 25.0;
        const ENOUGH_MS: f64 = 70.0;
        let mut total_ms = 0.0;
        let mut total = 0.0;
        for frame in self.scene.frames(ms) {
            let forecast = self.forecasts[frame];
            // Those from just afterwards know best.
            let weight =
                f64::from(forecast.throwing() * (-(forecast.landing_in_ms / 130.0 + 0.5).powi(2)).exp());
            total_ms += weight * (self.scene.times_ms[frame] + f64::from(forecast.landing_in_ms));
            total += weight;
        }
        (total * self.scene.frame_ms > ENOUGH_MS).then(|| total_ms / total + EXPOSURE_MS)
    }

    /// The shape that is held in this time, and how clear it is from 0 to 1. The forecaster also saw the fingers open.
    pub fn shape(&self, ms: Range<f64>) -> Option<(Shape, f32)> {
        /// A fist has the fewest features to prove it.
        const PRIORS: [f32; 3] = [2.0, 1.0, 1.0];
        let mut read = [0.0; 3];
        for shape in Shape::ALL {
            read[shape as usize] =
                self.mean(ms.clone(), |moment| moment.detection.reading.given_hand(shape.into()))?;
        }
        let odds = |shape: Shape| {
            PRIORS[shape as usize]
                * (read[shape as usize] + 0.01)
                * (self.forecast(ms.clone(), |forecast| forecast.probability(shape)) + 0.25)
        };
        let shape = Shape::ALL.into_iter().max_by(|&a, &b| odds(a).total_cmp(&odds(b)))?;
        let clarity = odds(shape) / Shape::ALL.map(odds).iter().sum::<f32>();
        Some((shape, clarity.min(0.25 + read[shape as usize])))
    }

    /// The mean of `value` over the forecasts of this time.
    pub fn forecast(&self, ms: Range<f64>, value: impl Fn(&Forecast) -> f32) -> f32 {
        let forecasts = &self.forecasts[self.scene.frames(ms)];
        forecasts.iter().map(value).sum::<f32>() / forecasts.len().max(1) as f32
    }

    /// The mean of `value` over this time, weighted by how well the hand is seen. `None` if it is not.
    pub fn mean(&self, ms: Range<f64>, value: impl Fn(&Moment) -> f32) -> Option<f32> {
        let moments = self.track.moments[self.scene.frames(ms)].iter().flatten();
        let total: f32 = moments.clone().map(Moment::weight).sum();
        (total > 0.0).then(|| moments.map(|moment| moment.weight() * value(moment)).sum::<f32>() / total)
    }

    /// For how much of this time it moves about with its fingers out, as a hand does that talks or signs.
    pub fn gesturing_ms(&self, ms: Range<f64>) -> f64 {
        let brisk = self.legs.iter().filter(|leg| leg.vigour() > 0.6 && ms.contains(&leg.from_ms));
        let open = |leg: &Leg| {
            let open = self
                .mean(leg.from_ms..leg.landed_ms, |moment| moment.openness() * moment.detection.confidence());
            let throwing = self.forecast(leg.from_ms..leg.landed_ms, Forecast::throwing);
            f64::from(open.unwrap_or(0.0) * (1.0 - throwing)) * (leg.landed_ms - leg.from_ms)
        };
        brisk.map(open).sum()
    }

    /// When it started to rise for a stroke.
    pub fn lift_before(&self, stroke: &Leg) -> f64 {
        let before = self.legs.iter().rfind(|leg| leg.from_ms < stroke.from_ms);
        let lift = before
            .filter(|leg| leg.heading.dot(stroke.heading) < 0.0 && stroke.from_ms - leg.landed_ms < 400.0);
        lift.unwrap_or(stroke).from_ms.max(self.scene.times_ms[0])
    }
}
