//! Printing. Results go to standard output a flushed line at a time, and messages to standard error.
//! Unlike `println!`, nothing here panics when the reader has gone, and control characters are shown escaped.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Context;
use serde::Serialize;

use crate::console::escaped;
use crate::run::{GameEvent, Report};
use roshambot_core::rules::Mode;

/// The reader of standard output has gone, as after `| head`. The command unwinds, which relaxes the
/// hand, and ends quietly.
#[derive(Debug, thiserror::Error)]
#[error("standard output was closed")]
pub struct OutputClosed;

/// The `--json` flag.
#[derive(Clone, Copy, clap::Args)]
pub struct Output {
    /// Print one JSON object a line
    #[arg(long)]
    pub json: bool,
}

impl Output {
    /// Prints `value` with `--json`, and otherwise `text`.
    pub fn print(self, value: &impl Serialize, text: impl Display) -> anyhow::Result<()> {
        if self.json { json(value) } else { line(text) }
    }

    /// Prints an event of a game. People are spared the poses and the wrist, except in `react` mode,
    /// which has little else.
    pub fn report(self, report: &Report, mode: Mode) -> anyhow::Result<()> {
        let is_detail =
            matches!(report.event, GameEvent::Command(_) | GameEvent::Wrist(_)) && mode != Mode::React;
        if is_detail && !self.json { Ok(()) } else { self.print(report, report.event) }
    }

    /// Prints a closing line that only people need.
    pub fn summary(self, text: impl Display) -> anyhow::Result<()> {
        if self.json { Ok(()) } else { line(text) }
    }
}

/// Prints a line to standard output.
pub fn line(text: impl Display) -> anyhow::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(escaped(&format!("{text}\n")).as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(OutputClosed.into()),
        result => result.context("cannot write to standard output"),
    }
}

/// Prints a value to standard output as a line of JSON.
pub fn json(value: &impl Serialize) -> anyhow::Result<()> {
    line(serde_json::to_string(value)?)
}

/// Prints a message to standard error.
pub fn message(text: impl Display) {
    // There is nowhere left to report this failure.
    let _ = io::stderr().write_all(escaped(&format!("{text}\n")).as_bytes());
}
