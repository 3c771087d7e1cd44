//! Storing a calibration, while keeping everything else that the owner wrote.

use std::path::Path;

use anyhow::Context;
use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike, Value};

use super::read::{self, VERSION, read_text};
use crate::console::say;
use crate::outfile::replace;
use crate::text::UNREAD;
use roshambot_core::rules::Pose;
use roshambot_hands::{Calibration, CustomBytes, HandKind, HandSpec};

/// Stores all that it takes to drive the hand, and makes a real hand the default. The file is replaced whole or
/// not at all.
pub(crate) fn save_calibration(
    path: &Path,
    spec: &HandSpec,
    calibration: &Calibration,
) -> anyhow::Result<()> {
    let text = read_text(path)?.unwrap_or_default();
    let stored = read::parse(&text, path)?.calibration(spec.kind);
    if text.contains(UNREAD) {
        say(format_args!("{} is not UTF-8, so some letters in its comments become {UNREAD}", path.display()));
    }
    let mut document: DocumentMut = text.parse()?;
    let root = document.as_table_mut();
    set(root, "version", VERSION);
    if spec.kind != HandKind::Sim {
        set(root, "hand", spec.to_string());
    }
    let mut heading = Table::new();
    heading.set_implicit(true);
    let hand = child(child(root, "hands", heading.clone())?, spec.kind.name(), heading)?;
    set(hand, "calibrated", calibration.calibrated);
    set(hand, "travel_ms", calibration.travel.as_millis() as i64);
    for ((key, value), (_, old)) in numbers(calibration).into_iter().zip(numbers(&stored)) {
        if value != old {
            set(hand, key, value);
        }
    }
    if calibration.early_pulses != stored.early_pulses {
        set(hand, "early_pulses", calibration.early_pulses);
    }
    if calibration.custom != stored.custom {
        let CustomBytes { poses, relax } = &calibration.custom;
        for (key, bytes) in Pose::ALL.map(Pose::name).into_iter().zip(poses).chain([("relax", relax)]) {
            hand.remove(key);
            if !bytes.is_empty() {
                set(hand, key, InlineTable::from_iter([("hex", hex::encode_upper(bytes))]));
            }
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
    replace(path, document.to_string().as_bytes()).with_context(|| format!("cannot write {}", path.display()))
}

/// The keys that calibration leaves alone, but that another file may have set.
fn numbers(hand: &Calibration) -> [(&'static str, i64); 5] {
    [
        ("baud", hand.baud.into()),
        ("relax_after_s", hand.relax_after.as_secs() as i64),
        ("stagger_ms", hand.stagger.as_millis() as i64),
        ("current_ma", hand.current_ma.into()),
        ("boot_ms", hand.boot.as_millis() as i64),
    ]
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
