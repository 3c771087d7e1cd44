//! `roshambot simulate`: renders clips, and scores the robot on them or writes them out.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::ValueEnum;
use image::ImageFormat;
use serde::Serialize;
use serde_json::json;

use super::options::{ModelOptions, TuningOptions, frame_rate};
use super::output::{self, Output};
use super::simulate_referee;
use crate::eval::{Figures, map_on_all_cores, moves};
use crate::footage::load_photo;
use crate::outfile::{self, Force, Guard, start_of};
use crate::render::{Gathering, Kind, Optics, Party};
use crate::simulation::{Clip, Trial};
use crate::tracks;
use crate::usage_error::UsageError;
use roshambot_core::event::Event;
use roshambot_core::picture::GreyView;
use roshambot_core::tuning::Tuning;

const RENDERED: outfile::Kind = outfile::Kind {
    name: "a rendered clip",
    is_in: |path| start_of(path).lines().next().is_some_and(|line| line.contains(":1000 Ip A1:1 Cmono")),
};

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
    /// Write the clips and their labels.jsonl to this folder instead of scoring them; a pixel takes a byte
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
    /// Also label each written frame with the hand's box and finger curls
    #[arg(long, requires = "write")]
    per_frame: bool,
    /// Print the clips' tracks with the truth about them, to train a forecaster on, instead of scoring them
    #[arg(long, conflicts_with = "write")]
    tracks: bool,
    /// Make the tracks with no pictures, from an imitation of the detector
    #[arg(long, requires = "tracks")]
    imitate: bool,
    /// Score the clips whose tracks are in this file, instead of rendering any
    #[arg(long, value_name = "FILE", conflicts_with_all = ["write", "tracks", "kind", "clips", "seed", "fps", "size"])]
    from_tracks: Option<PathBuf>,
    /// Score the referee on rounds between these parties, with commas between
    #[arg(long, value_name = "PARTY", value_delimiter = ',', ignore_case = true,
        conflicts_with_all = ["kind", "tracks", "from_tracks", "per_frame", "backdrops"])]
    referee: Vec<Party>,
    /// Put every other clip in front of a JPEG photo from this folder
    #[arg(long, value_name = "DIR")]
    backdrops: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    tuning: TuningOptions,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if !args.referee.is_empty() {
        return referee(&args);
    }
    let kinds = if args.kind.is_empty() { Kind::value_variants() } else { &args.kind };
    let clips_at = |fps| -> Vec<Clip> {
        let optics = Optics::new(args.size.0, args.size.1, fps);
        // Three seeds in a row have the three shapes, so each kind gets three at a time.
        let kind = |number: u32| kinds[number as usize / 3 % kinds.len()];
        (0..args.clips)
            .map(|number| Clip { kind: kind(number), seed: args.seed.wrapping_add(number.into()), optics })
            .collect()
    };
    let backdrops = Backdrops::list(args.backdrops.as_deref())?;
    let all_clips = || -> Vec<_> { args.fps.iter().copied().flat_map(clips_at).collect() };
    if let Some(folder) = &args.write {
        return write(folder, &all_clips(), &backdrops, &args)
            .with_context(|| format!("cannot write clips to {}", folder.display()));
    }
    let (models, tuning) = (args.model.load()?, |clip: &Clip| args.tuning.over(clip.tuning()));
    if args.tracks {
        // A few at a time, so that memory does not grow with their number.
        for clips in all_clips().chunks(64) {
            let texts = map_on_all_cores(clips, |clip| -> anyhow::Result<_> {
                let (truth, samples) = match args.imitate {
                    true => clip.imitated_tracks(),
                    false => backdrops.behind(clip, |photo| clip.tracks(photo, &models, tuning(clip)))?,
                };
                Ok(tracks::text(truth, &samples))
            });
            texts.into_iter().try_for_each(|text| output::line(text?))?;
        }
    } else if let Some(file) = &args.from_tracks {
        let mut trials = Vec::new();
        tracks::read(file, |mut header, samples| {
            let clip = serde_json::from_value(header["clip"].take()).map_err(|_| {
                UsageError(format!(
                    "{} is not from `simulate --tracks`; play it with `tracks --play`",
                    file.display()
                ))
            })?;
            trials.extend(Trial::of(clip, &tracks::play(samples, &models, tuning(&clip), |_, _| {})));
            Ok(())
        })?;
        trials.sort_by(|a, b| a.clip.optics.fps.total_cmp(&b.clip.optics.fps));
        for same_rate in trials.chunk_by(|a, b| a.clip.optics.fps == b.clip.optics.fps) {
            report(same_rate, same_rate[0].clip.optics.fps, args.output)?;
        }
    } else {
        for &fps in &args.fps {
            let trials = map_on_all_cores(&clips_at(fps), |&clip| {
                backdrops.behind(&clip, |photo| Trial::run(clip, photo, &models, tuning(&clip)))
            });
            let trials = trials.into_iter().collect::<anyhow::Result<Vec<_>>>()?;
            report(&trials.into_iter().flatten().collect::<Vec<_>>(), fps, args.output)?;
        }
    }
    Ok(())
}

