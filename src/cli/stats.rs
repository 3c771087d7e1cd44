//! `roshambot stats`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;

use super::output;
use crate::booth::{Entry, Hour, Staging, Summary, default_log_path, older_half, read_log};
use crate::delays::{Span, Timing};
use crate::outfile::{Force, Kind, Outputs, start_of};
use crate::usage_error::UsageError;

/// They follow the log's own, whose places scripts may count on.
const MORE_COLUMNS: [&str; 3] = ["local_time", "staged_match", "void_reason"];
/// And these follow them, from a round's `timing`.
const TIMING_COLUMNS: [&str; 8] = [
    "timing_lead_ms",
    "timing_verdict",
    "camera_ms",
    "camera_basis",
    "computing_ms",
    "computing_basis",
    "hand_ms",
    "hand_basis",
];
/// And these end a row.
const MARK_COLUMNS: [&str; 4] = ["corrected", "late", "on_time", "missed"];

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum By {
    Day,
    Hour,
}

/// What one summary covers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Period {
    All,
    Day(Date),
    Hour(Hour),
}

const EXPORT: Kind = Kind {
    name: "an export from `stats`",
    is_in: |path| {
        let is_ours = |header: &str| header.split(',').take(Entry::COLUMNS.len()).eq(Entry::COLUMNS);
        start_of(path).lines().next().is_some_and(is_ours)
    },
};

#[derive(clap::Args)]
pub struct Args {
    /// The round log [default: the one that `play` writes]
    #[arg(value_name = "LOG")]
    path: Option<PathBuf>,
    /// The same, as `play` spells it
    #[arg(long, value_name = "LOG", conflicts_with = "path")]
    log: Option<PathBuf>,
    /// Sum up each local day or hour apart
    #[arg(long, value_enum, value_name = "PERIOD", ignore_case = true, conflicts_with = "csv")]
    by: Option<By>,
    /// Leave out rounds before this local day or time, such as 2026-03-01 or "2026-03-01 14:00"
    #[arg(long, value_name = "WHEN", value_parser = |text: &str| moment(text, false))]
    since: Option<DateTime>,
    /// Leave out rounds after this local day, or from this local time on
    #[arg(long, value_name = "WHEN", value_parser = |text: &str| moment(text, true))]
    until: Option<DateTime>,
    /// Export every round and miss as CSV, to FILE or to standard output
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    csv: Option<PathBuf>,
    /// Print each summary as one JSON object
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    #[command(flatten)]
    force: Force,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if args.since.zip(args.until).is_some_and(|(since, until)| since >= until) {
        return Err(UsageError("--until is not after --since, so no round fits; swap them".into()).into());
    }
    let log = args.path.clone().or(args.log.clone()).unwrap_or_else(default_log_path);
    let mut outputs = Outputs::new(args.force, [log.clone(), older_half(&log)]);
    outputs.spare_inputs(Path::new("/dev/stdout"))?;
    let damaged = match &args.csv {
        Some(target) if target != Path::new("-") => {
            outputs.claim(target, EXPORT)?.write(|out| export(&args, &log, out))
        }
        Some(_) => export(&args, &log, io::stdout().lock()),
        None => summarise(&args, &log),
    };
    match damaged {
        Ok(0) => Ok(()),
        Ok(lines) => {
            output::message(format_args!("roshambot: damaged lines skipped in {}: {lines}", log.display()));
            Ok(())
        }
        Err(error)
            if error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe) =>
        {
            Ok(())
        }
        Err(error) => Err(error),
    }
}

/// Visits each chosen line with its hour, its local time and whether its match is staged. Gives the damaged lines.
fn each_round(
    args: &Args,
    log: &Path,
    mut visit: impl FnMut(Entry, Hour, DateTime, bool) -> anyhow::Result<()>,
) -> anyhow::Result<u64> {
    let zone = TimeZone::system();
    let mut staging = Staging::default();
    let mut choose = |(entry, is_staged): (Entry, bool)| {
        let Some(time) = entry.time() else { return Ok(()) };
        let local = zone.to_datetime(time);
        let is_chosen =
            args.since.is_none_or(|since| local >= since) && args.until.is_none_or(|until| local < until);
        if is_chosen { visit(entry, Hour::of(time, &zone), local, is_staged) } else { Ok(()) }
    };
    let damaged = read_log(log, |entry| staging.follow(Some(entry)).try_for_each(&mut choose))?;
    staging.follow(None).try_for_each(choose).map(|()| damaged)
}

