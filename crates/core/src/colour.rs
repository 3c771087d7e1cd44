//! Colour pictures, as cameras and video codecs hold them: a plane of luma, and two of chroma.

use crate::picture::{GreyImage, GreyView};

/// The Cb and Cr of grey.
pub const NEUTRAL: u8 = 128;

/// A borrowed Y'CbCr picture. Each plane is read where it lies, so planar, NV12 and YUYV buffers need no copy.
/// A monochrome picture has no chroma.
#[derive(Clone, Copy, Debug)]
pub struct ColourView<'a> {
    luma: GreyView<'a>,
    chroma: Option<[GreyView<'a>; 2]>,
}

impl<'a> ColourView<'a> {
    /// Joins three planes. Chroma may be subsampled. `None` if `cb` and `cr` differ in size, or exceed `luma`.
    pub fn new(luma: GreyView<'a>, cb: GreyView<'a>, cr: GreyView<'a>) -> Option<Self> {
        let is_pair = (cb.width(), cb.height()) == (cr.width(), cr.height());
        let fits = cb.width() <= luma.width() && cb.height() <= luma.height();
        (is_pair && fits).then_some(Self { luma, chroma: Some([cb, cr]) })
    }

    /// Views YUYV rows that start `stride` bytes apart. `None` if `data` is too short, or `width` is under 2.
    pub fn from_yuyv(data: &'a [u8], width: usize, height: usize, stride: usize) -> Option<Self> {
        let chroma = |first: usize| GreyView::with_layout(data.get(first..)?, width / 2, height, stride, 4);
        Self::new(GreyView::with_layout(data, width, height, stride, 2)?, chroma(1)?, chroma(3)?)
    }

    /// The picture in grey.
    pub fn luma(&self) -> GreyView<'a> {
        self.luma
    }

    /// The planes of Cb and Cr, unless the picture is monochrome.
    pub fn chroma(&self) -> Option<[GreyView<'a>; 2]> {
        self.chroma
    }

    /// Width in pixels.
    pub fn width(&self) -> usize {
        self.luma.width()
    }

    /// Height in pixels.
    pub fn height(&self) -> usize {
        self.luma.height()
    }
}

impl<'a> From<GreyView<'a>> for ColourView<'a> {
    fn from(luma: GreyView<'a>) -> Self {
        Self { luma, chroma: None }
    }
}

/// The order of the bytes of a pixel. `X` is ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    Rgb,
    Bgr,
    Rgbx,
}

impl Channels {
    /// BT.601's weight for each byte: in luma out of 65,536, and in Cb and Cr out of 256.
    fn weights(self) -> [[i32; 3]; 3] {
        let weights = [[19_595, 38_470, 7_471], [-43, -85, 128], [128, -107, -21]];
        match self {
            Self::Rgb | Self::Rgbx => weights,
            Self::Bgr => weights.map(|[red, green, blue]| [blue, green, red]),
        }
    }
}

/// An owned Y'CbCr picture, which may be monochrome.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColourImage {
    luma: GreyImage,
    chroma: Option<[GreyImage; 2]>,
}

impl ColourImage {
    /// Converts packed red, green and blue bytes as JPEG does, with chroma at half the size each way. `None`
    /// if `rgb` is too short or a side is zero.
    pub fn from_rgb(rgb: &[u8], width: usize, height: usize) -> Option<Self> {
        let (pixels, _) = rgb.as_chunks::<3>();
        let pixels = pixels.get(..width.checked_mul(height).filter(|&count| count > 0)?)?;
        let mut image = Self::from(GreyImage::new(width, height));
        image.fill_from_rows(pixels.as_flattened(), 3 * width, Channels::Rgb);
        Some(image)
    }

    /// The same conversion in place, from rows that start `stride` bytes apart. `data` must hold them all. Allocates
    /// only if this picture had no chroma.
    #[doc(hidden)]
    pub fn fill_from_rows(&mut self, data: &[u8], stride: usize, channels: Channels) {
        match channels {
            Channels::Rgb | Channels::Bgr => self.fill::<3>(data, stride, channels),
            Channels::Rgbx => self.fill::<4>(data, stride, channels),
        }
    }

