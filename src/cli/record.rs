//! `roshambot record`: keeps rounds as they are played, or prompts for them to make a labelled set.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{bail, ensure};
use serde_json::json;

use super::options::{ModelOptions, SettingsOptions, TuningOptions};
use super::output::Output;
use crate::camera::{Arrival, CameraArgs, Capture, LiveFrame};
use crate::console::say;
use crate::outfile::Force;
use crate::recording::{Keep, LabelledSet, Limits, Next, PromptedThrow, Recorder};
use crate::run::{GameEvent, POLL, Stop};
use roshambot_core::event::Event;
use roshambot_core::frame::Frame;
use roshambot_core::pipeline::{Pipeline, Step};
use roshambot_core::rules::{Mode, Shape};
use roshambot_core::time::Timestamp;
use roshambot_core::tuning::Tuning;

/// Time to read a prompt and get ready.
const PAUSE: Duration = Duration::from_millis(1500);
/// Time to react, to pump three times, and to hold the shape for a second.
const THROW: Duration = Duration::from_millis(4500);
/// What each stroke after the third adds to it.
const STROKE: Duration = Duration::from_millis(600);
const BACKGROUNDS: usize = 4;
const BETWEEN_BACKGROUNDS: Duration = Duration::from_millis(400);
const PROMPTED_ROUNDS: u32 = 15;

#[derive(clap::Args)]
pub struct Args {
    /// Where to record; rounds that are there already are kept
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Ask for each shape in turn, and label the throws for eval and the trainer
    #[arg(long, conflicts_with = "record_max_age")]
    prompt: bool,
    /// Stop after this many rounds [default: 15 with --prompt, else no limit]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    rounds: Option<u32>,
    /// Who is throwing, for the labels
    #[arg(long, value_name = "NAME", default_value = "player", requires = "prompt")]
    person: String,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    tuning: TuningOptions,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    settings: SettingsOptions,
    #[command(flatten)]
    camera: CameraArgs,
}

pub fn run(mut args: Args) -> anyhow::Result<()> {
    let settings = args.settings.load()?;
    args.limits = args.limits.over(&settings);
    if args.prompt {
        // Labels and stills would outlive their clips.
        args.limits.record_max_age = None;
    }
    args.camera.camera = args.camera.camera.or(settings.camera);
    let mut tuning = args.tuning.over(settings.tuning);
    // Labels describe throws, and a fair game needs an opponent, which `play --record` has.
    if args.prompt || tuning.mode == Mode::Fair {
        tuning.mode = Mode::Throw;
    }
    let pipeline = Pipeline::new(&args.model.load()?, tuning);
    let recorder = Recorder::open(&args.folder, args.limits, tuning, Keep::Tries)?;
    let frames = Frames { stop: Stop::on_signals()?, capture: Capture::open(&args.camera)? };
    let mut session = Session { args: &args, tuning, pipeline, frames, rounds: 0 };
    if args.prompt {
        // It has shown that the folder can be written. Each throw has a recorder of its own.
        drop(recorder);
        session.prompt()?;
    } else {
        session.watch(recorder)?;
    }
    say(format_args!("rounds recorded in {}: {}", args.folder.display(), session.rounds));
    Ok(())
}

struct Frames {
    capture: Capture,
    stop: Stop,
}

impl Frames {
    /// Shows frames to `each` until it is done. `false` if the camera ended or the user stopped first.
    fn until(&mut self, mut each: impl FnMut(LiveFrame<'_>) -> anyhow::Result<bool>) -> anyhow::Result<bool> {
        while !self.stop.is_set() {
            match self.capture.next(POLL)? {
                Arrival::Frame(live) if each(live)? => return Ok(true),
                Arrival::Status(status) => say(status.message),
                Arrival::Frame(_) | Arrival::Quiet => {}
                Arrival::End => break,
            }
        }
        Ok(false)
    }

    /// Lets `span` of frames go by, and shows the last to `then`.
    fn after(
        &mut self,
        span: Duration,
        mut then: impl FnMut(Frame<'_>) -> anyhow::Result<()>,
    ) -> anyhow::Result<bool> {
        let mut start = None;
        self.until(|LiveFrame { frame, .. }| {
            let over = frame.time - *start.get_or_insert(frame.time) >= span;
            if over { then(frame).map(|()| true) } else { Ok(false) }
        })
    }
}

struct Session<'a> {
    args: &'a Args,
    tuning: Tuning,
    pipeline: Pipeline,
    frames: Frames,
    rounds: u32,
}

impl Session<'_> {
    /// Records tries as they come.
    fn watch(&mut self, mut recorder: Recorder) -> anyhow::Result<()> {
        let Self { args, tuning, pipeline, frames, rounds } = self;
        let mut report = |step: &Step| {
            for event in step.events() {
                match event {
                    Event::Round(round) => {
                        *rounds += 1;
                        args.output.print(&event, format_args!("round {rounds}: {}", round.human))?;
                    }
                    Event::Missed(missed) => args.output.print(&event, GameEvent::Missed(missed))?,
                    _ if args.output.json => super::output::json(&event)?,
                    _ => {}
                }
            }
            if let Some(advice) = step.advice.map(GameEvent::Advice) {
                args.output.print(&advice, advice)?;
            }
            anyhow::Ok(Some(*rounds) == args.rounds)
        };
        let mut next = Next::Continue;
        let mut is_whole = true;
        let ending = frames.until(|LiveFrame { frame, after_gap, .. }| {
            if after_gap || next == Next::Restart {
                pipeline.reset();
                recorder.restart(*tuning);
            }
            let step = pipeline.step(frame, |_| ());
            next = recorder.record(frame, &step);
            if let Some(failure) = recorder.failure() {
                bail!(failure);
            }
            if let Some(gap) = recorder.notice() {
                is_whole = false;
                say(gap);
            }
            report(&step)
        });
        let last = pipeline.finish();
        recorder.record_end(&last);
        let notices = recorder.finish();
        ending?;
        notices.iter().for_each(say);
        ensure!(is_whole && notices.is_empty(), "the recording in {} is not whole", args.folder.display());
        report(&last).map(drop)
    }

