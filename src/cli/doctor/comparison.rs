//! The budget's result for each common camera with each make of hand, for someone who has bought neither.

use std::fmt;

use serde::Serialize;

use crate::delays::{Budget, CameraDelays};
use roshambot_hands::{Calibration, HandKind};

const RATES: [f64; 5] = [30.0, 60.0, 120.0, 187.0, 500.0];

#[derive(Serialize)]
#[serde(tag = "event", rename = "comparison")]
pub(super) struct Comparison {
    fps: [f64; RATES.len()],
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
    pub fn new() -> Self {
        let row = |kind: HandKind| {
            let hand = Calibration::typical(kind);
            let budgets = RATES
                .map(|fps| Budget::of(CameraDelays { fps: Some(fps), ..CameraDelays::default() }, &hand));
            let leads = |lead: fn(&Budget) -> f64| budgets.each_ref().map(lead);
            Row {
                hand: kind.name(),
                lead_ms: leads(|budget| budget.lead_ms),
                rock_lead_ms: leads(|budget| budget.rock_lead_ms),
            }
        };
        let hands = HandKind::all().filter(|kind| !kind.make().is_simulated).map(row).collect();
        Self { fps: RATES, hands, modelled: true }
    }

    /// In Markdown, as the manual has it.
    fn table(&self) -> String {
        let line = |name: &str, cells: [String; RATES.len()]| {
            format!("| {name:11} |{}\n", cells.map(|cell| format!(" {cell:>11} |")).concat())
        };
        let mut table = line("hand", RATES.map(|fps| format!("{fps} fps")));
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
             scissors / against rock:\n{}All of it is modelled, from the frame rate and each make's preset at full speed.",
            self.table()
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_has_the_same_table() {
        let table = Comparison::new().table();
        assert!(include_str!("../../../docs/cameras.md").contains(&table), "docs/cameras.md needs:\n{table}");
    }
}
