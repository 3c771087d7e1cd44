//! `roshambot replay`: a game from a file, the same on every run.

use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::options::{GameOptions, frame_rate};
use super::output::Output;
use crate::booth::{Booth, BoothArgs};
use crate::camera::Clip;
use crate::console::say;
use crate::eval::Annotator;
use crate::hand::Hand;
use crate::run::{self, Parts, Stop};

/// A clip that is over sooner shows no progress bar.
const BAR_AFTER: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Args {
    /// A video file, a folder of frames, a recording, or - for YUV4MPEG2 on standard input
    source: PathBuf,
    /// The frame rate of a folder of frames [default: 30], or the true rate of a slow-motion video
    #[arg(long, value_parser = frame_rate)]
    fps: Option<f64>,
    /// Also write a video with the box, the evidence and the moment of commitment drawn in
    #[arg(long, value_name = "OUT.mp4")]
    annotate: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    game: GameOptions,
    #[command(flatten)]
    booth: BoothArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (models, settings) = args.game.load()?;
    let tuning = settings.tuning;
    let is_piped = cfg!(unix) && args.source == Path::new("-");
    let mut clip = Clip::open(if is_piped { Path::new("/dev/stdin") } else { &args.source }, args.fps)?;
    let booth = Booth::start(&args.booth, None, tuning)?;
    let mut annotator =
        args.annotate.as_deref().map(|out| Annotator::create(out, &args.source)).transpose()?;
    let stop = Stop::on_signals()?;
    let hand = Hand::open(&settings.hand, settings.calibration(settings.hand.kind))?;

    let bar = progress_bar(clip.frames_hint())?;
    let mut print = |report| bar.suspend(|| args.output.report(&report, tuning.mode));
    let parts = Parts { models, tuning, hand, booth, recorder: None };
    let played = run::replay(parts, &mut clip, &stop, &mut print, |frame, step| {
        if bar.elapsed() > BAR_AFTER {
            bar.set_position(frame.index);
        }
        annotator.as_mut().map_or(Ok(()), |annotator| annotator.add(frame, step))
    });
    bar.finish_and_clear();
    clip.warnings().iter().for_each(say);
    let annotated = annotator.map_or(Ok(()), Annotator::finish);
    let totals = played?;
    annotated?;
    args.output.summary(totals)
}

/// It is drawn only on a terminal.
fn progress_bar(frames: Option<u64>) -> anyhow::Result<ProgressBar> {
    let (bar, template) = match frames {
        Some(frames) => (ProgressBar::new(frames), "{wide_bar} frame {pos} of {len}, {eta} left"),
        None => (ProgressBar::no_length(), "frame {pos}"),
    };
    Ok(bar.with_style(ProgressStyle::with_template(template)?).with_finish(ProgressFinish::AndClear))
}
