//! The light on a hand, and its blur: the detail that it loses along its path while it moves.

use crate::geometry::{Point, Square};
use crate::picture::{GreyImage, GreyView};
use crate::resample::Resampler;

const SIDE: usize = 24;
/// Less of the room shows in this much of a hand's box.
const CORE: f32 = 0.8;

/// The mean of `[x * x, x * y, y * y]` over some vectors.
#[derive(Clone, Copy, Default)]
struct Moments([f32; 3]);

impl Moments {
    fn of(Point { x, y }: Point) -> Self {
        Self([x * x, x * y, y * y])
    }

    fn add(&mut self, other: Self, weight: f32) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, term)| *sum += term * weight);
    }

    /// The mean square of these vectors' parts along the unit vectors of `directions`.
    fn along(self, directions: Self) -> f32 {
        self.0[0] * directions.0[0] + 2.0 * self.0[1] * directions.0[1] + self.0[2] * directions.0[2]
    }
}

/// One look at a hand's pixels.
#[derive(Clone, Copy)]
pub(super) struct Look {
    /// The mean luma.
    pub brightness: f32,
    gradients: Moments,
}

pub(super) struct Gauge {
    patch: GreyImage,
    resampler: Resampler,
}

impl Default for Gauge {
    fn default() -> Self {
        Self { patch: GreyImage::new(SIDE, SIDE), resampler: Resampler::default() }
    }
}

impl Gauge {
    /// `None` if too little of the hand is in the picture.
    pub fn measure(&mut self, picture: GreyView<'_>, hand: Square) -> Option<Look> {
        let filled = self.resampler.resample(picture, hand.scaled(CORE).rect(), &mut self.patch);
        let luma = |x: usize, y: usize| f32::from(self.patch.pixels()[y * SIDE + x]);
        let count = filled.rows.len().saturating_sub(1) * filled.columns.len().saturating_sub(1);
        let mut look = Look { brightness: 0.0, gradients: Moments::default() };
        let weight = (count as f32).recip();
        for y in filled.rows.skip(1) {
            for x in filled.columns.clone().skip(1) {
                let gradient = Point { x: luma(x, y) - luma(x - 1, y), y: luma(x, y) - luma(x, y - 1) };
                look.gradients.add(Moments::of(gradient), weight);
                look.brightness += luma(x, y) * weight;
            }
        }
        (count > 0).then_some(look)
    }
}

/// Compares the looks at a hand in a stroke with those at its slowest.
#[derive(Clone, Copy, Default)]
pub(super) struct Blur {
    /// Sums over all looks, the slowest weighing the most.
    sharp: Moments,
    slowness: f32,
    /// Sums over the looks in a stroke, the fastest weighing the most.
    directions: Moments,
    detail: f32,
}

impl Blur {
    /// The least speed of a stroke, in the hand's sizes a second.
    const STROKE: f32 = 3.0;

    pub fn add(&mut self, look: Look, velocity: Point) {
        let speed = velocity.length();
        let slowness = (1.0 + speed * speed).powi(-2);
        self.sharp.add(look.gradients, slowness);
        self.slowness += slowness;
        if speed > Self::STROKE {
            self.directions.add(Moments::of(velocity), 1.0);
            self.detail += look.gradients.along(Moments::of(velocity));
        }
    }

    /// See [`crate::sight::Sight::blur`].
    pub fn fraction(&self) -> Option<f32> {
        let sharp = self.sharp.along(self.directions) / self.slowness;
        (sharp > 0.0).then(|| (1.0 - (self.detail / sharp).sqrt()).max(0.0))
    }
}
