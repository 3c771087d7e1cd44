//! Grey pictures, which are also the planes of colour ones.

use ndarray::{ArrayView2, ShapeBuilder};

/// A borrowed grey picture. It can skip row padding and interleaved chroma, so a camera's buffer is
/// read where it lies and only the pixels that matter are touched.
#[derive(Clone, Copy, Debug)]
pub struct GreyView<'a> {
    data: &'a [u8],
    width: usize,
    height: usize,
    stride: usize,
    step: usize,
}

impl<'a> GreyView<'a> {
    /// Views tightly packed rows, a byte a pixel. `None` if `data` is too short or a side is zero.
    pub fn new(data: &'a [u8], width: usize, height: usize) -> Option<Self> {
        Self::with_layout(data, width, height, width, 1)
    }

    /// Views rows that start `stride` bytes apart, with pixels `step` bytes apart (2 for YUYV).
    /// `None` if `data` is too short for that layout or a side is zero.
    pub fn with_layout(
        data: &'a [u8],
        width: usize,
        height: usize,
        stride: usize,
        step: usize,
    ) -> Option<Self> {
        let last_column = width.checked_sub(1)?.checked_mul(step)?;
        let last_row = height.checked_sub(1)?.checked_mul(stride)?;
        let fits = step > 0 && last_column < stride && last_row.checked_add(last_column)? < data.len();
        fits.then_some(Self { data, width, height, stride, step })
    }

    /// Views an array of rows where it lies. `None` if it is empty or not in standard layout.
    pub fn from_array(rows: ArrayView2<'a, u8>) -> Option<Self> {
        Self::new(rows.to_slice()?, rows.ncols(), rows.nrows())
    }

    /// The pixels by row and column, where they lie.
    pub fn array(&self) -> ArrayView2<'a, u8> {
        // The layout bounds a stride only if it is taken, and ndarray wants each within `isize`.
        let strides = (self.stride.min(self.data.len()), self.step.min(self.data.len()));
        ArrayView2::from_shape((self.height, self.width).strides(strides), self.data)
            .expect("the layout was checked when the view was made")
    }

    /// Width in pixels.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Height in pixels.
    pub fn height(&self) -> usize {
        self.height
    }

    /// Bytes from one pixel of a row to the next.
    pub fn step(&self) -> usize {
        self.step
    }

    /// The bytes of row `y`, in which pixel `x` is at `x * self.step()`.
    pub fn row(&self, y: usize) -> &'a [u8] {
        &self.data[y * self.stride..][..(self.width - 1) * self.step + 1]
    }
}

/// An owned grey picture with tightly packed rows, never empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GreyImage {
    pixels: Vec<u8>,
    width: usize,
    height: usize,
}

impl GreyImage {
    /// A black picture, at least one pixel each way.
    pub fn new(width: usize, height: usize) -> Self {
        let mut image = Self { pixels: Vec::new(), width: 0, height: 0 };
        image.reshape(width, height);
        image
    }

    /// Changes the size and keeps the allocation. Bytes stay where they lie, so rows may break elsewhere.
    pub fn reshape(&mut self, width: usize, height: usize) {
        self.width = width.max(1);
        self.height = height.max(1);
        self.pixels.resize(self.width * self.height, 0);
    }

    /// Becomes a packed copy of `view`, allocating only if it has to grow.
    pub fn copy_from(&mut self, view: GreyView<'_>) {
        self.reshape(view.width, view.height);
        for (y, row) in self.pixels.chunks_exact_mut(view.width).enumerate() {
            if view.step == 1 {
                row.copy_from_slice(view.row(y));
            } else {
                row.iter_mut().zip(view.row(y).chunks(view.step)).for_each(|(to, from)| *to = from[0]);
            }
        }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.height
    }

    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    pub fn pixels_mut(&mut self) -> &mut [u8] {
        &mut self.pixels
    }

    pub fn view(&self) -> GreyView<'_> {
        GreyView { data: &self.pixels, width: self.width, height: self.height, stride: self.width, step: 1 }
    }
}

#[test]
fn an_array_skips_padding_and_chroma() {
    let rows = GreyView::with_layout(&[1, 0, 2, 0, 0, 3, 0, 4], 2, 2, 5, 2).unwrap().array();
    assert_eq!(rows, ndarray::arr2(&[[1, 2], [3, 4]]));
    assert!(GreyView::from_array(rows).is_none());
    assert_eq!(GreyView::from_array(rows.as_standard_layout().view()).unwrap().row(1), [3, 4]);
}
