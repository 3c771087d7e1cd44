//! `roshambot classify`: the shape in each photo.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::options::ModelOptions;
use super::output::{self, Output};
use crate::console::say;
use crate::footage::darkness::{NEARLY_BLACK, is_nearly_black};
use crate::footage::load_photo;
use roshambot_core::detector::{Classification, Classifier};
use roshambot_core::rules::Seen;

#[derive(clap::Args)]
pub struct Args {
    /// Photos: JPEG, PNG, WebP, BMP, PNM or TIFF
    #[arg(value_name = "IMAGE", required = true)]
    images: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    model: ModelOptions,
}

#[derive(Serialize)]
struct Reading<'a> {
    file: &'a str,
    shape: Seen,
    confidence: f32,
    #[serde(rename = "box")]
    hand: Option<[u32; 4]>,
}

#[derive(Serialize)]
struct Failure<'a> {
    file: &'a str,
    error: String,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut classifier = Classifier::new(&args.model.load()?);
    let mut failures = 0;
    for path in &args.images {
        match load_photo(path) {
            Ok(photo) => {
                if is_nearly_black(photo.view().luma()) {
                    say(format_args!("{}: {NEARLY_BLACK}; take it with more light", path.display()));
                }
                let classification = classifier.classify(photo.view());
                print(args.output, path, classification, [photo.view().width(), photo.view().height()])?;
            }
            Err(error) => {
                failures += 1;
                let error = format!("{error:#}");
                if args.output.json {
                    output::json(&Failure { file: &path.to_string_lossy(), error })?;
                } else {
                    say(error);
                }
            }
        }
    }
    anyhow::ensure!(failures == 0, "{failures} of {} files could not be read", args.images.len());
    Ok(())
}

fn print(
    output: Output,
    path: &Path,
    classification: Classification,
    [width, height]: [usize; 2],
) -> anyhow::Result<()> {
    let Classification { seen: shape, confidence, hand } = classification;
    let pixel = |place: f32, side: usize| place.round().clamp(0.0, side as f32) as u32;
    let hand = hand.map(|hand| {
        [pixel(hand.x0, width), pixel(hand.y0, height), pixel(hand.x1, width), pixel(hand.y1, height)]
    });
    let file = &path.to_string_lossy();
    let place = hand.map_or(String::new(), |[x0, y0, x1, y1]| format!(" from {x0},{y0} to {x1},{y1}"));
    let reading = Reading { file, shape, confidence: (confidence * 1000.0).round() / 1000.0, hand };
    output.print(&reading, format!("{file}: {shape} ({:.0}%){place}", confidence * 100.0))
}
