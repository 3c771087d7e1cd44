//! Stream time, which a recording can reproduce exactly.

use std::ops::{Add, Sub};
use std::time::Duration;

use crate::maths::exp;

/// A moment in a stream of frames, counted in microseconds from its first frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(u64);

impl Timestamp {
    /// The time of the first frame.
    pub const ZERO: Self = Self(0);

    /// The moment this many microseconds after the first frame.
    pub const fn from_micros(micros: u64) -> Self {
        Self(micros)
    }

    /// The moment this many milliseconds after the first frame. Negative values and NaN give zero.
    pub fn from_millis(millis: f64) -> Self {
        Self((millis * 1000.0).round() as u64)
    }

    /// Microseconds since the first frame.
    pub const fn as_micros(self) -> u64 {
        self.0
    }

    /// Milliseconds since the first frame.
    pub fn as_millis(self) -> f64 {
        self.0 as f64 / 1000.0
    }

    /// Milliseconds from `earlier` to this moment; negative if `earlier` is in fact later.
    ///
    /// A tracker feeds on its own guesses, so the least difference in time can grow into another move. The span is
    /// therefore rounded, to ticks of which the usual frame rates have a whole number.
    pub fn millis_since(self, earlier: Self) -> f32 {
        const TICKS_PER_MS: f64 = 6.0;
        (((self.as_millis() - earlier.as_millis()) * TICKS_PER_MS).round() / TICKS_PER_MS) as f32
    }
}

impl Add<Duration> for Timestamp {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        let micros = u64::try_from(span.as_micros()).unwrap_or(u64::MAX);
        Self(self.0.saturating_add(micros))
    }
}

impl Sub for Timestamp {
    type Output = Duration;

    /// Saturates at zero.
    fn sub(self, earlier: Self) -> Duration {
        Duration::from_micros(self.0.saturating_sub(earlier.0))
    }
}

/// How far a smoothed value moves towards a new one after `elapsed_ms`, so that it forgets at the
/// same pace at any frame rate.
pub fn blend(elapsed_ms: f32, memory_ms: f32) -> f32 {
    1.0 - exp(-elapsed_ms.max(0.0) / memory_ms)
}

/// Stores a [`Timestamp`] as its microseconds.
pub(crate) mod micros {
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Timestamp;

    pub fn serialize<S: Serializer>(time: &Timestamp, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(time.0)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Timestamp, D::Error> {
        u64::deserialize(deserializer).map(Timestamp)
    }
}
