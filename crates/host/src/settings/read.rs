//! From the text of roshambot.toml to settings, checking every key and value.

use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::Context;
use serde::Deserialize;
use toml::de::{DeTable, Deserializer};

use super::hand;
use super::place::{Number, Place, Result};
use super::values::{AGES, Settings, age_of_days};
use crate::text::{self, UNREAD};
use crate::usage_error::UsageError;
use roshambot_core::tuning::Tuning;
use roshambot_hands::HandKind;

pub const FILE_NAME: &str = "roshambot.toml";
pub(super) const VERSION: i64 = 1;
/// Every kind of hand together takes a tenth of this.
const MAX_BYTES: u64 = 64 * 1024;

/// It is read first, since a newer file may have keys that are unknown here.
#[derive(Deserialize)]
struct Versioned {
    version: Option<Number>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: Option<Number>,
    camera: Option<Camera>,
    hand: Option<String>,
    mode: Option<String>,
    certainty: Option<Number>,
    play_area: Option<Vec<Number>>,
    strokes: Option<Number>,
    lead_in: Option<bool>,
    record_max_mb: Option<Number>,
    record_max_days: Option<Number>,
    #[serde(default)]
    hands: toml::Table,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a camera's number, or its path or URL in quotes")]
enum Camera {
    Index(u64),
    Name(String),
}

/// `None` if there is no such file.
pub(super) fn read_text(path: &Path) -> anyhow::Result<Option<String>> {
    match text::read(path, MAX_BYTES, "a settings file") {
        Err(error) if error.downcast_ref::<io::Error>().is_some_and(is_absence) => Ok(None),
        text => text
            .map(|text| Some(with_plain_spaces(text)))
            .with_context(|| format!("cannot read the settings file {}", path.display())),
    }
}

/// Text pasted from a web page has no-break spaces, which TOML refuses. Windows saves one as an unread byte.
fn with_plain_spaces(text: String) -> String {
    let plain =
        |text: String, space| text.replace(&format!("{space}="), " =").replace(&format!("={space}"), "= ");
    ['\u{A0}', UNREAD].into_iter().fold(text, plain)
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

pub(super) fn parse(text: &str, path: &Path) -> Result<Settings> {
    parse_over(Settings::default(), text, path)
}

/// Each key of `text` takes the place of its value in `settings`.
pub(super) fn parse_over(mut settings: Settings, text: &str, path: &Path) -> Result<Settings> {
    let document = DeTable::parse(text).map_err(|error| {
        let hint = "text goes in straight quotes (single ones around backslashes), and decimals take a point";
        UsageError(format!("{}: {error}{hint}", path.display()))
    })?;
    let top = Place::top(path, text, document.get_ref());
    let Versioned { version } = top.read(Deserializer::from(document.clone()))?;
    match version.map_or(Some(VERSION), Number::whole) {
        Some(1..=VERSION) => {}
        None | Some(..1) => return Err(top.at("version").must_be("a whole number such as 1")),
        Some(newer) => {
            let problem = format!("is {newer}, but this roshambot reads {VERSION}; update it");
            return Err(top.at("version").error(problem));
        }
    }

    let file: File = top.read(Deserializer::from(document.clone()))?;
    settings.tuning = read_tuning(&top, &file, settings.tuning)?;
    if let Some(megabytes) = file.record_max_mb {
        settings.record_max_mb = Some(top.at("record_max_mb").within(megabytes, &(1..=u32::MAX))?);
    }
    if let Some(days) = file.record_max_days {
        let age = age_of_days(days.get()).ok_or_else(|| top.at("record_max_days").must_be(AGES))?;
        settings.record_max_age = Some(age);
    }
    if let Some(camera) = file.camera {
        settings.camera = Some(read_camera(&top.at("camera"), camera)?);
    }
    if let Some(hand) = file.hand {
        let place = top.at("hand");
        let spec = place.legible(&hand)?.parse();
        settings.hand = spec.map_err(|error| place.error(format!("is wrong: {error}")))?;
    }
    for (name, table) in file.hands {
        let place = top.at("hands").at(&name);
        let unknown = || place.not_one_of(&Vec::from_iter(HandKind::all().map(HandKind::name)));
        let kind = HandKind::all().find(|kind| kind.name() == name).ok_or_else(unknown)?;
        settings.hands.insert(kind, hand::read(&place, table, kind, settings.calibration(kind))?);
    }
    Ok(settings)
}

fn read_camera(place: &Place, camera: Camera) -> Result<String> {
    match camera {
        Camera::Index(index) => Ok(index.to_string()),
        Camera::Name(name) if name.trim().is_empty() => Err(place.must_be("a camera's number, path or URL")),
        Camera::Name(name) => Ok(place.legible(name.trim())?.into()),
    }
}

fn read_tuning(top: &Place, file: &File, mut tuning: Tuning) -> Result<Tuning> {
    if let Some(mode) = &file.mode {
        tuning.mode = top.at("mode").read(toml::Value::from(mode.trim().to_lowercase()))?;
    }
    if let Some(certainty) = file.certainty {
        let tuned = tuning.with_certainty(certainty.get() as f32);
        tuning = tuned.map_err(|_| top.at("certainty").must_be("a number from 0 to 1"))?;
    }
    if let Some(edges) = &file.play_area {
        let edges: Vec<_> = edges.iter().map(|edge| edge.get() as f32).collect();
        let tuned = edges.try_into().ok().and_then(|edges| tuning.with_play_area(edges).ok());
        let expected = "[left, top, right, bottom] in fractions of the picture, such as [0.5, 0, 1, 1]";
        tuning = tuned.ok_or_else(|| top.at("play_area").must_be(expected))?;
    }
    if let Some(strokes) = file.strokes {
        let tuned = strokes.whole().and_then(|strokes| tuning.with_strokes(strokes).ok());
        tuning = tuned.ok_or_else(|| top.at("strokes").must_be("a whole number from 2 to 6"))?;
    }
    tuning.lead_in = file.lead_in.unwrap_or(tuning.lead_in);
    Ok(tuning)
}

/// Reads `data` as settings. Whatever is accepted must keep every pose within the mechanism.
#[cfg(any(test, fuzzing))]
pub fn fuzz(data: &[u8]) {
    let Ok(settings) = parse(&text::decode(data), Path::new(FILE_NAME)) else { return };
    for joint in settings.hands.values().flat_map(|calibration| &calibration.joints) {
        let (low, high) = joint.limits();
        assert!(joint.range.0 <= low && (low..=high).contains(&joint.ready) && high <= joint.range.1);
    }
    for servo in settings.hands.values().filter_map(|calibration| calibration.wrist) {
        let (low, high) = servo.limits();
        assert!(servo.range.0 <= low && low < high && high <= servo.range.1);
    }
}
