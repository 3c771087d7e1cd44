//! `labels.jsonl`: a JSON object a line, which says what a clip or photo shows.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::games::Manner;
use super::judge::Truth;
use crate::text;
use crate::usage_error::UsageError;
use roshambot_core::rules::Seen;

pub(crate) const FILE_NAME: &str = "labels.jsonl";
const CLIP_ENDINGS: [&str; 10] = ["mp4", "mov", "m4v", "mkv", "webm", "avi", "mts", "gif", "y4m", "rec"];
const VERSION: u32 = 1;
const MAX_BYTES: u64 = 64 << 20;

/// A labelled clip or photo.
#[derive(Debug, PartialEq)]
pub(crate) struct Label {
    /// The path from the folder being scored, for display.
    pub name: String,
    pub path: PathBuf,
    /// The labels.jsonl that lists it.
    pub listed_in: PathBuf,
    pub content: Content,
}

impl Label {
    pub fn is_scored(&self) -> bool {
        self.content != Content::Unknown
    }
}

#[derive(Debug, PartialEq)]
pub(crate) enum Content {
    Photo {
        shape: Seen,
        /// The group that it is also counted in.
        set: Option<String>,
    },
    Clip {
        /// In order of time. None means that nobody throws.
        truths: Vec<Truth>,
        /// The true rate, in place of the clip's own times.
        fps: Option<f64>,
        manner: Manner,
    },
    /// Only its hands are labelled, for training.
    Unknown,
}

/// A line as it is written. Other fields are the user's own.
#[derive(Deserialize)]
#[serde(expecting = "a JSON object")]
struct Row {
    version: Option<u32>,
    file: Option<String>,
    kind: Option<String>,
    shape: Option<String>,
    #[serde(rename = "formed_ms")]
    landed_ms: Option<f64>,
    fps: Option<f64>,
    set: Option<String>,
    // Users have fields of their own by these three names, so a value of another type is no error.
    #[serde(default)]
    person: Value,
    #[serde(default)]
    strokes: Value,
    #[serde(default)]
    look: Value,
    #[serde(default)]
    throws: Vec<Row>,
}

/// The labels of `folder` or, if it has none, of the folders directly inside it.
pub(crate) fn load(folder: &Path) -> Result<Vec<Label>> {
    let entries =
        folder.read_dir().with_context(|| format!("cannot open the folder {}", folder.display()))?;
    let mut inner = vec![PathBuf::new()];
    if !folder.join(FILE_NAME).exists() {
        inner = entries.flatten().map(|entry| entry.file_name().into()).collect();
        inner.retain(|inner| folder.join(inner).join(FILE_NAME).exists());
        inner.sort();
    }
    let mut labels = Vec::new();
    for inner in inner {
        let path = folder.join(&inner).join(FILE_NAME);
        labels.extend(read(&path, folder, &inner).with_context(|| format!("cannot use {}", path.display()))?);
    }
    ensure!(
        labels.iter().any(Label::is_scored),
        "there are no labels to score in {}; list its clips in {FILE_NAME}, on lines such as \
         {{\"file\": \"a.mp4\", \"shape\": \"paper\", \"formed_ms\": 1500}}, or make some with `roshambot record`",
        folder.display()
    );
    Ok(labels)
}

/// The clips beside the labelled ones that no label names, and the other files of a labelled one's ending.
pub(crate) fn unlabelled(labels: &[Label]) -> BTreeSet<PathBuf> {
    let known: BTreeSet<_> = labels.iter().map(|label| label.path.as_path()).collect();
    let endings: BTreeSet<_> =
        known.iter().filter_map(|path| ending(path)).chain(CLIP_ENDINGS.map(String::from)).collect();
    let has_frame_folders = known.iter().any(|path| path.is_dir());
    let is_clip = |path: &PathBuf| match path.is_dir() {
        true => has_frame_folders && !known.iter().any(|labelled| labelled.starts_with(path)),
        false => ending(path).is_some_and(|ending| endings.contains(&ending)),
    };
    let listed = labels.iter().flat_map(|label| [&label.path, &label.listed_in]);
    let folders: BTreeSet<_> = listed.filter_map(|path| path.parent()).collect();
    let entries = folders.into_iter().flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
    let shown = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    shown.map(|entry| entry.path()).filter(|path| !known.contains(path.as_path())).filter(is_clip).collect()
}

