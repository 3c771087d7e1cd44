//! How the camera is doing, in words for the operator.

use std::time::{Duration, Instant};

use super::source::{Condition, Description, Fault};
use crate::footage::darkness::{NEARLY_BLACK, is_nearly_black};
use roshambot_core::picture::GreyView;
use roshambot_core::time::Timestamp;

/// Long enough to count a 5 fps camera to within a tenth.
const WINDOW: Duration = Duration::from_secs(2);
/// A camera starts with black frames, and a visitor may pass close by.
const DARK_FOR: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct CameraStatus {
    pub condition: Condition,
    /// The condition in plain words, with the remedy if it is a fault.
    pub message: String,
}

impl From<Fault> for CameraStatus {
    fn from(Fault { condition, message }: Fault) -> Self {
        Self { condition, message }
    }
}

impl CameraStatus {
    /// The status of a source whose frames come again after a stall.
    pub(super) fn late(source: &Description, delay: Duration) -> Self {
        let message = format!(
            "{} stalled, and its frames have a delay of up to {:.1} s; old frames are dropped until it catches up",
            source.name,
            delay.as_secs_f64()
        );
        Self { condition: Condition::Stalled, message }
    }

    pub(super) fn dark(source: &Description) -> Self {
        let message = format!("{}: {NEARLY_BLACK}; check the lens cover, or add light", source.name);
        Self { condition: Condition::Dark, message }
    }

    /// The status of a source that delivers frames.
    pub(super) fn working(source: &Description, measured_fps: Option<f64>, slow: bool) -> Self {
        let Description { name, format, width, height, .. } = source;
        let mut message = format!("{name}: {format} {width}x{height}");
        message.extend(
            Some(source.rates(measured_fps))
                .filter(|rates| !rates.is_empty())
                .map(|rates| format!(", {rates}")),
        );
        let fraction =
            measured_fps.zip(source.granted_fps).map_or(1.0, |(measured, granted)| measured / granted);
        if slow && source.reconnects {
            message += "; it is slower than it claims: add light, fix the exposure with --exposure-ms, \
                        or give it a USB port of its own";
        } else if slow {
            message += "; frames come more slowly than the stream claims";
        } else if fraction > 1.5 && !source.reconnects {
            message += "; frames are timed at the stream's own rate, so if this is a live camera, \
                        give its true rate with --camera-fps";
        }
        if measured_fps.is_none() {
            message.extend(source.notes.iter().map(|note| format!("; {note}")));
        }
        Self { condition: if slow { Condition::Slow } else { Condition::Ready }, message }
    }
}

/// Notices a picture that stays nearly black.
#[derive(Default)]
pub(super) struct LightMeter {
    black_since: Option<Timestamp>,
    pub is_dark: bool,
}

impl LightMeter {
    /// Returns whether `is_dark` has changed. A lit picture costs a few pixels.
    pub fn follow(&mut self, picture: GreyView<'_>, time: Timestamp) -> bool {
        self.black_since = is_nearly_black(picture).then(|| self.black_since.unwrap_or(time));
        let is_dark = self.black_since.is_some_and(|since| time - since >= DARK_FOR);
        std::mem::replace(&mut self.is_dark, is_dark) != is_dark
    }
}

/// Counts the frames that reach the computer, used or not, against the wall clock.
#[derive(Default)]
pub(super) struct RateMeter {
    start: Option<(Instant, u64)>,
    pub fps: Option<f64>,
    pub slow: bool,
}

impl RateMeter {
    /// Returns whether there is news: the first measurement, or a change of `slow`.
    pub fn count(&mut self, index: u64, at: Instant, granted_fps: Option<f64>) -> bool {
        let (since, first) = *self.start.get_or_insert((at, index));
        let span = at.saturating_duration_since(since);
        if span < WINDOW {
            return false;
        }
        let fps = index.saturating_sub(first) as f64 / span.as_secs_f64();
        // The two thresholds keep a camera that hovers near one from filling the log.
        let slow = granted_fps.is_some_and(|granted| fps < granted * if self.slow { 0.9 } else { 0.8 });
        let news = self.fps.is_none() || slow != self.slow;
        *self = Self { start: Some((at, index)), fps: Some(fps), slow };
        news
    }
}