    fn prompt(&mut self) -> anyhow::Result<()> {
        let output = self.args.output;
        let wanted = self.args.rounds.unwrap_or(PROMPTED_ROUNDS);
        let set = LabelledSet::open(&self.args.folder, &self.args.person, self.args.force)?;
        if !self.frames.until(|_| Ok(true))? {
            return Ok(());
        }
        output.print(
            &json!({"event": "prompt", "shape": "none"}),
            "Stand in place, with your hands out of view.",
        )?;
        self.frames.after(PAUSE, |_| Ok(()))?;
        for _ in 0..BACKGROUNDS {
            self.frames.after(BETWEEN_BACKGROUNDS, |frame| set.add_background(frame.picture))?;
        }
        while self.rounds < wanted {
            let shape = Shape::ALL[self.rounds as usize % 3];
            output.summary(format_args!("\n{} of {wanted}: get ready for {shape}.", self.rounds + 1))?;
            if !self.frames.after(PAUSE, |_| Ok(()))? {
                break;
            }
            let strokes = self.tuning.strokes;
            let count =
                ["one, ", "two, ", "three, ", "four, ", "five, "].into_iter().take(usize::from(strokes) - 1);
            let go = format!("Go: {}{}! Hold it.", count.collect::<String>(), shape.name().to_uppercase());
            output.print(&json!({"event": "prompt", "shape": shape, "strokes": strokes}), go)?;
            self.record_throw(&set, shape)?;
        }
        Ok(())
    }

    /// Records one throw, and labels it or throws it away.
    fn record_throw(&mut self, set: &LabelledSet, shape: Shape) -> anyhow::Result<()> {
        let Self { args, tuning, pipeline, frames, rounds } = self;
        let length = THROW + STROKE * u32::from(tuning.strokes.saturating_sub(3));
        let mut throw = PromptedThrow::new(shape, length);
        let before = set.newest_clip();
        let mut recorder = Recorder::open(&args.folder, args.limits, *tuning, Keep::All)?;
        let mut start = None;
        let mut whole = false;
        pipeline.reset();
        let ending = frames.until(|LiveFrame { frame, after_gap, .. }| {
            let (index, time) = *start.get_or_insert((frame.index, frame.time));
            let frame =
                Frame { index: frame.index - index, time: Timestamp::ZERO + (frame.time - time), ..frame };
            let step = pipeline.step(frame, |_| ());
            // A throw is one stretch, however idle it looks.
            let _ = recorder.record(frame, &step);
            whole = throw.observe(frame, &step) && !after_gap;
            Ok(whole || after_gap)
        });
        let notices = recorder.finish();
        let clip = set.newest_clip().filter(|&clip| Some(clip) != before);
        let outcome = match clip.filter(|_| whole && notices.is_empty()) {
            Some(clip) => set.add(clip, &throw)?,
            None => Err("the throw was cut short"),
        };
        match outcome {
            Ok(label) => {
                *rounds += 1;
                let mut event = json!(label);
                event["event"] = "label".into();
                let doubt = (label.seen != shape.into()).then(|| format!(" The model saw: {}.", label.seen));
                args.output
                    .print(&event, format_args!("Saved {}.{}", label.file, doubt.unwrap_or_default()))?;
            }
            Err(reason) => {
                clip.into_iter().for_each(|clip| set.discard(clip));
                if let Some(notice) = notices.first() {
                    bail!("{notice}");
                }
                say(format_args!("not saved: {reason}"));
            }
        }
        ending.map(drop)
    }
}
