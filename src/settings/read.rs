//! From the text of roshambot.toml to settings, checking every key and value.

use std::path::Path;
use std::time::Duration;

use clap::ValueEnum;
use toml_edit::{Document, Item};

use super::table::{Result, Table, number};
use super::{Settings, VERSION};
use crate::game::rules::Mode;
use crate::hand::{Calibration, HandKind, HandSpec, Joint, TRAVEL_MS};
use crate::picture::Rect;
use crate::pipeline::Tuning;
use crate::usage::UsageError;

pub(super) fn parse(text: &str, path: &Path) -> Result<Settings> {
    // Text pasted from a web page has spaces that look plain and that TOML refuses.
    let text = &text.replace("\u{A0}=", " =").replace("=\u{A0}", "= ");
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
    let tuning = tuning(&mut root)?;
    let mut settings = Settings { camera, hand: hand.unwrap_or_default(), tuning, ..Settings::default() };

    if let Some(mut hands) = root.table("hands")? {
        for kind in HandKind::ALL {
            if let Some(table) = hands.table(kind.name())? {
                settings.hands.insert(kind, calibration(table, kind)?);
            }
        }
        hands.finish()?;
    }
    root.finish()?;
    Ok(settings)
}

fn share(item: &Item) -> Option<f32> {
    number(item).filter(|number| (0.0..=1.0).contains(number)).map(|number| number as f32)
}

fn play_area(item: &Item) -> Option<Rect> {
    let shares: Option<Vec<_>> =
        item.as_array()?.iter().map(|value| share(&Item::Value(value.clone()))).collect();
    let [x0, y0, x1, y1] = shares?[..] else { return None };
    (x0 < x1 && y0 < y1).then_some(Rect { x0, y0, x1, y1 })
}

fn tuning(root: &mut Table) -> Result<Tuning> {
    let default = Tuning::default();
    let mode = |item: &Item| Mode::from_str(item.as_str()?.trim(), true).ok();
    let area = "[left, top, right, bottom] in shares of the picture, such as [0.5, 0, 1, 1]";
    Ok(Tuning {
        mode: root.get("mode", "\"throw\", \"react\" or \"fair\"", mode)?.unwrap_or(default.mode),
        certainty: root.get("certainty", "a number from 0 to 1", share)?.unwrap_or(default.certainty),
        play_area: root.get("play_area", area, play_area)?.unwrap_or(default.play_area),
        strokes: root.integer("strokes", 2..=6)?.unwrap_or(default.strokes),
    })
}

fn calibration(mut table: Table, kind: HandKind) -> Result<Calibration> {
    let mut hand = Calibration::preset(kind);
    if table.switch("calibrated")? == Some(true) {
        hand.mark_calibrated();
    }
    hand.travel = table.integer("travel_ms", TRAVEL_MS)?.map_or(hand.travel, Duration::from_millis);
    hand.baud = table.integer("baud", 4800..=4_500_000)?.unwrap_or(hand.baud);
    if !hand.joints.is_empty() {
        hand.relax_after =
            table.integer("relax_after_s", 0..=3600)?.map_or(hand.relax_after, Duration::from_secs);
        hand.stagger = table.integer("stagger_ms", 0..=100)?.map_or(hand.stagger, Duration::from_millis);
    }
    if kind == HandKind::Native {
        hand.early_pulses = table.switch("early_pulses")?.unwrap_or(hand.early_pulses);
    }
    if kind == HandKind::Leap {
        // LEAP's cap for the full hand.
        hand.current_ma = table.integer("current_ma", 10..=550)?.unwrap_or(hand.current_ma);
    }
    let address = kind.make().address;
    for joint in &mut hand.joints {
        table.table(joint.name)?.map(|table| read_joint(table, joint, address)).transpose()?;
    }
    table.finish()?;
    for (index, joint) in hand.joints.iter().enumerate() {
        let twin = hand.joints[..index].iter().find(|other| other.address == joint.address);
        if let Some((twin, (word, _))) = twin.zip(address) {
            let problem =
                format!("and `{}` both have {word} {}; give each its own", twin.name, joint.address);
            return Err(table.error(joint.name, problem));
        }
    }
    Ok(hand)
}

fn read_joint(mut table: Table, joint: &mut Joint, address: Option<(&'static str, u8)>) -> Result<()> {
    if let Some((word, highest)) = address {
        joint.address = table.integer(word, 0..=highest)?.unwrap_or(joint.address);
    }
    let mechanism = joint.range.0..=joint.range.1;
    let open = table.integer("open", mechanism.clone())?.unwrap_or(joint.open);
    let closed = table.integer("closed", mechanism.clone())?.unwrap_or(joint.closed);
    joint.set_ends(open, closed);
    let (low, high) = joint.limits();
    joint.ready = table.integer("ready", low..=high)?.unwrap_or(joint.ready);
    if joint.scissors.is_some() {
        joint.scissors = table.integer("scissors", mechanism)?.or(joint.scissors);
    }
    table.finish()
}
