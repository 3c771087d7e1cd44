//! Sums up the leads of any number of rounds, in bounded memory.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use serde_json::{Value, json};

use crate::delays::{Basis, Timing, early_or_late};
use roshambot_core::rules::Seen;

/// How many rounds had each lead, in whole milliseconds.
#[derive(Default)]
pub(super) struct Leads(BTreeMap<i16, u64>);

#[derive(Serialize)]
pub(super) struct Percentiles {
    pub p10: i16,
    pub p50: i16,
    pub p90: i16,
}

impl Leads {
    pub fn add(&mut self, lead_ms: f64) {
        *self.0.entry(lead_ms.round() as i16).or_default() += 1;
    }

    /// By nearest rank.
    pub fn percentiles(&self) -> Option<Percentiles> {
        let total: u64 = self.0.values().sum();
        let percentile = |percent: u64| {
            let mut seen = 0;
            self.0.iter().find_map(|(&lead, count)| {
                seen += count;
                (seen * 100 >= total * percent).then_some(lead)
            })
        };
        Some(Percentiles { p10: percentile(10)?, p50: percentile(50)?, p90: percentile(90)? })
    }
}

/// When the robot's fingers landed, over the rounds that have a lead.
#[derive(Default)]
pub(super) struct Fingers {
    /// Against paper and scissors.
    open: Leads,
    rock: Leads,
    /// In the order of `Verdict`.
    verdicts: [u64; 3],
    /// For each part of the delay, how many rounds knew it in each way.
    bases: BTreeMap<&'static str, BTreeMap<Basis, u64>>,
    untimed: u64,
}

impl Fingers {
    pub fn add(&mut self, human: Seen, timing: Option<Timing>) {
        let Some(timing) = timing else {
            self.untimed += 1;
            return;
        };
        let leads = if human == Seen::Rock { &mut self.rock } else { &mut self.open };
        leads.add(timing.lead_ms);
        self.verdicts[timing.verdict as usize] += 1;
        for (part, span) in timing.parts() {
            *self.bases.entry(part).or_default().entry(span.basis).or_default() += 1;
        }
    }

    pub fn to_json(&self) -> Value {
        let [early, unnoticed, late] = self.verdicts;
        json!({
            "lead_ms": self.open.percentiles(),
            "rock_lead_ms": self.rock.percentiles(),
            "verdicts": {"early": early, "unnoticed": unnoticed, "late": late},
            "basis": self.bases,
            "untimed": self.untimed,
        })
    }
}

impl fmt::Display for Fingers {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.bases.is_empty() {
            let [early, unnoticed, late] = self.verdicts;
            writeln!(
                out,
                "Its fingers, after every delay: early {early}, late but unnoticed {unnoticed}, visibly late {late}"
            )?;
        }
        for (against, leads) in [("paper and scissors", &self.open), ("rock", &self.rock)] {
            let Some(Percentiles { p10, p50, p90 }) = leads.percentiles() else { continue };
            let [p10, p50, p90] = [p10, p50, p90].map(|lead| early_or_late(lead.into()));
            writeln!(out, "  against {against}: median {p50}, with 8 rounds in 10 from {p10} to {p90}")?;
        }
        for (part, bases) in &self.bases {
            let counts = Vec::from_iter(bases.iter().map(|(basis, rounds)| format!("{basis} in {rounds}")));
            writeln!(out, "  {part}: {}", counts.join(", "))?;
        }
        match self.untimed {
            0 => Ok(()),
            rounds => writeln!(
                out,
                "Rounds logged without their delays, so that the fingers' time is unknown: {rounds}"
            ),
        }
    }
}