    fn fill<const BYTES: usize>(&mut self, data: &[u8], stride: usize, channels: Channels) {
        let width = self.luma.width();
        let height = self.luma.height();
        let row = |y: usize| data[y * stride..][..BYTES * width].as_chunks::<BYTES>().0;
        let [to_luma, to_cb, to_cr] = channels.weights();
        let weigh = |[r, g, b]: [i32; 3], [wr, wg, wb]: [i32; 3]| r * wr + g * wg + b * wb;
        for (y, luma) in self.luma.pixels_mut().chunks_exact_mut(width).enumerate() {
            for (luma, pixel) in luma.iter_mut().zip(row(y)) {
                *luma =
                    ((weigh([pixel[0], pixel[1], pixel[2]].map(i32::from), to_luma) + 32_768) >> 16) as u8;
            }
        }
        let [cb, cr] = self.chroma_mut(width.div_ceil(2), height.div_ceil(2));
        let half = cb.width();
        let rows = cb.pixels_mut().chunks_mut(half).zip(cr.pixels_mut().chunks_mut(half));
        for (y, (cb, cr)) in rows.enumerate() {
            let upper = row(2 * y);
            let lower = row((2 * y + 1).min(height - 1));
            for (x, (cb, cr)) in cb.iter_mut().zip(cr).enumerate() {
                let right = (2 * x + 1).min(width - 1);
                let four = [upper[2 * x], upper[right], lower[2 * x], lower[right]];
                let sums = [0, 1, 2].map(|channel| four.iter().map(|pixel| i32::from(pixel[channel])).sum());
                let level = |weights| (((weigh(sums, weights) + 512) >> 10) + 128).clamp(0, 255) as u8;
                *cb = level(to_cb);
                *cr = level(to_cr);
            }
        }
    }

    /// Becomes a packed copy of `view`, allocating only if it has to grow.
    pub fn copy_from(&mut self, view: ColourView<'_>) {
        self.luma.copy_from(view.luma);
        match view.chroma {
            Some(planes) => {
                let own = self.chroma_mut(planes[0].width(), planes[0].height());
                own.iter_mut().zip(planes).for_each(|(own, plane)| own.copy_from(plane));
            }
            None => self.chroma = None,
        }
    }

    /// Borrows the picture.
    pub fn view(&self) -> ColourView<'_> {
        let chroma = self.chroma.as_ref().map(|planes| planes.each_ref().map(GreyImage::view));
        ColourView { luma: self.luma.view(), chroma }
    }

    #[doc(hidden)]
    pub fn luma_mut(&mut self) -> &mut GreyImage {
        &mut self.luma
    }

    /// The planes of Cb and Cr, made this size, for the caller to fill.
    #[doc(hidden)]
    pub fn chroma_mut(&mut self, width: usize, height: usize) -> &mut [GreyImage; 2] {
        let planes = self.chroma.get_or_insert_with(|| [(); 2].map(|()| GreyImage::new(width, height)));
        planes.iter_mut().for_each(|plane| plane.reshape(width, height));
        planes
    }
}

impl From<GreyImage> for ColourImage {
    fn from(luma: GreyImage) -> Self {
        Self { luma, chroma: None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn yuyv_is_split_into_its_planes() {
        let view = ColourView::from_yuyv(&[1, 50, 2, 60, 3, 51, 4, 61], 4, 1, 8).unwrap();
        let [cb, cr] = view.chroma().unwrap();
        assert_eq!(view.luma().array(), ndarray::arr2(&[[1, 2, 3, 4]]));
        assert_eq!(cb.array(), ndarray::arr2(&[[50, 51]]));
        assert_eq!(cr.array(), ndarray::arr2(&[[60, 61]]));
        assert!(ColourView::from_yuyv(&[0; 7], 4, 1, 8).is_none());
    }

    #[test]
    fn rgb_converts_as_in_jpeg_at_any_size() {
        for (rgb, wanted) in [([255, 0, 0], [76, 85, 255]), ([90, 90, 90], [90, NEUTRAL, NEUTRAL])] {
            let image = ColourImage::from_rgb(&rgb.repeat(15), 3, 5).unwrap();
            let view = image.view();
            let [cb, cr] = image.view().chroma().unwrap();
            assert_eq!((cb.width(), cb.height()), (2, 3));
            for (plane, wanted) in [view.luma(), cb, cr].into_iter().zip(wanted) {
                assert!(plane.array().iter().all(|&level| level == wanted), "{rgb:?}: {plane:?}");
            }
        }
        assert!(ColourImage::from_rgb(&[0; 44], 3, 5).is_none());
    }

    #[test]
    fn a_fourth_byte_changes_nothing() {
        let mut random = fastrand::Rng::with_seed(1);
        let rgbx = Vec::from_iter((0..4 * 7 * 5).map(|_| random.u8(..)));
        let rgb = Vec::from_iter(rgbx.chunks(4).flat_map(|pixel| &pixel[..3]).copied());
        let mut image = ColourImage::from(GreyImage::new(7, 5));
        image.fill_from_rows(&rgbx, 4 * 7, Channels::Rgbx);
        assert_eq!(Some(image), ColourImage::from_rgb(&rgb, 7, 5));
    }
}
