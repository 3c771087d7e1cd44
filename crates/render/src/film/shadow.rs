//! The shadow that an arm casts on what is behind it. It moves to the beat too, and is no hand.

use roshambot_core::picture::GreyImage;

use super::exposure::Exposure;
use crate::random::{Random, mix};
use crate::space::Point;

pub(super) struct Shadow {
    depth: f32,
    /// From the arm, in fractions of the picture's height.
    offset: Point,
    /// The shadow is worked out for squares of two to this power pixels, which softens it.
    coarseness: usize,
    columns: usize,
    cells: Vec<f32>,
}

impl Shadow {
    pub fn draw(random: &mut Random, away: Point, width: usize, height: usize) -> Self {
        let coarseness = 1 + random.below(4);
        let columns = (width >> coarseness) + 3;
        Self {
            depth: random.between(0.08..0.45),
            offset: away * random.scale(0.05..0.6),
            coarseness,
            columns,
            cells: vec![0.0; columns * ((height >> coarseness) + 3)],
        }
    }

    pub fn cast(&mut self, exposure: &Exposure, picture: &mut GreyImage) {
        let width = picture.width();
        let height = picture.height();
        let cell = 1 << self.coarseness;
        let [right, down] =
            [self.offset.x, self.offset.y].map(|fraction| (fraction * height as f32) as isize);
        let weight = self.depth / (cell * cell) as f32;
        self.cells.fill(0.0);
        exposure.covers(|x, y, cover| {
            let x = x.wrapping_add_signed(right);
            let y = y.wrapping_add_signed(down);
            if x < width && y < height {
                self.cells[((y >> self.coarseness) + 1) * self.columns + (x >> self.coarseness) + 1] +=
                    cover * weight;
            }
        });
        let split = |at: usize| {
            let at = at + cell / 2;
            (at >> self.coarseness, (at & (cell - 1)) as f32 / cell as f32)
        };
        for (y, row) in picture.pixels_mut().chunks_exact_mut(width).enumerate() {
            let (upper, lower_fraction) = split(y);
            let (upper, lower) =
                self.cells[upper * self.columns..][..2 * self.columns].split_at(self.columns);
            let is_dark = |column: &usize| upper[*column] + lower[*column] > 0.0;
            let (Some(first), Some(last)) =
                ((0..self.columns).find(is_dark), (0..self.columns).rfind(is_dark))
            else {
                continue;
            };
            for (x, pixel) in
                row.iter_mut().enumerate().take((last + 1) * cell).skip(first.saturating_sub(2) * cell)
            {
                let (left, right_fraction) = split(x);
                let across = |cells: &[f32]| mix(cells[left], cells[left + 1], right_fraction);
                *pixel = (f32::from(*pixel) * (1.0 - mix(across(upper), across(lower), lower_fraction)) + 0.5)
                    as u8;
            }
        }
    }
}
