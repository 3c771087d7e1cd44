//! Seeded draws.

use std::ops::Range;

/// What a stream of draws decides. Each has its own, so that changing one leaves the others alone.
#[derive(Clone, Copy)]
pub(crate) enum Topic {
    Script = 1,
    Player,
    Room,
    Camera,
    Noise,
    Flaws,
    Companion,
    Texture,
    Excerpt,
    Venue,
}

pub(crate) struct Random(fastrand::Rng);

impl Random {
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

    /// As likely to lie within any one ratio of the range as within another.
    pub fn scale(&mut self, range: Range<f32>) -> f32 {
        self.between(range.start.ln()..range.end.ln()).exp()
    }

    /// One of `choices`, in proportion to its weight.
    pub fn pick<T: Copy, const N: usize>(&mut self, choices: [(T, f32); N]) -> T {
        let mut left = self.between(0.0..choices.iter().map(|choice| choice.1).sum());
        let mut chosen = choices.iter().filter(|(_, weight)| {
            left -= weight;
            left < 0.0
        });
        chosen.next().unwrap_or(&choices[0]).0
    }

    pub fn sign(&mut self) -> f32 {
        if self.chance(0.5) { 1.0 } else { -1.0 }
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
pub(crate) fn mix(from: f32, to: f32, fraction: f32) -> f32 {
    from + (to - from) * fraction
}
