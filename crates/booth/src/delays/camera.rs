//! The camera's delay: from the middle of an exposure until the program has the whole frame.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::timing::{Basis, Span, millis};

/// A camera and the mode that it runs in. A measurement holds only while all of this is the same.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CameraMode<'a> {
    pub name: Cow<'a, str>,
    pub backend: Cow<'a, str>,
    pub format: Cow<'a, str>,
    pub width: usize,
    pub height: usize,
    /// The rate that it claims.
    pub fps: Option<f64>,
    /// Where it is fixed and known.
    pub exposure_ms: Option<f64>,
}

impl CameraMode<'_> {
    pub fn into_owned(self) -> CameraMode<'static> {
        let Self { name, backend, format, width, height, fps, exposure_ms } = self;
        let [name, backend, format] = [name, backend, format].map(|text| text.into_owned().into());
        CameraMode { name, backend, format, width, height, fps, exposure_ms }
    }
}

/// A live source of frames.
#[derive(Clone, Debug, Default)]
pub struct Camera<'a> {
    pub mode: CameraMode<'a>,
    /// Whether the driver's stamps are known to mark the start of a frame.
    pub stamps_frame_start: bool,
    /// Whether the frames are stored or rendered, so that there is no camera.
    pub is_footage: bool,
}

impl Camera<'_> {
    /// One of which nothing else is known.
    pub fn at(fps: Option<f64>, exposure_ms: Option<f64>) -> Self {
        Self { mode: CameraMode { fps, exposure_ms, ..CameraMode::default() }, ..Self::default() }
    }
}

/// When a frame reached the program.
#[derive(Clone, Copy, Debug)]
pub struct Receipt {
    pub captured: Instant,
    /// Whether `captured` is the driver's stamp. If not, the time before it was read is unknown.
    pub driver_stamped: bool,
    /// When the program had the whole frame.
    pub arrived: Instant,
}

impl Receipt {
    /// Of a frame that is read from a file at this moment.
    pub fn now() -> Self {
        let now = Instant::now();
        Self { captured: now, driver_stamped: false, arrived: now }
    }

    /// What was timed of the frame's way to a write at `written`.
    pub fn until(self, written: Instant) -> Passage {
        Passage {
            stamp_age: self.driver_stamped.then(|| self.arrived.saturating_duration_since(self.captured)),
            computing: Some(written.saturating_duration_since(self.arrived)),
        }
    }
}

/// What was timed of a frame's way. Nothing is in a replay, whose output never varies.
#[derive(Clone, Copy, Debug, Default)]
pub struct Passage {
    /// From the driver's stamp until the program had the whole frame.
    pub stamp_age: Option<Duration>,
    /// From then until the write.
    pub computing: Option<Duration>,
}

/// The default has no camera.
#[derive(Clone, Copy, Default)]
pub struct CameraDelay {
    pub is_real: bool,
    exposure_ms: Option<f64>,
    stamps_frame_start: bool,
    /// The whole of it, by `latency --loop`.
    measured_ms: Option<f64>,
}

impl CameraDelay {
    pub fn of(camera: &Camera<'_>, measured_ms: Option<f64>) -> Self {
        Self {
            is_real: !camera.is_footage,
            exposure_ms: camera.mode.exposure_ms,
            stamps_frame_start: camera.stamps_frame_start,
            measured_ms,
        }
    }

    /// The `exposure` and the `transfer` of `Stages`. Unless more is known, each takes a frame.
    pub fn stages(&self, frame_ms: f64, stamp_age: Option<Duration>) -> (Option<Span>, Span) {
        if let Some(ms) = self.measured_ms {
            return (None, Span::new(ms, Basis::Measured));
        }
        let basis = if self.is_real { Basis::Modelled } else { Basis::Assumed };
        let exposure_ms = self.exposure_ms.unwrap_or(frame_ms).min(frame_ms);
        let transfer = match stamp_age.map(millis) {
            Some(age_ms) if self.stamps_frame_start => Span::new(age_ms, Basis::Measured),
            // Any other stamp may cover all of the transfer or none, so its age is only a lower bound.
            Some(age_ms) => Span::new(age_ms.max(frame_ms), basis),
            None => Span::new(frame_ms, basis),
        };
        (Some(Span::new(exposure_ms / 2.0, basis)), transfer)
    }
}
