//! `roshambot eval`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::options::{ModelOptions, SettingsOptions, TuningOptions};
use super::output::{self, Output};
use crate::eval::{Report, Scored, Summary, labels, map_on_all_cores, score};
use crate::usage::UsageError;

#[derive(clap::Args)]
#[command(mut_arg("mode", |mode| mode.hide(true)))]
pub struct Args {
    /// A folder of clips or photos with a labels.jsonl, or a folder of such folders
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Where to write the report
    #[arg(long, value_name = "FILE.html", default_value = "eval-report.html", value_parser = html_file)]
    report: PathBuf,
    #[command(flatten)]
    tuning: TuningOptions,
    #[command(flatten)]
    settings: SettingsOptions,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    if args.tuning.mode.is_some() {
        Err(UsageError(
            "eval takes each clip's mode from the \"kind\" in its label; leave out --mode".into(),
        ))?;
    }
    let tuning = args.tuning.over(args.settings.load()?.tuning);
    let labels = labels::load(&args.folder)?;
    let models = args.model.load()?;

    let (mut scored, mut failed, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    for (label, result) in labels.iter().zip(map_on_all_cores(&labels, |label| score(label, &models, tuning)))
    {
        match result {
            Ok(results) => scored.extend(results),
            Err(error) => {
                failed.push(&label.name);
                errors.push(format!("{error:#}"));
            }
        }
    }
    let summary = Summary::of(&scored, errors.len());
    let title = args.folder.display().to_string();
    let report = Report {
        title: &title,
        certainty: tuning.certainty,
        summary: &summary,
        scored: &scored,
        errors: &errors,
    };
    // The report and the printed figures each survive the other's failure.
    let written = std::fs::write(&args.report, report.to_string());

    for (file, error) in failed.iter().zip(&errors) {
        output::message(error);
        if args.output.json {
            output::json(&json!({"event": "error", "file": file, "error": error}))?;
        }
    }
    print(&scored, &summary, args.output)?;
    let path = args.report.display();
    written.with_context(|| format!("cannot write {path}; choose another place with --report"))?;
    output::message(format_args!("Wrote {path}"));
    ensure!(errors.is_empty(), "{} of {} files could not be scored", errors.len(), labels.len());
    Ok(())
}

fn print(scored: &[Scored], summary: &Summary, output: Output) -> Result<()> {
    if output.json {
        scored.iter().try_for_each(output::json)?;
        return output::json(summary);
    }
    for scored in scored {
        if let Some(miss) = scored.miss {
            output::line(format_args!("{}: {miss}: {}", scored.file, scored.story()))?;
        }
    }
    for (title, figures) in summary.sections() {
        let figures: Vec<_> = figures.iter().map(|(name, value)| format!("{name} {value}")).collect();
        output::line(format_args!("{title}: {}", figures.join(", ")))?;
    }
    Ok(())
}

/// Insisting on the ending keeps a slip of the hand from overwriting a clip or its labels.
fn html_file(text: &str) -> Result<PathBuf, String> {
    let is_html = [".html", ".htm"].iter().any(|ending| text.to_lowercase().ends_with(ending));
    is_html.then(|| text.into()).ok_or_else(|| "the report is a web page, so end its name in .html".into())
}
