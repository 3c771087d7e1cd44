//! A stored clip played in real time, in place of a camera.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Context;

use super::source::{Description, Fault, Grab, Shot, Source};
use crate::footage::buffer::Buffer;
use crate::footage::frames::assumed_rate;
use crate::footage::{Clip, StoredFrame};
use roshambot_core::time::Timestamp;

/// A recording leaves out the idle hours between its rounds, and so does playing it.
const LONGEST_PAUSE: Duration = Duration::from_secs(3);

pub(super) struct PacedClip {
    clip: Clip,
    description: Description,
    /// When playing began, and the last frame's stored time.
    last: Option<(Instant, Timestamp)>,
    played: Duration,
}

impl PacedClip {
    pub fn open(path: &Path, fps: Option<f64>) -> anyhow::Result<Self> {
        let mut preview = Clip::open(path, fps)?;
        let first = preview.next_frame()?.context("the clip has no frames")?.picture;
        let name = path.display().to_string();
        let width = first.width();
        let height = first.height();
        let notes = preview.is_rate_assumed().then(|| assumed_rate("--camera-fps")).into_iter().collect();
        let description = Description {
            name,
            format: "clip".into(),
            width,
            height,
            is_footage: true,
            notes,
            ..Description::default()
        };
        Ok(Self { clip: Clip::open(path, fps)?, description, last: None, played: Duration::ZERO })
    }
}

impl Source for PacedClip {
    fn describe(&self) -> Description {
        self.description.clone()
    }

    fn grab(&mut self, buffer: &mut Buffer, _arriving: &dyn Fn()) -> Result<Grab, Fault> {
        let Some(StoredFrame { frame, after_cut, .. }) = self.clip.next_stored()? else {
            return Ok(Grab::End);
        };
        buffer.copy_from(frame.picture);
        let (start, last_time) = self.last.unwrap_or((Instant::now(), frame.time));
        self.last = Some((start, frame.time));
        self.played += (frame.time - last_time).min(LONGEST_PAUSE);
        thread::sleep(self.played.saturating_sub(start.elapsed()));
        Ok(Grab::Frame(Shot { time: Some(Timestamp::ZERO + self.played), after_cut, ..Shot::now() }))
    }
}
