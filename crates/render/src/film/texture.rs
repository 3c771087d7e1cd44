//! The mottling of skin and the pattern of cloth, as one tile that moves with each limb.

use std::f32::consts::TAU;

use crate::random::{Random, Topic};
use crate::space::Point;

const SIDE: usize = 64;
const TEXEL_MM: f32 = 4.0;

/// For each texel, what skin's albedo is multiplied by, and what cloth's is.
pub(super) struct Texture(Vec<[f32; 2]>);

/// From the picture's pixels to the tile's texels.
#[derive(Clone, Copy)]
pub(super) struct Anchor {
    origin: Point,
    along: Point,
}

impl Anchor {
    /// Pins the tile to `origin`, with its rows along `direction`.
    pub fn new(origin: Point, direction: Point, pixels_per_mm: f32) -> Self {
        Self { origin, along: Point { z: 0.0, ..direction }.unit() * (pixels_per_mm * TEXEL_MM).recip() }
    }
}

impl Texture {
    pub fn draw(seed: u64) -> Self {
        let mut random = Random::new(seed, Topic::Texture);
        let mottle = random.between(0.0..0.09);
        let creases = random.between(0.05..0.4);
        let stripes = [(); 2].map(|()| {
            let depth = if random.chance(0.2) { random.between(0.2..0.9) } else { 0.0 };
            (depth, 2 + random.below(10))
        });
        let print = if random.chance(0.25) { random.scale(0.5..8.0) } else { 0.0 };
        let [fine, folds, blots] = [1, 3, 2].map(|passes| smooth_noise(&mut random, passes));
        let texel = |at: usize| {
            let bands = stripes.iter().zip([at % SIDE, at / SIDE]).map(|(&(depth, count), place)| {
                1.0 + depth * (3.0 * (TAU * (count * place) as f32 / SIDE as f32).sin()).clamp(-1.0, 1.0)
            });
            let printed = 1.0 + print * (4.0 * (blots[at] - 0.9)).clamp(0.0, 1.0);
            [1.0 + mottle * fine[at], (1.0 + creases * folds[at]).max(0.1) * bands.product::<f32>() * printed]
        };
        Self((0..SIDE * SIDE).map(texel).collect())
    }

    #[inline(always)]
    pub fn at(&self, anchor: Anchor, x: f32, y: f32) -> [f32; 2] {
        let right = x - anchor.origin.x;
        let down = y - anchor.origin.y;
        let wrapped = |texels: f32| (texels + 4096.0) as i32 as usize % SIDE;
        let column = wrapped(right * anchor.along.x + down * anchor.along.y);
        self.0[wrapped(down * anchor.along.x - right * anchor.along.y) * SIDE + column]
    }
}

/// Noise that tiles, with a spread of 1. Each pass makes it coarser.
fn smooth_noise(random: &mut Random, passes: u32) -> Vec<f32> {
    let mut noise: Vec<f32> = (0..SIDE * SIDE).map(|_| random.between(-1.0..1.0)).collect();
    for step in (0..passes).flat_map(|pass| [1 << pass, SIDE << pass]) {
        let tap = |at: usize| noise[at % (SIDE * SIDE)];
        noise = (0..SIDE * SIDE).map(|at| tap(at) + 2.0 * tap(at + step) + tap(at + 2 * step)).collect();
    }
    let spread = (noise.iter().map(|value| value * value).sum::<f32>() / noise.len() as f32).sqrt();
    noise.iter().map(|value| value / spread).collect()
}
