//! One followed hand: its filter, its standing, and the cost of giving it a detection.

use super::filter::Filter;
use crate::geometry::Square;
use crate::picture::Rect;
use crate::rules::Seen;
use crate::time::{Timestamp, blend};
use crate::track::{Detection, Find, HandId, STEP_MS};

/// The least [`Find::strength`] that starts a track.
pub(super) const CREDIBLE: f32 = 0.5;
/// A hand that was seen this lately is looked for by the reader.
const FRESH_MS: f32 = 150.0;
/// The longest that a proven hand may stay out of sight: the top of a slow stroke, and a teasing pause.
const ABSENCE_MS: f32 = 2500.0;
/// The standing of a hand that both networks have seen for a few frames.
const PROVEN: f32 = 0.35;
/// How long its standing takes to follow the strength of its finds.
const STANDING_MS: f32 = 350.0;
/// The pace of a new hand whose whole square has changed, in sides a millisecond.
const FULL_PACE: f32 = 0.015;

#[derive(Clone, Copy, Debug)]
pub(super) struct Hand {
    pub id: HandId,
    /// The latest reading, with what the latest search said of it.
    pub find: Find,
    pub seen: Timestamp,
    /// How strong its finds have lately been, from 0 to 1.
    pub standing: f32,
    /// As it stood when the hand was last seen.
    pub filter: Filter,
    /// The mean of its recent crops, by their strength.
    home: Square,
}

impl Hand {
    pub fn new(id: HandId, Detection { find, crop }: Detection, now: Timestamp) -> Self {
        let filter = Filter::new(crop, FULL_PACE * find.movement, now);
        Self { id, find, seen: now, standing: 0.1 * find.strength(), filter, home: crop }
    }

    pub fn square(&self) -> Square {
        self.find.reading.square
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

    pub fn is_proven(&self) -> bool {
        self.standing > PROVEN
    }

    pub fn is_forgotten(&self, now: Timestamp) -> bool {
        now.millis_since(self.seen) > ABSENCE_MS * (self.standing / PROVEN).clamp(0.2, 1.0)
    }

    /// A weak detection may continue a track, but a hand that has been lost needs as strong a one as a new hand.
    pub fn may_take(&self, detection: &Detection, now: Timestamp) -> bool {
        self.is_fresh(now) || detection.find.strength() > CREDIBLE
    }

    /// How badly a crop fits it. A lost hand is expected at home, since its last finds are often of its arm.
    pub fn misfit(&self, crop: Square, now: Timestamp, area: Rect) -> f32 {
        let mut expected = self.filter.at(now, area);
        if !self.is_fresh(now) {
            expected.crop = self.home;
        }
        expected.misfit(crop)
    }

    /// The negative log of the likelihood that a detection is of this hand, by its place, strength and fingers.
    pub fn cost(&self, Detection { find, crop }: &Detection, now: Timestamp, area: Rect) -> f32 {
        let bent =
            find.reading.fingers.iter().zip(self.find.reading.fingers).map(|(new, old)| (new - old).powi(2));
        self.misfit(*crop, now, area) - 1.8 * find.strength().ln() - 0.5 * self.standing.ln()
            + 0.7 * bent.sum::<f32>()
    }

    /// How much it looks like a player's hand: proven, near the camera, in a game shape, and lively.
    pub fn prominence(&self, now: Timestamp) -> f32 {
        let in_sight = (-now.millis_since(self.seen) / 400.0).exp();
        let in_shape = 1.0 - 0.6 * self.find.reading.share(Seen::Other);
        self.standing.powi(2)
            * self.filter.crop.side.sqrt()
            * in_sight
            * in_shape
            * (1.0 + 150.0 * self.filter.pace)
    }

    pub fn follow(&mut self, Detection { find, crop }: Detection, now: Timestamp, area: Rect) {
        // Time out of sight says nothing of the hand.
        let elapsed_ms = now.millis_since(self.seen).min(FRESH_MS / 2.0);
        self.filter = self.filter.at(now, area);
        self.filter.update(crop, find.reading.presence(), elapsed_ms);
        let share = blend(elapsed_ms, STANDING_MS);
        self.standing += (find.strength() - self.standing) * share;
        let weight = share * find.strength() / self.standing;
        self.home.centre = self.home.centre + (crop.centre - self.home.centre) * weight;
        self.home.side += (crop.side - self.home.side) * weight;
        (self.find, self.seen) = (find, now);
    }
}
