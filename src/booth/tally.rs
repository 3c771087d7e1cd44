//! How many lines of the log were rounds on time, and how many were misses.

use std::fmt;

use serde::Serialize;

use super::log::Entry;
use roshambot_booth::Misses;

/// A line is a round or a miss, never both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(super) struct Tally {
    pub rounds: u64,
    /// The rounds of which the log says whether they were on time.
    pub marked: u64,
    pub on_time: u64,
    pub late: u64,
    pub corrected: u64,
    pub missed: Misses,
}

impl Tally {
    pub fn add(&mut self, entry: &Entry) {
        if let Some(why) = entry.missed {
            return self.missed.add(why);
        }
        self.rounds += 1;
        self.marked += u64::from(entry.on_time.is_some());
        self.on_time += u64::from(entry.on_time == Some(true));
        self.late += u64::from(entry.late == Some(true));
        self.corrected += u64::from(entry.corrected == Some(true));
    }

    /// Of the marked rounds, to three places.
    pub fn on_time_fraction(&self) -> Option<f64> {
        (self.marked > 0).then(|| (1000.0 * self.on_time as f64 / self.marked as f64).round() / 1000.0)
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { marked, on_time, late, corrected, missed, .. } = self;
        writeln!(out, "Missed throws: {missed}")?;
        match self.on_time_fraction() {
            Some(fraction) => writeln!(
                out,
                "On time: {:.0}%, or {on_time} of the {marked} rounds that are marked; late {late}, corrected {corrected}",
                100.0 * fraction
            ),
            None => writeln!(out, "On time: unknown, as no round is marked"),
        }
    }
}
