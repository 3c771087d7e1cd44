//! What the stages say about hands: a reading of one crop, a find in one frame, a sample of one track.

use serde::{Deserialize, Serialize};

use crate::geometry::{Point, Square};
use crate::rules::Seen;
use crate::time::Timestamp;

/// The stages look at everything once in this time, which is every frame up to 41 fps. Change is measured
/// over it too, so that movement looks the same to the networks at 30 and at 1,000 fps.
pub const STEP_MS: f32 = 24.0;
/// How many hands are followed at once, counting those that are out of sight for the moment.
pub const MOST_HANDS: usize = 6;

/// The reader's answer for one crop.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// Where the hand is, in pixels.
    pub square: Square,
    /// The chance of each of [`Seen::ALL`].
    pub chances: [f32; 5],
    /// From 0 (curled) to 1 (straight), index to little finger.
    pub fingers: [f32; 4],
}

impl Reading {
    /// The chance that this is a hand at all.
    pub fn presence(&self) -> f32 {
        1.0 - self.chances[Seen::None as usize]
    }

    pub fn is_hand(&self) -> bool {
        self.presence() > 0.5
    }

    /// The chance of `seen`, given that this is a hand.
    pub fn share(&self, seen: Seen) -> f32 {
        self.chances[seen as usize] / self.presence().max(1e-4)
    }

    /// The likeliest reading, given that this is a hand.
    pub fn likeliest(&self) -> Seen {
        let hands = Seen::ALL.into_iter().filter(|&seen| seen != Seen::None);
        hands.max_by(|&a, &b| self.share(a).total_cmp(&self.share(b))).unwrap_or(Seen::None)
    }
}

/// Something that may be a hand.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Find {
    pub reading: Reading,
    /// The finder's score for this place; 0 if it proposed none.
    pub score: f32,
    /// The share of its square that has just changed.
    pub movement: f32,
}

impl Find {
    /// The chance that this is a hand, from the odds that each network gives. Either can make up for the other:
    /// a blurred fist has too few features for the reader, and a hand may be too small or large for the finder.
    ///
    /// The weights are those of a logistic fit to rendered people, with a little more trust, as real hands score less.
    pub fn strength(&self) -> f32 {
        let presence = self.reading.presence().clamp(1e-3, 0.999);
        let evidence = 0.8 * (presence / (1.0 - presence)).ln() + 3.8 * self.score;
        1.0 / (1.0 + (3.8 - evidence).exp())
    }
}

/// A find, and the crop that would hold its hand with the fingers open. Unlike its box, that keeps its size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Detection {
    pub find: Find,
    pub crop: Square,
}

/// Tells one hand's track from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HandId(pub u32);

impl HandId {
    /// The track of a hand that has yet to appear. It is never seen, and every new track continues it.
    pub const UNSEEN: Self = Self(0);
}

/// One hand at one moment. A track is the samples of one hand, and holds all that later stages know of it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub frame: u64,
    #[serde(rename = "t_us", with = "crate::time::micros")]
    pub time: Timestamp,
    pub hand: HandId,
    /// Whether this is the hand that stands out most.
    pub leading: bool,
    /// The share of the play area that has just changed.
    pub stir: f32,
    /// The speed of the briskest other hand in view, in its own sizes a second, and less if it is in doubt.
    pub others: f32,
    /// `None` while the hand is out of sight.
    pub seen: Option<Glimpse>,
}

/// A find, and how it lies in the play area.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Glimpse {
    #[serde(flatten)]
    pub find: Find,
    /// The hand's size, in shares of the side of a square as large as the play area.
    pub size: f32,
    /// From its centre to the nearest edge, in its own sizes.
    pub margin: f32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub near: Option<Neighbour>,
}

/// The nearest other hand in view, such as the palm that a fist lands in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Neighbour {
    /// In sizes of the hand that it is near.
    pub offset: Point,
    /// The mean of its fingers.
    pub open: f32,
    /// The top speed that it has lately had, in its own crops a second.
    pub pace: f32,
}
