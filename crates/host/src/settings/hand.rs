//! The table of one kind of hand. Its make declares which keys it has.

use std::time::Duration;

use serde::Deserialize;

use super::place::{Number, Place, Result};
use super::wrist;
use roshambot_hands::{
    Calibration, Form, HandKind, Joint, LONGEST_WRITE, Make, OwnSettings, Setting, TRAVEL_MS, Transport,
};

#[derive(Deserialize)]
#[serde(expecting = "a table of the hand's settings")]
struct HandTable {
    calibrated: Option<bool>,
    travel_ms: Option<Number>,
    baud: Option<Number>,
    relax_after_s: Option<Number>,
    stagger_ms: Option<Number>,
    /// The joints, the wrist, and the make's own settings.
    #[serde(flatten)]
    declared: toml::Table,
}

#[derive(Deserialize)]
#[serde(expecting = "a table such as { open = 1000, closed = 2000 }")]
struct JointTable {
    open: Option<Number>,
    closed: Option<Number>,
    ready: Option<Number>,
    scissors: Option<Number>,
    /// The address, under the make's word for it.
    #[serde(flatten)]
    declared: toml::Table,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = r#"expected text such as "R\n", or bytes such as { hex = "AA 02 55" }"#)]
enum Bytes {
    Text(String),
    Hex { hex: String },
}

/// Each key of `table` takes the place of its value in `hand`.
pub(super) fn read(
    place: &Place,
    table: toml::Value,
    kind: HandKind,
    mut hand: Calibration,
) -> Result<Calibration> {
    let make = hand.make;
    let known = keys_of(make);
    wrist::refuse_unfit(place, &table, make)?;
    place.refuse_unknown(&table, &known)?;
    let mut table: HandTable = place.read(table)?;
    match table.calibrated {
        Some(true) => hand.mark_calibrated(),
        Some(false) => {
            hand.calibrated = false;
            hand.set_travel(Calibration::preset(kind).travel);
        }
        None => {}
    }
    if let Some(millis) = place.optional("travel_ms", table.travel_ms, TRAVEL_MS)? {
        hand.set_travel(Duration::from_millis(millis));
    }
    if let Some(baud) = place.optional("baud", table.baud, 4800..=4_500_000)? {
        hand.transport = Transport::Serial { baud };
    }
    if let Some(seconds) = place.optional("relax_after_s", table.relax_after_s, 0..=3600)? {
        hand.relax_after = Duration::from_secs(seconds);
    }
    if let Some(millis) = place.optional("stagger_ms", table.stagger_ms, 0..=100)? {
        hand.stagger = Duration::from_millis(millis);
    }

    let mut own = OwnSettings::default();
    for (key, form) in make.settings {
        if let Some(value) = table.declared.remove(*key) {
            own.0.insert(key, read_setting(&place.at(key), value, form)?);
        }
    }
    hand.own.override_with(own);
    if let Some(shape) = hand.missing_shape().filter(|_| hand.own.writes().next().is_some()) {
        return Err(
            place.error(format!("has no bytes for `{shape}`; rock, paper and scissors each need some"))
        );
    }

    // This comes first, as it sets the default of `ready`.
    wrist::read(place, table.declared.remove(wrist::KEY), &mut hand)?;
    let ready_curl = hand.ready_curl();
    for joint in &mut hand.joints {
        if let Some(value) = table.declared.remove(joint.name) {
            read_joint(&place.at(joint.name), value, joint, make, ready_curl)?;
        }
    }
    refuse_shared_address(place, &hand)?;
    Ok(hand)
}

fn refuse_shared_address(place: &Place, hand: &Calibration) -> Result<()> {
    let Some((word, _)) = hand.make.address else { return Ok(()) };
    let joints = hand.joints.iter().map(|joint| (joint.name, joint.address));
    let servos: Vec<_> = joints.chain(hand.wrist.map(|servo| (wrist::KEY, servo.address))).collect();
    for (index, (name, address)) in servos.iter().enumerate() {
        if let Some((twin, _)) = servos[..index].iter().find(|(_, other)| other == address) {
            return Err(place
                .at(name)
                .error(format!("and `{twin}` both have {word} {address}; give each its own")));
        }
    }
    Ok(())
}

fn keys_of(make: &Make) -> Vec<&'static str> {
    let mut keys = vec!["calibrated", "travel_ms", "baud"];
    keys.extend(make.is_relaxed_when_idle.then_some("relax_after_s"));
    keys.extend((!make.joints.is_empty()).then_some("stagger_ms"));
    keys.extend(make.settings.iter().map(|(key, _)| key));
    keys.extend(make.joints.iter().map(|joint| joint.name));
    keys.extend(make.wrist.as_ref().map(|_| wrist::KEY));
    keys
}

