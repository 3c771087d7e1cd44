//! `roshambot simulate --write`: rendered clips as files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use roshambot_render::Detail;
use serde_json::json;

use crate::cli::output;
use crate::eval::map_on_all_cores;
use crate::outfile::{self, Force, Outputs, start_of};
use crate::simulation::{Cast, PropRoom, Scenario};

const RENDERED: outfile::Kind = outfile::Kind {
    name: "a rendered clip",
    is_in: |path| start_of(path).lines().next().is_some_and(|line| line.contains(":1000 Ip A1:1 C")),
};

#[derive(clap::Args)]
pub(super) struct WriteArgs {
    /// Write the clips and their labels.jsonl to this folder instead of scoring them; a pixel takes 1.5 bytes
    #[arg(id = "write", long = "write", value_name = "DIR")]
    pub folder: Option<PathBuf>,
    /// Also label each written frame with the hand's box and finger curls
    #[arg(long, requires = "write")]
    per_frame: bool,
    /// Write only this many frames of each clip, with every hand's landmarks, to train the finder and the reader on
    #[arg(long, value_name = "FRAMES", requires = "write", conflicts_with = "per_frame", value_parser = clap::value_parser!(u64).range(1..))]
    excerpt: Option<u64>,
    #[command(flatten)]
    force: Force,
}

/// It replaces none of the `inputs`.
pub(super) fn run(
    args: &WriteArgs,
    folder: &Path,
    clips: &[Scenario],
    props: &PropRoom,
    inputs: Vec<PathBuf>,
) -> anyhow::Result<()> {
    let is_for_referee = clips.iter().any(|clip| matches!(clip.cast, Cast::Party(_)));
    let written = match is_for_referee && args.excerpt.is_none() {
        true => rounds(folder, clips, props, args.force),
        false => labelled(args, folder, clips, props, inputs),
    };
    written.with_context(|| format!("cannot write clips to {}", folder.display()))
}

/// Writes clips with their `labels.jsonl`.
fn labelled(
    args: &WriteArgs,
    folder: &Path,
    clips: &[Scenario],
    props: &PropRoom,
    inputs: Vec<PathBuf>,
) -> anyhow::Result<()> {
    const LABELS: outfile::Kind = outfile::Kind { name: "empty", is_in: |_| false };
    let mut outputs = Outputs::new(args.force, inputs);
    let labels = folder.join("labels.jsonl");
    // Replacing the labels would orphan the clips that they list.
    anyhow::ensure!(
        args.force.force || start_of(&labels).is_empty(),
        "it already has a labels.jsonl; choose another folder, or give --force"
    );
    fs::create_dir_all(folder)?;
    let labels = outputs.claim(&labels, LABELS)?;
    let claim = |clip: &Scenario| Ok((*clip, outputs.claim(&folder.join(clip.file_name()), RENDERED)?));
    let files = clips.iter().map(claim).collect::<anyhow::Result<Vec<_>>>()?;
    let rows = map_on_all_cores(&files, |(clip, file)| -> anyhow::Result<_> {
        let mut animation = props.stage(clip)?;
        let mut label = animation.label();
        let mut frames = 0..animation.frames();
        if let Some(length) = args.excerpt {
            frames = animation.excerpt(length);
            let hands = animation.label_frames(frames.clone(), Detail::Landmarks);
            label =
                json!({"kind": "unknown", "fps": label["fps"], "person": label["person"], "frames": hands});
        } else if args.per_frame {
            label["hands"] = animation.label_player();
            label["frames"] = animation.label_frames(frames.clone(), Detail::Landmarks);
        }
        label["file"] = json!(clip.file_name());
        file.write(|out| Ok(animation.write_y4m(frames, out)?))?;
        Ok(label.to_string())
    });
    labels.write(|out| rows.into_iter().try_for_each(|row| Ok(writeln!(out, "{}", row?)?)))?;
    output::message(format_args!("Wrote {} clips and labels.jsonl to {}", clips.len(), folder.display()));
    Ok(())
}

/// Writes rounds for the referee, and prints what was thrown in each.
fn rounds(folder: &Path, clips: &[Scenario], props: &PropRoom, force: Force) -> anyhow::Result<()> {
    fs::create_dir_all(folder)?;
    for clip in clips {
        let path = folder.join(clip.file_name());
        let mut animation = props.stage(clip)?;
        let file = Outputs::new(force, []).claim(&path, RENDERED)?;
        file.write(|out| Ok(animation.write_y4m(0..animation.frames(), out)?))?;
        output::json(&json!({"file": path.to_string_lossy(), "thrown": animation.script().throws()}))?;
    }
    Ok(())
}
