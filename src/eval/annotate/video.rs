//! Writes annotated frames to a video file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use opencv::core::{self, Mat};
use opencv::prelude::*;
use opencv::videoio::{CAP_FFMPEG, VideoWriter};
use tempfile::NamedTempFile;

use super::notes::Notes;
use super::overlay::{Overlay, has_panel};
use crate::footage::Clip;
use crate::footage::ffmpeg;
use crate::outfile::{Kind, OutFile, Outputs};
use crate::usage_error::UsageError;
use roshambot_core::frame::Frame;
use roshambot_core::time::Timestamp;

/// The frame rate is measured over this many frames.
const RATE_FRAMES: usize = 10;
/// Screens show no more, so faster footage becomes slow motion.
const MAX_FPS: f64 = 60.0;

const ANNOTATED: Kind = Kind { name: "an annotated video", is_in: is_annotated };

/// An annotated video in the making. Nothing appears at its path until `finish`.
pub(crate) struct Annotator {
    path: PathBuf,
    out: OutFile,
    draft: NamedTempFile,
    codec: i32,
    overlay: Overlay,
    frames: u64,
    /// Frames that wait for the rate to be known.
    waiting: Vec<(Timestamp, Mat)>,
    writer: Option<VideoWriter>,
}

impl Annotator {
    pub fn create(path: &Path, outputs: &mut Outputs) -> Result<Self> {
        let shown = path.display();
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let codec = match extension.as_str() {
            "mp4" | "mov" | "mkv" => VideoWriter::fourcc('m', 'p', '4', 'v')?,
            "avi" => VideoWriter::fourcc('M', 'J', 'P', 'G')?,
            _ => Err(UsageError(format!(
                "cannot annotate to {shown}: end its name in .mp4, .mov, .mkv or .avi"
            )))?,
        };
        // OpenCV logs to standard output.
        core::set_log_level(core::LogLevel::LOG_LEVEL_SILENT)?;
        let out = outputs.claim(path, ANNOTATED)?;
        Ok(Self {
            path: path.to_owned(),
            draft: out.draft(&format!(".{extension}"))?,
            out,
            codec,
            overlay: Overlay::default(),
            frames: 0,
            waiting: Vec::new(),
            writer: None,
        })
    }

    /// Draws one frame with its notes.
    pub fn add(&mut self, frame: Frame<'_>, notes: &Notes) -> Result<()> {
        let picture = self.overlay.draw(frame, notes).context("cannot draw on a frame")?;
        self.frames += 1;
        self.waiting.push((frame.time, picture));
        if self.writer.is_some() || self.waiting.len() >= RATE_FRAMES { self.flush() } else { Ok(()) }
    }

    /// Completes the file. With no frames there is none.
    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        let Some(mut writer) = self.writer else { return Ok(()) };
        writer.release()?;
        // OpenCV says nothing when a write fails, so the video is read back.
        ensure!(
            count_frames(self.draft.path()).is_ok_and(|frames| frames == self.frames),
            "cannot write {}: the video came out broken; check that its disk has room",
            self.path.display()
        );
        self.out.adopt(self.draft)
    }

    fn flush(&mut self) -> Result<()> {
        let (Some((first, picture)), Some((last, _))) = (self.waiting.first(), self.waiting.last()) else {
            return Ok(());
        };
        let writer = match &mut self.writer {
            Some(writer) => writer,
            None => {
                let fps = (self.waiting.len() - 1) as f64 / (*last - *first).as_secs_f64();
                let fps = if fps.is_finite() { fps.round().clamp(1.0, MAX_FPS) } else { MAX_FPS };
                ffmpeg::start();
                let writer = VideoWriter::new_with_backend(
                    self.draft.path(),
                    CAP_FFMPEG,
                    self.codec,
                    fps,
                    picture.size()?,
                    true,
                )?;
                ensure!(
                    writer.is_opened()?,
                    "cannot write {}; check that its disk has room, or try an .avi file",
                    self.path.display()
                );
                self.writer.insert(writer)
            }
        };
        for (_, picture) in self.waiting.drain(..) {
            writer.write(&picture).with_context(|| format!("cannot write {}", self.path.display()))?;
        }
        Ok(())
    }
}

fn count_frames(path: &Path) -> Result<u64> {
    let mut clip = Clip::open(path, None)?;
    let mut frames = 0;
    while clip.next_frame()?.is_some() {
        frames += 1;
    }
    Ok(frames)
}

fn is_annotated(path: &Path) -> bool {
    let shows_panel = |mut clip: Clip| {
        clip.next_frame().ok().flatten().is_some_and(|frame| has_panel(frame.picture.luma()))
    };
    Clip::open(path, None).is_ok_and(shows_panel)
}
