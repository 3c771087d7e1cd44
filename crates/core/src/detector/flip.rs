//! The eight ways to mirror a picture or turn it by quarters.

use ndarray::{ArrayView2, Axis};

use crate::colour::{ColourImage, ColourView};
use crate::geometry::Point;
use crate::picture::{GreyImage, GreyView};

#[derive(Clone, Copy)]
pub(super) struct Flip {
    across: bool,
    down: bool,
    /// Applied last.
    transposed: bool,
}

impl Flip {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..8).map(Self::numbered)
    }

    pub fn numbered(way: usize) -> Self {
        Self { across: way & 1 != 0, down: way & 2 != 0, transposed: way & 4 != 0 }
    }

    pub fn picture(self, picture: ColourView<'_>) -> ColourImage {
        let mut flipped = ColourImage::from(self.plane(picture.luma()));
        if let Some(chroma) = picture.chroma() {
            *flipped.chroma_mut(1, 1) = chroma.map(|plane| self.plane(plane));
        }
        flipped
    }

    /// Takes an offset from the middle of a picture to the flipped one.
    pub fn apply(self, point: Point) -> Point {
        self.transpose(self.mirror(point))
    }

    /// And back.
    pub fn undo(self, point: Point) -> Point {
        self.mirror(self.transpose(point))
    }

    fn mirror(self, Point { x, y }: Point) -> Point {
        Point { x: if self.across { -x } else { x }, y: if self.down { -y } else { y } }
    }

    fn transpose(self, Point { x, y }: Point) -> Point {
        if self.transposed { Point { x: y, y: x } } else { Point { x, y } }
    }

    pub fn rows<T>(self, mut rows: ArrayView2<'_, T>) -> ArrayView2<'_, T> {
        for (axis, _) in
            [self.down, self.across].into_iter().enumerate().filter(|&(_, is_mirrored)| is_mirrored)
        {
            rows.invert_axis(Axis(axis));
        }
        if self.transposed { rows.reversed_axes() } else { rows }
    }

    fn plane(self, plane: GreyView<'_>) -> GreyImage {
        let rows = self.rows(plane.array());
        let mut flipped = GreyImage::new(rows.ncols(), rows.nrows());
        flipped.pixels_mut().iter_mut().zip(rows).for_each(|(to, &from)| *to = from);
        flipped
    }
}
