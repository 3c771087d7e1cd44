//! What a live camera has to do.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::delays::{Camera, CameraMode};
use crate::footage::buffer::Buffer;
use roshambot_core::time::Timestamp;

/// A live camera. It is used on the capture thread alone.
pub(crate) trait Source {
    fn describe(&self) -> Description;

    /// Waits for a frame and puts it in `buffer`. If several are waiting it takes the newest.
    ///
    /// A source that sees a frame begin before it is complete calls `arriving`, so that the deciding
    /// thread wakes up while the rest comes in.
    fn grab(&mut self, buffer: &mut Buffer, arriving: &dyn Fn()) -> Result<Grab, Fault>;
}

/// Opens the source. It is called on the capture thread, again after every fault.
pub(super) type Opener = Arc<dyn Fn() -> Result<Box<dyn Source>, Fault> + Send + Sync>;

/// A source with more to say about it, or with somebody who wants to know that it works.
pub(super) struct Wrapped {
    pub source: Box<dyn Source>,
    pub note: Option<String>,
    pub at_first_frame: Option<Box<dyn FnOnce()>>,
}

impl Source for Wrapped {
    fn describe(&self) -> Description {
        let mut description = self.source.describe();
        description.notes.extend(self.note.clone());
        description
    }

    fn grab(&mut self, buffer: &mut Buffer, arriving: &dyn Fn()) -> Result<Grab, Fault> {
        let grab = self.source.grab(buffer, arriving)?;
        if let Some(tell) = self.at_first_frame.take_if(|_| matches!(grab, Grab::Frame(_))) {
            tell();
        }
        Ok(grab)
    }
}

/// A source and the mode that it runs in.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Description {
    pub name: String,
    /// As `--camera-backend` names it. A pipe or a clip has none.
    pub backend: &'static str,
    /// The pixel format, such as `YUYV`.
    pub format: String,
    pub width: usize,
    pub height: usize,
    pub requested_fps: Option<f64>,
    /// The rate that the source claims.
    pub granted_fps: Option<f64>,
    /// The exposure time, where it is fixed and known.
    pub exposure_ms: Option<f64>,
    /// Whether the driver's stamps are known to mark the start of a frame, and not its last packet.
    pub stamps_frame_start: bool,
    /// Whether it is a device or a network camera, which is closed and opened again if it falls silent.
    pub reconnects: bool,
    /// Whether the frames are stored or rendered, so that there is no camera.
    pub is_footage: bool,
    /// What the operator should know, such as a control that the camera refused.
    pub notes: Vec<String>,
}

impl Description {
    /// What the model of delay needs of it. It does not allocate.
    pub fn camera(&self) -> Camera<'_> {
        // A stored measurement is matched exactly, and few digits are read back exactly.
        let hundredths = |value: f64| (value * 100.0).round() / 100.0;
        let mode = CameraMode {
            name: self.name.as_str().into(),
            backend: self.backend.into(),
            format: self.format.as_str().into(),
            width: self.width,
            height: self.height,
            fps: self.granted_fps.map(hundredths),
            exposure_ms: self.exposure_ms.map(hundredths),
        };
        Camera { mode, stamps_frame_start: self.stamps_frame_start, is_footage: self.is_footage }
    }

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
    /// A frame was dropped, because a stall may have held it back for this long.
    Late(Duration),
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
    /// Those of them that came too late after a stall.
    pub late: u64,
    /// The round in progress cannot be followed into this frame.
    pub after_cut: bool,
    /// The frame's time, if the source has a clock of its own. Otherwise it follows from `captured`.
    pub time: Option<Timestamp>,
    /// A frame that is early does not displace an unread one before this moment.
    pub due: Option<Instant>,
}

impl Shot {
    /// A frame that was captured at this very moment.
    pub fn now() -> Self {
        Self {
            captured: Instant::now(),
            driver_stamped: false,
            skipped: 0,
            lost: 0,
            late: 0,
            after_cut: false,
            time: None,
            due: None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Condition {
    /// The camera is absent, or may not be opened.
    #[default]
    Waiting,
    Ready,
    /// Frames come, but well below the rate that the camera granted.
    Slow,
    /// Frames come, but nothing can be seen in them.
    Dark,
    /// Another program holds the camera.
    Busy,
    /// The camera went away while in use.
    Unplugged,
    /// The camera is open but sends nothing, or only old frames.
    Stalled,
    /// Trying again would not help.
    Failed,
}

impl Condition {
    /// Whether frames are coming.
    pub fn is_working(self) -> bool {
        matches!(self, Self::Ready | Self::Slow | Self::Dark)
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
