//! The wrist of one kind of hand: a servo with two positions, or the owner's bytes for each.

use std::time::Duration;

use serde::Deserialize;

use super::place::{Number, Place, Result};
use roshambot_hands::{Calibration, HandKind, Make, TRAVEL_MS, Wrist, WristServo};

pub(super) const KEY: &str = "wrist";
const PLACES: [&str; 2] = [Wrist::Up.name(), Wrist::Down.name()];

#[derive(Deserialize)]
#[serde(expecting = "a table such as { up = 1700, down = 1300 }, or false")]
struct WristTable {
    up: Option<Number>,
    down: Option<Number>,
    travel_ms: Option<Number>,
    /// The address, under the make's word for it.
    #[serde(flatten)]
    declared: toml::Table,
}

/// Refuses a wrist in the table of a make that can have none, or positions that stand in the wrong table.
pub(super) fn refuse_unfit(place: &Place, table: &toml::Value, make: &Make) -> Result<()> {
    let place_in = |table: &toml::Value| PLACES.into_iter().find(|key| table.get(key).is_some());
    let Some(drive) = &make.wrist else {
        let Some(key) = table.get(KEY).map(|_| KEY).or(place_in(table)) else { return Ok(()) };
        let kinds =
            Vec::from_iter(HandKind::all().filter(|kind| kind.make().wrist.is_some()).map(HandKind::name));
        return Err(place.at(key).error(format!(
            "is not a setting, as roshambot drives no wrist on `{}`; remove it (the kinds with one are {})",
            make.name,
            kinds.join(", ")
        )));
    };
    match (drive.servo, place_in(table), table.get(KEY).and_then(place_in)) {
        (Some(_), Some(key), _) => {
            Err(place.at(key).error("belongs to the wrist; write `wrist = { up = 1700, down = 1300 }`"))
        }
        (None, _, Some(key)) => {
            Err(place.at(KEY).at(key).error("is in the wrong table; put its bytes beside those of `rock`"))
        }
        _ => Ok(()),
    }
}

/// `place` is the hand's table, whose bytes have been read, and `value` is its wrist.
pub(super) fn read(place: &Place, value: Option<toml::Value>, hand: &mut Calibration) -> Result<()> {
    let (given, missing): (Vec<_>, Vec<_>) =
        PLACES.into_iter().partition(|key| !hand.own.bytes(key).is_empty());
    if let ([given], [missing]) = (&given[..], &missing[..]) {
        return Err(place
            .at(given)
            .error(format!("has no `{missing}` beside it; a wrist needs the bytes of both")));
    }
    match value {
        None => {}
        Some(toml::Value::Boolean(false)) => {
            hand.own.0.retain(|key, _| !PLACES.contains(key));
            hand.fit_wrist(None);
        }
        Some(table) => read_table(&place.at(KEY), table, hand)?,
    }
    Ok(())
}

fn read_table(place: &Place, table: toml::Value, hand: &mut Calibration) -> Result<()> {
    let make = hand.make;
    let servo = hand.wrist.or(make.wrist.as_ref().and_then(|drive| drive.servo));
    let mut known = vec!["travel_ms"];
    known.extend(servo.iter().flat_map(|_| PLACES));
    known.extend(make.address.map(|(word, _)| word));
    place.refuse_unknown(&table, &known)?;
    let table: WristTable = place.read(table)?;
    if let Some(millis) = place.optional("travel_ms", table.travel_ms, TRAVEL_MS)? {
        hand.wrist_stroke = Duration::from_millis(millis);
    }
    if let Some(servo) = servo {
        hand.fit_wrist(Some(read_servo(place, table, servo, make)?));
    }
    if hand.wrist_travel().is_none() {
        return Err(place.error("has no bytes to move it; put `up` and `down` beside `rock`, or remove it"));
    }
    Ok(())
}

fn read_servo(
    place: &Place,
    mut table: WristTable,
    mut servo: WristServo,
    make: &Make,
) -> Result<WristServo> {
    if let Some((word, highest)) = make.address
        && let Some(address) = table.declared.remove(word)
    {
        let place = place.at(word);
        servo.address = place.within(place.read(address)?, &(0..=highest))?;
    }
    let has_stroke = servo.up != servo.down;
    let range = servo.range.0..=servo.range.1;
    let position = |key, number, known| {
        let remedy = "a wrist needs both `up` and `down`, which `roshambot hand calibrate` helps to find";
        let position = place.optional(key, number, range.clone())?.or(has_stroke.then_some(known));
        position.ok_or_else(|| place.error(format!("has no `{key}`; {remedy}")))
    };
    servo.up = position("up", table.up, servo.up)?;
    servo.down = position("down", table.down, servo.down)?;
    if servo.up == servo.down {
        return Err(
            place.error(format!("has {} for both `up` and `down`; set them apart, or remove it", servo.up))
        );
    }
    Ok(servo)
}
