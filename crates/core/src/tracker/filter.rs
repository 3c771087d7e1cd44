//! A Kalman filter on the crop of one hand. Its velocity wanders, and fades as a stroke's does.

use crate::geometry::{Point, Rect, Square};
use crate::maths::{ln, ln_1p, pow};
use crate::time::{Timestamp, blend};

/// How long a velocity says where the hand is going: about half of a stroke.
const COAST_MS: f32 = 110.0;
/// The spread of a resting hand's velocity, in sides a millisecond.
const LEAST_SPEED: f32 = 0.003;
/// How long a hand that has been fast is expected to be so again: about two beats.
const PEAK_SPEED_MS: f32 = 900.0;
/// The spread of a sure measurement, in sides or in the log of the side.
const ERROR: f32 = 0.07;
/// The spread of a measurement that may be wrong: a crop that is read where it was expected tends to stay there.
const STRAY: f32 = 0.17;
/// An arm holds its hand back: however long it is out of sight, its position spreads by no more sides than this.
const REACH: f32 = 0.6;
/// The variance that the log of the side gains in a millisecond.
const RESIZING: f32 = 1e-4;

/// Both axes share their variances, which are in units of the side.
#[derive(Clone, Copy, Debug)]
pub(super) struct Filter {
    pub crop: Square,
    /// Pixels a millisecond.
    pub velocity: Point,
    /// The spread of the velocity, in sides a millisecond. It is the hand's peak speed of late.
    pub peak_speed: f32,
    time: Timestamp,
    position_variance: f32,
    covariance: f32,
    velocity_variance: f32,
    size_variance: f32,
}

impl Filter {
    pub fn new(crop: Square, peak_speed: f32, time: Timestamp) -> Self {
        let peak_speed = peak_speed.max(LEAST_SPEED);
        let variance = ERROR * ERROR;
        Self {
            crop,
            velocity: Point::default(),
            peak_speed,
            time,
            position_variance: variance,
            covariance: 0.0,
            velocity_variance: peak_speed * peak_speed,
            size_variance: variance,
        }
    }

    /// In sides a millisecond.
    pub fn speed(&self) -> f32 {
        self.velocity.length() / self.crop.side
    }

    /// The prediction for `now`. A hand that has left `area` is awaited at its edge.
    pub fn predict(&self, now: Timestamp, area: Rect) -> Self {
        let elapsed = now.millis_since(self.time).max(0.0);
        let faded = blend(elapsed, COAST_MS);
        let kept = 1.0 - faded;
        let reach = COAST_MS * faded;
        let noise = self.peak_speed.powi(2);
        let drift = COAST_MS * COAST_MS * (2.0 * (elapsed / COAST_MS - faded) - faded * faded).max(0.0);
        Self {
            crop: Square { centre: area.nearest(self.crop.centre + self.velocity * reach), ..self.crop },
            velocity: self.velocity * kept,
            peak_speed: self.peak_speed,
            time: now,
            position_variance: self.position_variance
                + reach * (2.0 * self.covariance + reach * self.velocity_variance)
                + noise * drift,
            covariance: kept * (self.covariance + reach * self.velocity_variance) + noise * reach * faded,
            velocity_variance: kept * kept * self.velocity_variance + noise * (1.0 - kept * kept),
            size_variance: self.size_variance + RESIZING * elapsed,
        }
    }

    /// The negative log likelihood of `crop`, under a prediction. Its tails are Student's, as hands jerk.
    pub fn cost(&self, crop: Square) -> f32 {
        let variance = (self.position_variance + STRAY * STRAY).min(REACH * REACH);
        let distance = crop.distance(self.crop);
        let resized = ln(crop.size_ratio(self.crop));
        2.5 * ln_1p(distance * distance / (3.0 * variance)) + ln(variance) + 5.0 * resized * resized
    }

    /// Corrects a prediction by a crop that holds a hand with this `presence`, `elapsed_ms` after the last.
    pub fn update(&mut self, crop: Square, presence: f32, elapsed_ms: f32) {
        let error = (ERROR / presence.max(0.3)).powi(2);
        let innovation = crop.centre - self.crop.centre;
        let variance = self.position_variance + error;
        let position_gain = self.position_variance / variance;
        let velocity_gain = self.covariance / variance;
        self.crop.centre = self.crop.centre + innovation * position_gain;
        self.velocity = self.velocity + innovation * velocity_gain;
        self.velocity_variance -= velocity_gain * self.covariance;
        self.position_variance *= 1.0 - position_gain;
        self.covariance *= 1.0 - position_gain;

        let size_gain = self.size_variance / (self.size_variance + error / presence.max(0.3).powi(2));
        self.crop.side *= pow(crop.side / self.crop.side, size_gain);
        self.size_variance *= 1.0 - size_gain;
        self.peak_speed =
            (self.peak_speed * (1.0 - blend(elapsed_ms, PEAK_SPEED_MS))).max(self.speed()).max(LEAST_SPEED);
    }
}
