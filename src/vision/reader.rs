//! The reader: a crop in; the shape, the fingers and a corrected square out.

use super::flip::Flip;
use super::prepare::{Levels, Resampler};
use super::{Models, StageTimes, timed};
use crate::game::observation::Reading;
use crate::network::Runner;
use crate::picture::{GreyImage, GreyView};
use crate::place::{Point, Square};

pub(super) const SIDE: usize = 64;
/// Five class scores; the square's x, y and log size; four fingers.
pub(super) const OUTPUTS: usize = 12;
/// A crop's side in units of the hand's square, as in training.
const SPAN: f32 = 1.5;
/// The network gives offsets and log sizes multiplied by these.
const OFFSET_GAIN: f32 = 4.0;
const SIZE_GAIN: f32 = 2.0;
/// Below this many pixels a hand has no fingers to read.
const SMALLEST_SIDE: f32 = 8.0;

pub(super) struct Reader {
    runner: Runner,
    resampler: Resampler,
    crop: GreyImage,
}

impl Reader {
    pub fn new(models: &Models) -> Self {
        let runner = Runner::new(models.reader.clone(), SIDE, SIDE).expect("Models::load tried this size");
        Self { runner, resampler: Resampler::default(), crop: GreyImage::new(SIDE, SIDE) }
    }

    /// Reads the hand that is thought to be at `guess`, and again if it proves to lie well off it.
    pub fn read(&mut self, picture: GreyView<'_>, guess: Square, times: &mut StageTimes) -> Reading {
        let first = self.read_once(picture, guess, Flip::NONE, times);
        let misplaced = !first.square.is_like(guess, 0.22, 1.4);
        if misplaced && first.presence() > 0.15 {
            self.read_once(picture, first.square, Flip::NONE, times)
        } else {
            first
        }
    }

    /// One pass of the network, on the crop as `flip` shows it.
    pub fn read_once(
        &mut self,
        picture: GreyView<'_>,
        guess: Square,
        flip: Flip,
        times: &mut StageTimes,
    ) -> Reading {
        let crop = guess.scaled(SPAN);
        timed(&mut times.prepare, || self.prepare(picture, crop, flip));
        let output = timed(&mut times.read, || self.runner.run());
        let output: [f32; OUTPUTS] = std::array::from_fn(|channel| output[[0, 0, channel]]);
        let [scores @ .., x, y, size, index, middle, ring, little] = output;
        let top = scores.into_iter().fold(f32::MIN, f32::max);
        let odds = scores.map(|score| (score - top).exp());
        let total: f32 = odds.iter().sum();
        let offset = flip.undo(Point { x, y }) * (crop.side / OFFSET_GAIN);
        let largest = 2.0 * picture.width().max(picture.height()) as f32;
        let side = (guess.side * (size / SIZE_GAIN).exp()).min(largest).max(SMALLEST_SIDE);
        Reading {
            square: Square { centre: guess.centre + offset, side },
            chances: odds.map(|odds| odds / total),
            fingers: [index, middle, ring, little],
        }
    }

    fn prepare(&mut self, picture: GreyView<'_>, crop: Square, flip: Flip) {
        let filled = self.resampler.resample(picture, crop.rect(), &mut self.crop);
        let (levels, input) = (Levels::of(&self.crop, &filled), self.runner.input_mut());
        input.fill(0.0);
        for y in filled.rows {
            let (row, pixels) = (&mut input[y * SIDE..][..SIDE], &self.crop.pixels()[y * SIDE..]);
            for (value, &pixel) in row[filled.columns.clone()].iter_mut().zip(&pixels[filled.columns.clone()])
            {
                *value = levels.standardise(pixel);
            }
        }
        flip.apply(input, SIDE);
    }
}
