//! Reads the round log, and sums it up.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::host::Aim;
use super::log::{Entry, VERSION, older_half};
use super::score::Counts;
use crate::game::rules::{Mode, Shape};
use crate::text;
use crate::usage::UsageError;

/// Far above any real line. A longer one is read in pieces, none of which parses.
const MAX_LINE_BYTES: u64 = 4096;
/// A file with this many bad lines and no good one is something else, however long it is.
const MAX_BAD_START: u64 = 1000;

/// Gives each round in the log at `path` to `visit`, oldest first, and counts the damaged lines.
pub(crate) fn read_log(
    path: &Path,
    mut visit: impl FnMut(Entry) -> anyhow::Result<()>,
) -> anyhow::Result<u64> {
    let older = older_half(path);
    let paths = match (older.is_file(), path.exists()) {
        (true, true) => vec![&*older, path],
        (true, false) => vec![&*older],
        (false, _) => vec![path],
    };
    let mut damaged = 0;
    for path in paths {
        let name = path.display();
        let file = File::open(path).with_context(|| {
            format!("cannot open the round log {name}; `roshambot play` writes it, or name another file")
        })?;
        damaged += read_lines(BufReader::new(file), &mut visit).with_context(|| name.to_string())?;
    }
    Ok(damaged)
}

fn read_lines(
    mut input: impl BufRead,
    visit: &mut impl FnMut(Entry) -> anyhow::Result<()>,
) -> anyhow::Result<u64> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let (mut good, mut damaged, mut only_stumps) = (0_u64, 0, true);
    let mut bytes = Vec::new();
    while read_line(&mut input, &mut bytes)? {
        // A power cut can leave zeros. And as a log is ASCII, without them UTF-16 is too.
        bytes.retain(|byte| !matches!(byte, 0 | 0xFE | 0xFF));
        for line in text::decode(&bytes).lines().map(str::trim).filter(|line| !line.is_empty()) {
            let parsed = serde_json::from_str::<Entry>(line);
            let version = match &parsed {
                Ok(entry) => entry.version,
                Err(_) => serde_json::from_str::<Versioned>(line).map_or(0, |line| line.version),
            };
            anyhow::ensure!(
                version <= VERSION,
                "the log has version {version}, and this roshambot reads up to version {VERSION}; upgrade it"
            );
            match parsed {
                Ok(entry) if is_sound(&entry) => {
                    good += 1;
                    visit(entry)?;
                }
                other => {
                    damaged += 1;
                    only_stumps &= line.starts_with("{\"") && other.is_err_and(|error| error.is_eof());
                }
            }
        }
        bytes.clear();
        if good == 0 && damaged >= MAX_BAD_START {
            break;
        }
    }
    if good == 0 && !only_stumps {
        return Err(
            UsageError("this is not a round log; name a file that `play` or `--log` wrote".into()).into()
        );
    }
    Ok(damaged)
}

/// Appends a line that ends in either of the two line-end characters. `false` at the end of the input.
fn read_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> std::io::Result<bool> {
    for byte in input.take(MAX_LINE_BYTES).bytes() {
        line.push(byte?);
        if matches!(line.last(), Some(b'\n' | b'\r')) {
            break;
        }
    }
    Ok(!line.is_empty())
}

/// Checks the free text, so that nothing a spreadsheet would run reaches the CSV export.
fn is_sound(entry: &Entry) -> bool {
    let sealed = |seal: &String| {
        let hex = |salt: &str| salt.bytes().all(|byte| byte.is_ascii_hexdigit());
        seal.split_once(':')
            .is_some_and(|(shape, salt)| Shape::ALL.iter().any(|s| s.name() == shape) && hex(salt))
    };
    entry.time.parse::<jiff::Timestamp>().is_ok() && entry.seal.as_ref().is_none_or(sealed)
}

/// Totals over any number of rounds, in bounded memory.
#[derive(Default)]
pub(crate) struct Summary {
    span: Option<(String, String)>,
    rounds: Counts,
    matches: Counts,
    /// By the way of playing.
    styles: BTreeMap<&'static str, Counts>,
    human_shapes: [u64; 3],
    /// How many rounds had each lead, in whole milliseconds.
    leads: BTreeMap<i16, u64>,
}

#[derive(Serialize)]
struct Leads {
    p10: i16,
    p50: i16,
    p90: i16,
}

impl Summary {
    pub fn add(&mut self, entry: Entry) {
        self.rounds.add(entry.result);
        entry.match_winner.into_iter().for_each(|winner| self.matches.add(winner));
        let style = match (entry.outcome, entry.mode) {
            (Aim::Lose, _) => "lose",
            (Aim::Tie, _) => "tie",
            (Aim::Win, Mode::Throw) => "throw",
            (Aim::Win, Mode::React) => "react",
            (Aim::Win, Mode::Fair) => "fair",
        };
        self.styles.entry(style).or_default().add(entry.result);
        if let Some(shape) = entry.human.shape() {
            self.human_shapes[shape as usize] += 1;
        }
        // A fair robot races nobody.
        if let Some(lead) = entry.lead_ms.filter(|_| entry.mode != Mode::Fair) {
            *self.leads.entry(lead.round() as i16).or_default() += 1;
        }
        let first = self.span.take().map_or_else(|| entry.time.clone(), |(first, _)| first);
        self.span = Some((first, entry.time));
    }

    /// The summary as an event of the command line.
    pub fn to_json(&self) -> serde_json::Value {
        let [rock, paper, scissors] = self.human_shapes;
        serde_json::json!({
            "event": "stats",
            "rounds": self.rounds.total(),
            "first": self.span.as_ref().map(|span| &span.0),
            "last": self.span.as_ref().map(|span| &span.1),
            "results": self.rounds,
            "by_play": self.styles,
            "matches": {"robot": self.matches.robot, "human": self.matches.human},
            "human_shapes": {"rock": rock, "paper": paper, "scissors": scissors},
            "lead_ms": self.leads(),
        })
    }

    fn leads(&self) -> Option<Leads> {
        let total: u64 = self.leads.values().sum();
        let percentile = |percent: u64| {
            let mut seen = 0;
            self.leads.iter().find_map(|(&lead, count)| {
                seen += count;
                (seen * 100 >= total * percent).then_some(lead)
            })
        };
        Some(Leads { p10: percentile(10)?, p50: percentile(50)?, p90: percentile(90)? })
    }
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
        writeln!(out, "\nMatches won: robot {}, humans {}", self.matches.robot, self.matches.human)?;
        let shown = self.human_shapes.iter().sum::<u64>().max(1) as f64;
        let [rock, paper, scissors] = self.human_shapes.map(|count| 100.0 * count as f64 / shown);
        writeln!(out, "Humans threw: rock {rock:.0}%, paper {paper:.0}%, scissors {scissors:.0}%")?;
        self.leads().map_or(Ok(()), |Leads { p10, p50, p90 }| {
            writeln!(out, "Robot's lead: median {p50} ms, with 8 rounds in 10 from {p10} to {p90} ms")
        })
    }
}

/// Reads and sums up any bytes as a log.
#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz(data: &[u8]) {
    let mut summary = Summary::default();
    let _ = read_lines(data, &mut |entry| {
        summary.add(entry);
        Ok(())
    });
    assert!(!summary.to_string().is_empty() && summary.to_json().is_object());
}

#[cfg(test)]
pub(super) const SAMPLE: &str = include_str!("../../fixtures/formats/rounds-v1.jsonl");

#[cfg(test)]
mod tests {
    use super::*;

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
