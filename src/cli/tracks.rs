//! `roshambot tracks`: the hands' tracks in a clip as data, and games played from them.

use std::path::PathBuf;

use roshambot_core::pipeline::Pipeline;
use serde_json::json;

use super::options::{ModelOptions, SettingsOptions, TuningOptions, frame_rate};
use super::output;
use crate::console::say;
use crate::footage::{Clip, StoredFrame};
use crate::tracks;

#[derive(clap::Args)]
pub struct Args {
    /// A video file, a folder of frames or a recording; with --play, a file of tracks
    source: PathBuf,
    /// Play a file of tracks through the forecaster and the round, and print the events as JSON
    #[arg(long)]
    play: bool,
    /// Also print the forecast for every sample
    #[arg(long, requires = "play")]
    forecasts: bool,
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
    let (models, tuning) = (args.model.load()?, args.tuning.over(args.settings.load()?.tuning));
    if args.play {
        return tracks::read(&args.source, |_, samples| {
            let mut forecasts = Vec::new();
            let events = tracks::play(samples, &models, tuning, |sample, forecast| {
                forecasts.extend(args.forecasts.then_some((sample.frame, sample.hand, *forecast)));
            });
            for (frame, hand, forecast) in forecasts {
                output::json(
                    &json!({"event": "forecast", "frame": frame, "hand": hand, "forecast": forecast}),
                )?;
            }
            events.iter().try_for_each(output::json)
        });
    }
    let (mut clip, mut pipeline) = (Clip::open(&args.source, args.fps)?, Pipeline::new(&models, tuning));
    output::line(tracks::text(json!({}), &models, &[]))?;
    while let Some(StoredFrame { frame, cues, after_cut }) = clip.next_stored()? {
        cues.iter().for_each(|cues| cues.apply(&mut pipeline));
        // What follows a cut, and each stretch of a recording, starts afresh like a clip of its own.
        if after_cut || cues.is_some_and(|cues| cues.restart.is_some()) {
            pipeline.reset();
            output::line(tracks::text(json!({}), &models, &[]))?;
        }
        pipeline.step(frame, |_| {});
        pipeline.samples().iter().try_for_each(output::json)?;
    }
    clip.warnings().iter().for_each(say);
    Ok(())
}
