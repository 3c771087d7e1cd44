//! The model of delay: the human's head start against the sum of a rig's delays.

use std::fmt;

use serde::Serialize;

use roshambot_core::rules::Pose;
use roshambot_hands::Calibration;

/// Fingers start to open 100 to 170 ms before the hand lands.
const HEAD_START_MS: f64 = 135.0;
/// Until fingers that have started to open show which shape they will make.
const OPENING_MS: f64 = 30.0;
/// A thrown rock looks like one more beat until it is this close to landing.
const ROCK_HEAD_START_MS: f64 = 20.0;
/// Finishing this late goes unnoticed.
const UNNOTICED_MS: f64 = 60.0;

/// What affordable parts reach, to judge what an upgrade would save.
const FAST_FPS: f64 = 120.0;
const FAST_TRAVEL_MS: f64 = 60.0;
const FAST_WIRE_MS: f64 = 1.0;
const FAST_COMPUTE_MS: f64 = 1.0;

/// What is known of the camera. The rest is modelled from its rate.
#[derive(Clone, Copy, Default)]
pub(crate) struct CameraDelays {
    /// Without one, it is a webcam's 30.
    pub fps: Option<f64>,
    pub exposure_ms: Option<f64>,
    /// From the start of a frame until it is ready.
    pub transfer_ms: Option<f64>,
    /// Known for every camera that was watched.
    pub compute_ms: Option<f64>,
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
pub(crate) struct Budget {
    stages: Vec<Stage>,
    total_ms: f64,
    head_start_ms: f64,
    /// How long before the human's paper or scissors the robot's answer lands; negative means after.
    pub lead_ms: f64,
    /// The same for the human's rock.
    pub rock_lead_ms: f64,
    verdict: String,
    rock_verdict: String,
    advice: String,
}

impl Budget {
    pub fn of(camera: CameraDelays, hand: &Calibration) -> Self {
        let CameraDelays { fps, exposure_ms, transfer_ms, compute_ms } = camera;
        let frame_ms = 1000.0 / fps.unwrap_or(30.0);
        let exposure_ms = exposure_ms.unwrap_or(frame_ms).min(frame_ms);
        let travel_ms =
            |pose| hand.travel_to(pose).as_secs_f64() * 1000.0 + 4000.0 * hand.stagger.as_secs_f64();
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
            stage("wire", None, hand.pose_wire_time().as_secs_f64() * 1000.0),
            stage("finger travel", None, travel_ms(Pose::Rock).max(travel_ms(Pose::Scissors))),
        ];
        let [exposure, transfer, _, compute, wire, travel] = std::array::from_fn(|index| stages[index].ms);
        let fast_frame_ms = 1000.0 / FAST_FPS;
        let camera_saving =
            [exposure - fast_frame_ms / 2.0, transfer - fast_frame_ms, frame_ms - fast_frame_ms];
        let is_simulated = hand.make.is_simulated;
        let is_known = hand.calibrated || is_simulated;
        let quicker_fingers = match is_known {
            true => "faster servos, or a shorter stroke from a half-open ready pose",
            false if hand.make.cautious_travel.is_some() => {
                "`roshambot hand calibrate`, as the hand is slowed until then"
            }
            false => "`roshambot hand calibrate`, as the travel time is only a preset until then",
        };
        let upgrades = [
            (
                camera_saving.iter().map(|ms| ms.max(0.0)).sum(),
                "a camera that gives 120 fps, with enough light",
            ),
            (travel - FAST_TRAVEL_MS / 2.0, quicker_fingers),
            (wire - FAST_WIRE_MS, "a faster serial line, such as the native board's"),
            (compute - FAST_COMPUTE_MS, "a faster or less busy computer, and a release build"),
        ];
        let advice = match upgrades.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)) {
            // What calibration saves is not known before it is done.
            Some((2.0.., upgrade)) if upgrade == quicker_fingers && !is_known => {
                format!("What would help most: {upgrade}.")
            }
            Some((saving @ 2.0.., upgrade)) => {
                format!("What would help most: {upgrade}. It would save about {saving:.0} ms.")
            }
            _ => "No part stands out as slow.".to_owned(),
        };
        let total_ms = tenths(stages.iter().map(|stage| stage.ms).sum());
        let lead_ms = tenths(HEAD_START_MS - total_ms);
        let rock_ms = exposure + transfer + frame_ms + compute + wire + travel_ms(Pose::Paper);
        let rock_lead_ms = tenths(ROCK_HEAD_START_MS - rock_ms);
        let opening = match (compute_ms, fps) {
            (Some(_), _) => "The".into(),
            (None, Some(fps)) => format!("With a camera at {fps} fps, the"),
            (None, None) => "With a webcam at 30 fps, the".into(),
        };
        let hand = if is_simulated { "simulated hand" } else { "hand" };
        let verdict = format!("{opening} {hand} should land {}.", landing(lead_ms));
        let rock_verdict =
            format!("Rock is decided last. Against it, the {hand} should land {}.", landing(rock_lead_ms));
        Self {
            stages,
            total_ms,
            head_start_ms: HEAD_START_MS,
            lead_ms,
            rock_lead_ms,
            verdict,
            rock_verdict,
            advice,
        }
    }
}

