//! Opens the source that the flags name, with the libraries that this build and this system have.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Context;

use super::args::{Backend, CameraArgs};
use super::devices::{Choice, Device, Picker};
use super::modes::Wish;
use super::paced::PacedClip;
use super::pipe::{Pipe, widen_standard_input};
use super::source::{Condition, Fault, Opener, Source, Wrapped};
use crate::usage_error::UsageError;

/// The computer's cameras, with their modes.
pub(crate) fn list_devices() -> Result<Vec<Device>, Fault> {
    std::cfg_select! {
        target_os = "linux" => Ok(super::v4l2::list()),
        feature = "nokhwa" => super::portable::list(),
        _ => Ok(Vec::new()),
    }
}

pub(super) fn opener(args: &CameraArgs) -> anyhow::Result<Opener> {
    let open = bare_opener(args)?;
    let args = args.clone();
    Ok(Arc::new(move || {
        let source = open()?;
        Ok(Box::new(Wrapped { note: args.unheeded(&source.describe()), source, at_first_frame: None }))
    }))
}

fn bare_opener(args: &CameraArgs) -> anyhow::Result<Opener> {
    let fps = args.camera_fps;
    let Some(text) = args.camera.as_deref().map(str::trim) else {
        return device(args, Choice::First);
    };
    if text.is_empty() {
        return Err(UsageError("--camera is empty; `roshambot doctor` lists the cameras".into()).into());
    }
    if text == "-" {
        widen_standard_input();
        return Ok(Arc::new(move || Ok(Box::new(Pipe::open("standard input", std::io::stdin(), fps)?))));
    }
    if let Ok(index) = text.parse() {
        return device(args, Choice::Index(index));
    }
    let path = PathBuf::from(text);
    if !path.exists() && (text.contains("://") || text.contains(" !")) {
        return stream(args, text.into());
    }
    // A device may appear later, but a misspelt file will not.
    if !path.starts_with("/dev") && path.extension().is_some() {
        path.metadata().with_context(|| format!("cannot play {text}"))?;
    }
    let camera = device(args, Choice::Path(path.clone())).map_err(Fault::from);
    Ok(Arc::new(move || match open_file(&path, fps)? {
        Some(source) => Ok(source),
        None => camera.clone()?(),
    }))
}

/// Opens a clip or a named pipe. `None` for a device, or for what may become one.
fn open_file(path: &Path, fps: Option<f64>) -> Result<Option<Box<dyn Source>>, Fault> {
    let Ok(metadata) = path.metadata() else { return Ok(None) };
    #[cfg(unix)]
    if std::os::unix::fs::FileTypeExt::is_fifo(&metadata.file_type()) {
        let name = path.display().to_string();
        let pipe = std::fs::File::open(path).with_context(|| format!("cannot open {name}"))?;
        return Ok(Some(Box::new(Pipe::open(&name, pipe, fps)?)));
    }
    let stored = metadata.is_file() || metadata.is_dir();
    Ok(if stored { Some(Box::new(PacedClip::open(path, fps)?)) } else { None })
}

fn device(args: &CameraArgs, choice: Choice) -> anyhow::Result<Opener> {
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
                Some(|device, wish, _| Ok(Box::new(super::portable::Camera::open(device, wish)?)))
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
    let picker = Arc::new(Mutex::new(Picker::new(choice)));
    let wish = args.wish();
    let exposure_ms = args.exposure_ms;
    Ok(Arc::new(move || {
        let devices = list_devices()?;
        let device = picker.lock().unwrap_or_else(PoisonError::into_inner).pick(&devices)?;
        let picker = Arc::clone(&picker);
        let keep = move || picker.lock().unwrap_or_else(PoisonError::into_inner).keep();
        match open(&device, wish, exposure_ms) {
            Ok(source) => Ok(Box::new(Wrapped { source, note: None, at_first_frame: Some(Box::new(keep)) })),
            // Another program has frames from it, so it is a camera.
            Err(fault) if fault.condition == Condition::Busy => {
                keep();
                Err(fault)
            }
            Err(fault) => Err(fault),
        }
    }))
}

#[cfg(feature = "opencv")]
fn stream(args: &CameraArgs, address: String) -> anyhow::Result<Opener> {
    let wish = args.wish();
    if address.contains("://") && !address.contains(" !") {
        return Ok(Arc::new(move || Ok(Box::new(super::network::Network::open(&address, wish)?))));
    }
    if address.contains(" !") {
        let backoff = Mutex::new(super::backoff::Backoff::default());
        return Ok(Arc::new(move || {
            // Taken out, since a try that hangs must not hold up the thread that replaces this one.
            let lock = || backoff.lock().unwrap_or_else(PoisonError::into_inner);
            let mut own = std::mem::take(&mut *lock());
            let opened =
                own.attempt(std::time::Instant::now(), || super::stream::Stream::open(&address, wish));
            *lock() = own;
            Ok(Box::new(opened?))
        }));
    }
    Ok(Arc::new(move || Ok(Box::new(super::stream::Stream::open(&address, wish)?))))
}

#[cfg(not(feature = "opencv"))]
fn stream(_args: &CameraArgs, _address: String) -> anyhow::Result<Opener> {
    Err(missing("OpenCV, which reads streams").into())
}

fn missing(part: &str) -> UsageError {
    UsageError(format!("this build lacks {part}; pipe YUV4MPEG2 from ffmpeg to `--camera -` instead"))
}
