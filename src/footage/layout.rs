//! Where the planes of a picture lie in a run of bytes.

use roshambot_core::colour::ColourView;
use roshambot_core::picture::GreyView;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Plane {
    pub width: usize,
    pub height: usize,
    /// Bytes from one row to the next.
    pub stride: usize,
    /// Bytes from one sample to the next.
    pub step: usize,
    /// Bytes before the first sample.
    pub offset: usize,
}

impl Plane {
    /// Samples of `step` bytes from the start, with no padding.
    pub fn packed(width: usize, height: usize, step: usize) -> Self {
        Self { width, height, stride: width * step, step, offset: 0 }
    }

    /// Where a plane that follows this one starts.
    pub fn end(self) -> usize {
        self.offset + self.stride * self.height
    }

    fn view(self, bytes: &[u8]) -> Option<GreyView<'_>> {
        GreyView::with_layout(bytes.get(self.offset..)?, self.width, self.height, self.stride, self.step)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub luma: Plane,
    /// Cb and Cr, unless the picture is monochrome.
    pub chroma: Option<[Plane; 2]>,
}

impl Layout {
    /// Monochrome, at a byte a pixel with no padding.
    pub fn packed(width: usize, height: usize) -> Self {
        Self::planar(Plane::packed(width, height, 1), None)
    }

    /// Cb follows luma, and Cr follows Cb. Both are shaped like `chroma`.
    pub fn planar(luma: Plane, chroma: Option<Plane>) -> Self {
        let cb = chroma.map(|chroma| Plane { offset: luma.end(), ..chroma });
        Self { luma, chroma: cb.map(|cb| [cb, Plane { offset: cb.end(), ..cb }]) }
    }

    /// Copies the picture in `bytes` to `out`, in the layout `wanted`, which differs in its width alone.
    pub fn stretch(self, bytes: &[u8], wanted: Self, out: &mut [u8]) {
        let planes = |layout: Self| [layout.luma].into_iter().chain(layout.chroma.into_iter().flatten());
        for (from, to) in planes(self).zip(planes(wanted)) {
            for (y, x) in ndarray::indices((to.height, to.width)) {
                let nearest = (2 * x + 1) * from.width / (2 * to.width);
                out[to.offset + y * to.stride + x * to.step] =
                    bytes[from.offset + y * from.stride + nearest * from.step];
            }
        }
    }

    /// `None` if `bytes` is too short.
    pub fn view(self, bytes: &[u8]) -> Option<ColourView<'_>> {
        let luma = self.luma.view(bytes)?;
        match self.chroma {
            Some([cb, cr]) => ColourView::new(luma, cb.view(bytes)?, cr.view(bytes)?),
            None => Some(luma.into()),
        }
    }
}