fn landing(lead_ms: f64) -> String {
    let ending = match lead_ms {
        0.0.. => "before the human's",
        _ if -lead_ms <= UNNOTICED_MS => "after the human's, which goes unnoticed",
        _ => "after the human's, which players will see",
    };
    format!("about {:.0} ms {ending}", lead_ms.abs())
}

fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

impl fmt::Display for Budget {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            formatter,
            "From the human's first finger movement to the robot's last, for paper and scissors:"
        )?;
        for Stage { stage, ms, measured } in &self.stages {
            writeln!(
                formatter,
                "  {stage:22} {ms:6.1} ms  {}",
                if *measured { "measured" } else { "modelled" }
            )?;
        }
        writeln!(formatter, "  {:22} {:6.1} ms", "total", self.total_ms)?;
        writeln!(formatter, "  {:22} {:6.1} ms  typical", "the human takes", self.head_start_ms)?;
        write!(formatter, "{}\n{}\n{}", self.verdict, self.rock_verdict, self.advice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hand(travel_ms: u64) -> Calibration {
        let travel = std::time::Duration::from_millis(travel_ms);
        let transport = roshambot_hands::Transport::Serial { baud: 140_000 };
        Calibration { travel, transport, ..Calibration::typical("native".parse().unwrap()) }
    }

    #[test]
    fn rock_has_less_of_a_head_start_and_its_own_way_to_travel() {
        let camera = CameraDelays { fps: Some(100.0), exposure_ms: Some(4.0), ..CameraDelays::default() };
        let mut hand = hand(100);
        hand.joints.iter_mut().for_each(|joint| joint.ready = 1600);
        let budget = Budget::of(camera, &hand);
        // 2 + 10 + 10 for the camera, 1 each to compute and send, and 60 to open.
        assert_eq!((budget.lead_ms, budget.rock_lead_ms), (135.0 - 30.0 - 84.0, 20.0 - 84.0));
        assert!(
            budget.verdict.starts_with("With a camera at 100 fps")
                && budget.rock_verdict.contains("64 ms after")
        );
    }

    #[test]
    fn an_uncalibrated_hand_is_sent_to_calibration_and_not_to_the_shop() {
        let camera = CameraDelays { fps: Some(120.0), ..CameraDelays::default() };
        for kind in ["native", "maestro", "leap", "custom"] {
            let advice = Budget::of(camera, &Calibration::preset(kind.parse().unwrap())).advice;
            assert!(advice.contains("hand calibrate") && !advice.contains("servos"), "{advice}");
        }
    }

    #[test]
    fn the_slowest_part_is_named() {
        let quick = Budget::of(CameraDelays::default(), &hand(60));
        // 16.7 + 33.3 + 63.3 for the camera, 1 each to compute and send, and 30 for half a stroke.
        assert_eq!((quick.total_ms, quick.lead_ms), (145.3, -10.3));
        assert!(quick.verdict.contains("unnoticed") && quick.advice.contains("120 fps"), "{quick}");
        let slow = Budget::of(CameraDelays::default(), &hand(600));
        assert!(slow.verdict.contains("will see") && slow.advice.contains("servos"), "{slow}");
    }
}
