//! Sums up the round log.

use std::collections::BTreeMap;
use std::fmt;

use super::hour::Hour;
use super::leads::{Fingers, Leads, Percentiles};
use super::log::Entry;
use super::tally::Tally;
use roshambot_booth::{Aim, Counts};
use roshambot_core::rules::Mode;

/// Totals over any number of rounds, in bounded memory.
#[derive(Default)]
pub(crate) struct Summary {
    span: Option<(String, String)>,
    tally: Tally,
    rounds: Counts,
    honest_matches: Counts,
    staged_matches: Counts,
    /// By the way of playing.
    styles: BTreeMap<&'static str, Counts>,
    human_shapes: [u64; 3],
    leads: Leads,
    fingers: Fingers,
}

impl Summary {
    pub fn add(&mut self, entry: Entry, is_staged_match: bool) {
        let first = self.span.take().map_or_else(|| entry.time.clone(), |(first, _)| first);
        self.span = Some((first, entry.time.clone()));
        self.tally.add(&entry);
        if entry.missed.is_some() {
            return;
        }
        self.rounds.add(entry.result);
        let matches = if is_staged_match { &mut self.staged_matches } else { &mut self.honest_matches };
        entry.match_winner.into_iter().for_each(|winner| matches.add(winner));
        let style = match (entry.outcome, entry.mode) {
            (Aim::Lose, _) => "lose",
            (Aim::Tie, _) => "tie",
            (Aim::Win, mode) => mode.name(),
        };
        self.styles.entry(style).or_default().add(entry.result);
        if let Some(shape) = entry.human.shape() {
            self.human_shapes[shape as usize] += 1;
        }
        // A fair robot races nobody.
        if let Some(lead) = entry.lead_ms.filter(|_| entry.mode != Mode::Fair) {
            self.leads.add(lead);
            self.fingers.add(entry.human, entry.timing);
        }
    }

    /// The line above the rows of [`Self::row`].
    pub fn header() -> String {
        row("hour", ["rounds", "robot", "human", "on time", "late", "corrected"].map(String::from), "missed")
    }

    /// The summary of an hour, on one line.
    pub fn row(&self, hour: Hour) -> String {
        let Self { tally, rounds, .. } = self;
        let [total, robot, human] = [tally.rounds, rounds.robot, rounds.human].map(|count| count.to_string());
        let marks = tally.on_time_fraction().map(|fraction| {
            [format!("{:.0}%", 100.0 * fraction), tally.late.to_string(), tally.corrected.to_string()]
        });
        let [on_time, late, corrected] = marks.unwrap_or_else(|| ["-"; 3].map(String::from));
        row(&hour.name(), [total, robot, human, on_time, late, corrected], tally.missed)
    }

    /// The summary as an event of the command line.
    pub fn to_json(&self) -> serde_json::Value {
        let [rock, paper, scissors] = self.human_shapes;
        let honest = self.honest_matches;
        let staged = self.staged_matches;
        let wins = |robot, human| serde_json::json!({"robot": robot, "human": human});
        let Tally { marked, on_time, late, corrected, missed, .. } = self.tally;
        serde_json::json!({
            "event": "stats",
            "rounds": self.rounds.total(),
            "missed": missed.total(),
            "missed_by_cause": missed,
            "on_time": self.tally.on_time_fraction(),
            "marks": {"marked": marked, "on_time": on_time, "late": late, "corrected": corrected},
            "first": self.span.as_ref().map(|span| &span.0),
            "last": self.span.as_ref().map(|span| &span.1),
            "results": self.rounds,
            "by_play": self.styles,
            "matches": wins(honest.robot + staged.robot, honest.human + staged.human),
            "honest_matches": wins(honest.robot, honest.human),
            "staged_matches": wins(staged.robot, staged.human),
            "human_shapes": {"rock": rock, "paper": paper, "scissors": scissors},
            "lead_ms": self.leads.percentiles(),
            "timing": self.fingers.to_json(),
        })
    }
}

fn row(name: &str, cells: [String; 6], missed: impl fmt::Display) -> String {
    format!("{name:<23}{}  {missed}\n", cells.map(|cell| format!("{cell:>10}")).concat())
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((first, last)) = &self.span else { return writeln!(out, "No rounds yet.") };
        let local = |time: &str| {
            let zoned = time
                .parse::<jiff::Timestamp>()
                .map(|time| time.to_zoned_datetime(jiff::tz::TimeZone::system()));
            zoned.map_or_else(|_| time.into(), |zoned| zoned.strftime("%Y-%m-%d %H:%M").to_string())
        };
        writeln!(out, "From {} to {}\n", local(first), local(last))?;
        writeln!(out, "{:<16}{:>8}{:>8}{:>8}{:>8}{:>8}", "", "rounds", "robot", "human", "tie", "void")?;
        for (&style, counts) in self.styles.iter().chain([(&"all", &self.rounds)]) {
            let name =
                if matches!(style, "lose" | "tie") { format!("{style} on purpose") } else { style.into() };
            let Counts { robot, human, tie, void } = counts;
            writeln!(out, "{name:<16}{:>8}{robot:>8}{human:>8}{tie:>8}{void:>8}", counts.total())?;
        }
        let honest = self.honest_matches;
        let staged = self.staged_matches;
        write!(out, "\n{}", self.tally)?;
        writeln!(out, "Matches won: robot {}, humans {}", honest.robot, honest.human)?;
        if staged.total() > 0 {
            writeln!(out, "Staged matches, counted apart: robot {}, humans {}", staged.robot, staged.human)?;
        }
        if let shown @ 1.. = self.human_shapes.iter().sum::<u64>() {
            let [rock, paper, scissors] = self.human_shapes.map(|count| 100.0 * count as f64 / shown as f64);
            writeln!(out, "Humans threw: rock {rock:.0}%, paper {paper:.0}%, scissors {scissors:.0}%")?;
        }
        if let Some(Percentiles { p10, p50, p90 }) = self.leads.percentiles() {
            writeln!(
                out,
                "Robot's lead, before any delay: median {p50} ms, with 8 rounds in 10 from {p10} to {p90} ms"
            )?;
        }
        self.fingers.fmt(out)
    }
}

/// Reads and sums up any bytes as a log.
#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz(data: &[u8]) {
    let mut summary = Summary::default();
    let mut staging = super::staging::Staging::default();
    let _ = super::log_parser::read_lines(data, &mut |entry| {
        staging.follow(Some(entry)).for_each(|(entry, is_staged)| summary.add(entry, is_staged));
        Ok(())
    });
    staging.follow(None).for_each(|(entry, is_staged)| summary.add(entry, is_staged));
    assert!(!summary.to_string().is_empty() && summary.to_json().is_object());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::booth::log_parser::{SAMPLE, read_lines};

    #[test]
    fn a_damaged_byte_costs_at_most_two_rounds() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..300 {
            let mut bytes = SAMPLE.as_bytes().to_vec();
            let at = random.usize(..bytes.len());
            bytes[at] = random.u8(..);
            fuzz(&bytes);
            fuzz(&bytes[random.usize(..=at)..at]);
            let mut rounds = 0;
            let read = read_lines(bytes.as_slice(), &mut |_| {
                rounds += 1;
                Ok(())
            });
            match read {
                Ok(_) => assert!(rounds + 2 >= SAMPLE.lines().count()),
                Err(error) => assert!(error.to_string().contains("version"), "{error}"),
            }
        }
    }
}
