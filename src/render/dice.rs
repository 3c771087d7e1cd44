//! Seeded draws.

use std::ops::Range;

/// What a stream of draws decides. Each has its own, so that changing one leaves the others alone.
#[derive(Clone, Copy)]
pub(super) enum Topic {
    Script = 1,
    Player,
    Bystander,
    Robot,
    Room,
    Camera,
    Noise,
}

pub(super) struct Dice(fastrand::Rng);

impl Dice {
    pub fn new(seed: u64, topic: Topic) -> Self {
        // Forking scrambles the seed, which keeps neighbouring seeds unrelated.
        let mut scrambler = fastrand::Rng::with_seed(seed.rotate_left(8) ^ topic as u64);
        Self(scrambler.fork())
    }

    pub fn between(&mut self, range: Range<f32>) -> f32 {
        mix(range.start, range.end, self.0.f32())
    }

    pub fn millis(&mut self, range: Range<f32>) -> f64 {
        f64::from(self.between(range))
    }

    /// An angle between so many degrees, in radians.
    pub fn angle(&mut self, degrees: Range<f32>) -> f32 {
        self.between(degrees).to_radians()
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.0.f32() < probability
    }

    pub fn below(&mut self, count: usize) -> usize {
        // Through `u32`, so that 32-bit machines draw the same.
        self.0.u32(..count as u32) as usize
    }

    /// Roughly normal, with a standard deviation of one.
    pub fn normal(&mut self) -> f32 {
        (self.0.f32() + self.0.f32() + self.0.f32() - 1.5) * 2.0
    }
}

#[inline(always)]
pub(super) fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}
