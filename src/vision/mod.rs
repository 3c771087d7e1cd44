//! Finds the player's hand and reads its shape. It knows nothing of rounds or of the robot.

mod classifier;
mod finder;
mod flip;
mod models;
mod prepare;
mod reader;
mod search;
mod tracker;

use std::time::{Duration, Instant};

pub(crate) use classifier::Classifier;
pub(crate) use models::Models;
pub(crate) use tracker::Tracker;

use crate::game::rules::Seen;
use crate::picture::Rect;

/// What one picture shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sighting {
    pub seen: Seen,
    pub confidence: f32,
    /// The hand, in pixels.
    pub hand: Option<Rect>,
}

impl Sighting {
    pub const NOTHING: Self = Self { seen: Seen::None, confidence: 1.0, hand: None };
}

/// Real time spent in each stage of a step, up to the decision. It never feeds back into one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct StageTimes {
    /// Cropping and shrinking.
    pub prepare: Duration,
    /// The finder; zero while tracking.
    pub find: Duration,
    /// The reader.
    pub read: Duration,
    pub decide: Duration,
}

/// Runs `work` and adds the time that it took to `total`.
pub(crate) fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let result = work();
    *total += began.elapsed();
    result
}
