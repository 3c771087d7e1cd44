//! From a camera's pixel format to planes of luma and chroma.

use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, PlaneInfo};

use super::modes::PixelFormat;
use crate::footage::buffer::Buffer;
use crate::footage::frames::MAX_FRAME_SIDE;
use crate::footage::layout::{Layout, Plane};
use crate::footage::photo::jpeg_is_whole;
use roshambot_core::colour::Channels;

/// A JPEG's start, and the segment that tells a decoder to assume the standard Huffman tables. Cameras leave
/// those tables out, and not all of them say so.
const MOTION_JPEG_START: &[u8] = b"\xFF\xD8\xFF\xE0\x00\x07AVI1\x00";

/// The shape of a camera's frames.
pub(super) struct Pixels {
    format: PixelFormat,
    layout: Layout,
    scratch: Vec<u8>,
}

impl Pixels {
    /// A `stride` of 0 means rows without padding.
    pub fn new(format: PixelFormat, width: usize, height: usize, stride: usize) -> Self {
        Self { format, layout: format.layout(width, height, stride), scratch: Vec::new() }
    }

    /// Where the planes lie in `bytes`, if they are all there and need no conversion.
    #[cfg(any(target_os = "linux", feature = "nokhwa"))]
    pub fn in_place(&self, bytes: &[u8]) -> Option<Layout> {
        use PixelFormat::{Bgr, Mjpeg, Rgb, Y10, Y12};
        let encoded = matches!(self.format, Mjpeg | Rgb | Bgr | Y12 | Y10);
        (!encoded && self.layout.view(bytes).is_some()).then_some(self.layout)
    }

    /// Puts the picture in `bytes` into `buffer`. `None` if the frame is damaged or short.
    pub fn convert(&mut self, bytes: &[u8], buffer: &mut Buffer) -> Option<()> {
        match self.format {
            PixelFormat::Mjpeg => self.decode_jpeg(bytes, buffer),
            PixelFormat::Rgb => self.convert_rgb(bytes, Channels::Rgb, buffer),
            PixelFormat::Bgr => self.convert_rgb(bytes, Channels::Bgr, buffer),
            PixelFormat::Y12 => self.narrow(bytes, 12, buffer),
            PixelFormat::Y10 => self.narrow(bytes, 10, buffer),
            _ => self.layout.view(bytes).map(|view| buffer.copy_from(view)),
        }
    }

    /// The pixels, if `bytes` reaches the last byte of the last one.
    fn whole_pixels(&self, bytes: &[u8]) -> Option<Plane> {
        self.layout.view(bytes.get(self.layout.luma.step - 1..)?).map(|_| self.layout.luma)
    }

    fn convert_rgb(&self, bytes: &[u8], channels: Channels, buffer: &mut Buffer) -> Option<()> {
        let Plane { width, height, stride, .. } = self.whole_pixels(bytes)?;
        buffer.picture(width, height).fill_from_rows(bytes, stride, channels);
        Some(())
    }

    /// Keeps the top eight of a grey's `bits`.
    fn narrow(&self, bytes: &[u8], bits: u32, buffer: &mut Buffer) -> Option<()> {
        let Plane { width, height, stride, .. } = self.whole_pixels(bytes)?;
        let packed = buffer.fill(Layout::packed(width, height), width * height);
        for (to, from) in packed.chunks_exact_mut(width).zip(bytes.chunks(stride)) {
            for (to, &grey) in to.iter_mut().zip(from.as_chunks().0) {
                *to = (u16::from_le_bytes(grey) >> (bits - 8)) as u8;
            }
        }
        Some(())
    }

    /// Asking for the planes as they are stored spares all upsampling and colour conversion.
    fn decode_jpeg(&mut self, bytes: &[u8], buffer: &mut Buffer) -> Option<()> {
        self.scratch.clear();
        self.scratch.extend_from_slice(MOTION_JPEG_START);
        self.scratch.extend_from_slice(bytes.strip_prefix(b"\xFF\xD8").filter(|_| jpeg_is_whole(bytes))?);
        let options = DecoderOptions::new_fast().set_max_width(MAX_FRAME_SIDE).set_max_height(MAX_FRAME_SIDE);
        let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&self.scratch), options);
        decoder.decode_headers().ok()?;
        let colours = decoder.input_colorspace()?;
        let mut raw = decoder.raw_output();
        raw.set_input_complete();
        let plane = |stored: PlaneInfo| Plane::packed(stored.width, stored.height, 1);
        let [luma, cb, cr, _] = raw.layout()?.map(plane);
        let (chroma, count) = match colours {
            ColorSpace::Luma => (None, 1),
            ColorSpace::YCbCr if cb == cr => (Some(cb), 3),
            _ => return None,
        };
        if luma != Plane::packed(self.layout.luma.width, self.layout.luma.height, 1)
            || cb.width > luma.width
            || cb.height > luma.height
        {
            return None;
        }
        let bytes = buffer.fill(Layout::planar(luma, chroma), luma.end() + 2 * cb.end());
        let (luma_bytes, chroma_bytes) = bytes.split_at_mut(luma.end());
        let (cb_bytes, cr_bytes) = chroma_bytes.split_at_mut(cb.end());
        let strides = [luma.stride, cb.stride, cr.stride];
        raw.decode_into_planes_strided(&mut [luma_bytes, cb_bytes, cr_bytes][..count], &strides[..count]).ok()
    }
}

#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz(data: &[u8]) {
    for &format in <PixelFormat as clap::ValueEnum>::value_variants() {
        let mut buffer = Buffer::default();
        if Pixels::new(format, 16, 8, 0).convert(data, &mut buffer).is_some() {
            assert_eq!(buffer.view().map(|view| (view.width(), view.height())), Some((16, 8)));
        }
    }
}

#[test]
fn deep_grey_gives_its_top_eight_bits() {
    for (format, bits) in [(PixelFormat::Y10, 10), (PixelFormat::Y12, 12), (PixelFormat::Y16, 16)] {
        let bytes = [0x00FF_u16, 0x80FF, 0xFFFF].map(|grey| (grey >> (16 - bits)).to_le_bytes()).concat();
        let mut pixels = Pixels::new(format, 3, 1, 0);
        let mut buffer = Buffer::default();
        assert_eq!(pixels.convert(&bytes[..5], &mut buffer), None);
        pixels.convert(&bytes, &mut buffer).unwrap();
        let view = buffer.view().unwrap().luma();
        assert!(view.row(0).iter().step_by(view.step()).eq(&[0, 0x80, 0xFF]), "{format}");
    }
}