fn read_setting(place: &Place, value: toml::Value, form: &Form) -> Result<Setting> {
    Ok(match form {
        Form::Switch => Setting::Switch(place.read(value)?),
        Form::Number(range) => Setting::Number(place.within(place.read(value)?, range)?),
        Form::Bytes => Setting::Bytes(read_bytes(place, place.read(value)?)?),
    })
}

fn read_bytes(place: &Place, written: Bytes) -> Result<Vec<u8>> {
    let bytes = match written {
        Bytes::Text(text) if !place.legible(&text)?.is_ascii() && place.written().contains(r"\x") => {
            return Err(
                place.error(r#"has a \x above 7F, which is two bytes in text; write { hex = "..." }"#)
            );
        }
        Bytes::Text(text) => text.into_bytes(),
        Bytes::Hex { hex } => decode_hex(&hex)
            .ok_or_else(|| place.at("hex").must_be(r#"two hex digits for each byte, such as "AA 02 55""#))?,
    };
    if bytes.len() > LONGEST_WRITE {
        return Err(place.error(format!("has {} bytes, but may have {LONGEST_WRITE} at most", bytes.len())));
    }
    Ok(bytes)
}

/// Manuals part their bytes with spaces or commas, with or without `0x`.
fn decode_hex(text: &str) -> Option<Vec<u8>> {
    let words = text.split(|letter: char| letter.is_whitespace() || letter == ',');
    let digits = words.map(|word| word.strip_prefix("0x").filter(|rest| !rest.is_empty()).unwrap_or(word));
    Some(digits.map(|digits| hex::decode(digits).ok()).collect::<Option<Vec<_>>>()?.concat())
}

fn read_joint(
    place: &Place,
    table: toml::Value,
    joint: &mut Joint,
    make: &Make,
    ready_curl: f32,
) -> Result<()> {
    let mut known = vec!["open", "closed", "ready"];
    known.extend(joint.scissors.map(|_| "scissors"));
    known.extend(make.address.map(|(word, _)| word));
    place.refuse_unknown(&table, &known)?;
    let mut table: JointTable = place.read(table)?;
    if let Some((word, highest)) = make.address
        && let Some(address) = table.declared.remove(word)
    {
        let place = place.at(word);
        joint.address = place.within(place.read(address)?, &(0..=highest))?;
    }
    let makers_range = joint.range;
    joint.range = make.tolerated.unwrap_or(joint.range);
    let mechanism = joint.range.0..=joint.range.1;
    let open = place.optional("open", table.open, mechanism.clone())?.unwrap_or(joint.open);
    let closed = place.optional("closed", table.closed, mechanism.clone())?.unwrap_or(joint.closed);
    if (open, closed) != (joint.open, joint.closed) {
        joint.set_ends(open, closed, ready_curl);
    }
    let (low, high) = joint.limits();
    joint.ready = place.optional("ready", table.ready, low..=high)?.unwrap_or(joint.ready);
    joint.scissors = place.optional("scissors", table.scissors, mechanism)?.or(joint.scissors);
    // A stored position past the maker's limit is kept, but calibration goes no further.
    joint.range = joint.extremes().fold(makers_range, |(low, high), at| (low.min(at), high.max(at)));
    Ok(())
}
