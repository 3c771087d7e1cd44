//! The robot's score on rendered clips, as a table or as events.

use clap::ValueEnum;
use roshambot_core::event::Event;
use roshambot_render::Kind;
use serde::Serialize;

use crate::cli::output::{self, Output};
use crate::eval::{Figures, Game, Games, moves};
use crate::simulation::{Scenario, Trial};

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Line<'a> {
    Miss {
        fault: &'a str,
        #[serde(flatten)]
        trial: &'a Trial,
    },
    /// How one throw went, or whether a clip with none was `ignored`.
    Game {
        #[serde(flatten)]
        clip: Scenario,
        #[serde(flatten)]
        game: Option<&'a Game>,
        ignored: Option<bool>,
    },
    Simulation {
        fps: f64,
        kind: &'a str,
        #[serde(flatten)]
        figures: Figures,
        moves: usize,
        games: &'a Games,
    },
}

#[derive(Clone, Copy, clap::Args)]
pub(super) struct ReportArgs {
    /// Also print a `game` event for each throw, and for each clip with none
    #[arg(long, requires = "json")]
    each: bool,
    #[command(flatten)]
    pub output: Output,
}

/// Prints the misses, then the figures for each kind of script and for all throws together.
/// The trials have one frame rate.
pub(super) fn report(trials: &[Trial], ReportArgs { each, output }: ReportArgs) -> anyhow::Result<()> {
    let fps = trials.first().map_or(0.0, |trial| trial.clip.optics.fps);
    for trial in trials {
        if let Some(fault) = trial.fault() {
            output.print(&Line::Miss { fault, trial }, describe_miss(trial, fault))?;
        }
        if each {
            let ignored = trial.thrown.is_none().then(|| trial.fault().is_none());
            output::json(&Line::Game { clip: trial.clip, game: trial.game.as_ref(), ignored })?;
        }
    }
    if !output.json {
        let title = format!("simulated, {fps} fps");
        output::line(format_args!(
            "\n{title:20}  count  right  clean judged    won timely   lead   rock  moves"
        ))?;
    }
    let of_kind =
        |kind: Kind| (kind.to_string(), trials.iter().filter(|trial| trial.clip.is(kind)).collect());
    let throws = trials.iter().filter(|trial| trial.scored().is_some_and(|(truth, _)| truth.is_throw));
    let all: (String, Vec<&Trial>) = ("all-throws".into(), throws.collect());
    for (kind, group) in Kind::value_variants().iter().copied().map(of_kind).chain([all]) {
        if group.is_empty() {
            continue;
        }
        let scored: Vec<_> = group.iter().filter_map(|trial| trial.scored()).collect();
        let figures = Figures { clips: group.len(), ..Figures::of(&scored) };
        let moves = group.iter().map(|trial| moves(&trial.events).len()).sum();
        let cell = |value: Option<f64>, places| {
            value.map_or(format!("{:>7}", "-"), |value| format!("{value:7.places$}"))
        };
        let games = Games::of(&Vec::from_iter(group.iter().filter_map(|trial| trial.game.as_ref())));
        let fractions = [figures.right, figures.clean, figures.judged, games.won, games.on_time]
            .map(|fraction| cell(fraction, 3))
            .concat();
        let leads = [figures.lead_ms, figures.rock_lead_ms].map(|lead| cell(lead, 0)).concat();
        let text = format!("{kind:20}{:7}{fractions}{leads}{moves:7}", figures.clips);
        output.print(&Line::Simulation { fps, kind: &kind, figures, moves, games: &games }, text)?;
    }
    Ok(())
}

fn describe_miss(trial: &Trial, fault: &str) -> String {
    let Scenario { cast, seed, optics } = trial.clip;
    let thrown =
        trial.thrown.map_or("nothing".into(), |thrown| format!("{}@{}", thrown.shape, thrown.landed_ms));
    let events = trial.events.iter().map(|event| match event {
        Event::Command(command) => format!(" {}@{:.0}", command.pose, command.t_ms),
        Event::Missed(missed) => format!(" [missed {}@{:.0}]", missed.why.name(), missed.t_ms),
        Event::Wrist(_) => String::new(),
        Event::Round(round) => format!(" [judged {}@{:.0}]", round.human, round.t_ms),
    });
    format!(
        "--kind {cast} --seed {seed} --fps {}: {fault}; threw {thrown}; sent{}",
        optics.fps,
        events.collect::<String>()
    )
}
