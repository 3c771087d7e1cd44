//! Writes annotated frames to a video file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use opencv::core::Mat;
use opencv::prelude::*;
use opencv::videoio::VideoWriter;
use tempfile::TempDir;

use super::overlay::Overlay;
use crate::picture::Frame;
use crate::pipeline::Step;
use crate::time::Timestamp;
use crate::usage::UsageError;

/// The frame rate is measured over this many frames.
const RATE_FRAMES: usize = 10;
/// Screens show no more, so faster footage becomes slow motion.
const MAX_FPS: f64 = 60.0;

/// An annotated video in the making. Nothing appears at its path until `finish`.
pub(crate) struct Annotator {
    path: PathBuf,
    /// Beside `path`, so that the finished file can be renamed into place.
    folder: TempDir,
    draft_name: String,
    codec: i32,
    overlay: Overlay,
    /// Frames that wait for the rate to be known.
    waiting: Vec<(Timestamp, Mat)>,
    writer: Option<VideoWriter>,
}

impl Annotator {
    /// Checks that `path` can be written, and is not `source`, the footage being replayed.
    pub fn create(path: &Path, source: &Path) -> Result<Self> {
        let shown = path.display();
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let codec = match extension.as_str() {
            "mp4" | "mov" | "mkv" => VideoWriter::fourcc('m', 'p', '4', 'v')?,
            "avi" => VideoWriter::fourcc('M', 'J', 'P', 'G')?,
            _ => Err(UsageError(format!(
                "cannot annotate to {shown}: end its name in .mp4, .mov, .mkv or .avi"
            )))?,
        };
        if path.is_dir() {
            Err(UsageError(format!("{shown} is a folder; give the annotated video another name")))?;
        }
        if path.canonicalize().is_ok_and(|path| source.canonicalize().is_ok_and(|source| source == path)) {
            Err(UsageError(format!("{shown} is being replayed; give the annotated video another name")))?;
        }
        let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let folder = TempDir::with_prefix_in(".annotate-", parent)
            .with_context(|| format!("cannot write {shown}; check that its folder exists and is writable"))?;
        let (path, draft_name) = (path.to_owned(), format!("draft.{extension}"));
        Ok(Self {
            path,
            folder,
            draft_name,
            codec,
            overlay: Overlay::default(),
            waiting: Vec::new(),
            writer: None,
        })
    }

    /// Draws one frame with what the pipeline made of it.
    pub fn add(&mut self, frame: Frame<'_>, step: &Step) -> Result<()> {
        let picture = self.overlay.draw(frame, step).context("cannot draw on a frame")?;
        self.waiting.push((frame.time, picture));
        if self.writer.is_some() || self.waiting.len() >= RATE_FRAMES { self.flush() } else { Ok(()) }
    }

    /// Completes the file. With no frames there is none.
    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        let Some(mut writer) = self.writer else { return Ok(()) };
        writer.release()?;
        std::fs::rename(self.folder.path().join(&self.draft_name), &self.path)
            .with_context(|| format!("cannot write {}", self.path.display()))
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
                let draft = self.folder.path().join(&self.draft_name);
                let writer = VideoWriter::new(&draft, self.codec, fps, picture.size()?, true)?;
                ensure!(
                    writer.is_opened()?,
                    "OpenCV cannot encode {}; try an .avi file",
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
