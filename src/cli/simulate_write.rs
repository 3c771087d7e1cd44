//! `roshambot simulate --write`: rendered clips as files.

use std::fs;
use std::path::{Path, PathBuf};

use roshambot_render::Detail;
use serde_json::json;

use super::output;
use crate::eval::map_on_all_cores;
use crate::outfile::{self, Force, Guard, start_of};
use crate::simulation::{Clip, PropRoom};

const RENDERED: outfile::Kind = outfile::Kind {
    name: "a rendered clip",
    is_in: |path| start_of(path).lines().next().is_some_and(|line| line.contains(":1000 Ip A1:1 C")),
};

/// What is written of each clip.
#[derive(Clone, Copy)]
pub(super) enum Content {
    Whole {
        per_frame: bool,
    },
    /// So many frames, with their hands' landmarks.
    Excerpt(u64),
}

/// Writes clips with their `labels.jsonl`. It replaces none of the `inputs`.
pub(super) fn labelled(
    folder: &Path,
    clips: &[Clip],
    props: &PropRoom,
    content: Content,
    force: Force,
    inputs: Vec<PathBuf>,
) -> anyhow::Result<()> {
    const LABELS: outfile::Kind = outfile::Kind { name: "empty", is_in: |_| false };
    let (mut guard, labels) = (Guard::new(force, inputs), folder.join("labels.jsonl"));
    // Replacing the labels would orphan the clips that they list.
    anyhow::ensure!(
        force.force || start_of(&labels).is_empty(),
        "it already has a labels.jsonl; choose another folder, or give --force"
    );
    fs::create_dir_all(folder)?;
    let labels = guard.claim(&labels, LABELS)?;
    let claim = |clip: &Clip| Ok((*clip, guard.claim(&folder.join(clip.file_name()), RENDERED)?));
    let files = clips.iter().map(claim).collect::<anyhow::Result<Vec<_>>>()?;
    let rows = map_on_all_cores(&files, |(clip, file)| -> anyhow::Result<_> {
        let mut animation = props.stage(clip)?;
        let (mut label, mut frames) = (animation.label(), 0..animation.frames());
        match content {
            Content::Whole { per_frame: false } => {}
            Content::Whole { per_frame: true } => {
                label["hands"] = animation.label_player();
                label["frames"] = animation.label_frames(frames.clone(), Detail::Landmarks);
            }
            Content::Excerpt(length) => {
                frames = animation.excerpt(length);
                let hands = animation.label_frames(frames.clone(), Detail::Landmarks);
                label = json!({"kind": "unknown", "fps": label["fps"], "person": label["person"], "frames": hands});
            }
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
pub(super) fn rounds(folder: &Path, clips: &[Clip], props: &PropRoom, force: Force) -> anyhow::Result<()> {
    fs::create_dir_all(folder)?;
    for clip in clips {
        let (path, mut animation) = (folder.join(clip.file_name()), props.stage(clip)?);
        let file = Guard::new(force, []).claim(&path, RENDERED)?;
        file.write(|out| Ok(animation.write_y4m(0..animation.frames(), out)?))?;
        output::json(&json!({"file": path.to_string_lossy(), "thrown": animation.script().throws()}))?;
    }
    Ok(())
}
