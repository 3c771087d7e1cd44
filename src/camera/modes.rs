//! A camera's modes, and the choice of the one with the least delay.

use std::fmt;

use serde::Serialize;

use crate::footage::frames::check_frame_size;
use crate::footage::layout::{Layout, Plane};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum PixelFormat {
    #[value(alias = "gray")]
    Grey,
    Nv12,
    Yu12,
    Yuyv,
    Uyvy,
    Y16,
    Y12,
    Y10,
    Rgb,
    Bgr,
    #[value(alias = "mjpg")]
    Mjpeg,
}

impl PixelFormat {
    /// Its name to a driver.
    #[cfg(any(target_os = "linux", feature = "opencv"))]
    pub(super) fn fourcc(self) -> u32 {
        u32::from_le_bytes(*match self {
            Self::Grey => b"GREY",
            Self::Nv12 => b"NV12",
            Self::Yu12 => b"YU12",
            Self::Yuyv => b"YUYV",
            Self::Uyvy => b"UYVY",
            Self::Y16 => b"Y16 ",
            Self::Y12 => b"Y12 ",
            Self::Y10 => b"Y10 ",
            Self::Rgb => b"RGB3",
            Self::Bgr => b"BGR3",
            Self::Mjpeg => b"MJPG",
        })
    }

    /// Where the planes of a raw frame lie, or for another form its pixels. A `stride` of 0 means no padding.
    pub fn layout(self, width: usize, height: usize, stride: usize) -> Layout {
        let (step, offset) = match self {
            Self::Yuyv | Self::Y12 | Self::Y10 => (2, 0),
            Self::Uyvy | Self::Y16 => (2, 1),
            Self::Rgb | Self::Bgr => (3, 0),
            Self::Grey | Self::Nv12 | Self::Yu12 | Self::Mjpeg => (1, 0),
        };
        let stride = stride.max(width * step);
        let luma = Plane { width, height, stride, step, offset };
        let quarter = Plane::packed(width.div_ceil(2), height.div_ceil(2), 1);
        let interleaved = |chroma: Plane, offsets: [usize; 2]| Layout {
            luma,
            chroma: Some(offsets.map(|offset| Plane { offset, ..chroma })),
        };
        match self {
            Self::Yuyv => interleaved(Plane { width: width / 2, step: 4, ..luma }, [1, 3]),
            Self::Uyvy => interleaved(Plane { width: width / 2, step: 4, ..luma }, [0, 2]),
            Self::Nv12 => interleaved(
                Plane { stride: stride.max(2 * quarter.width), step: 2, ..quarter },
                [luma.end(), luma.end() + 1],
            ),
            Self::Yu12 => Layout::planar(luma, Some(Plane { stride: stride.div_ceil(2), ..quarter })),
            _ => Layout::planar(luma, None),
        }
    }

    pub(super) fn is_grey(self) -> bool {
        matches!(self, Self::Grey | Self::Y16 | Self::Y12 | Self::Y10)
    }
}

impl fmt::Display for PixelFormat {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_uppercase())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Mode {
    pub format: PixelFormat,
    pub width: u32,
    pub height: u32,
    pub fps: f64,
}

impl fmt::Display for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { format, width, height, fps } = self;
        write!(formatter, "{format} {width}x{height} at {} fps", (fps * 100.0).round() / 100.0)
    }
}

impl Mode {
    /// A model of the delay that the mode adds: half a frame until the next exposure, a frame to read it out,
    /// and decoding at about 1 ms for 640x480.
    pub fn delay_ms(self) -> f64 {
        let decoding = if self.format == PixelFormat::Mjpeg { self.pixels() / VGA } else { 0.0 };
        1500.0 / self.fps + decoding
    }

    fn pixels(self) -> f64 {
        f64::from(self.width) * f64::from(self.height)
    }

    /// The delay, with a nudge towards 640x480 that decides only between modes of about the same speed.
    fn cost(self) -> f64 {
        self.delay_ms() * (1.0 + 0.05 * (self.pixels() / VGA).log2().abs())
    }
}

const VGA: f64 = 640.0 * 480.0;

/// Below this, a hand a tenth of the frame wide has too few pixels to tell its fingers apart.
const SMALLEST_USEFUL: (u32, u32) = (320, 240);

/// What the user insists on.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wish {
    pub format: Option<PixelFormat>,
    pub size: Option<(u32, u32)>,
    pub fps: Option<f64>,
}

impl Wish {
    /// The quickest mode of the wished format and size. A wished rate picks the nearest that there is, and
    /// colour settles a tie.
    pub fn choose(self, modes: &[Mode]) -> Option<Mode> {
        let allowed = modes.iter().filter(|mode| {
            check_frame_size(mode.width as usize, mode.height as usize).is_ok()
                && mode.fps > 0.0
                && self.format.is_none_or(|format| format == mode.format)
                && self.size.is_none_or(|size| size == (mode.width, mode.height))
        });
        allowed.copied().min_by_key(|mode| {
            let too_small = mode.width < SMALLEST_USEFUL.0 || mode.height < SMALLEST_USEFUL.1;
            let miss = self.fps.map_or(0.0, |fps| (mode.fps / fps).ln().abs());
            (
                too_small,
                (miss * 50.0).round() as u64,
                (mode.cost() * 1000.0) as u64,
                mode.format.is_grey(),
                mode.format,
            )
        })
    }
}
