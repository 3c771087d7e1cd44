//! The reader: a crop and its difference from an earlier frame in; the shape, the fingers and a corrected crop out.

use ndarray::ArrayViewMut2;

use super::flip::Flip;
use super::input::{CHANNELS, Patch};
use crate::colour::ColourView;
use crate::detection::{Detection, Reading};
use crate::geometry::{Point, Square};
use crate::maths::exp;
use crate::models::Models;
use crate::network::Runner;
use crate::picture::GreyView;
use crate::resample::Resampler;
use crate::rules::Shape;
use crate::stopwatch::Stopwatch;

const SIDE: usize = 64;
/// Five class scores; the box's x, y and log size; four fingers; the crop's x, y and log size.
const OUTPUTS: usize = 15;
/// The usual side of a crop, in units of the hand's box.
pub(super) const SPAN: f32 = 1.5;
/// The network gives offsets and log sizes multiplied by these.
const OFFSET_GAIN: f32 = 4.0;
const SIZE_GAIN: f32 = 2.0;
/// Below this many pixels a hand has no fingers to read.
const SMALLEST_SIDE: f32 = 12.0;
/// On rendered people, reading a shape this probable again wins no more throws.
const SURE: f32 = 0.8;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effort {
    /// A command waits for the reading, so a sure shape will do even from a badly placed crop.
    Quick,
    Full,
}

/// A picture, and in video the one of a moment before.
#[derive(Clone, Copy)]
pub(super) struct Pictures<'a> {
    pub now: ColourView<'a>,
    pub earlier: Option<GreyView<'a>>,
}

pub(super) struct Reader {
    runner: Runner,
    resampler: Resampler,
    patch: Patch,
}

impl Reader {
    pub fn new(models: &Models) -> Self {
        let runner = Runner::new(models.reader.clone(), SIDE, SIDE).expect("loading it tried this size");
        Self { runner, resampler: Resampler::default(), patch: Patch::new(SIDE, SIDE) }
    }

    /// Reads a crop, and again if the hand proves to lie well off it. The finder has had no say in the result.
    pub fn read(
        &mut self,
        pictures: Pictures<'_>,
        crop: Square,
        effort: Effort,
        stopwatch: &mut Stopwatch,
    ) -> Detection {
        let first = self.read_once(pictures, crop, stopwatch);
        let reading = first.reading;
        let misplaced = !first.crop.is_like(crop, 0.16, 1.4);
        let is_sure = Shape::ALL.iter().any(|&shape| reading.probabilities[shape as usize] >= SURE);
        if misplaced && reading.presence() > 0.15 && !(effort == Effort::Quick && is_sure) {
            self.read_once(pictures, first.crop, stopwatch)
        } else {
            first
        }
    }

    /// Reads a crop once, as if the picture were flipped. It allocates.
    pub fn read_flipped(&mut self, pictures: Pictures<'_>, crop: Square, flip: Flip) -> Detection {
        self.prepare(pictures, crop);
        let (pixels, _) = self.runner.input_mut().as_chunks_mut::<CHANNELS>();
        let mut rows = ArrayViewMut2::from_shape((SIDE, SIDE), pixels).expect("the input has this size");
        let unflipped = rows.to_owned();
        rows.assign(&flip.rows(unflipped.view()));
        let mut detection = self.run(pictures, crop, &mut Stopwatch::default());
        for square in [&mut detection.crop, &mut detection.reading.square] {
            square.centre = crop.centre + flip.undo(square.centre - crop.centre);
        }
        detection
    }

    pub fn warm_up(&mut self) {
        self.runner.warm_up();
    }

    fn read_once(&mut self, pictures: Pictures<'_>, crop: Square, stopwatch: &mut Stopwatch) -> Detection {
        stopwatch.time(|times| &mut times.prepare, || self.prepare(pictures, crop));
        self.run(pictures, crop, stopwatch)
    }

    fn run(&mut self, pictures: Pictures<'_>, crop: Square, stopwatch: &mut Stopwatch) -> Detection {
        let output = stopwatch.time(|times| &mut times.read, || self.runner.run());
        let output: [f32; OUTPUTS] = std::array::from_fn(|channel| output[[0, 0, channel]]);
        let [scores @ .., x, y, size, index, middle, ring, little, crop_x, crop_y, crop_size] = output;
        let top = scores.into_iter().fold(f32::MIN, f32::max);
        let odds = scores.map(|score| exp(score - top));
        let total: f32 = odds.iter().sum();
        let largest = 3.0 * pictures.now.width().max(pictures.now.height()) as f32;
        let square = |x: f32, y: f32, size: f32| Square {
            centre: crop.centre + Point { x, y } * (crop.side / OFFSET_GAIN),
            side: (crop.side * exp(size / SIZE_GAIN)).min(largest).max(SMALLEST_SIDE),
        };
        let reading = Reading {
            square: square(x, y, size).scaled(SPAN.recip()),
            probabilities: odds.map(|odds| odds / total),
            fingers: [index, middle, ring, little],
        };
        Detection { reading, score: 0.0, motion: 0.0, crop: square(crop_x, crop_y, crop_size) }
    }

    fn prepare(&mut self, pictures: Pictures<'_>, crop: Square) {
        self.patch.cut(pictures.now, crop.rect(), &mut self.resampler);
        match pictures.earlier {
            Some(earlier) => drop(self.resampler.resample(earlier, crop.rect(), &mut self.patch.before)),
            None => self.patch.hold_still(),
        }
        self.patch.write(self.runner.input_mut(), SIDE);
    }
}
