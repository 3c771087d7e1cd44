//! A decoded frame as it is meant to be seen: in Y'CbCr, with square pixels, and the right way up.

use anyhow::Context as _;
use ffmpeg_next::color::Range;
use ffmpeg_next::ffi;
use ffmpeg_next::format::Pixel;
use ffmpeg_next::frame::Video;
use ffmpeg_next::software::scaling::{Context, Flags};
use ndarray::{Array2, s};

use super::frames::{check_frame_size, square_width};
use roshambot_core::colour::ColourView;
use roshambot_core::picture::GreyView;

const NO_COLOURS: &str =
    "its colours cannot be converted; convert it with `ffmpeg -i INPUT -pix_fmt yuvj420p clip.y4m`";

/// How to stand stored frames upright: transpose first, then mirror.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Turn {
    transpose: bool,
    mirror_x: bool,
    mirror_y: bool,
}

impl Turn {
    /// The nearest turn to a display matrix, which shows a stored point (x, y) at (ax + cy, bx + dy).
    pub fn of(matrix: &[u8]) -> Self {
        let &[a, b, _, c, d, ..] = matrix.as_chunks().0 else { return Self::default() };
        let [a, b, c, d] = [a, b, c, d].map(i32::from_ne_bytes);
        let transpose = b.unsigned_abs() > a.unsigned_abs();
        let (x, y) = if transpose { (c, b) } else { (a, d) };
        Self { transpose, mirror_x: x < 0, mirror_y: y < 0 }
    }

    /// The plane upright, which is copied to `turned` unless it is so already.
    fn apply<'a>(self, stored: GreyView<'a>, turned: &'a mut Array2<u8>) -> Option<GreyView<'a>> {
        if self == Self::default() {
            return Some(stored);
        }
        let rows = if self.transpose { stored.array().reversed_axes() } else { stored.array() };
        let [down, across] = [self.mirror_y, self.mirror_x].map(|mirror| if mirror { -1_isize } else { 1 });
        if turned.dim() != rows.dim() {
            *turned = Array2::zeros(rows.dim());
        }
        turned.assign(&rows.slice(s![..;down, ..;across]));
        GreyView::from_array(turned.view())
    }
}

/// Its buffers are reused until the frames change their size or format.
#[derive(Default)]
pub(super) struct Upright {
    /// Luma has a scaler of its own, which brings it to the full range.
    luma: Scaler,
    chroma: Scaler,
    turned: [Array2<u8>; 3],
}

impl Upright {
    /// `pixel_aspect` is a pixel's width over its height.
    pub fn convert<'a>(
        &'a mut self,
        frame: &'a Video,
        pixel_aspect: f64,
        turn: Turn,
    ) -> anyhow::Result<ColourView<'a>> {
        let width = square_width(frame.width() as usize, pixel_aspect) as u32;
        check_frame_size(width as usize, frame.height() as usize)?;
        self.planes(frame, width, turn).context(NO_COLOURS)
    }

    fn planes<'a>(&'a mut self, frame: &'a Video, width: u32, turn: Turn) -> Option<ColourView<'a>> {
        let [luma, cb, cr] = &mut self.turned;
        let luma = turn.apply(plane(self.luma.run(frame, Pixel::GRAY8, width)?, 0)?, luma)?;
        // A palette counts as one component.
        if frame.format().descriptor()?.nb_components() < 3 && frame.format() != Pixel::PAL8 {
            return Some(luma.into());
        }
        let is_ready = width == frame.width() && has_plain_chroma(frame);
        let planar = if is_ready { frame } else { self.chroma.run(frame, Pixel::YUV420P, width)? };
        ColourView::new(luma, turn.apply(plane(planar, 1)?, cb)?, turn.apply(plane(planar, 2)?, cr)?)
    }
}

/// Whether Cb and Cr are planes of bytes, stored from the top down.
fn has_plain_chroma(frame: &Video) -> bool {
    use Pixel::{YUV411P, YUV420P, YUV422P, YUV444P, YUVJ420P, YUVJ422P, YUVJ444P};
    matches!(frame.format(), YUV420P | YUVJ420P | YUV422P | YUVJ422P | YUV444P | YUVJ444P | YUV411P)
        && frame.planes() == 3
        && (1..3).all(|index| frame.stride(index).cast_signed() > 0)
}

fn plane(frame: &Video, index: usize) -> Option<GreyView<'_>> {
    let width = frame.plane_width(index) as usize;
    let height = frame.plane_height(index) as usize;
    GreyView::with_layout(frame.data(index), width, height, frame.stride(index), 1)
}

/// Converts frames to one format.
#[derive(Default)]
struct Scaler(Option<(Context, Video, Range)>);

impl Scaler {
    fn run(&mut self, frame: &Video, wanted: Pixel, width: u32) -> Option<&Video> {
        let format = frame.format();
        let stored_width = frame.width();
        let height = frame.height();
        let fitting = self.0.take().filter(|(scaler, _, range)| {
            let from = scaler.input();
            let to = scaler.output();
            (from.format, from.width, from.height, to.width) == (format, stored_width, height, width)
                && *range == frame.color_range()
        });
        let (scaler, scaled, _) = self.0.insert(fitting.or_else(|| {
            let flags = Flags::BILINEAR | Flags::ACCURATE_RND | Flags::BITEXACT;
            let mut scaler = Context::get(format, stored_width, height, wanted, width, height, flags).ok()?;
            // By itself the scaler knows the range only from the name of the format.
            if wanted == Pixel::GRAY8 && frame.color_range() == Range::JPEG {
                // SAFETY: the scaler is live, and the coefficients are one of FFmpeg's static tables.
                unsafe {
                    let matrix = ffi::sws_getCoefficients(ffi::SWS_CS_DEFAULT);
                    ffi::sws_setColorspaceDetails(
                        scaler.as_mut_ptr(),
                        matrix,
                        1,
                        matrix,
                        1,
                        0,
                        1 << 16,
                        1 << 16,
                    );
                }
            }
            Some((scaler, Video::empty(), frame.color_range()))
        })?);
        scaler.run(frame, scaled).ok()?;
        Some(scaled)
    }
}
