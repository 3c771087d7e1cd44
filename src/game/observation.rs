//! What the vision stage tells the decision stage about the player's hand.

use super::rules::Seen;
use crate::place::Square;

/// The reader's answer for one crop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reading {
    /// Where the hand is.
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

/// The player's hand in one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Observation {
    pub reading: Reading,
    /// Changes when attention moves to another hand.
    pub player: u32,
    /// Whether both networks have lately been sure that this is a hand.
    pub vouched: bool,
    /// Whether the hand is partly outside the picture or the play area.
    pub at_edge: bool,
}
