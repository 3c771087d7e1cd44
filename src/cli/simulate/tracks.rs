//! `roshambot simulate --tracks`: the tracks of rendered clips, each headed by its label.

use roshambot_core::models::Models;
use roshambot_core::pipeline::Pipeline;
use roshambot_render::Detail;
use serde_json::json;

use crate::cli::options::TuningOptions;
use crate::cli::output;
use crate::eval::map_on_all_cores;
use crate::simulation::{PropRoom, Scenario, Trial};
use crate::tracks;

#[derive(clap::Args)]
pub(super) struct TracksArgs {
    /// Print the clips' tracks with the truth about them, to train a forecaster on, instead of scoring them
    #[arg(long, conflicts_with = "write")]
    pub tracks: bool,
}

pub(super) fn run(
    clips: &[Scenario],
    props: &PropRoom,
    models: &Models,
    tuning: &TuningOptions,
) -> anyhow::Result<()> {
    // A few at a time, so that memory does not grow with their number.
    for clips in clips.chunks(64) {
        let texts = map_on_all_cores(clips, |clip| -> anyhow::Result<_> {
            let mut animation = props.stage(clip)?;
            let mut samples = Vec::new();
            let pipeline = Pipeline::new(models, tuning.over(clip.tuning(animation.script().has_lead_in())));
            Trial::play(&mut animation, pipeline, |new| samples.extend_from_slice(new));
            let mut label = animation.label();
            label["clip"] = json!(clip);
            label["frames"] = animation.label_frames(0..animation.frames(), Detail::Boxes);
            Ok(tracks::text(label, models, &samples))
        });
        texts.into_iter().try_for_each(|text| output::line(text?))?;
    }
    Ok(())
}