pub(crate) fn has_clip_ending(path: &Path) -> bool {
    ending(path).is_some_and(|ending| CLIP_ENDINGS.contains(&ending.as_str()))
}

fn ending(path: &Path) -> Option<String> {
    Some(path.extension()?.to_str()?.to_lowercase())
}

fn read(path: &Path, folder: &Path, inner: &Path) -> Result<Vec<Label>> {
    let text = text::read(path, MAX_BYTES, "the labels of one folder")?;
    let label = |(file, content): (String, Content)| {
        let relative = inner.join(file);
        Label {
            name: relative.display().to_string(),
            path: folder.join(relative),
            listed_in: path.to_owned(),
            content,
        }
    };
    Ok(parse(&text)?.into_iter().map(label).collect())
}

/// Also takes what editors and scripts make of the format: objects that span lines, one array of them,
/// and lines of comment.
fn parse(text: &str) -> Result<Vec<(String, Content)>, UsageError> {
    let is_comment = |line: &str| ["#", "//", "```"].iter().any(|mark| line.trim_start().starts_with(mark));
    let text: String =
        text.split_inclusive('\n').map(|line| if is_comment(line) { "\n" } else { line }).collect();
    let not_json = |error| UsageError(format!("{error}; write one JSON object a line"));
    if text.trim_start().starts_with('[') {
        let rows: Vec<Row> = serde_json::from_str(&text).map_err(not_json)?;
        let checked = |(number, row): (usize, Row)| {
            row.checked().map_err(|problem| UsageError(format!("entry {number}: {problem}")))
        };
        return (1..).zip(rows).map(checked).collect();
    }
    let mut rows = serde_json::Deserializer::from_str(&text).into_iter::<Row>();
    let mut labels = Vec::new();
    while let Some(row) = rows.next() {
        let line = || text[..rows.byte_offset()].lines().count();
        labels.push(
            row.map_err(not_json)?
                .checked()
                .map_err(|problem| UsageError(format!("line {}: {problem}", line())))?,
        );
    }
    Ok(labels)
}

impl Row {
    fn checked(self) -> Result<(String, Content), String> {
        if let Some(version) = self.version.filter(|&version| version > VERSION) {
            return Err(format!("version {version} is newer than this program reads; update roshambot"));
        }
        // Labels written on Windows should work elsewhere.
        let file = self
            .file
            .as_ref()
            .filter(|file| !file.is_empty())
            .ok_or("\"file\" is missing")?
            .replace('\\', "/");
        if self.fps.is_some_and(|fps| !(1.0..=10_000.0).contains(&fps)) {
            return Err("\"fps\" must be from 1 to 10000".into());
        }
        let is_photo = self.landed_ms.is_none() && image::ImageFormat::from_path(&file).is_ok();
        let kind = self.kind.as_deref().unwrap_or(if is_photo { "photo" } else { "throw" });
        let mut truths = match kind.trim().to_lowercase().as_str() {
            "photo" => return Ok((file, Content::Photo { shape: self.seen()?, set: self.set })),
            "unknown" => return Ok((file, Content::Unknown)),
            "throw" => vec![self.truth(true)?],
            "opening" => vec![self.truth(false)?],
            "series" if self.throws.is_empty() => return Err("a series needs a list of \"throws\"".into()),
            "series" => self.throws.iter().map(|throw| throw.truth(true)).collect::<Result<_, _>>()?,
            "idle" => Vec::new(),
            _ => {
                return Err(format!(
                    "{kind:?} is not a kind; use throw, opening, series, idle, photo or unknown"
                ));
            }
        };
        truths.sort_by(|a, b| a.landed_ms.total_cmp(&b.landed_ms));
        Ok((file, Content::Clip { truths, fps: self.fps, manner: self.manner() }))
    }

