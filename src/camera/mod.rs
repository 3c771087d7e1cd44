//! Where frames come from: photos, stored clips, and live cameras.
//!
//! A stored [`Clip`] lends every frame in order. A live [`Source`] runs on a thread of its own behind a
//! [`Capture`], which lends only the newest frame.

mod args;
mod backend;
mod buffer;
mod capture;
mod clip;
#[cfg(any(feature = "opencv", fuzzing))]
mod container;
mod devices;
mod folder;
mod health;
mod modes;
mod paced;
mod photo;
mod pipe;
mod pixels;
#[cfg(feature = "nokhwa")]
mod portable;
mod source;
#[cfg(feature = "opencv")]
mod stream;
#[cfg(test)]
pub(crate) mod tests;
mod timeline;
#[cfg(target_os = "linux")]
mod v4l2;
#[cfg(feature = "opencv")]
mod video;
mod worker;
mod y4m;

pub(crate) use args::CameraArgs;
pub(crate) use backend::list_devices;
pub(crate) use buffer::{Buffer, Layout, Lender};
pub(crate) use capture::{Arrival, Capture, LiveFrame};
pub(crate) use clip::Clip;
pub(crate) use devices::{Device, Role};
pub(crate) use health::{Condition, Health};
pub(crate) use modes::{Mode, PixelFormat};
pub(crate) use photo::load_photo;
pub(crate) use source::{Description, Fault, Grab, Shot, Source};
#[cfg(fuzzing)]
pub(crate) use {
    container::fuzz as fuzz_container, photo::fuzz as fuzz_photo, pixels::fuzz as fuzz_pixels,
    y4m::fuzz as fuzz_y4m,
};

/// The longest side of a frame, in pixels. 8K video fits.
const MAX_FRAME_SIDE: usize = 8192;

/// The rate of frames that come without times.
const DEFAULT_FPS: f64 = 30.0;

fn check_frame_size(width: usize, height: usize) -> anyhow::Result<()> {
    anyhow::ensure!(width > 0 && height > 0, "its frames are empty ({width}x{height})");
    anyhow::ensure!(
        width.max(height) <= MAX_FRAME_SIDE,
        "its frames are {width}x{height}, past the limit of {MAX_FRAME_SIDE} pixels a side; \
         scale them down, to 640x480 for instance"
    );
    Ok(())
}

/// BT.601 luma, which is what JPEG files and cameras store.
fn luma(red: u8, green: u8, blue: u8) -> u8 {
    ((19_595 * u32::from(red) + 38_470 * u32::from(green) + 7_471 * u32::from(blue) + 32_768) >> 16) as u8
}
