//! `replay --expect`: holds a run's moves, rounds and misses against those of a stored run.

use std::fmt;
use std::path::Path;

use anyhow::{Context, bail};
use serde::Deserialize;

use super::events::GameEvent;
use crate::text;
use crate::usage_error::UsageError;
use roshambot_core::event::{Cause, Round, Winner};
use roshambot_core::rules::{Pose, Seen};

/// About 50,000 rounds. The parser can need twenty times a file's size.
const MAX_BYTES: u64 = 16 << 20;
/// Times are stored to the microsecond.
const ROUNDING_MS: f64 = 0.001;

/// What has to agree.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Agreement {
    /// Moves, rounds and misses, with their times.
    Events { tolerance_ms: f64 },
    /// The shapes and results of the rounds, which survive a change of the pixels that the times do not.
    Rounds,
}

/// The part of an event that is compared.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase", expecting = "an event, as `replay --json` prints it")]
enum Happening {
    Command {
        t_ms: f64,
        #[serde(rename = "move")]
        pose: Pose,
    },
    Round {
        t_ms: f64,
        human: Seen,
        robot: Seen,
        result: Winner,
        /// A stored round without it allows any.
        lead_ms: Option<f64>,
    },
    Missed {
        t_ms: f64,
        why: Cause,
    },
    #[serde(other)]
    Other,
}

impl Happening {
    fn of(report: &GameEvent) -> Option<Self> {
        match report {
            GameEvent::Command(command) => Some(Self::Command { t_ms: command.t_ms, pose: command.pose }),
            GameEvent::Round(report) => {
                let Round { t_ms, human, robot, result, lead_ms, .. } = report.round;
                Some(Self::Round { t_ms, human, robot, result, lead_ms })
            }
            GameEvent::Missed(missed) => Some(Self::Missed { t_ms: missed.t_ms, why: missed.why }),
            GameEvent::Wrist(_)
            | GameEvent::Forecast(_)
            | GameEvent::Relax { .. }
            | GameEvent::Advice(_)
            | GameEvent::Gesture(_) => None,
        }
    }

    fn counts(self, agreement: Agreement, has_misses: bool) -> bool {
        match self {
            Self::Round { .. } => true,
            Self::Missed { .. } if !has_misses => false,
            _ => agreement != Agreement::Rounds,
        }
    }

    fn allows(self, played: Self, agreement: Agreement) -> bool {
        let tolerance_ms = match agreement {
            Agreement::Events { tolerance_ms } => Some(tolerance_ms),
            Agreement::Rounds => None,
        };
        let is_near = |stored: f64, played: f64| {
            tolerance_ms.is_none_or(|ms| (stored - played).abs() <= ms + ROUNDING_MS)
        };
        match (self, played) {
            (Self::Command { t_ms, pose }, Self::Command { t_ms: at, pose: sent }) => {
                pose == sent && is_near(t_ms, at)
            }
            (
                Self::Round { t_ms, human, robot, result, lead_ms },
                Self::Round { t_ms: at, human: shown, robot: sent, result: ended, lead_ms: lead },
            ) => {
                (human, robot, result) == (shown, sent, ended)
                    && is_near(t_ms, at)
                    && tolerance_ms
                        .and(lead_ms)
                        .is_none_or(|stored| lead.is_some_and(|lead| is_near(stored, lead)))
            }
            (Self::Missed { t_ms, why }, Self::Missed { t_ms: at, why: cause }) => {
                why == cause && is_near(t_ms, at)
            }
            _ => false,
        }
    }
}

impl fmt::Display for Happening {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Command { t_ms, pose } => write!(formatter, "the move {pose} at {t_ms} ms"),
            Self::Round { t_ms, human, robot, result, lead_ms } => {
                let result = format!("{result:?}").to_lowercase();
                write!(formatter, "a round at {t_ms} ms (human {human}, robot {robot}, result {result}")?;
                lead_ms.map_or(Ok(()), |lead_ms| write!(formatter, ", lead {lead_ms} ms"))?;
                write!(formatter, ")")
            }
            Self::Missed { t_ms, why } => write!(formatter, "a miss at {t_ms} ms ({})", why.name()),
            Self::Other => write!(formatter, "no more moves or rounds"),
        }
    }
}

