//! What hindsight knows of the hands in a run of frames.

use std::ops::Range;

use roshambot_core::detection::Detection;
use roshambot_core::geometry::Rect;
use roshambot_core::rules::Seen;

/// One hand in one frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moment {
    pub detection: Detection,
    /// Whether its place was interpolated, as the hand was not found.
    pub is_filled: bool,
    /// How much the picture of its box has just changed: about 0 if it is still, and 1 if nothing is left of it.
    pub change: f32,
}

pub(super) struct Track {
    /// One for each frame; `None` while the hand is out of sight.
    pub moments: Vec<Option<Moment>>,
}

pub(super) struct Scene {
    pub times_ms: Vec<f64>,
    /// The usual time from one frame to the next.
    pub frame_ms: f64,
    /// The play area.
    pub area: Rect,
    pub tracks: Vec<Track>,
    /// For each frame, the fraction of the play area that has just changed.
    pub motion_energy: Vec<f32>,
    /// For each frame, whether it is lit, and nothing in it looked at all like a hand.
    pub is_empty: Vec<bool>,
}

impl Moment {
    /// How far its reading can be trusted: a blur can look like anything.
    pub fn weight(&self) -> f32 {
        self.detection.reading.presence() / (1.0 + 1.5 * self.change)
    }

    /// The probability that it is paper or scissors rather than a fist. Any other shape goes by its fingers.
    pub fn openness(&self) -> f32 {
        let reading = self.detection.reading;
        let straight = reading.fingers[0].midpoint(reading.fingers[1]).clamp(0.0, 1.0);
        let [paper, scissors, other] =
            [Seen::Paper, Seen::Scissors, Seen::Other].map(|seen| reading.given_hand(seen));
        (paper + scissors + other * straight).min(1.0)
    }
}

impl Scene {
    /// The frames whose times lie in `ms`.
    pub fn frames(&self, ms: Range<f64>) -> Range<usize> {
        let first_from = |from_ms: f64| self.times_ms.partition_point(|&time| time < from_ms);
        first_from(ms.start)..first_from(ms.end.max(ms.start))
    }
}
