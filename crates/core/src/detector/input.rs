//! Cuts a part out of a picture, and standardises it for the networks. models/trainer/shot.py does the same.

use crate::colour::{ColourView, NEUTRAL};
use crate::geometry::Rect;
use crate::picture::GreyImage;
use crate::resample::{Filled, Resampler};

/// Luma, its frame difference, Cb and Cr.
pub(super) const CHANNELS: usize = 4;
/// Keeps a flat patch from being stretched into noise.
const CONTRAST_FLOOR: f32 = 4.0;
const MOTION_GAIN: f32 = 2.0;
/// Chroma grows with the light, so it is measured against the mean luma. Skin then comes to about 1.
const COLOUR_GAIN: f32 = 8.0;
const COLOUR_FLOOR: f32 = 32.0;

/// The brightness and contrast of a picture, which the networks never see.
#[derive(Clone, Copy)]
pub(super) struct Levels {
    pub mean: f32,
    spread: f32,
    pub gain: f32,
}

impl Levels {
    pub fn of(picture: &GreyImage, filled: &Filled) -> Self {
        let mut sum = 0_u64;
        let mut squares = 0_u64;
        for y in filled.rows.clone() {
            let row = &picture.pixels()[y * picture.width()..][filled.columns.clone()];
            sum += u64::from(row.iter().map(|&pixel| u32::from(pixel)).sum::<u32>());
            squares += u64::from(row.iter().map(|&pixel| u32::from(pixel).pow(2)).sum::<u32>());
        }
        let count = (filled.rows.len() * filled.columns.len()).max(1) as f64;
        let mean = sum as f64 / count;
        let spread = (squares as f64 / count - mean * mean).max(0.0).sqrt() as f32;
        Self { mean: mean as f32, spread, gain: 1.0 / (spread + CONTRAST_FLOOR) }
    }
}

/// A part of a picture at a network's size, with chroma at half of that, and the same part a moment before.
pub(crate) struct Patch {
    pub now: GreyImage,
    pub before: GreyImage,
    chroma: [GreyImage; 2],
    filled: Filled,
}

impl Patch {
    pub fn new(width: usize, height: usize) -> Self {
        let now = GreyImage::new(width, height);
        let chroma = [(); 2].map(|()| GreyImage::new(width.div_ceil(2), height.div_ceil(2)));
        Self { before: now.clone(), filled: Filled::whole(&now), now, chroma }
    }

    /// One of about this many pixels, shaped like `area` unless that is a sliver.
    pub fn of_proportions(area: Rect, pixels: f32) -> Self {
        let aspect = (area.width().max(1.0) / area.height().max(1.0)).clamp(0.2, 5.0);
        let [width, height] = [aspect, 1.0 / aspect].map(|ratio| (pixels * ratio).sqrt().round() as usize);
        Self::new(width, height)
    }

    pub fn view(&self) -> ColourView<'_> {
        let [cb, cr] = &self.chroma;
        ColourView::new(self.now.view(), cb.view(), cr.view()).expect("its chroma is half its size")
    }

    /// Takes `region` of a picture, and leaves [`Self::before`] alone.
    pub fn cut(&mut self, picture: ColourView<'_>, region: Rect, resampler: &mut Resampler) {
        self.filled = resampler.resample(picture.luma(), region, &mut self.now);
        self.chroma.iter_mut().for_each(|plane| plane.pixels_mut().fill(NEUTRAL));
        for (source, plane) in picture.chroma().into_iter().flatten().zip(&mut self.chroma) {
            let across = source.width() as f32 / picture.width() as f32;
            let down = source.height() as f32 / picture.height() as f32;
            resampler.resample(source, region.scaled(across, down), plane);
        }
    }

    /// Stretches its luma as the networks' input is stretched, but without a floor, and drops its colour.
    pub fn brighten(&mut self) {
        let Levels { mean, spread, .. } = Levels::of(&self.now, &self.filled);
        let gain = 48.0 / spread.max(1.0);
        let stretched: [u8; 256] = std::array::from_fn(|level| (128.0 + (level as f32 - mean) * gain) as u8);
        self.now.pixels_mut().iter_mut().for_each(|pixel| *pixel = stretched[usize::from(*pixel)]);
        self.chroma.iter_mut().for_each(|plane| plane.pixels_mut().fill(NEUTRAL));
    }

    /// Makes it show no motion, as in a photo.
    pub fn hold_still(&mut self) {
        self.before.copy_from(self.now.view());
    }

    /// Writes what lay within the picture into rows of `width` pixels. All else becomes 0. The network clamps it.
    pub fn write(&self, input: &mut [f32], width: usize) {
        let Levels { mean, gain, .. } = Levels::of(&self.now, &self.filled);
        let columns = self.filled.columns.clone();
        let tint = COLOUR_GAIN / (mean + COLOUR_FLOOR);
        let gains = [gain, gain * MOTION_GAIN, tint, tint];
        let zeros = [mean, 0.0, NEUTRAL.into(), NEUTRAL.into()];
        input.fill(0.0);
        for y in self.filled.rows.clone() {
            let [now, before] = [&self.now, &self.before].map(|plane| plane.view().row(y));
            let [cb, cr] = self.chroma.each_ref().map(|plane| plane.view().row(y / 2));
            let (row, _) = input[CHANNELS * y * width..].as_chunks_mut::<CHANNELS>();
            for (x, pixel) in columns.clone().zip(&mut row[columns.clone()]) {
                let levels = [
                    now[x].into(),
                    i32::from(now[x]) - i32::from(before[x]),
                    cb[x / 2].into(),
                    cr[x / 2].into(),
                ];
                *pixel = std::array::from_fn(|at| (levels[at] as f32 - zeros[at]) * gains[at]);
            }
        }
    }
}
