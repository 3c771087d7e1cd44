//! The budget: how early a throw is decided, against the sum of a rig's delays.

use std::fmt;

use serde::Serialize;

use super::throws::Throws;
use crate::delays::{Basis, Camera, Delays, Passage, Span, Stages, Timing, Verdict, tenths, usual_lead_ms};
use roshambot_core::rules::Shape;
use roshambot_hands::Calibration;

/// Fingers start to open 100 to 170 ms before the hand lands.
const HEAD_START_MS: f64 = 135.0;

/// What affordable parts reach, to judge what an upgrade would save.
const FAST_FRAME_MS: f64 = 1000.0 / 120.0;
const FAST_TRAVEL_MS: f64 = 60.0;
const FAST_WIRE_MS: f64 = 1.0;
const FAST_COMPUTE_MS: f64 = 1.0;

/// A typical answer to rock, or to the other shapes.
#[derive(Clone, Copy)]
pub(super) struct Answer {
    /// How long before the landing its frame was taken.
    command_lead_ms: f64,
    /// How many watched throws it is the median of. With none, the lead is the model card's.
    throws: usize,
    stages: Stages,
}

impl Answer {
    /// By the model card, for a camera with a new picture every `picture_ms`.
    fn usual(is_rock: bool, delays: &Delays, passage: Passage, picture_ms: f64) -> Self {
        let slower = [Shape::Paper, Shape::Scissors]
            .into_iter()
            .max_by_key(|shape| delays.hand_delay(shape.counter().into()));
        let thrown = slower.filter(|_| !is_rock).unwrap_or(Shape::Rock);
        let command_lead_ms = tenths(usual_lead_ms(thrown, picture_ms));
        Self { command_lead_ms, throws: 0, stages: delays.answer(thrown.counter().into(), passage) }
    }

    pub fn timing(&self) -> Timing {
        self.stages.timing(self.command_lead_ms)
    }

    fn rows(&self) -> Vec<(&'static str, Span)> {
        let Stages { exposure, transfer, computing, wire, travel } = self.stages;
        let mut rows = match exposure {
            Some(exposure) => vec![("half the exposure", exposure), ("readout and transfer", transfer)],
            None => vec![("the camera", transfer)],
        };
        rows.extend([("computing", computing), ("wire", wire), ("finger travel", travel)]);
        rows
    }

    fn write_table(&self, against: &str, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let origin = match self.throws {
            0 => "the model card's median, modelled for this rate".into(),
            1 => "measured on 1 throw".into(),
            throws => format!("measured, the median of {throws} throws"),
        };
        writeln!(formatter, "Against {against}:")?;
        writeln!(
            formatter,
            "  {:26} {:+7.1} ms  {origin}",
            "decided before the landing", self.command_lead_ms
        )?;
        for (name, Span { ms, basis }) in self.rows() {
            writeln!(formatter, "  {name:26} {:+7.1} ms  {basis}", -ms)?;
        }
        writeln!(formatter, "  {:26} {:+7.1} ms", "the fingers' lead", self.timing().lead_ms)
    }
}

/// What a budget is drawn up from.
pub(super) struct Answers {
    pub open: Answer,
    pub rock: Answer,
    picture_ms: f64,
}

impl Answers {
    /// For a camera that was not watched. Without a rate, it is a webcam.
    pub fn modelled(hand: &Calibration, fps: Option<f64>, exposure_ms: Option<f64>) -> Self {
        let mut delays = Delays::new(hand, Vec::new());
        delays.use_camera(&Camera::at(fps, exposure_ms));
        let picture_ms = delays.frame_ms();
        let [open, rock] =
            [false, true].map(|is_rock| Answer::usual(is_rock, &delays, Passage::default(), picture_ms));
        Self { open, rock, picture_ms }
    }

    /// `passage` is a typical frame's.
    pub fn watched(throws: &Throws, passage: Passage, frames_a_picture: f64) -> Self {
        let picture_ms = throws.delays.frame_ms() * frames_a_picture;
        let [open, rock] = [false, true].map(|is_rock| match throws.median(is_rock) {
            Some((throw, throws)) => Answer { command_lead_ms: throw.lead_ms, throws, stages: throw.stages },
            None => Answer::usual(is_rock, &throws.delays, passage, picture_ms),
        });
        Self { open, rock, picture_ms }
    }
}

#[derive(Serialize)]
struct Stage {
    stage: &'static str,
    ms: f64,
    measured: bool,
}

/// Fields are for the human's paper and scissors, unless they name rock.
#[derive(Serialize)]
#[serde(tag = "event", rename = "budget")]
pub(super) struct Budget {
    /// From the human's first finger movement to the robot's last.
    stages: Vec<Stage>,
    total_ms: f64,
    /// From that first movement to the landing: typical, or longer if the throw was decided sooner.
    head_start_ms: f64,
    /// How long before the human's shape the robot's lands; negative means after.
    lead_ms: f64,
    rock_lead_ms: f64,
    command_lead_ms: f64,
    rock_command_lead_ms: f64,
    throws: usize,
    rock_throws: usize,
    timing: Timing,
    rock_timing: Timing,
    verdict: String,
    rock_verdict: String,
    advice: String,
    #[serde(skip)]
    answers: Answers,
}

