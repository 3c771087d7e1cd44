//! `roshambot stats`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::output;
use crate::booth::{Entry, Summary, default_log_path, read_log};
use crate::usage::UsageError;

#[derive(clap::Args)]
pub struct Args {
    /// The round log [default: the one that `play` writes]
    #[arg(value_name = "LOG")]
    path: Option<PathBuf>,
    /// The same, as `play` spells it
    #[arg(long, value_name = "LOG", conflicts_with = "path")]
    log: Option<PathBuf>,
    /// Export every round as CSV, to FILE or to standard output
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    csv: Option<PathBuf>,
    /// Print the summary as one JSON object
    #[arg(long, conflicts_with = "csv")]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let log = args.path.or(args.log).unwrap_or_else(default_log_path);
    let damaged = match &args.csv {
        Some(target) if target != Path::new("-") => export_to_file(&log, target),
        Some(_) => export(&log, io::stdout().lock()),
        None => summarise(&log, args.json),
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

fn summarise(log: &Path, json: bool) -> anyhow::Result<u64> {
    let mut summary = Summary::default();
    let damaged = read_log(log, |entry| {
        summary.add(entry);
        Ok(())
    })?;
    let text = if json { format!("{}\n", summary.to_json()) } else { summary.to_string() };
    io::stdout().write_all(text.as_bytes())?;
    Ok(damaged)
}

fn export(log: &Path, sink: impl Write) -> anyhow::Result<u64> {
    let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(sink);
    // The header waits for the log to prove readable, so that a failure prints nothing.
    let mut header = Some(Entry::COLUMNS);
    let damaged = read_log(log, |entry| {
        let written = header.take().map_or(Ok(()), |header| table.write_record(header));
        written.and_then(|()| table.serialize(entry)).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error.into(),
            other => anyhow::anyhow!("cannot write a row: {other:?}"),
        })
    })?;
    header.map_or(Ok(()), |header| table.write_record(header))?;
    table.flush()?;
    Ok(damaged)
}

/// Replaces `target` only once the export is whole, and only if it holds no log.
fn export_to_file(log: &Path, target: &Path) -> anyhow::Result<u64> {
    let name = target.display();
    if target.exists() && !target.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv")) {
        let message = format!(
            "{name} exists and is not a .csv file, so it was left alone; to export it, run \
             `roshambot stats {name} --csv`"
        );
        return Err(UsageError(message).into());
    }
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let cannot_write = || format!("cannot write {name}; check that its folder exists and has room");
    let draft = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path));
    let mut draft = draft.with_context(cannot_write)?;
    let damaged = export(log, &mut draft)?;
    draft.persist(target).with_context(cannot_write)?;
    Ok(damaged)
}
