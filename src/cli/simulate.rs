//! `roshambot simulate`: renders clips, and scores the robot on them or writes them out.

use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::ValueEnum;
use roshambot_core::event::Event;
use roshambot_core::models::Models;
use roshambot_core::pipeline::Pipeline;
use roshambot_core::tuning::Tuning;
use roshambot_render::{Detail, Kind, Optics, Party, WindUp};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::options::{ModelOptions, TuningOptions, frame_rate};
use super::output::{self, Output};
use super::simulate_referee;
use super::simulate_write::{self, Content};
use crate::eval::{Figures, Games, map_on_all_cores, moves};
use crate::outfile::Force;
use crate::simulation::{Cast, Clip, PropRoom, Trial};
use crate::tracks;
use crate::usage_error::UsageError;

#[derive(clap::Args)]
pub struct Args {
    /// How many clips to render at each frame rate
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    clips: u32,
    /// The first clip's seed; the others count up from it
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The kinds of script, with commas between; they take turns, three clips at a time [default: all]
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    kind: Vec<Kind>,
    /// Frame rates, with commas between
    #[arg(long, value_delimiter = ',', default_value = "120", value_parser = frame_rate)]
    fps: Vec<f64>,
    /// The size of the picture
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "320x240", value_parser = picture_size)]
    size: (usize, usize),
    /// Write the clips and their labels.jsonl to this folder instead of scoring them; a pixel takes 1.5 bytes
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
    /// Also label each written frame with the hand's box and finger curls
    #[arg(long, requires = "write")]
    per_frame: bool,
    /// Print the clips' tracks with the truth about them, to train a forecaster on, instead of scoring them
    #[arg(long, conflicts_with = "write")]
    tracks: bool,
    /// Write only this many frames of each clip, with every hand's landmarks, to train the finder and the reader on
    #[arg(long, value_name = "FRAMES", requires = "write", conflicts_with = "per_frame", value_parser = clap::value_parser!(u64).range(1..))]
    excerpt: Option<u64>,
    /// Score the clips whose tracks are in this file, instead of rendering any
    #[arg(long, value_name = "FILE", conflicts_with_all = ["write", "tracks", "kind", "clips", "seed", "fps", "size"])]
    from_tracks: Option<PathBuf>,
    /// Score the referee on rounds between these parties, with commas between
    #[arg(long, value_name = "PARTY", value_delimiter = ',', ignore_case = true,
        conflicts_with_all = ["kind", "from_tracks", "per_frame"])]
    referee: Vec<Party>,
    /// Put most clips in front of a JPEG photo from this folder
    #[arg(long, value_name = "DIR")]
    backdrops: Option<PathBuf>,
    /// Give most people the face and complexion of a JPEG photo from this folder; a face should fill each
    #[arg(long, value_name = "DIR")]
    faces: Option<PathBuf>,
    /// Give most people this rigged right hand, with WebXR's joint names
    #[arg(long, value_name = "FILE.glb")]
    mesh: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    tuning: TuningOptions,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    output: Output,
}

impl Args {
    fn clips_at(&self, fps: f64) -> Vec<Clip> {
        let kinds = if self.kind.is_empty() { Kind::value_variants() } else { &self.kind };
        let cast = |number: usize| match &self.referee[..] {
            // Three seeds in a row have the three shapes, so each kind gets three at a time.
            [] => Cast::Kind(kinds[number / 3 % kinds.len()]),
            parties => Cast::Party(parties[number % parties.len()]),
        };
        let optics = Optics::new(self.size.0, self.size.1, fps);
        let clip = |number: u32| Clip {
            cast: cast(number as usize),
            seed: self.seed.wrapping_add(number.into()),
            optics,
        };
        (0..self.clips).map(clip).collect()
    }

    fn all_clips(&self) -> Vec<Clip> {
        self.fps.iter().flat_map(|&fps| self.clips_at(fps)).collect()
    }