impl Budget {
    /// `rig` begins the verdict, as in "With a webcam at 30 fps, the hand".
    pub fn of(answers: Answers, hand: &Calibration, rig: &str) -> Self {
        let Answers { open, rock, .. } = answers;
        let head_start_ms = HEAD_START_MS.max(open.command_lead_ms);
        let stage =
            |(stage, span): (_, Span)| Stage { stage, ms: span.ms, measured: span.basis == Basis::Measured };
        let mut stages = Vec::from_iter(open.rows().into_iter().map(stage));
        let evidence_ms = tenths(head_start_ms - open.command_lead_ms);
        let after_the_camera = 1 + usize::from(open.stages.exposure.is_some());
        stages.insert(
            after_the_camera,
            Stage { stage: "waiting for evidence", ms: evidence_ms, measured: false },
        );
        let timing = open.timing();
        let rock_timing = rock.timing();
        Self {
            total_ms: tenths(stages.iter().map(|stage| stage.ms).sum()),
            stages,
            head_start_ms,
            lead_ms: timing.lead_ms,
            rock_lead_ms: rock_timing.lead_ms,
            command_lead_ms: open.command_lead_ms,
            rock_command_lead_ms: rock.command_lead_ms,
            throws: open.throws,
            rock_throws: rock.throws,
            timing,
            rock_timing,
            verdict: format!("{rig} should land {}.", landing(timing)),
            rock_verdict: format!("Against rock, it should land {}.", landing(rock_timing)),
            advice: advice(&answers, hand),
            answers,
        }
    }
}

fn landing(Timing { lead_ms, verdict, .. }: Timing) -> String {
    let ending = match verdict {
        Verdict::Early => "before the human's",
        Verdict::Unnoticed => "after the human's, which goes unnoticed",
        Verdict::Late => "after the human's, which players will see",
    };
    format!("about {} ms {ending}", lead_ms.abs().round())
}

fn advice(Answers { open, picture_ms, .. }: &Answers, hand: &Calibration) -> String {
    let Stages { computing, wire, travel, .. } = open.stages;
    let is_slowed = !hand.calibrated && hand.make.cautious_travel.is_some();
    let is_preset = !hand.calibrated && !hand.make.is_simulated && travel.basis != Basis::Measured;
    let quicker_fingers = if is_slowed {
        "`roshambot hand calibrate`, as the hand is slowed until then"
    } else if is_preset {
        "`roshambot hand calibrate`, as the travel time is only a preset until then"
    } else {
        "faster servos, or a shorter stroke from a half-open ready pose"
    };
    let camera_saving = (open.timing().camera.ms - 1.5 * FAST_FRAME_MS).max(0.0);
    let wait_saving = (picture_ms - FAST_FRAME_MS).max(0.0) / 2.0;
    let quicker_camera = match wait_saving {
        1.0.. => "a camera that gives 120 fps, with enough light",
        _ => "a camera that does not buffer its frames",
    };
    let upgrades = [
        (camera_saving + wait_saving, quicker_camera),
        (travel.ms - FAST_TRAVEL_MS / 2.0, quicker_fingers),
        (wire.ms - FAST_WIRE_MS, "a faster serial line, such as the native board's"),
        (computing.ms - FAST_COMPUTE_MS, "a faster or less busy computer, and a release build"),
    ];
    match upgrades.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)) {
        // What calibration saves is not known before it is done.
        Some((2.0.., upgrade)) if upgrade == quicker_fingers && (is_slowed || is_preset) => {
            format!("What would help most: {upgrade}.")
        }
        Some((saving @ 2.0.., upgrade)) => {
            format!("What would help most: {upgrade}. It would save about {saving:.0} ms.")
        }
        _ => "No part stands out as slow.".to_owned(),
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.answers.open.write_table("paper and scissors", formatter)?;
        self.answers.rock.write_table("rock", formatter)?;
        write!(formatter, "{}\n{}\n{}", self.verdict, self.rock_verdict, self.advice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hand(travel_ms: u64) -> Calibration {
        let travel = std::time::Duration::from_millis(travel_ms);
        let transport = roshambot_hands::Transport::Serial { baud: 20_000 };
        Calibration { travel, transport, ..Calibration::typical("custom".parse().unwrap()) }
    }

    fn budget(hand: &Calibration, fps: f64, exposure_ms: Option<f64>) -> Budget {
        Budget::of(Answers::modelled(hand, Some(fps), exposure_ms), hand, "The hand")
    }

    #[test]
    fn rock_has_its_own_lead_and_its_own_way_to_travel() {
        let mut hand =
            Calibration { transport: hand(1).transport, ..Calibration::typical("native".parse().unwrap()) };
        hand.joints.iter_mut().for_each(|joint| joint.ready = 1600);
        let budget = budget(&hand, 100.0, Some(4.0));
        assert_eq!(budget.timing.camera.ms, 2.0 + 10.0);
        assert_eq!(budget.rock_command_lead_ms, tenths(usual_lead_ms(Shape::Rock, 10.0)));
        // The fingers wait 0.6 closed: that far from paper, and so from scissors too.
        assert_eq!(budget.answers.rock.stages.travel.ms, 0.6 * 150.0);
        assert_eq!(tenths(budget.head_start_ms - budget.total_ms), budget.lead_ms);
    }

    #[test]
    fn an_uncalibrated_hand_is_sent_to_calibration_and_not_to_the_shop() {
        for kind in ["native", "maestro", "leap", "custom"] {
            let advice = budget(&Calibration::preset(kind.parse().unwrap()), 120.0, None).advice;
            assert!(advice.contains("hand calibrate") && !advice.contains("servos"), "{advice}");
        }
    }

    #[test]
    fn the_slowest_part_is_named() {
        let quick = budget(&hand(60), 30.0, None);
        // 16.7 + 33.3 for the camera, 1 each to compute and send, and 30 for half a stroke.
        assert_eq!(tenths(quick.command_lead_ms - quick.lead_ms), 82.0);
        assert!(quick.advice.contains("120 fps"), "{quick}");
        let slow = budget(&hand(600), 30.0, None);
        assert!(slow.verdict.contains("will see") && slow.advice.contains("servos"), "{slow}");
    }
}