/// A stored run, being compared with one in progress.
pub(crate) struct Expected {
    name: String,
    to_come: std::vec::IntoIter<Happening>,
    agreement: Agreement,
    /// Version 0.1.0 printed no misses, so a stored run without any allows any.
    has_misses: bool,
    matched: usize,
    /// What was stored and what was played. `Other` stands for the end.
    difference: Option<(Happening, Happening)>,
}

impl Expected {
    pub fn load(path: &Path, agreement: Agreement) -> anyhow::Result<Self> {
        let name = path.display().to_string();
        let text = text::read(path, MAX_BYTES, "a stored run").with_context(|| {
            format!("cannot read {name}; store a run there with `roshambot replay --json`")
        })?;
        let mut stored = parse(&text).map_err(|error| {
            UsageError(format!("cannot use {name}: {error}; store a run with `roshambot replay --json`"))
        })?;
        let has_misses = stored.iter().any(|happening| matches!(happening, Happening::Missed { .. }));
        stored.retain(|happening| happening.counts(agreement, has_misses));
        Ok(Self { name, to_come: stored.into_iter(), agreement, has_misses, matched: 0, difference: None })
    }

    pub fn compare(&mut self, report: &GameEvent) {
        let played = Happening::of(report).filter(|played| played.counts(self.agreement, self.has_misses));
        let Some(played) = played.filter(|_| self.difference.is_none()) else { return };
        let stored = self.to_come.next().unwrap_or(Happening::Other);
        if stored.allows(played, self.agreement) {
            self.matched += 1;
        } else {
            self.difference = Some((stored, played));
        }
    }

    /// The error tells the first difference.
    pub fn finish(mut self) -> anyhow::Result<()> {
        let missing = self.to_come.next().map(|stored| (stored, Happening::Other));
        let Some((stored, played)) = self.difference.or(missing) else { return Ok(()) };
        let number = self.matched + 1;
        let place = match self.agreement {
            Agreement::Events { tolerance_ms } => {
                format!("event {number}, with --tolerance-ms {tolerance_ms}")
            }
            Agreement::Rounds => format!("round {number}"),
        };
        bail!("the run differs from {} at {place}:\n  expected {stored}\n  got      {played}", self.name)
    }
}

fn parse(text: &str) -> serde_json::Result<Vec<Happening>> {
    let mut stored: Vec<Happening> = if text.trim_start().starts_with('[') {
        serde_json::from_str(text)?
    } else {
        serde_json::Deserializer::from_str(text).into_iter().collect::<Result<_, _>>()?
    };
    stored.retain(|happening| *happening != Happening::Other);
    Ok(stored)
}

/// Whatever is read as a stored run must agree with itself.
#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz(data: &[u8]) {
    assert!(
        parse(&text::decode(data))
            .unwrap_or_default()
            .into_iter()
            .all(|stored| stored.allows(stored, Agreement::Events { tolerance_ms: 0.0 }))
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use roshambot_core::event::Missed;

    #[test]
    fn misses_are_compared_if_the_stored_run_has_any() {
        let agrees = |stored: &str, played: &[(f64, Cause)]| {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, stored).unwrap();
            let mut expected = Expected::load(file.path(), Agreement::Events { tolerance_ms: 10.0 }).unwrap();
            played
                .iter()
                .for_each(|&(t_ms, why)| expected.compare(&GameEvent::Missed(Missed::new(t_ms, why))));
            expected.finish().is_ok()
        };
        let stored = r#"{"event": "missed", "t_ms": 500, "why": "too_dark"}"#;
        let dark = (505.0, Cause::TooDark);
        assert!(agrees(stored, &[dark]) && agrees("", &[dark]));
        for played in [&[][..], &[dark, dark], &[(520.0, Cause::TooDark)], &[(500.0, Cause::CutOff)]] {
            assert!(!agrees(stored, played), "{played:?}");
        }
    }

    #[test]
    fn a_mangled_run_is_read_or_refused_and_gains_no_event() {
        let stored = br#"{"event":"command","t_ms":566.667,"frame":17,"seen":"rock","move":"ready"}
{"event":"relax","t_ms":600}
{"event":"round","t_ms":2533.3,"human":"paper","robot":"scissors","result":"robot","lead_ms":null}"#;
        assert_eq!(parse(&text::decode(stored)).unwrap().len(), 2);
        for bytes in crate::footage::tests::mangled(stored, 20_000) {
            fuzz(&bytes);
            assert!(parse(&text::decode(&bytes)).unwrap_or_default().len() <= 2);
        }
    }
}
