//! `roshambot simulate --referee`: renders rounds between several players, and scores the referee on them.

use roshambot_core::models::Models;
use roshambot_core::tuning::Tuning;
use roshambot_render::Party;
use serde_json::json;

use crate::cli::options::TuningOptions;
use crate::cli::output::{self, Output};
use crate::eval::map_on_all_cores;
use crate::referee::{Figures, Trial};
use crate::simulation::{Cast, PropRoom, Scenario};

#[derive(clap::Args)]
pub(super) struct RefereeArgs {
    /// Score the referee on rounds between these parties, with commas between
    #[arg(id = "referee", long = "referee", value_name = "PARTY", value_delimiter = ',', ignore_case = true,
        conflicts_with_all = ["kind", "from_tracks", "per_frame"])]
    pub parties: Vec<Party>,
}

/// Prints the misses, then the figures for each party and for all together.
pub(super) fn run(
    rounds: &[Scenario],
    props: &PropRoom,
    models: &Models,
    tuning: &TuningOptions,
    output: Output,
) -> anyhow::Result<()> {
    let tuning = tuning.over(Tuning::default());
    let run = |clip: &Scenario| Ok(Trial::run(props.stage(clip)?, models, tuning));
    let trials: Vec<_> = map_on_all_cores(rounds, run).into_iter().collect::<anyhow::Result<_>>()?;
    let fps = rounds.first().map_or(0.0, |clip| clip.optics.fps);
    for (Scenario { cast: party, seed, .. }, trial) in
        rounds.iter().zip(&trials).filter(|(_, trial)| !trial.is_right())
    {
        let thrown = trial.thrown.iter().map(|thrown| format!(" {}@{}", thrown.shape, thrown.landed_ms));
        let said = trial.verdicts.iter().map(|verdict| format!("; said {}", verdict.to_string().trim()));
        output.print(
            &json!({"event": "miss", "party": party.to_string(), "seed": seed, "fps": fps, "trial": trial}),
            format!(
                "--referee {party} --seed {seed} --fps {fps}: threw{}",
                thrown.chain(said).collect::<String>()
            ),
        )?;
    }
    if !output.json {
        let title = format!("simulated, {fps} fps");
        output::line(format_args!("\n{title:20}  count  right  wrong  landing error, ms  frames a second"))?;
    }
    for party in <Party as clap::ValueEnum>::value_variants().iter().map(Some).chain([None]) {
        let own = rounds
            .iter()
            .zip(&trials)
            .filter(|(own, _)| party.is_none_or(|&party| own.cast == Cast::Party(party)));
        let own: Vec<_> = own.map(|(_, trial)| trial).collect();
        if own.is_empty() {
            continue;
        }
        let name = party.map_or("all".into(), Party::to_string);
        let figures = Figures::of(&own);
        let Figures { rounds, right, wrong, landing_error_ms, frames_a_second } = figures;
        let errors = landing_error_ms.map_or("-".into(), |[p50, p90]| format!("p50 {p50}, p90 {p90}"));
        output.print(
            &json!({"event": "refereed", "fps": fps, "party": name, "figures": figures}),
            format!("{name:20}{rounds:7}{right:7.3}{wrong:7.3}{errors:>19}{frames_a_second:17}"),
        )?;
    }
    Ok(())
}
