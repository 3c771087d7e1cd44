//! Backdrops: a part of a photo, or a generated wall, floor and clutter, a little out of focus.

use roshambot_core::colour::{Channels, ColourImage, ColourView, NEUTRAL};
use roshambot_core::geometry::FractionRect;
use roshambot_core::picture::GreyImage;
use roshambot_core::resample::Resampler;

use crate::paint::{self, Rgb};
use crate::random::{Random, Topic, mix};

/// A room in this `light`, which is linear.
pub(crate) fn paint(width: usize, height: usize, seed: u64, light: Rgb) -> ColourImage {
    let mut random = Random::new(seed, Topic::Room);
    let wall = random.between(0.3..0.9);
    let slant = random.between(-0.12..0.12);
    let mut room =
        Room { tones: vec![[0.0; 3]; width * height], width, height, slant, hue: [1.0; 3], random };
    room.change_hue();
    room.tones.fill(room.hue.map(|fraction| fraction * wall));

    let floor = room.random.between(0.6..1.1);
    let tone = room.random.between(0.15..0.7);
    room.change_hue();
    room.fill(FractionRect { left: -1.0, top: floor, right: 2.0, bottom: 2.0 }, tone, false);
    for _ in 0..room.random.below(8) {
        room.change_hue();
        room.furnish();
    }
    room.illuminate();
    let softness = room.random.between(0.4..0.7).powf(240.0 / height as f32);
    room.defocus(softness);

    let lit = |&tone| paint::times(tone, light.map(f32::sqrt)).map(|level| (level * 255.0) as u8);
    let pixels: Vec<_> = room.tones.iter().map(lit).collect();
    let mut picture = ColourImage::from(GreyImage::new(width, height));
    picture.fill_from_rows(pixels.as_flattened(), 3 * width, Channels::Rgb);
    picture
}

/// Some part of a photo, stretched over the picture.
pub(crate) fn from_photo(width: usize, height: usize, seed: u64, photo: ColourView<'_>) -> ColourImage {
    let mut random = Random::new(seed, Topic::Room);
    let photo_width = photo.width() as f32;
    let photo_height = photo.height() as f32;
    let scale =
        (photo_width / width as f32).min(photo_height / height as f32) * random.scale(0.3..1.3).min(1.0);
    let across = width as f32 * scale / photo_width;
    let down = height as f32 * scale / photo_height;
    let left = random.between(0.0..1.0 - across);
    let top = random.between(0.0..1.0 - down);
    let part = FractionRect { left, top, right: left + across, bottom: top + down };
    let mut picture = ColourImage::from(GreyImage::new(width, height));
    let mut resampler = Resampler::default();
    resampler.resample(photo.luma(), part.in_pixels(photo.width(), photo.height()), picture.luma_mut());
    let planes = picture.chroma_mut(width.div_ceil(2), height.div_ceil(2));
    planes.iter_mut().for_each(|plane| plane.pixels_mut().fill(NEUTRAL));
    for (source, plane) in photo.chroma().into_iter().flatten().zip(planes) {
        resampler.resample(source, part.in_pixels(source.width(), source.height()), plane);
    }
    picture
}

struct Room {
    /// Red, green and blue as the picture shows them.
    tones: Vec<[f32; 3]>,
    width: usize,
    height: usize,
    /// How far level lines fall across the picture, as they do in perspective.
    slant: f32,
    /// Of what is being painted.
    hue: Rgb,
    random: Random,
}

impl Room {
    /// Wood and beige paint are the colour of skin.
    fn change_hue(&mut self) {
        let light = match self.random.chance(0.25) {
            true => paint::skin(&mut self.random, 1.0),
            false => paint::dye(&mut self.random, 1.0),
        };
        let strength = self.random.between(0.1..1.0);
        self.hue = light.map(|fraction| mix(1.0, fraction.sqrt(), strength));
    }

