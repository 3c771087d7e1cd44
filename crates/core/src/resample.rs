//! Crops and scales pictures, touching only the rows that it needs.

use std::ops::Range;

use crate::geometry::Rect;
use crate::picture::{GreyImage, GreyView};

const TAPS: usize = 4;
/// What the weights of one axis add up to. Times 255 it still fits in 16 bits.
const WHOLE: u16 = 256;

/// The source pixels that make one output pixel along one axis.
#[derive(Clone, Copy)]
struct Taps {
    at: [u32; TAPS],
    weight: [u16; TAPS],
}

impl Taps {
    /// Averages `width` pixels around `centre`: exactly while they are few, else by an even sample,
    /// so that a large picture costs no more than a small one.
    fn new(centre: f32, width: f32, length: usize) -> Self {
        let width = width.max(1.0);
        let start = centre - width / 2.0;
        let clamp = |at: f32| (at as u32).min(length as u32 - 1);
        if width > (TAPS - 1) as f32 {
            let at = std::array::from_fn(|tap| clamp(start + width * (tap as f32 + 0.5) / TAPS as f32));
            return Self { at, weight: [WHOLE / TAPS as u16; TAPS] };
        }
        let first = start.floor();
        let covered =
            |tap: usize| (((first + tap as f32 - start) / width).clamp(0.0, 1.0) * f32::from(WHOLE)) as u16;
        Self {
            at: std::array::from_fn(|tap| clamp(first + tap as f32)),
            weight: std::array::from_fn(
                |tap| if tap + 1 == TAPS { WHOLE } else { covered(tap + 1) } - covered(tap),
            ),
        }
    }
}

/// The output pixels whose centres lie within a source of this `length`.
fn inside(start: f32, step: f32, count: usize, length: usize) -> Range<usize> {
    let first_at = |edge: f32| (((edge - start) / step - 0.5).ceil().max(0.0) as usize).min(count);
    first_at(0.0)..first_at(length as f32)
}

