//! The track of one hand: its filter, its confidence, and the cost of giving it a detection.

use super::filter::Filter;
use crate::detection::Detection;
use crate::geometry::{Rect, Square};
use crate::maths::{exp, ln};
use crate::rules::Seen;
use crate::sample::{STEP_MS, TrackId};
use crate::time::{Timestamp, blend};

/// The least [`Detection::confidence`] that starts a track.
pub(super) const SPAWN_CONFIDENCE: f32 = 0.5;
/// A hand that was seen this lately is looked for by the reader.
const FRESH_MS: f32 = 150.0;
/// The longest that an established track may stay out of sight: the top of a slow stroke, and a teasing pause.
const MAX_AGE_MS: f32 = 2500.0;
/// The confidence of a track that both networks have seen for a few frames.
const ESTABLISHED: f32 = 0.35;
/// The time constant with which its confidence follows that of its detections.
const CONFIDENCE_MS: f32 = 350.0;
/// The peak speed of a new hand whose whole box has changed, in sides a millisecond.
const FULL_SPEED: f32 = 0.015;

#[derive(Clone, Copy, Debug)]
pub(super) struct Track {
    pub id: TrackId,
    /// The latest, with the score of the latest search.
    pub detection: Detection,
    pub seen: Timestamp,
    /// A moving average of that of its detections.
    pub confidence: f32,
    /// As it was when the hand was last seen.
    pub filter: Filter,
    /// A moving average of its crops, weighted by their confidence.
    mean_crop: Square,
}

impl Track {
    pub fn new(id: TrackId, detection: Detection, now: Timestamp) -> Self {
        Self {
            id,
            detection,
            seen: now,
            confidence: 0.1 * detection.confidence(),
            filter: Filter::new(detection.crop, FULL_SPEED * detection.motion, now),
            mean_crop: detection.crop,
        }
    }

    pub fn square(&self) -> Square {
        self.detection.reading.square
    }

    /// In its own sizes a second.
    pub fn speed(&self) -> f32 {
        1000.0 * self.filter.velocity.length() / self.square().side
    }

    pub fn is_in_view(&self, now: Timestamp) -> bool {
        now.millis_since(self.seen) < STEP_MS
    }

    pub fn is_fresh(&self, now: Timestamp) -> bool {
        now.millis_since(self.seen) <= FRESH_MS
    }

    pub fn is_established(&self) -> bool {
        self.confidence > ESTABLISHED
    }

    pub fn has_expired(&self, now: Timestamp) -> bool {
        now.millis_since(self.seen) > MAX_AGE_MS * (self.confidence / ESTABLISHED).clamp(0.2, 1.0)
    }

    /// A weak detection may continue a track, but one that has been lost needs as strong a one as a new track.
    pub fn may_take(&self, detection: &Detection, now: Timestamp) -> bool {
        self.is_fresh(now) || detection.confidence() > SPAWN_CONFIDENCE
    }

    /// A lost hand is expected at its mean crop, since its last detections are often of its arm.
    pub fn position_cost(&self, crop: Square, now: Timestamp, area: Rect) -> f32 {
        let mut predicted = self.filter.predict(now, area);
        if !self.is_fresh(now) {
            predicted.crop = self.mean_crop;
        }
        predicted.cost(crop)
    }

    /// The negative log likelihood that a detection is of this hand, by its position, confidence and fingers.
    pub fn cost(&self, detection: &Detection, now: Timestamp, area: Rect) -> f32 {
        let fingers = detection.reading.fingers.iter().zip(self.detection.reading.fingers);
        self.position_cost(detection.crop, now, area)
            - 1.8 * ln(detection.confidence())
            - 0.5 * ln(self.confidence)
            + 0.7 * fingers.map(|(new, old)| (new - old).powi(2)).sum::<f32>()
    }

    /// How much it looks like a player's hand: confident, near the camera, in a game shape, and fast.
    pub fn salience(&self, now: Timestamp) -> f32 {
        let in_sight = exp(-now.millis_since(self.seen) / 400.0);
        let in_shape = 1.0 - 0.6 * self.detection.reading.given_hand(Seen::Other);
        self.confidence.powi(2)
            * self.filter.crop.side.sqrt()
            * in_sight
            * in_shape
            * (1.0 + 150.0 * self.filter.peak_speed)
    }

    pub fn update(&mut self, detection: Detection, now: Timestamp, area: Rect) {
        // Time out of sight says nothing of the hand.
        let elapsed_ms = now.millis_since(self.seen).min(FRESH_MS / 2.0);
        let crop = detection.crop;
        self.filter = self.filter.predict(now, area);
        self.filter.update(crop, detection.reading.presence(), elapsed_ms);
        let gain = blend(elapsed_ms, CONFIDENCE_MS);
        self.confidence += (detection.confidence() - self.confidence) * gain;
        let weight = gain * detection.confidence() / self.confidence;
        self.mean_crop.centre = self.mean_crop.centre + (crop.centre - self.mean_crop.centre) * weight;
        self.mean_crop.side += (crop.side - self.mean_crop.side) * weight;
        self.detection = detection;
        self.seen = now;
    }
}
