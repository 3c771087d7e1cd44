//! The simulated camera: backdrop, exposure and sensor noise.

use super::anatomy::Capsules;
use super::canvas::{Canvas, RUN, Spans};
use super::dice::{Dice, Topic};
use super::figure::Figure;
use super::light::Light;
use super::motion::Posture;
use super::room;
use crate::picture::{GreyImage, GreyView};
use crate::time::Timestamp;

/// A blurred frame averages poses this many pixels apart, unless that takes more than `MOST_POSES`.
const BLUR_STEP: f32 = 2.0;
const MOST_POSES: f32 = 12.0;
/// Each frame reads its noise from one of this many places in a table.
const NOISE_PLACES: usize = 1 << 15;

/// A simulated camera's picture size and frame rate.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub(crate) struct Optics {
    pub width: usize,
    pub height: usize,
    pub fps: f64,
}

impl Optics {
    pub fn new(width: usize, height: usize, fps: f64) -> Self {
        Self { width: width.max(1), height: height.max(1), fps }
    }

    /// When the exposure of frame `index` ends.
    pub fn time_of(&self, index: u64) -> Timestamp {
        Timestamp::from_millis(index as f64 * 1000.0 / self.fps)
    }
}

/// Sums over the poses of one exposure, for a run of pixels.
#[derive(Clone, Copy, Default)]
struct Gathered {
    light: [f32; RUN],
    cover: [f32; RUN],
}

pub(super) struct Studio {
    seed: u64,
    exposure_ms: f64,
    light: Light,
    noise: Vec<i8>,
    backdrop: GreyImage,
    picture: GreyImage,
    canvas: Canvas,
    gathered: Vec<Gathered>,
    gathered_spans: Spans,
}

impl Studio {
    /// An empty room, with the still parts of `people` standing in it, the furthest first.
    pub fn new<'a>(optics: Optics, seed: u64, people: impl IntoIterator<Item = &'a Figure>) -> Self {
        let Optics { width, height, fps } = optics;
        let mut dice = Dice::new(seed, Topic::Camera);
        let (light, wanted_ms) = (Light::draw(&mut dice), dice.millis(6.0..24.0));
        let exposure_ms = wanted_ms.min(950.0 / fps);
        // A shorter exposure needs more gain.
        let grain = dice.between(0.8..2.2) * (wanted_ms / exposure_ms).powf(0.3).min(2.5) as f32;
        let canvas = Canvas::new(width, height);
        let picture = room::paint(width, height, seed);
        let mut studio = Self {
            seed,
            exposure_ms,
            light,
            noise: (0..width * height + NOISE_PLACES)
                .map(|_| (dice.normal() * grain).round() as i8)
                .collect(),
            backdrop: picture.clone(),
            picture,
            gathered: vec![Gathered::default(); canvas.surface.len()],
            gathered_spans: Spans::new(height),
            canvas,
        };
        for person in people {
            studio.gather(&person.body(), person.pixels_per_mm());
            studio.develop(1);
        }
        studio.backdrop.copy_from(studio.picture.view());
        studio
    }

    pub fn exposure_ms(&self) -> f64 {
        self.exposure_ms
    }

    /// Starts a frame.
    pub fn open(&mut self) {
        self.picture.copy_from(self.backdrop.view());
    }

    /// Adds a hand in front of all so far, averaged over the exposure that ends at `end_ms`.
    pub fn expose(&mut self, figure: &Figure, end_ms: f64, posture_at: impl Fn(f64) -> Posture) {
        let exposure_ms = self.exposure_ms;
        let limb_at = |share: f64| figure.limb(&posture_at(end_ms - exposure_ms * share));
        let travel = (limb_at(0.0).iter().zip(&limb_at(1.0)))
            .map(|(last, first)| last.ends[1].centre - first.ends[1].centre)
            .fold(0.0, |most: f32, step| most.max(step.x * step.x + step.y * step.y));
        let poses = (travel.sqrt() / BLUR_STEP).ceil().clamp(1.0, MOST_POSES) as u32;
        for pose in 0..poses {
            self.gather(&limb_at((f64::from(pose) + 0.5) / f64::from(poses)), figure.pixels_per_mm());
        }
        self.develop(poses);
    }

    /// Ends a frame by adding the noise of frame `index`.
    pub fn close(&mut self, index: u64) -> GreyView<'_> {
        let place = Dice::new(self.seed.rotate_left(24) ^ index, Topic::Noise).below(NOISE_PLACES);
        for (pixel, &noise) in self.picture.pixels_mut().iter_mut().zip(&self.noise[place..]) {
            *pixel = (i16::from(*pixel) + i16::from(noise)).clamp(0, 255) as u8;
        }
        self.picture.view()
    }

    fn gather(&mut self, capsules: &Capsules, pixels_per_mm: f32) {
        for capsule in capsules {
            self.canvas.draw(capsule);
        }
        let shader = self.light.shader(&self.canvas, pixels_per_mm);
        for (y, span) in self.canvas.spans.rows() {
            self.gathered_spans.widen(y, &span);
            for run in self.canvas.index(span.start, y) / RUN..self.canvas.index(span.end, y) / RUN {
                let cover = self.canvas.surface[run].cover;
                if cover == [0.0; RUN] {
                    continue;
                }
                let (shades, sums) = (shader.shade(&self.canvas, run * RUN), &mut self.gathered[run]);
                for lane in 0..RUN {
                    sums.light[lane] += shades[lane] * cover[lane];
                    sums.cover[lane] += cover[lane];
                }
            }
        }
        self.canvas.clear();
    }

    /// Lays the mean of the gathered poses over the picture. Light adds up before the camera's tone
    /// curve, which is taken to be a square root.
    fn develop(&mut self, poses: u32) {
        let (width, share) = (self.picture.width(), (poses as f32).recip());
        for (y, span) in self.gathered_spans.rows() {
            let row = &mut self.picture.pixels_mut()[y * width..][span.start..span.end.min(width)];
            let sums = &mut self.gathered[self.canvas.index(span.start, y) / RUN..];
            for (pixels, sums) in row.chunks_mut(RUN).zip(sums) {
                let Gathered { light, cover } = std::mem::take(sums);
                for (lane, pixel) in pixels.iter_mut().enumerate() {
                    let behind = f32::from(*pixel) * f32::from(*pixel) * (1.0 - cover[lane] * share);
                    *pixel = ((behind + light[lane] * share * (255.0 * 255.0)).sqrt() + 0.5) as u8;
                }
            }
        }
        self.gathered_spans.clear();
    }
}