/// The part of a resampled picture that lies within its source.
#[derive(Clone, Debug, PartialEq)]
pub struct Filled {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl Filled {
    pub fn whole(image: &GreyImage) -> Self {
        Self { columns: 0..image.width(), rows: 0..image.height() }
    }
}

#[derive(Default)]
pub struct Resampler {
    columns: Vec<Taps>,
    blended: Vec<u16>,
}

impl Resampler {
    /// Scales `region` of `source` to the size of `target`, leaving alone what lies outside it.
    pub fn resample(&mut self, source: GreyView<'_>, region: Rect, target: &mut GreyImage) -> Filled {
        let width = target.width();
        let height = target.height();
        let step = source.step();
        let across = (region.x1 - region.x0) / width as f32;
        let down = (region.y1 - region.y0) / height as f32;
        let filled = Filled {
            columns: inside(region.x0, across, width, source.width()),
            rows: inside(region.y0, down, height, source.height()),
        };
        self.columns.clear();
        self.columns.reserve(width);
        self.columns.extend(filled.columns.clone().map(|x| {
            let taps = Taps::new(region.x0 + (x as f32 + 0.5) * across, across, source.width());
            Taps { at: taps.at.map(|at| at * step as u32), ..taps }
        }));
        let (Some(first), Some(last)) = (self.columns.first(), self.columns.last()) else { return filled };
        let span = first.at[0] as usize..last.at[TAPS - 1] as usize + 1;
        self.blended.resize(source.width() * step, 0);
        for y in filled.rows.clone() {
            let taps = Taps::new(region.y0 + (y as f32 + 0.5) * down, down, source.height());
            let [a, b, c, d] = taps.at.map(|at| &source.row(at as usize)[span.clone()]);
            let [wa, wb, wc, wd] = taps.weight;
            // Interleaved chroma is blended too: that vectorises, and skipping it would not.
            for ((((sum, &a), &b), &c), &d) in
                self.blended[span.clone()].iter_mut().zip(a).zip(b).zip(c).zip(d)
            {
                let upper = weigh(a, wa).wrapping_add(weigh(b, wb));
                let lower = weigh(c, wc).wrapping_add(weigh(d, wd));
                *sum = upper.wrapping_add(lower);
            }
            let row = &mut target.pixels_mut()[y * width..][filled.columns.clone()];
            for (pixel, taps) in row.iter_mut().zip(&self.columns) {
                let tap =
                    |tap: usize| u32::from(self.blended[taps.at[tap] as usize]) * u32::from(taps.weight[tap]);
                *pixel = ((tap(0) + tap(1) + tap(2) + tap(3) + (1 << 15)) >> 16) as u8;
            }
        }
        filled
    }
}

/// Never overflows, since weights add up to [`WHOLE`]; wrapping only lets debug builds vectorise.
#[inline(always)]
fn weigh(pixel: u8, weight: u16) -> u16 {
    u16::from(pixel).wrapping_mul(weight)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shrink(source: GreyView<'_>, region: [f32; 4], side: usize) -> (GreyImage, Filled) {
        let [x0, y0, x1, y1] = region;
        let mut target = GreyImage::new(side, side);
        let filled = Resampler::default().resample(source, Rect { x0, y0, x1, y1 }, &mut target);
        (target, filled)
    }

    #[test]
    fn halving_averages_each_square_of_four() {
        let pixels = [0, 20, 100, 100, 40, 60, 100, 100, 255, 255, 0, 0, 255, 255, 0, 4];
        let (small, _) = shrink(GreyView::new(&pixels, 4, 4).unwrap(), [0.0, 0.0, 4.0, 4.0], 2);
        assert_eq!(small.pixels(), [30, 100, 255, 1]);
    }

    /// The trainer's tests cut the same crops.
    #[test]
    fn the_stored_crops_come_out_within_a_grey_level() {
        let stored: serde_json::Value =
            serde_json::from_str(include_str!("../../../fixtures/crops.json")).unwrap();
        let rows: Vec<Vec<u8>> = serde_json::from_value(stored["source"].clone()).unwrap();
        let source = rows.concat();
        for crop in stored["crops"].as_array().unwrap() {
            let [x, y, side] = ["left", "top", "side"].map(|name| crop[name].as_f64().unwrap() as f32);
            let (got, _) = shrink(GreyView::new(&source, 24, 24).unwrap(), [x, y, x + side, y + side], 4);
            let wanted: [u8; 16] = serde_json::from_value(crop["pixels"].clone()).unwrap();
            assert!(
                got.pixels().iter().zip(wanted).all(|(got, wanted)| got.abs_diff(wanted) <= 1),
                "{got:?}"
            );
        }
    }

    #[test]
    fn padding_and_chroma_change_nothing() {
        let mut random = fastrand::Rng::with_seed(1);
        let width = 321;
        let height = 241;
        let stride = 700;
        let raw: Vec<u8> = (0..stride * height).map(|_| random.u8(..)).collect();
        let yuyv = GreyView::with_layout(&raw, width, height, stride, 2).unwrap();
        let mut packed = GreyImage::new(1, 1);
        packed.copy_from(yuyv);
        for _ in 0..200 {
            let x = random.f32() * 600.0 - 250.0;
            let y = random.f32() * 500.0 - 250.0;
            let side = random.f32() * 500.0 + 1.0;
            let region = [x, y, x + side, y + side];
            assert_eq!(shrink(yuyv, region, 16), shrink(packed.view(), region, 16));
        }
    }

    #[test]
    fn only_the_part_within_the_source_is_filled() {
        let (crop, filled) = shrink(GreyView::new(&[200; 64], 8, 8).unwrap(), [-8.0, 4.0, 8.0, 20.0], 4);
        assert_eq!(filled, Filled { columns: 2..4, rows: 0..1 });
        assert_eq!(crop.pixels()[..8], [0, 0, 200, 200, 0, 0, 0, 0]);
    }
}
