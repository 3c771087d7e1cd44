//! A YUV4MPEG2 stream as a live camera.
//!
//! The stream carries a rate but no times, and its writer may be a camera, a paced file or a plain `cat`.
//! Frames are therefore timed at the header's rate unless they fall behind it, and a frame that comes early
//! waits its turn instead of displacing the one before.

use std::io::{BufReader, Read};
use std::time::{Duration, Instant};

use anyhow::Context;

use super::buffer::Buffer;
use super::health::Condition;
use super::source::{Description, Fault, Grab, Shot, Source};
use super::y4m::{FrameError, Reader};
use crate::time::Timestamp;

/// Lateness up to this is the writer's jitter. Beyond it, the stream is slower than it claims.
const JITTER: Duration = Duration::from_millis(250);

/// After waiting for this many frames in a row, the writer is known to keep time itself.
const PACED_AFTER: u32 = 3;

pub(super) struct Pipe<R> {
    name: String,
    reader: Reader<BufReader<R>>,
    fps: f64,
    pace: Option<Pace>,
}

impl<R: Read> Pipe<R> {
    /// Waits for the header. `fps` overrides its rate.
    pub fn open(name: &str, input: R, fps: Option<f64>) -> anyhow::Result<Self> {
        // Reads longer than the buffer bypass it, so a small one lets the pixels go straight to their place.
        let reader = Reader::new(BufReader::with_capacity(128, input));
        let reader = reader.with_context(|| format!("cannot read frames from {name}"))?;
        Ok(Self { name: name.into(), fps: fps.unwrap_or(reader.header.fps), reader, pace: None })
    }

    fn read(&mut self, buffer: &mut Buffer, arriving: &dyn Fn()) -> Result<Grab, FrameError> {
        let asked = Instant::now();
        if !self.reader.begin_frame()? {
            return Ok(Grab::End);
        }
        arriving();
        self.reader.read_pixels(buffer)?;
        Ok(Grab::Frame(Pace::apply(&mut self.pace, self.fps, asked, Shot::now())))
    }
}

impl<R: Read> Source for Pipe<R> {
    fn describe(&self) -> Description {
        Description {
            name: self.name.clone(),
            format: "YUV4MPEG2".into(),
            width: self.reader.header.width,
            height: self.reader.header.height,
            granted_fps: Some(self.fps),
            ..Description::default()
        }
    }

    fn grab(&mut self, buffer: &mut Buffer, arriving: &dyn Fn()) -> Result<Grab, Fault> {
        match self.read(buffer, arriving) {
            // A writer that is stopped with Ctrl-C or a pulled cable seldom finishes its frame.
            Err(FrameError::CutShort(_)) => Ok(Grab::End),
            Err(error) => {
                Err(Fault::new(Condition::Failed, format!("cannot read frames from {}: {error}", self.name)))
            }
            Ok(grab) => Ok(grab),
        }
    }
}

/// The stream's clock as of one frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pace {
    origin: Instant,
    millis: f64,
    /// When a camera at the stream's rate would have delivered this frame.
    due: Instant,
    waits: u32,
}

impl Pace {
    /// Advances `pace` by a frame whose read began at `asked`, and gives its `shot` a time.
    pub fn apply(pace: &mut Option<Self>, fps: f64, asked: Instant, shot: Shot) -> Shot {
        let first = Self { origin: shot.captured, millis: 0.0, due: shot.captured, waits: 0 };
        let pace = pace.insert(pace.map_or(first, |pace| pace.next(fps, asked, shot.captured)));
        Shot { time: Some(Timestamp::from_millis(pace.millis)), due: Some(pace.due), ..shot }
    }

    /// The clock as of the next frame, whose read began at `asked` and ended at `arrived`.
    fn next(self, fps: f64, asked: Instant, arrived: Instant) -> Self {
        let interval = Duration::from_secs_f64(1.0 / fps);
        let waits = if arrived - asked > interval / 2 { self.waits.saturating_add(1) } else { 0 };
        let due = match waits {
            0 => self.due + interval,
            PACED_AFTER.. => arrived,
            _ => arrived.max(self.due + interval),
        };
        let by_the_wall = (arrived - self.origin).saturating_sub(JITTER).as_secs_f64() * 1000.0;
        let on_time = self.millis + 1000.0 / fps;
        // A frame that was already waiting is late by our doing, and keeps its place.
        let millis = if waits > 0 { on_time.max(by_the_wall) } else { on_time };
        Self { origin: self.origin, millis, due, waits }
    }
}

/// Lets standard input hold a whole frame, so that the writer and the reader need not take turns.
pub(super) fn widen_standard_input() {
    #[cfg(target_os = "linux")]
    // SAFETY: these calls take no pointers, and merely fail on anything but a pipe.
    unsafe {
        const WIDE: libc::c_int = 1 << 20;
        if libc::fcntl(libc::STDIN_FILENO, libc::F_GETPIPE_SZ) < WIDE {
            libc::fcntl(libc::STDIN_FILENO, libc::F_SETPIPE_SZ, WIDE);
        }
    }
}
