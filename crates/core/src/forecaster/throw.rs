//! One throw of one hand, from its forecasts. Only this decides what shape was thrown, and when it landed.

use super::forecast::Forecast;
use crate::maths::exp;
use crate::rules::Shape;
use crate::time::{Timestamp, blend};

/// How long after its landing a throw is final: longer than a fist's pause between beats, and long enough for a late
/// switch to show.
const HOLD_MS: f32 = 330.0;
/// A throw that is less sure than this is watched for longer, as it may be a pause in a slow wind-up.
const SURE: f32 = 0.9;
const DOUBTFUL_HOLD_MS: f32 = 520.0;
/// A throw that never seems to land is final this long after it took its shape.
const TIMEOUT_MS: f32 = 1500.0;
/// A hand that has gone for this long is judged on what it last showed.
const GONE_MS: f32 = 400.0;
/// The shape is the likeliest over about this time, so that one stray frame does not name it.
const SMOOTHING_MS: f32 = 60.0;
/// A shape that changes later than this after the hand came down has landed only then.
const LATE_CHANGE_MS: f32 = 130.0;
/// A longer gap between two observations of a hand is no camera's rate.
const SLOW_FRAME_MS: f32 = 40.0;

#[derive(Clone, Copy)]
pub(crate) struct Throw {
    latest: Forecast,
    smoothed: Forecast,
    seen: Timestamp,
    /// When the likeliest shape last changed.
    changed: Timestamp,
    changed_late: bool,
    /// A weighted mean of the times forecast for the landing. Those from just afterwards know best, and weigh the most.
    total_ms: f64,
    weight: f64,
}

impl Throw {
    pub fn new(forecast: &Forecast, now: Timestamp) -> Self {
        Self {
            latest: *forecast,
            smoothed: *forecast,
            seen: now,
            changed: now,
            changed_late: false,
            total_ms: 0.0,
            weight: 0.0,
        }
    }

    /// Whether a throw that is first noticed in this forecast is already over.
    pub fn is_over(forecast: &Forecast) -> bool {
        -forecast.landing_in_ms > DOUBTFUL_HOLD_MS
    }

    /// Takes the forecast for a hand that is in sight.
    pub fn update(&mut self, forecast: &Forecast, now: Timestamp) {
        let frame_ms = now.millis_since(self.seen).min(SLOW_FRAME_MS);
        if forecast.landing_in_ms < frame_ms {
            let weight =
                f64::from(forecast.throwing() * exp(-(forecast.landing_in_ms / 130.0 + 0.5).powi(2)));
            // Only a frame that was exposed after the landing shows it.
            self.total_ms += weight * (now.as_millis() + f64::from(forecast.landing_in_ms + frame_ms));
            self.weight += weight;
        }
        if forecast.likeliest() != self.latest.likeliest() {
            self.changed = now;
            self.changed_late = -forecast.landing_in_ms > LATE_CHANGE_MS;
        }
        self.smoothed = self.smoothed.towards(forecast, blend(now.millis_since(self.seen), SMOOTHING_MS));
        self.latest = *forecast;
        self.seen = now;
    }

    /// Whether it can be judged.
    pub fn is_final(&self, now: Timestamp) -> bool {
        let is_sure = self.latest.probability(self.shape()) > SURE;
        -self.latest.landing_in_ms > if is_sure { HOLD_MS } else { DOUBTFUL_HOLD_MS }
            || now.millis_since(self.seen) > GONE_MS
            || now.millis_since(self.changed) > TIMEOUT_MS
    }

    pub fn shape(&self) -> Shape {
        self.smoothed.likeliest()
    }

    /// The shape, if it is more probable than this.
    pub fn shape_beyond(&self, probability: f32) -> Option<Shape> {
        Some(self.shape()).filter(|&shape| self.smoothed.probability(shape) > probability)
    }

    /// When the hand had landed in its last shape, if that was seen.
    pub fn landing(&self) -> Option<Timestamp> {
        self.changed_late.then_some(self.changed).or(self.first_landing())
    }

    /// The same, whatever it changed to afterwards.
    pub fn first_landing(&self) -> Option<Timestamp> {
        (self.weight > 0.0).then(|| Timestamp::from_millis(self.total_ms / self.weight))
    }
}
