//! The race: the human's head start against the sum of this rig's delays.

use std::fmt;
use std::time::Duration;

use serde::Serialize;

use super::camera::Watched;
use super::millis;

/// Fingers start to open 100 to 170 ms before the hand lands.
const HEAD_START_MS: f64 = 135.0;
/// Until fingers that have started to open show which shape they will make.
const OPENING_MS: f64 = 30.0;
/// Finishing this late goes unnoticed.
const UNNOTICED_MS: f64 = 60.0;

/// What affordable parts reach, to judge what an upgrade would save.
const FAST_FPS: f64 = 120.0;
const FAST_TRAVEL_MS: f64 = 60.0;
const FAST_WIRE_MS: f64 = 1.0;
const FAST_COMPUTE_MS: f64 = 1.0;

#[derive(Clone, Copy)]
pub(super) struct HandDelays {
    pub wire: Duration,
    /// From open to closed.
    pub travel: Duration,
    pub starts_half_open: bool,
    pub simulated: bool,
}

#[derive(Serialize)]
struct Stage {
    stage: &'static str,
    ms: f64,
    /// Otherwise it is modelled.
    measured: bool,
}

#[derive(Serialize)]
#[serde(tag = "event", rename = "budget")]
pub(super) struct Budget {
    stages: Vec<Stage>,
    total_ms: f64,
    head_start_ms: f64,
    /// How long before the human's hand the robot's lands; negative means after.
    lead_ms: f64,
    verdict: String,
    advice: String,
}

impl Budget {
    /// Without a camera, it assumes a webcam at 30 fps.
    pub fn of(camera: Option<&Watched>, hand: HandDelays) -> Self {
        let frame_ms = 1000.0 / camera.map_or(30.0, |camera| camera.fps);
        let exposure_ms = camera.and_then(|camera| camera.source.exposure_ms).unwrap_or(frame_ms);
        let transfer_ms = camera.and_then(|camera| camera.transfer_ms);
        let compute_ms = camera.map(|camera| camera.compute_ms);
        let stroke = if hand.starts_half_open { 0.5 } else { 1.0 };
        let stage = |stage, measured: Option<f64>, modelled| Stage {
            stage,
            ms: tenths(measured.unwrap_or(modelled)),
            measured: measured.is_some(),
        };
        let stages = vec![
            stage("half the exposure", None, exposure_ms / 2.0),
            stage("readout and transfer", transfer_ms, frame_ms),
            stage("waiting for evidence", None, OPENING_MS + frame_ms),
            stage("computing", compute_ms, FAST_COMPUTE_MS),
            stage("wire", None, millis(hand.wire)),
            stage("finger travel", None, millis(hand.travel) * stroke),
        ];
        let [exposure, transfer, _, compute, wire, travel] = std::array::from_fn(|index| stages[index].ms);
        let fast_frame_ms = 1000.0 / FAST_FPS;
        let camera_saving =
            [exposure - fast_frame_ms / 2.0, transfer - fast_frame_ms, frame_ms - fast_frame_ms];
        let upgrades = [
            (
                camera_saving.iter().map(|ms| ms.max(0.0)).sum(),
                "a camera that gives 120 fps, with enough light",
            ),
            (travel - FAST_TRAVEL_MS / 2.0, "faster servos, or a shorter stroke from a half-open ready pose"),
            (wire - FAST_WIRE_MS, "a faster serial line, such as the native board's"),
            (compute - FAST_COMPUTE_MS, "a faster or less busy computer, and a release build"),
        ];
        let advice = match upgrades.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((saving, upgrade)) if saving >= 2.0 => {
                format!("What would help most: {upgrade}. It would save about {saving:.0} ms.")
            }
            _ => "No part stands out as slow.".to_owned(),
        };
        let total_ms = tenths(stages.iter().map(|stage| stage.ms).sum());
        let lead_ms = tenths(HEAD_START_MS - total_ms);
        let verdict = verdict(lead_ms, camera.is_some(), hand.simulated);
        Self { stages, total_ms, head_start_ms: HEAD_START_MS, lead_ms, verdict, advice }
    }
}

fn verdict(lead_ms: f64, has_camera: bool, simulated: bool) -> String {
    let opening = if has_camera { "The" } else { "With a webcam at 30 fps, the" };
    let hand = if simulated { "simulated hand" } else { "hand" };
    let ending = match lead_ms {
        0.0.. => "before the human's",
        _ if -lead_ms <= UNNOTICED_MS => "after the human's, which goes unnoticed",
        _ => "after the human's, which players will see",
    };
    format!("{opening} {hand} should land about {:.0} ms {ending}.", lead_ms.abs())
}

fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

impl fmt::Display for Budget {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "From the human's first finger movement to the robot's last:")?;
        for Stage { stage, ms, measured } in &self.stages {
            writeln!(
                formatter,
                "  {stage:22} {ms:6.1} ms  {}",
                if *measured { "measured" } else { "modelled" }
            )?;
        }
        writeln!(formatter, "  {:22} {:6.1} ms", "total", self.total_ms)?;
        writeln!(formatter, "  {:22} {:6.1} ms  typical", "the human takes", self.head_start_ms)?;
        write!(formatter, "{}\n{}", self.verdict, self.advice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hand(travel_ms: u64) -> HandDelays {
        let (wire, travel) = (Duration::from_millis(1), Duration::from_millis(travel_ms));
        HandDelays { wire, travel, starts_half_open: true, simulated: false }
    }

    #[test]
    fn the_slowest_part_is_named() {
        let quick = Budget::of(None, hand(60));
        // 16.7 + 33.3 + 63.3 for the camera, 1 each to compute and send, and 30 for half a stroke.
        assert_eq!((quick.total_ms, quick.lead_ms), (145.3, -10.3));
        assert!(quick.verdict.contains("unnoticed") && quick.advice.contains("120 fps"), "{quick}");
        let slow = Budget::of(None, hand(600));
        assert!(slow.verdict.contains("will see") && slow.advice.contains("servos"), "{slow}");
    }
}
