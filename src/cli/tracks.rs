//! `roshambot tracks`: the hands' tracks in a clip as data, and games played from them.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use roshambot_core::colour::NEUTRAL;
use roshambot_core::models::Models;
use roshambot_core::picture::{GreyImage, GreyView};
use roshambot_core::pipeline::Pipeline;
use roshambot_core::sample::Sample;
use roshambot_core::tuning::Tuning;
use serde_json::json;

use super::options::{ModelOptions, SettingsOptions, TuningOptions, frame_rate};
use super::output;
use crate::console::say;
use crate::footage::{Clip, StoredFrame};
use crate::tracks::{self, Recorded};

#[derive(clap::Args)]
pub struct Args {
    /// A video file, a folder of frames or a recording; with --play, a file of tracks. - is standard input
    source: PathBuf,
    /// Play a file of tracks through the forecaster and the round, and print the events as JSON
    #[arg(long)]
    play: bool,
    /// Also print the forecast for every sample
    #[arg(long, requires = "play")]
    forecasts: bool,
    /// Write each frame's Y, Cb and Cr planes instead, as binary PGM pictures, for the trainer
    #[arg(long, conflicts_with = "play")]
    pictures: bool,
    /// The frame rate of a folder of frames [default: 30], or the true rate of a slow-motion video
    #[arg(long, value_parser = frame_rate, conflicts_with = "play")]
    fps: Option<f64>,
    #[command(flatten)]
    tuning: TuningOptions,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    settings: SettingsOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let models = args.model.load()?;
    let tuning = args.tuning.over(args.settings.load()?.tuning);
    if args.play {
        return tracks::read(&args.source, |header, samples| {
            let recorded = Recorded::of(&header)?;
            let tuning = recorded.as_ref().map_or(tuning, |recorded| args.tuning.over(recorded.tuning));
            // Its plans belong to its mode.
            let plans = recorded
                .filter(|recorded| recorded.tuning.mode == tuning.mode)
                .map(|recorded| recorded.plans);
            let mut forecasts = Vec::new();
            let events =
                tracks::play(samples, &models, tuning, &plans.unwrap_or_default(), |sample, forecast| {
                    forecasts.extend(args.forecasts.then_some((sample.frame, sample.track, *forecast)));
                });
            for (frame, hand, forecast) in forecasts {
                output::json(
                    &json!({"event": "forecast", "frame": frame, "hand": hand, "forecast": forecast}),
                )?;
            }
            events.iter().try_for_each(output::json)
        });
    }
    let mut clip = Clip::open(&args.source, args.fps)?;
    if args.pictures {
        return write_pictures(&mut clip);
    }
    let mut stretch = None;
    let written = write(&mut clip, &models, tuning, &mut stretch);
    clip.warnings().iter().for_each(say);
    print(stretch, &models).and(written)
}

fn write_pictures(clip: &mut Clip) -> anyhow::Result<()> {
    let no_colour = GreyView::new(&[NEUTRAL], 1, 1).expect("it is one pixel");
    let mut packed = GreyImage::new(1, 1);
    let mut out = io::stdout().lock();
    while let Some(frame) = clip.next_frame()? {
        let [cb, cr] = frame.picture.chroma().unwrap_or([no_colour; 2]);
        for plane in [frame.picture.luma(), cb, cr] {
            packed.copy_from(plane);
            writeln!(out, "P5 {} {} 255", plane.width(), plane.height())
                .and_then(|()| out.write_all(packed.pixels()))
                .context("cannot write to standard output")?;
        }
    }
    Ok(out.flush()?)
}

/// A stretch of a recording. It is held back until it ends, since its header lists its plans.
type Stretch = Option<(Recorded, Vec<Sample>)>;

fn write(clip: &mut Clip, models: &Models, tuning: Tuning, stretch: &mut Stretch) -> anyhow::Result<()> {
    let mut pipeline = Pipeline::new(models, tuning);
    let mut is_first = true;
    while let Some(StoredFrame { frame, cues, after_cut }) = clip.next_stored()? {
        cues.iter().for_each(|cues| cues.apply(&mut pipeline));
        // What follows a cut, and each stretch of a recording, starts afresh like a clip of its own.
        let restart = cues.and_then(|cues| cues.restart);
        if std::mem::take(&mut is_first) || after_cut || restart.is_some() {
            pipeline.reset();
            let tuning = restart.or(stretch.as_ref().map(|(recorded, _)| recorded.tuning));
            let next = tuning.map(|tuning| (Recorded { tuning, plans: Vec::new() }, Vec::new()));
            print(std::mem::replace(stretch, next), models)?;
            if stretch.is_none() {
                output::line(tracks::text(json!({}), models, &[]))?;
            }
        }
        pipeline.step(frame, |_| {});
        match stretch.as_mut().zip(cues) {
            Some(((recorded, samples), cues)) => {
                if recorded.plans.last().is_none_or(|&(_, plan)| plan != cues.plan) {
                    recorded.plans.push((frame.index, cues.plan));
                }
                samples.extend(pipeline.samples());
            }
            None => pipeline.samples().iter().try_for_each(output::json)?,
        }
    }
    Ok(())
}

fn print(stretch: Stretch, models: &Models) -> anyhow::Result<()> {
    stretch
        .map_or(Ok(()), |(recorded, samples)| output::line(tracks::text(recorded.about(), models, &samples)))
}
