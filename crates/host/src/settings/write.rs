//! Storing a calibration, while keeping everything else that the owner wrote.

use std::path::Path;

use anyhow::Context;
use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike, Value};

use super::read::{self, VERSION, read_text};
use super::wrist;
use crate::console::say;
use crate::outfile::replace;
use crate::text::UNREAD;
use roshambot_hands::{Calibration, HandSpec, Setting, Transport};

/// Stores all that it takes to drive the hand, and makes a real hand the default. The file is replaced whole or
/// not at all.
pub fn save_calibration(path: &Path, spec: &HandSpec, calibration: &Calibration) -> anyhow::Result<()> {
    let text = read_text(path)?.unwrap_or_default();
    let stored = read::parse(&text, path)?.calibration(spec.kind);
    if text.contains(UNREAD) {
        say(format_args!("{} is not UTF-8, so some letters in its comments become {UNREAD}", path.display()));
    }
    let mut document: DocumentMut = text.parse()?;
    let root = document.as_table_mut();
    set(root, "version", VERSION);
    if !calibration.make.is_simulated {
        set(root, "hand", spec.to_string());
    }
    let mut heading = Table::new();
    heading.set_implicit(true);
    let hand = child(child(root, "hands", heading.clone())?, spec.kind.name(), heading)?;
    set(hand, "calibrated", calibration.calibrated);
    set(hand, "travel_ms", calibration.travel.as_millis() as i64);
    // Calibration leaves these alone, but another file may have set them.
    if let Transport::Serial { baud } = calibration.transport
        && calibration.transport != stored.transport
    {
        set(hand, "baud", i64::from(baud));
    }
    if calibration.relax_after != stored.relax_after {
        set(hand, "relax_after_s", calibration.relax_after.as_secs() as i64);
    }
    if calibration.stagger != stored.stagger {
        set(hand, "stagger_ms", calibration.stagger.as_millis() as i64);
    }
    for (key, _) in calibration.make.settings {
        match calibration.own.0.get(key) {
            setting if setting == stored.own.0.get(key) => {}
            Some(Setting::Switch(on)) => set(hand, key, *on),
            Some(Setting::Number(number)) => set(hand, key, i64::from(*number)),
            Some(Setting::Bytes(bytes)) => {
                set(hand, key, InlineTable::from_iter([("hex", hex::encode_upper(bytes))]));
            }
            None => drop(hand.remove(key)),
        }
    }
    for joint in &calibration.joints {
        let table = child(hand, joint.name, InlineTable::new())?;
        let address = calibration.make.address.map(|(word, _)| (word, joint.address.into()));
        let positions = [("open", joint.open), ("closed", joint.closed), ("ready", joint.ready)];
        for (key, value) in
            address.into_iter().chain(positions).chain(joint.scissors.map(|at| ("scissors", at)))
        {
            set(table, key, i64::from(value));
        }
    }
    save_wrist(hand, calibration, &stored)?;
    replace(path, document.to_string().as_bytes()).with_context(|| format!("cannot write {}", path.display()))
}

/// `stored` is what this file said before.
fn save_wrist(
    hand: &mut dyn TableLike,
    calibration: &Calibration,
    stored: &Calibration,
) -> anyhow::Result<()> {
    if !calibration.has_own_wrist() {
        // A wrist's bytes have just gone with the rest of the stored ones, and its travel time cannot stand alone.
        if stored.has_own_wrist() && stored.wrist.is_none() {
            hand.remove(wrist::KEY);
        }
        return Ok(());
    }
    if hand.get(wrist::KEY).is_some_and(Item::is_bool) {
        hand.remove(wrist::KEY);
    }
    let table = child(hand, wrist::KEY, InlineTable::new())?;
    if let Some(servo) = calibration.wrist {
        let address = calibration.make.address.map(|(word, _)| (word, servo.address.into()));
        for (key, value) in address.into_iter().chain([("up", servo.up), ("down", servo.down)]) {
            set(table, key, i64::from(value));
        }
    }
    set(table, "travel_ms", calibration.wrist_stroke.as_millis() as i64);
    Ok(())
}

/// The table under `key`, which starts as `empty` if it is not there.
fn child<'a>(
    parent: &'a mut dyn TableLike,
    key: &str,
    empty: impl Into<Item>,
) -> anyhow::Result<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        parent.insert(key, empty.into());
    }
    parent.get_mut(key).and_then(Item::as_table_like_mut).with_context(|| format!("`{key}` is not a table"))
}

/// Sets a value, and keeps the comments around the old one.
fn set(table: &mut dyn TableLike, key: &str, value: impl Into<Value>) {
    let mut value = value.into();
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(key, Item::Value(value))),
    }
}