fn summarise(args: &Args, log: &Path) -> anyhow::Result<u64> {
    let mut summaries = BTreeMap::<Period, Summary>::new();
    let damaged = each_round(args, log, |entry, hour, local, is_staged| {
        let period = match args.by {
            None => Period::All,
            Some(By::Day) => Period::Day(local.date()),
            Some(By::Hour) => Period::Hour(hour),
        };
        summaries.entry(period).or_default().add(entry, is_staged);
        Ok(())
    })?;
    if summaries.is_empty() && !args.json && (args.since.is_some() || args.until.is_some()) {
        return output::line("No rounds in this range.").map(|()| damaged);
    }
    if summaries.is_empty() && !(args.json && args.by.is_some()) {
        summaries.insert(Period::All, Summary::default());
    }
    let mut out = io::BufWriter::new(io::stdout().lock());
    for (place, (period, summary)) in summaries.into_iter().enumerate() {
        match period {
            _ if args.json => writeln!(out, "{}", event(period, &summary))?,
            Period::All => write!(out, "{summary}")?,
            Period::Day(day) => writeln!(out, "== {} ==\n{summary}", day.strftime("%A %Y-%m-%d"))?,
            Period::Hour(hour) if place == 0 => write!(out, "{}{}", Summary::header(), summary.row(hour))?,
            Period::Hour(hour) => write!(out, "{}", summary.row(hour))?,
        }
    }
    out.flush()?;
    Ok(damaged)
}

fn event(period: Period, summary: &Summary) -> serde_json::Value {
    let mut event = summary.to_json();
    match period {
        Period::All => {}
        Period::Day(day) => event["day"] = day.to_string().into(),
        Period::Hour(hour) => {
            event["day"] = hour.local().date().to_string().into();
            event["hour"] = hour.to_string().into();
        }
    }
    event
}

fn export(args: &Args, log: &Path, sink: impl Write) -> anyhow::Result<u64> {
    let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(sink);
    // The header waits for the log to prove readable, so that a failure prints nothing.
    let mut header =
        Some(Entry::COLUMNS.into_iter().chain(MORE_COLUMNS).chain(TIMING_COLUMNS).chain(MARK_COLUMNS));
    let damaged = each_round(args, log, |mut entry, _, local, is_staged| {
        let more = (local.strftime("%Y-%m-%d %H:%M:%S").to_string(), is_staged, entry.void_reason.take());
        let timing = timing_cells(entry.timing.take());
        let marks = (entry.corrected.take(), entry.late.take(), entry.on_time.take(), entry.missed.take());
        entry.match_round = None;
        let written = header.take().map_or(Ok(()), |header| table.write_record(header));
        written.and_then(|()| table.serialize((entry, more, timing, marks))).map_err(|error| {
            match error.into_kind() {
                csv::ErrorKind::Io(error) => error.into(),
                other => anyhow::anyhow!("cannot write a row: {other:?}"),
            }
        })
    })?;
    header.map_or(Ok(()), |header| table.write_record(header))?;
    table.flush()?;
    Ok(damaged)
}

/// Empty for a round that was logged without its timing.
fn timing_cells(timing: Option<Timing>) -> impl serde::Serialize {
    let cells = |span: Option<Span>| (span.map(|span| span.ms), span.map(|span| span.basis));
    let parts = [0, 1, 2].map(|place| cells(timing.map(|timing| timing.parts()[place].1)));
    (timing.map(|timing| timing.lead_ms), timing.map(|timing| timing.verdict), parts)
}

/// A local time. A day alone stands for its start, or for its end.
fn moment(text: &str, is_end: bool) -> Result<DateTime, &'static str> {
    let text = text.trim().replace('T', " ");
    let time = |form| DateTime::strptime(form, &text);
    let day = Date::strptime("%Y-%m-%d", &text).and_then(|day| if is_end { day.tomorrow() } else { Ok(day) });
    (day.map(DateTime::from).or_else(|_| time("%Y-%m-%d %H:%M")).or_else(|_| time("%Y-%m-%d %H:%M:%S")))
        .map_err(|_| "write a local day or time, as in 2026-03-01 or \"2026-03-01 14:00\"")
}
