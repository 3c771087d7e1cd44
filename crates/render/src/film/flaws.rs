//! What a real booth does to a picture: poor or coloured light, flicker, exposure that hunts, a soft lens, and a
//! camera that shakes, has no colour, or repeats its pictures.

use roshambot_core::colour::{ColourImage, NEUTRAL};

use crate::random::{Random, Topic};

#[derive(Clone, Copy, Debug)]
pub(super) struct Flaws {
    pub exposure_ms: f64,
    /// The fraction of the stream's frames that are new pictures.
    pub fresh: f64,
    gain: f32,
    /// Grey levels of stray light over everything.
    glare: f32,
    /// The depth of a flickering lamp's bands, their radians over the picture's height, and how far they
    /// move in a frame.
    bands: [f32; 3],
    /// In grey levels.
    hunting: f32,
    /// In fractions of the picture's height.
    shake: f32,
    /// Radians a millisecond, for the hunting and for the shake across and down.
    rates: [f64; 3],
    /// Sixteenths of each pixel that come from each neighbour.
    softness: u16,
    saturation: f32,
    /// The light's Cb and Cr, for each level of luma.
    tint: [f32; 2],
}

impl Flaws {
    pub fn draw(seed: u64) -> Self {
        let mut random = Random::new(seed, Topic::Flaws);
        let is_monochrome = random.chance(0.15);
        let cast = if is_monochrome { 0.0 } else { random.pick([(0.025, 9.0), (0.2, 1.0)]) };
        let tint = [(); 2].map(|()| cast * random.normal());
        let saturation = if is_monochrome { 0.0 } else { random.scale(0.5..1.3) };
        let fresh = random.pick([(1.0, 0.84), (0.5, 0.08), (0.8, 0.05), (0.34, 0.03)]);
        let softness = random.below(6) as u16;
        let mut sometimes = |chance, range| if random.chance(chance) { random.scale(range) } else { 0.0 };
        Self {
            gain: 1.0 - sometimes(0.15, 0.3..0.82),
            glare: sometimes(0.15, 10.0..55.0),
            bands: [sometimes(0.06, 0.05..0.25), sometimes(1.0, 6.0..40.0), sometimes(1.0, 0.3..3.0)],
            hunting: sometimes(0.06, 10.0..55.0),
            shake: sometimes(0.2, 0.003..0.045),
            rates: [(); 3].map(|()| sometimes(1.0, 0.003..0.028).into()),
            exposure_ms: (3.0 + sometimes(0.95, 7.0..50.0)).into(),
            fresh,
            softness,
            saturation,
            tint,
        }
    }

    /// How far right and down the picture has moved at `ms`, in pixels.
    pub fn shift(&self, height: usize, ms: f64) -> [isize; 2] {
        [1, 2]
            .map(|axis| (self.shake * height as f32 * (ms * self.rates[axis]).sin() as f32).round() as isize)
    }

    /// `luma` is room to work in.
    pub fn apply(&self, picture: &mut ColourImage, luma: &mut [u8], index: u64, ms: f64) {
        let width = picture.view().width();
        let height = picture.view().height();
        let [right, down] = self.shift(height, ms);
        let offset = self.glare + self.hunting * (ms * self.rates[0]).sin() as f32;
        let [depth, waves, drift] = self.bands;
        let pixels = picture.luma_mut().pixels_mut();
        slide(pixels, width, right, down);
        soften(pixels, luma, 1, self.softness);
        soften(luma, pixels, width, self.softness);
        for (y, row) in pixels.chunks_exact_mut(width).enumerate() {
            let band = 1.0 + depth * ((y as f32 / height as f32 * waves + index as f32 * drift).sin() - 1.0);
            let gain = (self.gain * band * 255.0) as u16;
            let offset = offset as i16;
            for pixel in row {
                *pixel = (((u16::from(*pixel) * gain) >> 8) as i16 + offset).clamp(0, 255) as u8;
            }
        }
        let half = width.div_ceil(2);
        for (plane, tint) in picture.chroma_mut(half, height.div_ceil(2)).iter_mut().zip(self.tint) {
            slide(plane.pixels_mut(), half, right / 2, down / 2);
            let [gain, tint] = [self.saturation, tint].map(|fraction| (256.0 * self.gain * fraction) as i32);
            for (row, luma) in plane.pixels_mut().chunks_exact_mut(half).zip(luma.chunks(2 * width)) {
                for (level, luma) in row.iter_mut().zip(luma.chunks(2)) {
                    let chroma = (i32::from(*level) - i32::from(NEUTRAL)) * gain + i32::from(luma[0]) * tint;
                    *level = (((chroma + 128) >> 8) + i32::from(NEUTRAL)).clamp(0, 255) as u8;
                }
            }
        }
    }
}

/// Blurs `from` into `to` along the axis on which neighbours are `step` apart.
fn soften(from: &[u8], to: &mut [u8], step: usize, sixteenths: u16) {
    to.copy_from_slice(from);
    let (Some(middles), Some(afters)) = (to.get_mut(step..), from.get(2 * step..)) else { return };
    for ((pixel, &before), &after) in middles.iter_mut().zip(from).zip(afters) {
        let sum =
            u16::from(*pixel) * (16 - 2 * sixteenths) + (u16::from(before) + u16::from(after)) * sixteenths;
        *pixel = ((sum + 8) >> 4) as u8;
    }
}

/// Moves a plane's pixels. The edges that they leave keep what they had.
fn slide(pixels: &mut [u8], width: usize, right: isize, down: isize) {
    let along = |pixels: &mut [u8], by: isize| {
        let distance = by.unsigned_abs().min(pixels.len());
        if by > 0 {
            pixels.copy_within(..pixels.len() - distance, distance);
        } else {
            pixels.copy_within(distance.., 0);
        }
    };
    along(pixels, down * width as isize);
    pixels.chunks_exact_mut(width).for_each(|row| along(row, right));
}