    fn furnish(&mut self) {
        let left = self.random.between(-0.15..0.95);
        let top = self.random.between(-0.2..0.8);
        let across = self.random.between(0.1..0.4);
        let down = self.random.between(0.15..0.7);
        let area = FractionRect { left, top, right: left + across, bottom: top + down };
        let tone = self.random.between(0.08..0.9);
        match self.random.below(5) {
            // A window or a panelled door, a bookcase, a plant or a heap of things, a plain cupboard.
            0 | 1 => {
                let panes = 1 + self.random.below(3);
                let pane = self.random.between(0.3..1.0);
                self.grid(area, tone, (panes, 2), pane, 0.04);
            }
            2 => {
                let cells = (5 + self.random.below(9), 2 + self.random.below(3));
                self.grid(area, tone * 0.5, cells, 0.45, 0.35);
            }
            3 => {
                for _ in 0..9 {
                    let left = left + self.random.between(0.0..0.15);
                    let top = top + self.random.between(0.0..0.25);
                    let right = left + self.random.between(0.02..0.1);
                    let bottom = top + self.random.between(0.03..0.14);
                    let tone = tone * self.random.between(0.6..1.1);
                    self.fill(FractionRect { left, top, right, bottom }, tone, true);
                }
            }
            _ => self.fill(FractionRect { bottom: 2.0, ..area }, tone, false),
        }
    }

    fn grid(
        &mut self,
        area: FractionRect,
        frame: f32,
        (columns, rows): (usize, usize),
        tone: f32,
        variety: f32,
    ) {
        self.fill(area, frame, false);
        let across = (area.right - area.left) / columns as f32;
        let down = (area.bottom - area.top) / rows as f32;
        for cell in 0..columns * rows {
            let x = area.left + across * (cell % columns) as f32;
            let y = area.top + down * (cell / columns) as f32;
            let headroom = down * (0.05 + self.random.between(0.0..variety));
            let cell = FractionRect {
                left: x + across * 0.07,
                top: y + headroom,
                right: x + across * 0.93,
                bottom: y + down * 0.95,
            };
            let tone = tone + self.random.between(-variety..variety);
            self.fill(cell, tone, false);
        }
    }

    /// Fills an area, or the ellipse inside it.
    fn fill(&mut self, area: FractionRect, tone: f32, round: bool) {
        let width = self.width as f32;
        let height = self.height as f32;
        let fade = self.random.between(0.75..1.1);
        for x in (area.left * width) as usize..((area.right * width) as usize).min(self.width) {
            let fraction = (x as f32 / width - area.left) / (area.right - area.left);
            let inset = if round { 0.5 - (fraction * (1.0 - fraction)).max(0.0).sqrt() } else { 0.0 };
            let row =
                |down| ((mix(area.top, area.bottom, down) + self.slant * x as f32 / width) * height) as usize;
            for y in row(inset)..row(1.0 - inset).min(self.height) {
                self.tones[y * self.width + x] = self.hue.map(|hue| hue * tone * mix(1.0, fade, fraction));
            }
        }
    }

    /// Dims the room away from one bright spot.
    fn illuminate(&mut self) {
        let spot_x = self.random.between(0.0..1.0);
        let spot_y = self.random.between(0.0..0.6);
        let falloff = self.random.between(0.1..0.7);
        for (y, row) in self.tones.chunks_exact_mut(self.width).enumerate() {
            let down = y as f32 / self.height as f32 - spot_y;
            for (x, tone) in row.iter_mut().enumerate() {
                let across = x as f32 / self.width as f32 - spot_x;
                let light = (1.0 + falloff * (across * across + down * down)).recip();
                *tone = tone.map(|level| level * light);
            }
        }
    }

    /// Lets `softness` of each pixel bleed into the next, in all four directions.
    fn defocus(&mut self, softness: f32) {
        for _ in 0..2 {
            for step in [1, self.width] {
                let run = if step == 1 { self.width } else { self.tones.len() };
                for tones in self.tones.chunks_exact_mut(run) {
                    for at in step..run {
                        tones[at] = paint::blend(tones[at], tones[at - step], softness * 0.7);
                    }
                }
            }
            self.tones.reverse();
        }
    }
}