    fn tuning_for(&self, clip: &Clip, lead_in: bool) -> Tuning {
        self.tuning.over(clip.tuning(lead_in))
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let props = PropRoom::open(args.backdrops.as_deref(), args.faces.as_deref(), args.mesh.as_deref())?;
    if let Some(folder) = &args.write {
        let content = args.excerpt.map_or(Content::Whole { per_frame: args.per_frame }, Content::Excerpt);
        let inputs = [&args.backdrops, &args.faces, &args.mesh].into_iter().flatten().cloned().collect();
        let written = match args.referee.is_empty() || args.excerpt.is_some() {
            true => simulate_write::labelled(folder, &args.all_clips(), &props, content, args.force, inputs),
            false => simulate_write::rounds(folder, &args.all_clips(), &props, args.force),
        };
        return written.with_context(|| format!("cannot write clips to {}", folder.display()));
    }
    let models = args.model.load()?;
    if args.tracks {
        return print_tracks(&args, &props, &models);
    }
    if let Some(file) = &args.from_tracks {
        return score_tracks(&args, file, &models);
    }
    for &fps in &args.fps {
        let clips = args.clips_at(fps);
        if !args.referee.is_empty() {
            simulate_referee::score(
                &clips,
                &props,
                (&models, args.tuning.over(Tuning::default())),
                args.output,
            )?;
            continue;
        }
        let trials = map_on_all_cores(&clips, |clip| {
            let mut animation = props.stage(clip)?;
            let pipeline = Pipeline::new(&models, args.tuning_for(clip, animation.script().has_lead_in()));
            let events = Trial::play(&mut animation, pipeline, |_| {});
            Ok(Trial::split(*clip, animation.script().wind_ups(), &events))
        });
        let trials = trials.into_iter().collect::<anyhow::Result<Vec<_>>>()?;
        report(&trials.into_iter().flatten().collect::<Vec<_>>(), fps, args.output)?;
    }
    Ok(())
}

/// Each clip's header is its label.
fn print_tracks(args: &Args, props: &PropRoom, models: &Models) -> anyhow::Result<()> {
    // A few at a time, so that memory does not grow with their number.
    for clips in args.all_clips().chunks(64) {
        let texts = map_on_all_cores(clips, |clip| -> anyhow::Result<_> {
            let (mut animation, mut samples) = (props.stage(clip)?, Vec::new());
            let pipeline = Pipeline::new(models, args.tuning_for(clip, animation.script().has_lead_in()));
            Trial::play(&mut animation, pipeline, |new| samples.extend_from_slice(new));
            let mut label = animation.label();
            (label["clip"], label["frames"]) =
                (json!(clip), animation.label_frames(0..animation.frames(), Detail::Boxes));
            Ok(tracks::text(label, models, &samples))
        });
        texts.into_iter().try_for_each(|text| output::line(text?))?;
    }
    Ok(())
}

fn score_tracks(args: &Args, file: &Path, models: &Models) -> anyhow::Result<()> {
    #[derive(Deserialize)]
    struct Header {
        clip: Clip,
        wind_ups: Vec<WindUp>,
        lead_in: bool,
    }
    let mut trials = Vec::new();
    tracks::read(file, |header, samples| {
        let Header { clip, wind_ups, lead_in } = serde_json::from_value(header).map_err(|_| {
            UsageError(format!(
                "{} is not from `simulate --tracks`; play it with `tracks --play`",
                file.display()
            ))
        })?;
        // The robot plays one person, so a party's rounds have no score.
        if matches!(clip.cast, Cast::Kind(_)) {
            let events = tracks::play(samples, models, args.tuning_for(&clip, lead_in), &[], |_, _| {});
            trials.extend(Trial::split(clip, &wind_ups, &events));
        }
        Ok(())
    })?;
    trials.sort_by(|a, b| a.clip.optics.fps.total_cmp(&b.clip.optics.fps));
    let mut rates = trials.chunk_by(|a, b| a.clip.optics.fps == b.clip.optics.fps);
    rates.try_for_each(|same_rate| report(same_rate, same_rate[0].clip.optics.fps, args.output))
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
        games: &'a Games,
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
        let shares = [figures.right, figures.clean, figures.judged, games.won, games.on_time]
            .map(|share| cell(share, 3))
            .concat();
        let leads = [figures.lead_ms, figures.rock_lead_ms].map(|lead| cell(lead, 0)).concat();
        let text = format!("{kind:20}{:7}{shares}{leads}{moves:7}", figures.clips);
        output.print(&Line::Simulation { fps, kind: &kind, figures, moves, games: &games }, text)?;
    }
    Ok(())
}

fn describe_miss(trial: &Trial, fault: &str) -> String {
    let Clip { cast, seed, optics } = trial.clip;
    let thrown =
        trial.thrown.map_or("nothing".into(), |thrown| format!("{}@{}", thrown.shape, thrown.formed_ms));
    let events = trial.events.iter().map(|event| match event {
        Event::Command(command) => format!(" {}@{:.0}", command.pose, command.t_ms),
        Event::Round(round) => format!(" [judged {}@{:.0}]", round.human, round.t_ms),
    });
    format!(
        "--kind {cast} --seed {seed} --fps {}: {fault}; threw {thrown}; sent{}",
        optics.fps,
        events.collect::<String>()
    )
}

pub(super) fn picture_size(text: &str) -> Result<(usize, usize), String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (64..=4096).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| side(width).zip(side(height)));
    size.ok_or_else(|| "give a size such as 320x240, with sides from 64 to 4096".into())
}
