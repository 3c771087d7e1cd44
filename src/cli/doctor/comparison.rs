//! The budget's result for each common camera with each make of hand, for someone who has bought neither.

use std::fmt;

use serde::Serialize;

use super::budget::Answers;
use roshambot_hands::{Calibration, HandKind};

const RATES: [f64; 5] = [30.0, 60.0, 120.0, 187.0, 500.0];

#[derive(Serialize)]
#[serde(tag = "event", rename = "comparison")]
pub(super) struct Comparison {
    fps: [f64; RATES.len()],
    /// Without one, the exposure takes a whole frame.
    exposure_ms: [Option<f64>; RATES.len()],
    hands: Vec<Row>,
    modelled: bool,
}

/// A lead for each rate.
#[derive(Serialize)]
struct Row {
    hand: &'static str,
    lead_ms: [f64; RATES.len()],
    rock_lead_ms: [f64; RATES.len()],
}

impl Comparison {
    /// `asked` is a rate and an exposure. That rate's column takes the exposure, as the budget does.
    pub fn new(asked: Option<(f64, f64)>) -> Self {
        let exposure_ms =
            RATES.map(|rate| asked.filter(|&(fps, _)| fps == rate).map(|(_, exposure)| exposure));
        let row = |kind: HandKind| {
            let hand = Calibration::typical(kind);
            let columns: [_; RATES.len()] =
                std::array::from_fn(|at| Answers::modelled(&hand, Some(RATES[at]), exposure_ms[at]));
            Row {
                hand: kind.name(),
                lead_ms: columns.each_ref().map(|answers| answers.open.timing().lead_ms),
                rock_lead_ms: columns.each_ref().map(|answers| answers.rock.timing().lead_ms),
            }
        };
        let hands = HandKind::all().filter(|kind| !kind.make().is_simulated).map(row).collect();
        Self { fps: RATES, exposure_ms, hands, modelled: true }
    }

    /// In Markdown, as the manual has it.
    fn table(&self) -> String {
        let line = |name: &str, cells: [String; RATES.len()]| {
            format!("| {name:11} |{}\n", cells.map(|cell| format!(" {cell:>13} |")).concat())
        };
        let camera = |at: usize| match self.exposure_ms[at] {
            Some(exposure_ms) => format!("{} fps, {exposure_ms} ms", RATES[at]),
            None => format!("{} fps", RATES[at]),
        };
        let mut table = line("hand", std::array::from_fn(camera));
        table += &line("---", RATES.map(|_| "--:".into()));
        for Row { hand, lead_ms, rock_lead_ms } in &self.hands {
            let cell = |at: usize| {
                format!("{:+} / {:+}", lead_ms[at].round() as i32, rock_lead_ms[at].round() as i32)
            };
            table += &line(hand, std::array::from_fn(cell));
        }
        table
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "Milliseconds by which the robot's fingers land before (+) or after (-) the human's, against paper or \
             scissors / against rock:\n{}The leads are the model card's. The delays are modelled, from the frame \
             rate and each make's preset at full speed.",
            self.table()
        )
    }
}
