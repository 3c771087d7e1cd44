//! What a live camera has to do.

use std::time::Instant;

use super::buffer::Buffer;
use super::health::Condition;
use crate::time::Timestamp;

/// A live camera. It is used on the capture thread alone.
pub(crate) trait Source {
    fn describe(&self) -> Description;

    /// Waits for a frame and puts it in `buffer`. If several are waiting it takes the newest.
    ///
    /// A source that sees a frame begin before it is complete calls `arriving`, so that the deciding
    /// thread wakes up while the rest comes in.
    fn grab(&mut self, buffer: &mut Buffer, arriving: &dyn Fn()) -> Result<Grab, Fault>;
}

/// A source and the mode that it runs in.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Description {
    pub name: String,
    /// The pixel format, such as `YUYV`.
    pub format: String,
    pub width: usize,
    pub height: usize,
    pub requested_fps: Option<f64>,
    /// The rate that the source claims.
    pub granted_fps: Option<f64>,
    /// The exposure time, where it is fixed and known.
    pub exposure_ms: Option<f64>,
    /// Whether it is a device or a network camera, which is closed and opened again if it falls silent.
    pub reconnects: bool,
    /// What the operator should know, such as a control that the camera refused.
    pub notes: Vec<String>,
}

impl Description {
    /// The requested, granted and measured rates in words, as far as they are known.
    pub fn rates(&self, measured_fps: Option<f64>) -> String {
        let rates =
            [("requested", self.requested_fps), ("granted", self.granted_fps), ("measured", measured_fps)];
        let words =
            rates.map(|(label, rate)| Some(format!("{label} {} fps", (rate? * 100.0).round() / 100.0)));
        words.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

pub(crate) enum Grab {
    Frame(Shot),
    /// Nothing came for a moment, or the frame was damaged.
    Nothing,
    /// The source has no more frames.
    End,
}

/// When a frame was taken.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shot {
    pub captured: Instant,
    /// Whether `captured` is the driver's stamp, and not the moment at which the frame was read.
    pub driver_stamped: bool,
    /// Frames since the last one that the source lost or passed over.
    pub skipped: u64,
    /// Those of them that never reached the computer.
    pub lost: u64,
    /// The frame's time, if the source has a clock of its own. Otherwise it follows from `captured`.
    pub time: Option<Timestamp>,
    /// A frame that is early does not displace an unread one before this moment.
    pub due: Option<Instant>,
}

impl Shot {
    /// A frame that was captured at this very moment.
    pub fn now() -> Self {
        Self { captured: Instant::now(), driver_stamped: false, skipped: 0, lost: 0, time: None, due: None }
    }
}

/// Why a source gives no frames, with the remedy. Unless it is `Condition::Failed`, the source is closed and
/// tried again.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub(crate) struct Fault {
    pub condition: Condition,
    pub message: String,
}

impl Fault {
    pub fn new(condition: Condition, message: impl Into<String>) -> Self {
        Self { condition, message: message.into() }
    }
}

impl From<anyhow::Error> for Fault {
    fn from(error: anyhow::Error) -> Self {
        Self::new(Condition::Failed, format!("{error:#}"))
    }
}
