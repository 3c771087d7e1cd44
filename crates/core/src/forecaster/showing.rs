//! One throw of one hand, from its forecasts. Only this decides what shape stood, and when.

use super::forecast::Forecast;
use crate::rules::Shape;
use crate::time::{Timestamp, blend};

/// Longer than a fist's pause between beats, and long enough for a late switch to show.
const STANDS_AFTER_MS: f32 = 330.0;
/// A throw that is less sure than this is watched for longer, as it may be a pause in a slow wind-up.
const PLAIN: f32 = 0.9;
const DOUBTFUL_STANDS_AFTER_MS: f32 = 520.0;
/// A throw that never seems to land is judged this long after it took its shape.
const STANDS_BY_MS: f32 = 1500.0;
/// A hand that has gone for this long is judged on what it last showed.
const GONE_MS: f32 = 400.0;
/// The shape is the likeliest over about this time, so that one stray frame does not name it.
const STEADY_MS: f32 = 60.0;
/// A shape that changes later than this after the landing has settled only then.
const LATE_CHANGE_MS: f32 = 130.0;
/// A longer gap between two sights of a hand is no camera's rate.
const SLOW_FRAME_MS: f32 = 40.0;

#[derive(Clone, Copy)]
pub(crate) struct Showing {
    latest: Forecast,
    steady: Forecast,
    seen: Timestamp,
    /// When the likeliest shape last changed, and whether that was well after the landing.
    shaped: (Timestamp, bool),
    /// A mean of the times given for the landing. Those from just afterwards know best, and weigh the most.
    total_ms: f64,
    weight: f64,
}

impl Showing {
    pub fn new(forecast: &Forecast, now: Timestamp) -> Self {
        Self {
            latest: *forecast,
            steady: *forecast,
            seen: now,
            shaped: (now, false),
            total_ms: 0.0,
            weight: 0.0,
        }
    }

    /// Whether a throw that is first noticed in this forecast is already over.
    pub fn is_over(forecast: &Forecast) -> bool {
        -forecast.landing_in_ms > DOUBTFUL_STANDS_AFTER_MS
    }

    /// Takes the forecast for a hand that is in sight.
    pub fn hear(&mut self, forecast: &Forecast, now: Timestamp) {
        let frame_ms = now.millis_since(self.seen).min(SLOW_FRAME_MS);
        if forecast.landing_in_ms < frame_ms {
            let weight =
                f64::from(forecast.throwing() * (-(forecast.landing_in_ms / 130.0 + 0.5).powi(2)).exp());
            // Only a frame that was exposed after the landing shows it.
            self.total_ms += weight * (now.as_millis() + f64::from(forecast.landing_in_ms + frame_ms));
            self.weight += weight;
        }
        if forecast.likeliest() != self.latest.likeliest() {
            self.shaped = (now, -forecast.landing_in_ms > LATE_CHANGE_MS);
        }
        self.steady = self.steady.towards(forecast, blend(now.millis_since(self.seen), STEADY_MS));
        (self.latest, self.seen) = (*forecast, now);
    }

    pub fn has_stood(&self, now: Timestamp) -> bool {
        let is_plain = self.latest.chance(self.shape()) > PLAIN;
        -self.latest.landing_in_ms > if is_plain { STANDS_AFTER_MS } else { DOUBTFUL_STANDS_AFTER_MS }
            || now.millis_since(self.seen) > GONE_MS
            || now.millis_since(self.shaped.0) > STANDS_BY_MS
    }

    pub fn shape(&self) -> Shape {
        self.steady.likeliest()
    }

    /// The shape, if it has this chance.
    pub fn shape_beyond(&self, chance: f32) -> Option<Shape> {
        Some(self.shape()).filter(|&shape| self.steady.chance(shape) > chance)
    }

    /// When the hand had landed in its shape, if that was seen.
    pub fn settled(&self) -> Option<Timestamp> {
        let (shaped, was_late) = self.shaped;
        was_late.then_some(shaped).or(self.landed())
    }

    pub fn landed(&self) -> Option<Timestamp> {
        (self.weight > 0.0).then(|| Timestamp::from_millis(self.total_ms / self.weight))
    }
}
