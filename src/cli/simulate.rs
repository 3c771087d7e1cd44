//! `roshambot simulate`: renders clips, and scores the robot on them or writes them out.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::ValueEnum;
use serde::Serialize;

use super::options::{ModelOptions, TuningOptions, frame_rate};
use super::output::{self, Output};
use crate::duel::{Clip, Trial};
use crate::eval::{Figures, map_on_all_cores};
use crate::event::Event;
use crate::game::rules::Mode;
use crate::pipeline::Tuning;
use crate::render::{Kind, Optics};

#[derive(clap::Args)]
pub struct Args {
    /// How many clips to render at each frame rate
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    clips: u32,
    /// The first clip's seed; the others count up from it
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The kinds of script, with commas between [default: all]
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    kind: Vec<Kind>,
    /// Frame rates, with commas between
    #[arg(long, value_delimiter = ',', default_value = "120", value_parser = frame_rate)]
    fps: Vec<f64>,
    /// The size of the picture
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "320x240", value_parser = picture_size)]
    size: (usize, usize),
    /// Write the clips and their labels.jsonl to this folder instead of scoring them
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
    /// Also label each written frame with the hand's box and finger curls
    #[arg(long, requires = "write")]
    per_frame: bool,
    #[command(flatten)]
    tuning: TuningOptions,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let kinds = if args.kind.is_empty() { Kind::value_variants() } else { &args.kind };
    let clips_at = |fps| -> Vec<Clip> {
        let optics = Optics::new(args.size.0, args.size.1, fps);
        // Three seeds in a row have the three shapes, so each kind gets three at a time.
        let kind = |number: u32| kinds[number as usize / 3 % kinds.len()];
        (0..args.clips)
            .map(|number| Clip { kind: kind(number), seed: args.seed.wrapping_add(number.into()), optics })
            .collect()
    };
    if let Some(folder) = &args.write {
        let clips: Vec<_> = args.fps.iter().copied().flat_map(clips_at).collect();
        return write(folder, &clips, args.per_frame)
            .with_context(|| format!("cannot write clips to {}", folder.display()));
    }
    let models = args.model.load()?;
    for &fps in &args.fps {
        let trials = map_on_all_cores(&clips_at(fps), |&clip| {
            let mode = if clip.kind == Kind::Opening { Mode::React } else { Mode::Throw };
            Trial::run(clip, &models, args.tuning.over(Tuning { mode, ..Tuning::default() }))
        });
        report(&trials.into_iter().flatten().collect::<Vec<_>>(), fps, args.output)?;
    }
    Ok(())
}

fn write(folder: &Path, clips: &[Clip], per_frame: bool) -> anyhow::Result<()> {
    fs::create_dir_all(folder)?;
    let mut labels = match File::create_new(folder.join("labels.jsonl")) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            anyhow::bail!("it already has a labels.jsonl; choose another folder, or remove that file")
        }
        created => created?,
    };
    let rows = map_on_all_cores(clips, |clip| -> io::Result<_> {
        let name = format!("{}-{}-{}fps.y4m", clip.kind, clip.seed, clip.optics.fps);
        let mut film = clip.film();
        film.write_y4m(BufWriter::new(File::create(folder.join(&name))?))?;
        let mut label = film.label(&name);
        if per_frame {
            label["hands"] = film.hands();
        }
        Ok(format!("{label}\n"))
    });
    for row in rows {
        labels.write_all(row?.as_bytes())?;
    }
    output::message(format_args!("Wrote {} clips and labels.jsonl to {}", clips.len(), folder.display()));
    Ok(())
}

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Line<'a> {
    Miss {
        fault: &'a str,
        #[serde(flatten)]
        trial: &'a Trial,
    },
    Simulation {
        fps: f64,
        kind: &'a str,
        #[serde(flatten)]
        figures: Figures,
        moves: usize,
    },
}

/// Prints the misses, then the figures for each kind of script and for all throws together.
fn report(trials: &[Trial], fps: f64, output: Output) -> anyhow::Result<()> {
    for trial in trials {
        if let Some(fault) = trial.fault() {
            output.print(&Line::Miss { fault, trial }, describe_miss(trial, fault))?;
        }
    }
    if !output.json {
        let title = format!("simulated, {fps} fps");
        output::line(format_args!("\n{title:20}  count  right  clean judged   lead   rock  moves"))?;
    }
    let of_kind =
        |kind: Kind| (kind.to_string(), trials.iter().filter(|trial| trial.clip.kind == kind).collect());
    let throws = trials.iter().filter(|trial| trial.scored().is_some_and(|(truth, _)| truth.is_throw));
    let all: (String, Vec<&Trial>) = ("all-throws".into(), throws.collect());
    for (kind, group) in Kind::value_variants().iter().copied().map(of_kind).chain([all]) {
        if group.is_empty() {
            continue;
        }
        let scored: Vec<_> = group.iter().filter_map(|trial| trial.scored()).collect();
        let figures = Figures { clips: group.len(), ..Figures::of(&scored) };
        let moves = group.iter().map(|trial| trial.moves().count()).sum();
        let cell = |value: Option<f64>, places| {
            value.map_or(format!("{:>7}", "-"), |value| format!("{value:7.places$}"))
        };
        let shares = [figures.right, figures.clean, figures.judged].map(|share| cell(share, 3)).concat();
        let leads = [figures.lead_ms, figures.rock_lead_ms].map(|lead| cell(lead, 0)).concat();
        let text = format!("{kind:20}{:7}{shares}{leads}{moves:7}", figures.clips);
        output.print(&Line::Simulation { fps, kind: &kind, figures, moves }, text)?;
    }
    Ok(())
}

fn describe_miss(trial: &Trial, fault: &str) -> String {
    let Clip { kind, seed, optics } = trial.clip;
    let thrown =
        trial.thrown.map_or("nothing".into(), |thrown| format!("{}@{}", thrown.shape, thrown.formed_ms));
    let events = trial.events.iter().map(|event| match event {
        Event::Command(command) => format!(" {}@{:.0}", command.pose, command.t_ms),
        Event::Round(round) => format!(" [judged {}@{:.0}]", round.human, round.t_ms),
    });
    format!(
        "--kind {kind} --seed {seed} --fps {}: {fault}; threw {thrown}; sent{}",
        optics.fps,
        events.collect::<String>()
    )
}

pub(super) fn picture_size(text: &str) -> Result<(usize, usize), String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (64..=4096).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| side(width).zip(side(height)));
    size.ok_or_else(|| "give a size such as 320x240, with sides from 64 to 4096".into())
}
