//! `roshambot label`.

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use rayon::prelude::*;

use super::options::{ModelOptions, PlayerOptions, SettingsOptions, frame_rate};
use super::output;
use crate::console::say;
use crate::eval::progress_bar;
use crate::label::{self, Draft, Labeller, PAGE, Page, Row};
use crate::outfile::{Force, OutFile, Outputs};
use crate::usage_error::UsageError;
use roshambot_host::outfile::cannot_write;

#[derive(clap::Args)]
pub struct Args {
    /// Videos, folders of frames, recordings, or folders of any of those
    #[arg(value_name = "SOURCE", required = true)]
    sources: Vec<PathBuf>,
    /// Where to write the page of film strips, which shows people
    #[arg(long, value_name = "FILE.html", default_value = "label-report.html")]
    report: PathBuf,
    /// Also label the strokes, and the hands in each frame, for the trainer
    #[arg(long)]
    per_frame: bool,
    /// The true frame rate of videos and folders of frames
    #[arg(long, value_parser = frame_rate)]
    fps: Option<f64>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    players: PlayerOptions,
    #[command(flatten)]
    settings: SettingsOptions,
    #[command(flatten)]
    model: ModelOptions,
    /// The labels are JSON in any case
    #[arg(long, hide = true)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    if args.sources.iter().any(|source| source == Path::new("-")) {
        Err(UsageError("a label names its file, so save standard input to one, and label that".into()))?;
    }
    let usual = args.settings.load()?.tuning;
    let models = args.model.load()?;
    let clips = label::clips(&args.sources);
    let settings = args.settings.files();
    let inputs = clips.iter().cloned().chain(settings.paths()).chain(args.model.model.clone());
    let report = Outputs::new(args.force, inputs).claim(&args.report, PAGE)?;
    let labeller = Labeller {
        models: &models,
        tuning: &|recorded| args.players.over(recorded.unwrap_or(usual)),
        fps: args.fps,
        per_frame: args.per_frame,
    };

    let mut page = Page::new().context("cannot make a temporary file; check TMPDIR")?;
    let bar = progress_bar(clips.len());
    let printed = label_in_order(&clips, &labeller, &bar, |clip, labelled| {
        let story = match labelled {
            Ok((file, draft)) => {
                draft.warnings.iter().for_each(say);
                output::json(&Row::new(&file, &draft))?;
                page.add(&file, &draft).context("cannot write a temporary file; make room in TMPDIR")?;
                draft.story()
            }
            Err(error) => {
                say(format_args!("{error:#}"));
                page.errors.push(format!("{error:#}"));
                "not labelled".into()
            }
        };
        Ok(format!("{}: {story}", clip.display()))
    });
    bar.finish_and_clear();
    printed?;
    let failures = page.errors.len();
    if failures < clips.len() {
        write_privately(report, &args.report, &mut page)?;
        output::message(format_args!("{}. Wrote {}", page.summary(), args.report.display()));
    }
    ensure!(failures == 0, "{failures} of {} clips could not be labelled", clips.len());
    Ok(())
}

/// Labels the clips on all cores. `each` gets them in order, with their names, and gives a line of progress.
fn label_in_order(
    clips: &[PathBuf],
    labeller: &Labeller<'_>,
    bar: &ProgressBar,
    mut each: impl FnMut(&Path, Result<(String, Draft)>) -> Result<String>,
) -> Result<()> {
    let frames = AtomicU64::new(0);
    let count_frame =
        || bar.set_message(format!(", {} frames read", frames.fetch_add(1, Ordering::Relaxed) + 1));
    let label = |clip: &Path| Ok((label::name_of(clip)?, labeller.label(clip, count_frame)?));
    let (sender, receiver) = mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let numbered = clips.iter().enumerate().par_bridge();
            numbered
                .try_for_each_with(sender, |sender, (number, clip)| sender.send((number, label(clip))).ok())
        });
        let mut waiting = BTreeMap::new();
        let mut done = 0;
        for (number, labelled) in receiver {
            bar.inc(1);
            waiting.insert(number, labelled);
            while let Some(labelled) = waiting.remove(&done) {
                let line = bar.suspend(|| each(&clips[done], labelled))?;
                done += 1;
                if bar.is_hidden() {
                    output::message(format_args!("{done}/{} {line}", clips.len()));
                }
            }
        }
        Ok(())
    })
}

/// The page shows people, so it is for its owner alone, whatever it replaces.
fn write_privately(report: OutFile, path: &Path, page: &mut Page) -> Result<()> {
    let draft = report.draft("")?;
    #[cfg(unix)]
    for file in [draft.path(), path].into_iter().filter(|file| file.is_file()) {
        // Some file systems have no permissions.
        let _ = std::fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(0o600));
    }
    let mut out = BufWriter::new(draft.as_file());
    page.write(&mut out).and_then(|()| out.flush()).with_context(|| cannot_write(path))?;
    drop(out);
    report.adopt(draft)
}