fn referee(args: &Args) -> anyhow::Result<()> {
    let seeds = (0..args.clips).map(|number| args.seed.wrapping_add(number.into()));
    let rounds: Vec<_> = args.referee.iter().copied().cycle().zip(seeds).collect();
    let (models, tuning) = (args.model.load()?, args.tuning.over(Tuning::default()));
    for optics in args.fps.iter().map(|&fps| Optics::new(args.size.0, args.size.1, fps)) {
        let Some(folder) = &args.write else {
            simulate_referee::score(&rounds, optics, (&models, tuning), args.output)?;
            continue;
        };
        fs::create_dir_all(folder).with_context(|| format!("cannot write clips to {}", folder.display()))?;
        for &(party, seed) in &rounds {
            let path = folder.join(format!("{party}-{seed}-{}fps.y4m", optics.fps));
            let mut gathering = Gathering::new(party, seed, optics);
            Guard::new(args.force, []).claim(&path, RENDERED)?.write(|out| Ok(gathering.write_y4m(out)?))?;
            output::json(&json!({"file": path.to_string_lossy(), "thrown": gathering.throws()}))?;
        }
    }
    Ok(())
}

/// Photos of rooms, in the order of their names.
struct Backdrops(Vec<PathBuf>);

impl Backdrops {
    fn list(folder: Option<&Path>) -> anyhow::Result<Self> {
        let Some(folder) = folder else { return Ok(Self(Vec::new())) };
        let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut photos: Vec<PathBuf> =
            entries.with_context(|| format!("cannot list {}", folder.display()))?;
        photos.retain(|path| ImageFormat::from_path(path).is_ok_and(|format| format == ImageFormat::Jpeg));
        anyhow::ensure!(
            !photos.is_empty(),
            "{} holds no JPEG photo; name a folder that does",
            folder.display()
        );
        photos.sort();
        Ok(Self(photos))
    }

    /// Does `work` with the photo that belongs behind `clip`, if one does.
    fn behind<T>(&self, clip: &Clip, work: impl FnOnce(Option<GreyView<'_>>) -> T) -> anyhow::Result<T> {
        let path = self.0.get((clip.seed / 4) as usize % self.0.len().max(1)).filter(|_| clip.seed % 4 < 2);
        let photo =
            path.map(|path| load_photo(path).with_context(|| path.display().to_string())).transpose()?;
        Ok(work(photo.as_ref().map(|photo| photo.view().luma())))
    }
}

fn write(folder: &Path, clips: &[Clip], backdrops: &Backdrops, args: &Args) -> anyhow::Result<()> {
    const LABELS: outfile::Kind = outfile::Kind { name: "empty", is_in: |_| false };
    let (mut guard, labels) = (Guard::new(args.force, args.backdrops.clone()), folder.join("labels.jsonl"));
    // Replacing the labels would orphan the clips that they list.
    anyhow::ensure!(
        args.force.force || start_of(&labels).is_empty(),
        "it already has a labels.jsonl; choose another folder, or give --force"
    );
    fs::create_dir_all(folder)?;
    let labels = guard.claim(&labels, LABELS)?;
    let claim = |clip: &Clip| {
        let name = format!("{}-{}-{}fps.y4m", clip.kind, clip.seed, clip.optics.fps);
        Ok((*clip, guard.claim(&folder.join(&name), RENDERED)?, name))
    };
    let files = clips.iter().map(claim).collect::<anyhow::Result<Vec<_>>>()?;
    let rows = map_on_all_cores(&files, |(clip, file, name)| -> anyhow::Result<_> {
        let mut animation = backdrops.behind(clip, |photo| clip.animation(photo))?;
        file.write(|out| Ok(animation.write_y4m(out)?))?;
        let mut label = animation.label(name);
        if args.per_frame {
            label["hands"] = animation.hands();
        }
        Ok(label.to_string())
    });
    labels.write(|out| rows.into_iter().try_for_each(|row| Ok(writeln!(out, "{}", row?)?)))?;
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
        let moves = group.iter().map(|trial| moves(&trial.events).len()).sum();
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
