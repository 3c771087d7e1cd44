//! The fair player, which chooses from past rounds alone.

use super::rules::Shape;

pub(crate) struct FairPlayer {
    random: fastrand::Rng,
}

impl FairPlayer {
    pub fn new(seed: u64) -> Self {
        Self { random: fastrand::Rng::with_seed(seed) }
    }

    /// The move for the next round.
    pub fn choose(&mut self) -> Shape {
        Shape::ALL[self.random.usize(..3)]
    }

    /// Learns from a finished round.
    pub fn observe(&mut self, _own: Shape, _opponent: Shape) {}
}