    fn manner(&self) -> Manner {
        let person =
            self.person.as_str().map(String::from).or(self.person.as_number().map(ToString::to_string));
        let lacks_wind_up = self.strokes.as_f64().is_some_and(|strokes| strokes < 2.0);
        Manner { person, lacks_wind_up, is_cartoon: self.look == "cartoon" }
    }

    fn seen(&self) -> Result<Seen, String> {
        let word = self.shape.as_deref().ok_or("\"shape\" is missing")?;
        let seen = Seen::ALL.into_iter().find(|seen| word.trim().eq_ignore_ascii_case(seen.name()));
        seen.ok_or_else(|| {
            format!("{word:?} is not a shape; use rock, paper or scissors, or for a photo other or none")
        })
    }

    fn truth(&self, is_throw: bool) -> Result<Truth, String> {
        let shape =
            self.seen()?.shape().ok_or("a clip shows rock, paper or scissors, or is of the kind \"idle\"")?;
        let landed_ms = self.landed_ms.filter(|&time| time >= 0.0);
        let landed_ms =
            landed_ms.ok_or("give \"formed_ms\": when the throw lands, counted from the first frame")?;
        Ok(Truth { shape, landed_ms, is_throw })
    }
}

/// Parses arbitrary bytes.
#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz(data: &[u8]) {
    for (file, content) in parse(&text::decode(data)).unwrap_or_default() {
        assert!(!file.is_empty());
        if let Content::Clip { truths, .. } = content {
            assert!(truths.iter().all(|truth| truth.landed_ms >= 0.0));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use roshambot_core::rules::Shape;

    const SAMPLE: &str = include_str!("../../fixtures/formats/labels-v1.jsonl");

    #[test]
    fn the_stored_sample_has_every_kind() {
        let truth = |shape, landed_ms, is_throw| Truth { shape, landed_ms, is_throw };
        let clip =
            |truths: &[Truth], fps| Content::Clip { truths: truths.to_vec(), fps, manner: Manner::default() };
        let contents: Vec<_> = parse(SAMPLE).unwrap().into_iter().map(|(_, content)| content).collect();
        assert_eq!(
            contents,
            [
                clip(&[truth(Shape::Paper, 1533.0, true)], None),
                clip(&[truth(Shape::Scissors, 567.0, false)], Some(120.0)),
                clip(&[truth(Shape::Rock, 1500.0, true), truth(Shape::Paper, 4100.0, true)], None),
                clip(&[], None),
                Content::Photo { shape: Seen::Rock, set: Some("phone".into()) },
            ]
        );
    }

    #[test]
    fn an_array_with_comments_means_the_same() {
        let array = format!("# the hall\n[\n{}\n]", SAMPLE.trim_end().replace('\n', ",\n  // next\n"));
        assert_eq!(parse(&array).unwrap(), parse(SAMPLE).unwrap());
    }

    #[test]
    fn a_bad_row_is_named_by_its_line() {
        for (row, named) in [
            (r#"{"file": "a.mp4", "shape": "rock"}"#, "line 7: give \"formed_ms\""),
            (r#"{"file": "a.jpg", "shape": "lizard"}"#, "line 7: \"lizard\" is not a shape"),
            (r#"{"file": "a.mp4", "kind": "wave"}"#, "line 7: \"wave\" is not a kind"),
            (r#"{"version": 2}"#, "line 7: version 2 is newer"),
            (r#"{"shape": "rock"}"#, "line 7: \"file\" is missing"),
            ("a.mp4,rock", "line 7 column 1"),
        ] {
            let error = parse(&format!("{SAMPLE}\n{row}\n")).unwrap_err().0;
            assert!(error.contains(named), "{error}");
        }
    }

    #[test]
    fn damaged_labels_never_panic() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let mut bytes = SAMPLE.as_bytes().to_vec();
            bytes[random.usize(..SAMPLE.len())] = random.u8(..);
            fuzz(&bytes[..random.usize(SAMPLE.len() / 2..=SAMPLE.len())]);
        }
    }
}
