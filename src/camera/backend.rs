//! The libraries that talk to cameras, as far as this build and this system have them.

use std::sync::{Arc, Mutex, PoisonError};

use super::args::{CameraArgs, Choice};
use super::devices::{Device, Picker};
use super::modes::Wish;
use super::source::{Fault, Source};
use super::worker::Opener;
use crate::usage::UsageError;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Backend {
    /// Linux's camera interface, used directly
    V4l2,
    /// The system's camera interface, through the nokhwa library
    Nokhwa,
    /// OpenCV, for streams and GStreamer pipelines
    Opencv,
}

/// The computer's cameras, with their modes.
pub(crate) fn list_devices() -> Vec<Device> {
    std::cfg_select! {
        target_os = "linux" => super::v4l2::list(),
        feature = "nokhwa" => super::portable::list(),
        _ => Vec::new(),
    }
}

pub(super) fn device(args: &CameraArgs, choice: Choice) -> anyhow::Result<Opener> {
    type Open = fn(&Device, Wish, Option<f64>) -> Result<Box<dyn Source>, Fault>;
    let usual = if cfg!(target_os = "linux") { Backend::V4l2 } else { Backend::Nokhwa };
    let open: Option<Open> = match args.camera_backend.unwrap_or(usual) {
        Backend::V4l2 => std::cfg_select! {
            target_os = "linux" => {
                Some(|device, wish, exposure| Ok(Box::new(super::v4l2::Camera::open(device, wish, exposure)?)))
            }
            _ => None,
        },
        Backend::Nokhwa => std::cfg_select! {
            feature = "nokhwa" => {
                Some(|device, wish, exposure| Ok(Box::new(super::portable::Camera::open(device, wish, exposure)?)))
            }
            _ => None,
        },
        Backend::Opencv => {
            return match choice {
                Choice::First => stream(args, "0".into()),
                Choice::Index(index) => stream(args, index.to_string()),
                Choice::Path(path) => stream(args, path.display().to_string()),
            };
        }
    };
    let open = open.ok_or_else(|| missing("that camera backend"))?;
    let (picker, wish, exposure_ms) = (Mutex::new(Picker::new(choice)), args.wish(), args.exposure_ms);
    Ok(Arc::new(move || {
        let devices = list_devices();
        let device = picker.lock().unwrap_or_else(PoisonError::into_inner).pick(&devices)?;
        open(&device, wish, exposure_ms)
    }))
}

#[cfg(feature = "opencv")]
pub(super) fn stream(args: &CameraArgs, address: String) -> anyhow::Result<Opener> {
    super::video::silence_opencv();
    let wish = args.wish();
    Ok(Arc::new(move || Ok(Box::new(super::stream::Stream::open(&address, wish)?))))
}

#[cfg(not(feature = "opencv"))]
pub(super) fn stream(_args: &CameraArgs, _address: String) -> anyhow::Result<Opener> {
    Err(missing("OpenCV, which reads streams").into())
}

fn missing(part: &str) -> UsageError {
    UsageError(format!("this build lacks {part}; pipe YUV4MPEG2 from ffmpeg to `--camera -` instead"))
}
