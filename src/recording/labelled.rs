//! A folder of prompted throws, laid out for `eval` and for the trainer.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use encoding_rs::UTF_8;
use serde::Serialize;
use serde_json::json;

use super::jpeg;
use super::prompted::{Landing, PromptedThrow, Still};
use super::stretches::{stretch_name, stretches_in};
use crate::outfile::{Force, Kind, Outputs};
use roshambot_core::colour::ColourView;
use roshambot_core::rules::{Seen, Shape};
use roshambot_host::outfile::replace_privately;
use roshambot_host::private;

/// The trainer balances its sets by the folder that a photo is in.
const SET: &str = "venue";

/// Rows can be added neither to an array of labels nor to UTF-16.
const LABELS: Kind = Kind {
    name: "a file of labels in UTF-8, one to a line",
    is_in: |path| {
        let bytes = fs::read(path).unwrap_or_default();
        let text = UTF_8.decode_with_bom_removal(&bytes).0;
        text.contains("\"file\"") && !text.trim_start().starts_with('[')
    },
};

/// A row of labels.jsonl.
#[derive(Debug, Serialize)]
pub(crate) struct ClipLabel {
    pub file: String,
    kind: &'static str,
    shape: Shape,
    onset_ms: Option<f64>,
    #[serde(rename = "formed_ms")]
    landed_ms: f64,
    timed_by: &'static str,
    fps: f64,
    person: String,
    /// What the model read in the held shape: what was asked for, or no shape.
    pub seen: Seen,
}

pub(crate) struct LabelledSet {
    folder: PathBuf,
    person: String,
}

impl LabelledSet {
    /// Adds to whatever `folder` holds.
    pub fn open(folder: &Path, person: &str, force: Force) -> anyhow::Result<Self> {
        let mut outputs = Outputs::new(force, []);
        for name in ["labels.jsonl", "train/labels.jsonl"] {
            outputs.allow(&folder.join(name), LABELS)?;
        }
        Ok(Self { folder: folder.to_owned(), person: person.to_owned() })
    }

    /// The number of the newest clip.
    pub fn newest_clip(&self) -> Option<u64> {
        stretches_in(&self.folder).ok()?.last().map(|&(number, _)| number)
    }

    /// Deletes a clip that gets no label.
    pub fn discard(&self, clip: u64) {
        // Left behind, it would only take up room.
        let _ = fs::remove_file(self.folder.join(stretch_name(clip)));
    }

    /// Stores a picture of the scene with no hand in it.
    pub fn add_background(&self, picture: ColourView<'_>) -> anyhow::Result<()> {
        let paths = (1_u64..).map(|number| self.folder.join(format!("backgrounds/{SET}/{number:06}.jpg")));
        paths.filter(|path| !path.exists()).take(1).try_for_each(|path| save_jpeg(&path, picture))
    }

    /// Labels a clip and stores its stills. The inner error says why the throw has to be made again.
    pub fn add(&self, clip: u64, throw: &PromptedThrow) -> anyhow::Result<Result<ClipLabel, &'static str>> {
        let Landing { ms, timed_by } = match throw.landing() {
            Ok(landing) => landing,
            Err(reason) => return Ok(Err(reason)),
        };
        // Each file is written before the row that names it, so that a kill leaves a set that can be read.
        for (number, Still { picture, hand, .. }) in throw.stills.iter().enumerate() {
            let picture = picture.view();
            let file = format!("{SET}/{clip:06}-{number}.jpg");
            save_jpeg(&self.folder.join("train").join(&file), picture)?;
            let rounded = |edge: f32| (f64::from(edge) * 1000.0).round().clamp(0.0, 1000.0) / 1000.0;
            let fractions =
                hand.map(|hand| hand.in_fractions(picture.width(), picture.height()).edges().map(rounded));
            let row =
                json!({"file": file, "marks": [{"label": throw.shape, "box": fractions}], "landmarks": []});
            append(&self.folder.join("train/labels.jsonl"), &row)?;
        }
        let label = ClipLabel {
            file: stretch_name(clip),
            kind: "throw",
            shape: throw.shape,
            onset_ms: None,
            landed_ms: ms.round(),
            timed_by,
            fps: throw.fps(),
            person: self.person.clone(),
            seen: throw.seen,
        };
        append(&self.folder.join("labels.jsonl"), &label)?;
        Ok(Ok(label))
    }
}

fn save_jpeg(path: &Path, picture: ColourView<'_>) -> anyhow::Result<()> {
    let bytes = jpeg::encode(picture)?;
    replace_privately(path, &bytes).with_context(|| format!("cannot write {}", path.display()))
}

/// Adds a whole line or nothing, even after an editor has dropped the last line end.
fn append(path: &Path, row: &impl Serialize) -> anyhow::Result<()> {
    let before = fs::read(path).unwrap_or_default();
    let start = if before.last().is_some_and(|&last| last != b'\n') { "\n" } else { "" };
    let line = format!("{start}{}\n", serde_json::to_string(row)?);
    let appended = private::file_options().append(true).create(true).open(path).and_then(|mut file| {
        let length = file.metadata()?.len();
        file.write_all(line.as_bytes()).inspect_err(|_| drop(file.set_len(length)))
    });
    appended.with_context(|| format!("cannot write {}", path.display()))
}
