//! `roshambot simulate`: renders clips, and scores the robot on them or writes them out.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::ValueEnum;

use super::options::frame_rate;
use crate::render::{Film, Kind, Optics, Script};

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
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let kinds = if args.kind.is_empty() { Kind::value_variants() } else { &args.kind };
    // Three seeds in a row have the three shapes, so each kind gets three at a time.
    let clips: Vec<_> = (0..u64::from(args.clips))
        .map(|clip| (kinds[clip as usize / 3 % kinds.len()], args.seed.wrapping_add(clip)))
        .collect();
    let cameras: Vec<_> = args.fps.iter().map(|&fps| Optics::new(args.size.0, args.size.1, fps)).collect();
    let folder = args.write.context("give --write DIR")?;
    write(&folder, &clips, &cameras).with_context(|| format!("cannot write clips to {}", folder.display()))
}

fn write(folder: &Path, clips: &[(Kind, u64)], cameras: &[Optics]) -> anyhow::Result<()> {
    fs::create_dir_all(folder)?;
    let mut labels = File::create(folder.join("labels.jsonl"))?;
    for &optics in cameras {
        for &(kind, seed) in clips {
            let name = format!("{kind}-{seed}-{}fps.y4m", optics.fps);
            let mut film = Film::new(Script::new(kind, seed), optics, seed);
            film.write_y4m(BufWriter::new(File::create(folder.join(&name))?))?;
            writeln!(labels, "{}", film.label(&name))?;
        }
    }
    Ok(())
}

pub(super) fn picture_size(text: &str) -> Result<(usize, usize), String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (64..=4096).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| side(width).zip(side(height)));
    size.ok_or_else(|| "give a size such as 320x240, with sides from 64 to 4096".into())
}
