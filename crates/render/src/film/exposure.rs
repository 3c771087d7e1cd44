//! Adds up the light of several poses, and lays their mean over a picture.

use roshambot_core::colour::ColourImage;

use super::light::Shader;
use super::texture::{Anchor, Texture};
use crate::canvas::{Canvas, RUN, Spans, greater, lesser};
use crate::paint::to_ycbcr;
use crate::random::mix;

/// Sums over the poses, for a run of pixels.
#[derive(Clone, Copy, Default)]
struct Sums {
    light: [[f32; RUN]; 3],
    cover: [f32; RUN],
}

pub(super) struct Exposure {
    width: usize,
    /// Runs in a row.
    stride: usize,
    sums: Vec<Sums>,
    spans: Spans,
    poses: u32,
    /// For each chroma sample of a row: the weight of the new light in it, and that times its Cb and its Cr.
    chroma: Vec<[f32; 3]>,
}

impl Exposure {
    pub fn new(width: usize, height: usize) -> Self {
        let stride = width.div_ceil(RUN);
        let sums = vec![Sums::default(); stride * height];
        let chroma = vec![[0.0; 3]; stride * RUN / 2];
        Self { width, stride, sums, spans: Spans::new(height), poses: 0, chroma }
    }

    /// Shades what is on the canvas as one more pose, and clears it.
    pub fn gather(&mut self, canvas: &mut Canvas, shader: &Shader, texture: &Texture, anchor: Anchor) {
        for (y, span) in canvas.spans.rows() {
            self.spans.widen(y, &span);
            for x in span.step_by(RUN) {
                let index = canvas.index(x, y);
                let surface = &canvas.surface[index / RUN];
                if surface.cover == [0.0; RUN] {
                    continue;
                }
                let texels = std::array::from_fn(|lane| {
                    let [skin, cloth] = texture.at(anchor, (x + lane) as f32, y as f32);
                    mix(skin, cloth, surface.cloth[lane])
                });
                let shades = shader.shade(canvas, index, texels);
                let sums = &mut self.sums[y * self.stride + x / RUN];
                for lane in 0..RUN {
                    for (light, shades) in sums.light.iter_mut().zip(&shades) {
                        light[lane] += shades[lane] * surface.cover[lane];
                    }
                    sums.cover[lane] += surface.cover[lane];
                }
            }
        }
        canvas.clear();
        self.poses += 1;
    }

    /// Calls `each` with the column, the row and the mean cover of every pixel that may be covered.
    pub fn covers(&self, mut each: impl FnMut(usize, usize, f32)) {
        let fraction = (self.poses as f32).recip();
        for (y, span) in self.spans.rows() {
            for x in span.start..span.end.min(self.width) {
                each(x, y, self.sums[y * self.stride + x / RUN].cover[x % RUN] * fraction);
            }
        }
    }

    /// Lays the mean of the poses over `picture`, whose chroma is half its size each way, and starts afresh.
    pub fn develop(&mut self, picture: &mut ColourImage) {
        let width = self.width;
        let height = picture.view().height();
        let half = width.div_ceil(2);
        for upper in (0..height).step_by(2) {
            let mut columns = half..0;
            for y in upper..(upper + 2).min(height) {
                let span = self.spans.row(y);
                if !span.is_empty() {
                    columns = columns.start.min(span.start / 2)..columns.end.max(span.end / 2);
                    self.develop_luma(y, &mut picture.luma_mut().pixels_mut()[y * width..][..width]);
                }
            }
            let [cb, cr] =
                picture.chroma_mut(half, height.div_ceil(2)).each_mut().map(|plane| plane.pixels_mut());
            for x in columns {
                let [weight, blue, red] = std::mem::take(&mut self.chroma[x]);
                for (plane, new) in [(&mut *cb, blue), (&mut *cr, red)].into_iter().filter(|_| x < half) {
                    let level = &mut plane[upper / 2 * half + x];
                    *level = (128.5 + (f32::from(*level) - 128.0) * (1.0 - weight) + new) as u8;
                }
            }
        }
        self.spans.clear();
        self.poses = 0;
    }

    fn develop_luma(&mut self, y: usize, row: &mut [u8]) {
        let fraction = (self.poses as f32).recip();
        for x in self.spans.row(y).step_by(RUN) {
            let Sums { light, cover } = std::mem::take(&mut self.sums[y * self.stride + x / RUN]);
            for (lane, pixel) in row[x..].iter_mut().take(RUN).enumerate() {
                let per_cover = greater(cover[lane], 1e-6).recip();
                let cover = lesser(cover[lane] * fraction, 1.0);
                let [luma, cb, cr] =
                    to_ycbcr(light.map(|light| 255.0 * lesser(light[lane] * per_cover, 1.0).sqrt()));
                let behind = f32::from(*pixel).powi(2) * (1.0 - cover);
                let mixed = (behind + luma * luma * cover).sqrt();
                // Chroma mixes as light does, so a dark hand's blur keeps little of its colour before a bright wall.
                let weight = 0.25 * cover * lesser(luma / greater(mixed, 1.0), 1.0);
                let sample = &mut self.chroma[(x + lane) / 2];
                *sample = [sample[0] + weight, sample[1] + weight * cb, sample[2] + weight * cr];
                *pixel = (mixed + 0.5) as u8;
            }
        }
    }
}
