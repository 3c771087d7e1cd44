//! A measurement of `latency --loop`, and what it says of a camera and a hand.

use serde::{Deserialize, Serialize};

use roshambot_booth::delays::CameraMode;
use roshambot_hands::{Calibration, HandSpec};

/// What changes in front of the camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Signal {
    /// The LED of a native board, which leaves finger travel out
    Led,
    /// The fingers, between rock and paper
    Fingers,
}

/// A hand, with the settings that decide its speed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HandSetup {
    /// As `--hand` takes it.
    name: String,
    calibrated: bool,
    travel_ms: u64,
    stagger_ms: u64,
}

impl HandSetup {
    pub fn of(spec: &HandSpec, calibration: &Calibration) -> Self {
        Self {
            name: spec.to_string(),
            calibrated: calibration.calibrated,
            travel_ms: calibration.travel.as_millis() as u64,
            stagger_ms: calibration.stagger.as_millis() as u64,
        }
    }
}

/// The result of one run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Loop {
    pub camera: CameraMode<'static>,
    pub hand: HandSetup,
    pub signal: Signal,
    /// From the command until the program had the first frame that shows `BEGUN` of the change.
    pub begun_ms: f64,
    /// The same for `COMPLETE`.
    pub complete_ms: f64,
    pub frame_ms: f64,
}

impl Loop {
    /// Fractions of the change that mark its beginning and its end.
    pub const BEGUN: f32 = 0.15;
    pub const COMPLETE: f32 = 0.85;

    /// The whole of the change, at the pace of its middle.
    fn change_ms(&self) -> f64 {
        (self.complete_ms - self.begun_ms) / f64::from(Self::COMPLETE - Self::BEGUN)
    }

    /// The wire, the hand's start and the camera together. A trial also waits half a frame on average for an
    /// exposure, and a round's lead holds that wait already.
    fn dead_time_ms(&self) -> f64 {
        let seen_ms = match self.signal {
            // An LED switches at once, and shows by half when that is in the middle of an exposure.
            Signal::Led => self.begun_ms.midpoint(self.complete_ms),
            Signal::Fingers => self.begun_ms - f64::from(Self::BEGUN) * self.change_ms(),
        };
        (seen_ms - self.frame_ms / 2.0).max(0.0)
    }
}

/// The delays that were measured of one camera and hand.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Findings {
    /// Without an LED to tell them apart, it includes `start_ms`.
    pub camera_ms: Option<f64>,
    pub wire_ms: Option<f64>,
    /// From the end of the wire until a finger moves.
    pub start_ms: f64,
    /// From rock to paper.
    pub stroke_ms: Option<f64>,
}

impl Findings {
    /// `loops` are all of one hand, whose bytes take `wire_ms` at its baud rate.
    pub fn of(loops: &[Loop], camera: &CameraMode<'_>, wire_ms: f64) -> Self {
        let own = || loops.iter().filter(|one| one.camera == *camera);
        let Some(least_ms) = own().map(Loop::dead_time_ms).reduce(f64::min) else { return Self::default() };
        let fingers = own().rfind(|one| one.signal == Signal::Fingers);
        let wire_ms = wire_ms.min(least_ms);
        Self {
            camera_ms: Some(least_ms - wire_ms),
            wire_ms: Some(wire_ms),
            start_ms: fingers.map_or(0.0, |fingers| fingers.dead_time_ms() - least_ms),
            stroke_ms: fingers.map(Loop::change_ms),
        }
    }
}
