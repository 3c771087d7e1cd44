//! From the text of roshambot.toml to settings, checking every key and value.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::Duration;

use anyhow::Context;
use clap::ValueEnum;
use toml_edit::{Document, Item};

use super::custom;
use super::table::{Result, Table, number, whole};
use super::values::Settings;
use crate::text::{self, UNREAD};
use crate::usage_error::UsageError;
use roshambot_core::rules::Mode;
use roshambot_core::tuning::Tuning;
use roshambot_hands::{Calibration, CustomBytes, HandKind, HandSpec, Joint, Make, TRAVEL_MS};

pub(crate) const FILE_NAME: &str = "roshambot.toml";
pub(super) const VERSION: i64 = 1;
/// Every kind of hand together takes a tenth of this.
const MAX_BYTES: u64 = 64 * 1024;

/// `None` if there is no such file.
pub(super) fn read_text(path: &Path) -> anyhow::Result<Option<String>> {
    match text::read(path, MAX_BYTES, "a settings file") {
        Err(error) if error.downcast_ref::<io::Error>().is_some_and(is_absence) => Ok(None),
        text => text.map(Some).with_context(|| format!("cannot read the settings file {}", path.display())),
    }
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

pub(super) fn parse(text: &str, path: &Path) -> Result<Settings> {
    parse_over(Settings::default(), text, path)
}

/// Each key of `text` takes the place of its value in `settings`.
pub(super) fn parse_over(mut settings: Settings, text: &str, path: &Path) -> Result<Settings> {
    // Text pasted from a web page has spaces that look plain and that TOML refuses.
    let plain =
        |text: String, space| text.replace(&format!("{space}="), " =").replace(&format!("={space}"), "= ");
    let text = &['\u{A0}', UNREAD].into_iter().fold(text.to_owned(), plain);
    let document = Document::parse(text.as_str()).map_err(|error| {
        let hint = "text goes in straight quotes (single ones around backslashes), and decimals take a point";
        UsageError(format!("{}: {error}{hint}", path.display()))
    })?;
    let mut root = Table::root(document.as_table(), text, path);
    let version = root.get("version", "a whole number without quotes, such as 1", |item| {
        item.as_integer().filter(|version| *version >= 1)
    })?;
    if let Some(newer) = version.filter(|version| *version > VERSION) {
        return Err(
            root.error("version", format!("is {newer}, but this roshambot reads {VERSION}; update it"))
        );
    }

    let source = |item: &Item| match item.as_integer() {
        Some(index) => (index >= 0).then(|| index.to_string()),
        None => item.as_str().map(str::trim).filter(|source| !source.is_empty()).map(str::to_owned),
    };
    let camera = root.get("camera", "a camera's number, or its path or URL in quotes", source)?;
    let hand = root.get("hand", "\"KIND\" or \"KIND:PORT\"", Item::as_str)?.map(str::parse::<HandSpec>);
    let hand = hand.transpose().map_err(|error| root.error("hand", format!("is wrong: {error}")))?;
    settings.camera = camera.or(settings.camera);
    settings.hand = hand.unwrap_or(settings.hand);
    settings.tuning = tuning(&mut root, settings.tuning)?;

    if let Some(mut hands) = root.table("hands")? {
        for kind in HandKind::ALL {
            if let Some(table) = hands.table(kind.name())? {
                let hand = calibration(table, settings.calibration(kind))?;
                if let Some(shape) =
                    hand.custom.missing_shape().filter(|_| hand.custom != CustomBytes::default())
                {
                    let problem =
                        format!("has no bytes for `{shape}`; rock, paper and scissors each need some");
                    return Err(hands.error(kind.name(), problem));
                }
                settings.hands.insert(kind, hand);
            }
        }
        hands.finish()?;
    }
    root.finish()?;
    Ok(settings)
}

fn four_numbers(item: &Item) -> Option<[f32; 4]> {
    let numbers = item.as_array()?.iter().map(|value| Some(number(&Item::Value(value.clone()))? as f32));
    numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn tuning(root: &mut Table, mut tuning: Tuning) -> Result<Tuning> {
    let mode = |item: &Item| Mode::from_str(item.as_str()?.trim(), true).ok();
    tuning.mode = root.get("mode", "\"throw\", \"react\" or \"fair\"", mode)?.unwrap_or(tuning.mode);
    let certain = |item| tuning.with_certainty(number(item)? as f32).ok();
    tuning = root.get("certainty", "a number from 0 to 1", certain)?.unwrap_or(tuning);
    let area = "[left, top, right, bottom] in shares of the picture, such as [0.5, 0, 1, 1]";
    tuning = root
        .get("play_area", area, |item| tuning.with_play_area(four_numbers(item)?).ok())?
        .unwrap_or(tuning);
    let counted = |item| tuning.with_strokes(whole(item)?.try_into().ok()?).ok();
    tuning = root.get("strokes", "a whole number from 2 to 6", counted)?.unwrap_or(tuning);
    tuning.lead_in = root.switch("lead_in")?.unwrap_or(tuning.lead_in);
    Ok(tuning)
}

fn calibration(mut table: Table, mut hand: Calibration) -> Result<Calibration> {
    let kind = hand.make.kind;
    match table.switch("calibrated")? {
        Some(true) => hand.mark_calibrated(),
        Some(false) => (hand.calibrated, hand.travel) = (false, Calibration::preset(kind).travel),
        None => {}
    }
    hand.travel = table.integer("travel_ms", TRAVEL_MS)?.map_or(hand.travel, Duration::from_millis);
    hand.baud = table.integer("baud", 4800..=4_500_000)?.unwrap_or(hand.baud);
    if kind != HandKind::Dextra {
        hand.relax_after =
            table.integer("relax_after_s", 0..=3600)?.map_or(hand.relax_after, Duration::from_secs);
    }
    if !hand.joints.is_empty() {
        hand.stagger = table.integer("stagger_ms", 0..=100)?.map_or(hand.stagger, Duration::from_millis);
    }
    if kind == HandKind::Native {
        hand.early_pulses = table.switch("early_pulses")?.unwrap_or(hand.early_pulses);
    }
    if kind == HandKind::Leap {
        // LEAP's cap for the full hand.
        hand.current_ma = table.integer("current_ma", 10..=550)?.unwrap_or(hand.current_ma);
    }
    if kind == HandKind::Custom {
        // A replay waits 10 s for its hand.
        hand.boot = table.integer("boot_ms", 0..=8000)?.map_or(hand.boot, Duration::from_millis);
        // The bytes of two files could be those of two hands, so they are never mixed.
        let bytes = custom::read(&mut table)?;
        if bytes != CustomBytes::default() {
            hand.custom = bytes;
        }
    }
    let make = hand.make;
    for joint in &mut hand.joints {
        table.table(joint.name)?.map(|table| read_joint(table, joint, make)).transpose()?;
    }
    table.finish()?;
    for (index, joint) in hand.joints.iter().enumerate() {
        let twin = hand.joints[..index].iter().find(|other| other.address == joint.address);
        if let Some((twin, (word, _))) = twin.zip(make.address) {
            let problem =
                format!("and `{}` both have {word} {}; give each its own", twin.name, joint.address);
            return Err(table.error(joint.name, problem));
        }
    }
    Ok(hand)
}

fn read_joint(mut table: Table, joint: &mut Joint, make: &Make) -> Result<()> {
    if let Some((word, highest)) = make.address {
        joint.address = table.integer(word, 0..=highest)?.unwrap_or(joint.address);
    }
    let (low_limit, high_limit) = joint.range;
    joint.range = make.tolerated.unwrap_or(joint.range);
    let mechanism = joint.range.0..=joint.range.1;
    let open = table.integer("open", mechanism.clone())?.unwrap_or(joint.open);
    let closed = table.integer("closed", mechanism.clone())?.unwrap_or(joint.closed);
    if (open, closed) != (joint.open, joint.closed) {
        joint.set_ends(open, closed);
    }
    let (low, high) = joint.limits();
    joint.ready = table.integer("ready", low..=high)?.unwrap_or(joint.ready);
    if joint.scissors.is_some() {
        joint.scissors = table.integer("scissors", mechanism)?.or(joint.scissors);
    }
    // A stored position past the maker's limit is kept, but calibration goes no further.
    joint.range =
        joint.extremes().fold((low_limit, high_limit), |(low, high), at| (low.min(at), high.max(at)));
    table.finish()
}

/// Reads `data` as settings. Whatever is accepted must keep every pose within the mechanism.
#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz(data: &[u8]) {
    let Ok(settings) = parse(&text::decode(data), Path::new(FILE_NAME)) else { return };
    for joint in settings.hands.values().flat_map(|calibration| &calibration.joints) {
        let (low, high) = joint.limits();
        assert!(joint.range.0 <= low && (low..=high).contains(&joint.ready) && high <= joint.range.1);
    }
}
