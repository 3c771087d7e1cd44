//! What the detector says of one place in one frame.

use serde::{Deserialize, Serialize};

use crate::geometry::Square;
use crate::maths::{exp, ln};
use crate::rules::Seen;

/// The reader's answer for one crop.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// The hand's box.
    pub square: Square,
    /// For each of [`Seen::ALL`].
    #[serde(rename = "chances")]
    pub probabilities: [f32; 5],
    /// From 0 (curled) to 1 (straight), index to little finger.
    pub fingers: [f32; 4],
}

impl Reading {
    /// The probability that this is a hand, by the reader alone.
    pub fn presence(&self) -> f32 {
        1.0 - self.probabilities[Seen::None as usize]
    }

    pub fn is_hand(&self) -> bool {
        self.presence() > 0.5
    }

    /// The probability of `seen`, given that this is a hand.
    pub fn given_hand(&self, seen: Seen) -> f32 {
        self.probabilities[seen as usize] / self.presence().max(1e-4)
    }

    /// The likeliest class, given that this is a hand.
    pub fn likeliest(&self) -> Seen {
        let hands = Seen::ALL.into_iter().filter(|&seen| seen != Seen::None);
        hands.max_by(|&a, &b| self.given_hand(a).total_cmp(&self.given_hand(b))).unwrap_or(Seen::None)
    }

    /// The probability that this is a hand, by the reader and the finder's `score`. Either can make up for the other:
    /// a blurred fist has too few features for the reader, and a hand may be too small or large for the finder.
    ///
    /// The weights are those of a logistic fit to rendered people, with a little more trust, as real hands score less.
    pub fn confidence(&self, score: f32) -> f32 {
        let presence = self.presence().clamp(1e-3, 0.999);
        let evidence = 0.8 * ln(presence / (1.0 - presence)) + 3.8 * score;
        1.0 / (1.0 + exp(3.8 - evidence))
    }
}

/// Something that may be a hand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Detection {
    pub reading: Reading,
    /// The finder's score for this place; 0 if it proposed none.
    pub score: f32,
    /// The fraction of its box that has just changed.
    pub motion: f32,
    /// The crop that would hold the hand with its fingers open. Unlike its box, that keeps its size.
    pub crop: Square,
}

impl Detection {
    /// See [`Reading::confidence`].
    pub fn confidence(&self) -> f32 {
        self.reading.confidence(self.score)
    }
}
