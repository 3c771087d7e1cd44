//! `roshambot eval`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::json;

use super::options::{ModelOptions, SettingsOptions, TuningOptions, frame_rate};
use super::output::{self, Output};
use crate::console::say;
use crate::eval::labels::{self, Label};
use crate::eval::{Case, JUNIT, Need, REPORT, Report, Scored, Summary, map_on_all_cores, score, write_junit};
use crate::outfile::{Force, Outputs};
use crate::usage_error::UsageError;

#[derive(clap::Args)]
#[command(mut_arg("mode", |mode| mode.hide(true)))]
pub struct Args {
    /// A folder of clips or photos with a labels.jsonl, or a folder of such folders
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Where to write the report
    #[arg(long, value_name = "FILE.html", default_value = "eval-report.html")]
    report: PathBuf,
    /// A bound on a figure of the last JSON line, such as 'games.won>=0.95'; if unmet, the status is 1
    #[arg(long, value_name = "FIGURE>=N")]
    need: Vec<Need>,
    /// Also write JUnit XML, with a case for each clip or photo
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// The true frame rate of clips whose label gives none
    #[arg(long, value_parser = frame_rate)]
    fps: Option<f64>,
    #[command(flatten)]
    force: Force,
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
    let mut labels = labels::load(&args.folder)?;
    let models = args.model.load()?;

    let known = Summary::figures_for(&labels);
    args.need.iter().try_for_each(|need| need.check_known(&known))?;
    let mut outputs = Outputs::new(args.force, inputs(&args, &labels));
    let report_file = outputs.claim(&args.report, REPORT)?;
    let junit_file = args.junit.as_deref().map(|path| outputs.claim(path, JUNIT)).transpose()?;

    for path in labels::unlabelled(&labels) {
        say(format_args!("{} has no label, so it is not scored", path.display()));
    }
    labels.retain(Label::is_scored);
    let results = map_on_all_cores(&labels, |label| {
        let started = Instant::now();
        (score(label, &models, tuning, args.fps), started.elapsed())
    });
    let mut scored = Vec::new();
    let mut cases = Vec::new();
    let mut failed = Vec::new();
    let mut errors = Vec::new();
    for (label, (result, took)) in labels.iter().zip(results) {
        cases.push(Case::of(&label.name, &result, took));
        match result {
            Ok(results) => scored.extend(results),
            Err(error) => {
                failed.push(label.name.as_str());
                errors.push(format!("{error:#}"));
            }
        }
    }
    let summary = Summary::of(&scored, errors.len());
    let figures = summary.figures();
    cases.extend(args.need.iter().map(|need| Case::of_need(&need.text, need.shortfall(&figures))));
    let title = args.folder.display().to_string();
    let report = Report {
        title: &title,
        certainty: tuning.certainty,
        summary: &summary,
        scored: &scored,
        errors: &errors,
    };
    // Each output survives the failure of the others.
    let reported = report_file.write(|out| Ok(write!(out, "{report}")?));
    let listed = junit_file.map_or(Ok(()), |file| file.write(|out| Ok(write_junit(&title, &cases, out)?)));
    let printed =
        print_errors(&failed, &errors, args.output).and_then(|()| print(&scored, &summary, args.output));
    if reported.is_ok() {
        output::message(format_args!("Wrote {}", args.report.display()));
    }

    let unmet: Vec<_> = args.need.iter().filter_map(|need| need.shortfall(&figures)).collect();
    unmet.iter().for_each(|shortfall| say(format_args!("need not met: {shortfall}")));
    reported.and(listed)?;
    ensure!(errors.is_empty(), "{} of {} files could not be scored", errors.len(), labels.len());
    ensure!(unmet.is_empty(), "{} of {} needs were not met", unmet.len(), args.need.len());
    // Last, since a reader that has gone ends the command with status 0.
    printed
}

fn inputs(args: &Args, labels: &[Label]) -> BTreeSet<PathBuf> {
    let listed = labels.iter().flat_map(|label| [label.path.clone(), label.listed_in.clone()]);
    listed.chain(args.settings.files().paths()).chain(args.model.model.clone()).collect()
}

fn print_errors(files: &[&str], errors: &[String], output: Output) -> Result<()> {
    for (file, error) in files.iter().zip(errors) {
        output::message(error);
        if output.json {
            output::json(&json!({"event": "error", "file": file, "error": error}))?;
        }
    }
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
