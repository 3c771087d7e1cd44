//! `roshambot replay`: a game from a file, the same on every run.

use std::path::PathBuf;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::options::{GameOptions, frame_rate, milliseconds};
use super::output::{Output, OutputClosed};
use crate::booth::{Booth, BoothArgs};
use crate::console::say;
use crate::delays::Delays;
use crate::eval::{Annotator, GameNotes};
use crate::footage::{Clip, Slowness};
use crate::run::{self, Agreement, Expected, Parts, Report, Stop};
use roshambot_hands::Hand;

/// A clip that is over sooner shows no progress bar.
const BAR_AFTER: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Args {
    /// A video file, a folder of frames, a recording, or - for YUV4MPEG2 on standard input
    source: PathBuf,
    /// The frame rate of a folder of frames [default: 30], or the true rate of a video that is slowed or states none
    #[arg(long, value_parser = frame_rate)]
    fps: Option<f64>,
    /// Also write a video with the box, the evidence and the moment of commitment drawn in
    #[arg(long, value_name = "OUT.mp4")]
    annotate: Option<PathBuf>,
    /// Compare the moves, rounds and misses with a run stored from --json; the first difference gives status 1
    #[arg(long, value_name = "FILE")]
    expect: Option<PathBuf>,
    /// How far a time may be from the stored one
    #[arg(long, value_name = "MS", default_value_t = 0.0, requires = "expect", value_parser = milliseconds)]
    tolerance_ms: f64,
    /// Compare only each round's shapes and result, as suits a clip that has been re-encoded
    #[arg(long, requires = "expect", conflicts_with = "tolerance_ms")]
    rounds_only: bool,
    /// Also print the forecast for the player's hand, for each frame in which it is seen
    #[arg(long)]
    forecasts: bool,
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
    let mut clip = Clip::open(&args.source, args.fps)?;
    let agreement = if args.rounds_only {
        Agreement::Rounds
    } else {
        Agreement::Events { tolerance_ms: args.tolerance_ms }
    };
    let mut expected = args.expect.as_deref().map(|path| Expected::load(path, agreement)).transpose()?;
    let mut inputs = args.game.inputs(Some(&args.source));
    inputs.extend(args.expect.clone());
    let mut outputs = args.booth.outputs(false, inputs)?;
    let mut annotator =
        args.annotate.as_deref().map(|out| Annotator::create(out, &mut outputs)).transpose()?;
    let booth = Booth::start(&args.booth, None, tuning, &settings.hand)?;
    let stop = Stop::on_signals()?;
    let calibration = settings.for_opening(&settings.hand)?.reached_by(&settings.hand);
    let delays = Delays::new(&calibration, Vec::new());
    let hand = Hand::open(&settings.hand, calibration)?;
    hand.monitor().status().warning.iter().for_each(say);

    let mut notes = GameNotes::default();
    let bar = progress_bar(clip.frames_hint())?;
    let mut print = |report: Report| {
        expected.iter_mut().for_each(|expected| expected.compare(&report.event));
        match bar.suspend(|| args.output.report(&report, tuning.mode)) {
            // A verdict in the status, and a video, have to wait for the end.
            Err(error) if error.is::<OutputClosed>() && (expected.is_some() || args.annotate.is_some()) => {
                Ok(())
            }
            printed => printed,
        }
    };
    let parts = Parts { models, tuning, hand, delays, booth, recorder: None, forecasts: args.forecasts };
    let mut slowness = Slowness::default();
    let played = run::replay(parts, &mut clip, &stop, &mut print, |frame, step| {
        if bar.elapsed() > BAR_AFTER {
            bar.set_position(frame.index);
        }
        slowness.follow(frame.time, step.classification.hand);
        annotator.as_mut().map_or(Ok(()), |annotator| annotator.add(frame, &notes.on(frame, step)))
    });
    bar.finish_and_clear();
    clip.warnings().iter().for_each(say);
    let annotated = annotator.map_or(Ok(()), Annotator::finish);
    let totals = played?;
    annotated?;
    // Slow motion can still give a round, as a slowed fist looks like a thrown rock.
    if slowness.is_likely() && clip.may_be_slowed() {
        say(
            "the hand pumps too slowly for a throw; if this is slow motion, give the rate that it was filmed at, such as --fps 240",
        );
    }
    let printed = args.output.summary(totals);
    expected.map_or(Ok(()), Expected::finish).and(printed)
}

/// It is drawn only on a terminal.
fn progress_bar(frames: Option<u64>) -> anyhow::Result<ProgressBar> {
    let (bar, template) = match frames {
        Some(frames) => (ProgressBar::new(frames), "{wide_bar} frame {pos} of {len}, {eta} left"),
        None => (ProgressBar::no_length(), "frame {pos}"),
    };
    Ok(bar.with_style(ProgressStyle::with_template(template)?).with_finish(ProgressFinish::AndClear))
}
