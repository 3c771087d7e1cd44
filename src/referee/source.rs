//! The referee's frames: every one of a stored clip, or the newest of a camera.

use std::path::Path;

use roshambot_core::frame::Frame;

use crate::camera::{Arrival, CameraArgs, Capture};
use crate::console::say;
use crate::footage::{Clip, StoredFrame};
use crate::run::{POLL, Pace, Stop};

pub(crate) enum Source {
    Stored(Box<Clip>),
    Live(Box<Capture>),
}

impl Source {
    /// A file, a folder and `-` are played as `replay` would, and anything else as `--camera` would.
    pub fn open(name: &str, fps: Option<f64>) -> anyhow::Result<Self> {
        let path = Path::new(name);
        // A name that no camera could have is a file's, and gets a file's error if there is none.
        let is_camera = name.parse::<u32>().is_ok() || name.contains(['!', ':']) || path.exists();
        Ok(if path.is_file() || path.is_dir() || name == "-" || !is_camera {
            Self::Stored(Box::new(Clip::open(path, fps)?))
        } else {
            let camera = CameraArgs { camera: Some(name.into()), camera_fps: fps, ..CameraArgs::default() };
            Self::Live(Box::new(Capture::open(&camera)?))
        })
    }

    /// Gives `each` the frames, and whether each follows a break in the picture, until they end or `stop` is set.
    pub fn play(
        &mut self,
        in_real_time: bool,
        stop: &Stop,
        mut each: impl FnMut(Frame<'_>, bool) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut pace = in_real_time.then(Pace::default);
        match self {
            Self::Stored(clip) => {
                while let Some(StoredFrame { frame, cues, after_cut }) = clip.next_stored()? {
                    anyhow::ensure!(!stop.is_set(), "interrupted at frame {}", frame.index);
                    pace.iter_mut().for_each(|pace| pace.wait_for(frame.time));
                    let restarts = cues.is_some_and(|cues| cues.restart.is_some());
                    each(frame, after_cut || restarts)?;
                }
                clip.warnings().iter().for_each(say);
            }
            Self::Live(capture) => {
                while !stop.is_set() {
                    match capture.next(POLL)? {
                        Arrival::Frame(live) => each(live.frame, live.after_gap)?,
                        Arrival::Status(status) => say(status.message),
                        Arrival::Quiet => {}
                        Arrival::End => break,
                    }
                }
            }
        }
        Ok(())
    }
}
