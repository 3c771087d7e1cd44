//! `roshambot simulate --from-tracks`: scores the robot on stored tracks, with nothing to render.

use std::path::{Path, PathBuf};

use roshambot_core::event::Event;
use roshambot_core::models::Models;
use roshambot_core::rules::Mode;
use roshambot_core::tuning::Tuning;
use roshambot_render::WindUp;
use serde::Deserialize;

use super::report::{ReportArgs, report};
use crate::cli::options::TuningOptions;
use crate::simulation::{Cast, Scenario, Trial};
use crate::tracks::{self, Recorded};
use crate::usage_error::UsageError;

#[derive(clap::Args)]
pub(super) struct FromTracksArgs {
    /// Score the clips whose tracks are in this file, instead of rendering any
    #[arg(id = "from_tracks", long = "from-tracks", value_name = "FILE",
        conflicts_with_all = ["write", "tracks", "kind", "clips", "seed", "fps", "size"])]
    pub file: Option<PathBuf>,
}

pub(super) fn run(
    file: &Path,
    models: &Models,
    tuning: &TuningOptions,
    output: ReportArgs,
) -> anyhow::Result<()> {
    #[derive(Deserialize)]
    struct Header {
        clip: Scenario,
        wind_ups: Vec<WindUp>,
        lead_in: bool,
    }
    let mut trials = Vec::new();
    tracks::read(file, |header, samples| {
        let recorded = Recorded::of(&header)?.map(|recorded| Tuning { mode: Mode::Throw, ..recorded.tuning });
        let Header { clip, wind_ups, lead_in } = serde_json::from_value(header).map_err(|_| {
            UsageError(format!(
                "{} is not from `simulate --tracks`; play it with `tracks --play`",
                file.display()
            ))
        })?;
        // The robot plays one person, so a party's rounds have no score.
        if matches!(clip.cast, Cast::Kind(_)) {
            let tuning = tuning.over(recorded.unwrap_or(clip.tuning(lead_in)));
            let mut events = tracks::play(samples, models, tuning, &[], |_, _| {});
            events.retain(|event| !matches!(event, Event::Wrist(_)));
            trials.extend(Trial::split(clip, &wind_ups, &events));
        }
        Ok(())
    })?;
    trials.sort_by(|a, b| a.clip.optics.fps.total_cmp(&b.clip.optics.fps));
    let mut rates = trials.chunk_by(|a, b| a.clip.optics.fps == b.clip.optics.fps);
    rates.try_for_each(|same_rate| report(same_rate, output))
}
