//! The camera flags, and the source that they name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;

use super::backend::{self, Backend};
use super::modes::{PixelFormat, Wish};
use super::paced::PacedClip;
use super::pipe::{Pipe, widen_standard_input};
use super::source::{Fault, Source};
use super::worker::Opener;
use crate::usage::UsageError;

#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct CameraArgs {
    /// An index, a device path, a stream URL, a GStreamer pipeline, a clip to play in real time, or - for
    /// YUV4MPEG2 on standard input [default: the first camera]
    #[arg(long, value_name = "SOURCE")]
    pub camera: Option<String>,
    /// How to talk to a camera [default: v4l2 on Linux, else nokhwa]
    #[arg(long, value_name = "BACKEND", ignore_case = true)]
    pub camera_backend: Option<Backend>,
    /// The picture size [default: that of the mode with the least delay]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub camera_size: Option<(u32, u32)>,
    /// The frame rate to ask a camera for, or the true rate of a stream or folder
    #[arg(long, value_name = "FPS", value_parser = |text: &str| number_in(text, 1.0, 10_000.0))]
    pub camera_fps: Option<f64>,
    /// The pixel format [default: that of the mode with the least delay]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    pub camera_format: Option<PixelFormat>,
    /// Fix the exposure time of a V4L2 camera; 2 to 8 freezes a throw, given enough light
    #[arg(long, value_name = "MS", value_parser = |text: &str| number_in(text, 0.01, 1000.0))]
    pub exposure_ms: Option<f64>,
    /// Never sleep while waiting for a frame; saves a wake-up and keeps a core busy
    #[arg(long)]
    pub spin: bool,
}

fn size(text: &str) -> Result<(u32, u32), String> {
    let sides = text.split_once(['x', 'X', '×']);
    let sides = sides.and_then(|(width, height)| width.trim().parse().ok().zip(height.trim().parse().ok()));
    let (width, height): (u32, u32) = sides.ok_or("give a width and a height, such as 640x480")?;
    super::check_frame_size(width as usize, height as usize).map_err(|error| error.to_string())?;
    Ok((width, height))
}

fn number_in(text: &str, least: f64, most: f64) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|number| (least..=most).contains(number));
    number.ok_or_else(|| format!("give a number from {least} to {most}"))
}

/// Which of the computer's cameras.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Choice {
    First,
    Index(u32),
    Path(PathBuf),
}

impl CameraArgs {
    pub(super) fn wish(&self) -> Wish {
        Wish { format: self.camera_format, size: self.camera_size, fps: self.camera_fps }
    }

    pub(super) fn opener(&self) -> anyhow::Result<Opener> {
        let fps = self.camera_fps;
        let Some(text) = self.camera.as_deref().map(str::trim) else {
            return backend::device(self, Choice::First);
        };
        if text.is_empty() {
            return Err(UsageError("--camera is empty; `roshambot doctor` lists the cameras".into()).into());
        }
        if text == "-" {
            widen_standard_input();
            return Ok(Arc::new(move || Ok(Box::new(Pipe::open("standard input", std::io::stdin(), fps)?))));
        }
        if let Ok(index) = text.parse() {
            return backend::device(self, Choice::Index(index));
        }
        let path = PathBuf::from(text);
        if !path.exists() && (text.contains("://") || text.contains(" !")) {
            return backend::stream(self, text.into());
        }
        // A device may appear later, but a misspelt file will not.
        if !path.starts_with("/dev") && path.extension().is_some() {
            path.metadata().with_context(|| format!("cannot play {text}"))?;
        }
        let device = backend::device(self, Choice::Path(path.clone())).map_err(Fault::from);
        Ok(Arc::new(move || match open_file(&path, fps)? {
            Some(source) => Ok(source),
            None => device.clone()?(),
        }))
    }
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
