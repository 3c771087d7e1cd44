//! Live cameras. A [`Source`] runs on a thread of its own behind a [`Capture`], which lends only the newest frame.

mod args;
mod backend;
mod backlog;
#[cfg(feature = "opencv")]
mod backoff;
mod capture;
mod devices;
mod modes;
#[cfg(feature = "opencv")]
mod network;
mod paced;
#[allow(unsafe_code)]
mod pipe;
mod pixels;
#[cfg(feature = "nokhwa")]
mod portable;
mod source;
mod status;
#[cfg(feature = "opencv")]
mod stream;
#[cfg(test)]
mod tests;
mod timeline;
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod v4l2;
mod worker;

pub(crate) use crate::footage::buffer::{Buffer, Lender};
pub(crate) use crate::footage::layout::Layout;
pub(crate) use args::CameraArgs;
pub(crate) use backend::list_devices;
pub(crate) use capture::{Arrival, Capture, LiveFrame};
pub(crate) use devices::{Device, Role};
pub(crate) use modes::{Mode, PixelFormat};
#[cfg(fuzzing)]
pub(crate) use pixels::fuzz as fuzz_pixels;
pub(crate) use source::{Condition, Description, Fault, Grab, Shot, Source};
pub(crate) use status::CameraStatus;
