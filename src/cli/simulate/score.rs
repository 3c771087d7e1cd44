//! `roshambot simulate`, with no other command's flag: scores the robot on rendered clips.

use roshambot_core::models::Models;
use roshambot_core::pipeline::Pipeline;

use super::report::{ReportArgs, report};
use crate::cli::options::TuningOptions;
use crate::eval::map_on_all_cores;
use crate::simulation::{PropRoom, Scenario, Trial};

/// The clips have one frame rate.
pub(super) fn run(
    clips: &[Scenario],
    props: &PropRoom,
    models: &Models,
    tuning: &TuningOptions,
    output: ReportArgs,
) -> anyhow::Result<()> {
    let trials = map_on_all_cores(clips, |clip| {
        let mut animation = props.stage(clip)?;
        let pipeline = Pipeline::new(models, tuning.over(clip.tuning(animation.script().has_lead_in())));
        let events = Trial::play(&mut animation, pipeline, |_| {});
        Ok(Trial::split(*clip, animation.script().wind_ups(), &events))
    });
    let trials = trials.into_iter().collect::<anyhow::Result<Vec<_>>>()?;
    report(&Vec::from_iter(trials.into_iter().flatten()), output)
}
