//! Pollen Robotics' AmazingHand: eight Feetech SCS0009 servos on one half-duplex wire.

use std::time::Duration;

use super::common::{ADAPTERS, Status, byte_sum, missing_servo, name_bits};
use crate::bus::{Bus, Dialogue, Fault};
use crate::calibration::{Calibration, Make, Move};
use crate::joint::Finger::{self, Index, Middle, Ring, Thumb};
use crate::joint::Joint;
use roshambot_core::rules::Pose;

const BROADCAST: u8 = 0xFE;
pub const PING: u8 = 0x01;
pub const READ: u8 = 0x02;
const SYNC_WRITE: u8 = 0x83;
const MODEL: u8 = 3;
const TORQUE_ENABLE: u8 = 40;
const GOAL_POSITION: u8 = 42;
/// Voltage, temperature, a spare byte and the status.
const HEALTH: u8 = 62;
const SCS0009: u16 = 1284;
/// Pollen's speeds in steps a second. In a fist the thumb has to get under the fingers first.
const SPEED: u16 = 1500;
const FIST_SPEED: u16 = 750;
/// Pollen's limit of 90° each way, and the 13° by which a servo may be offset.
const RANGE: (u16, u16) = (160, 862);
const ERRORS: &[(u16, &str)] = &[
    (0x01, "a wrong supply voltage"),
    (0x02, "an angle sensor fault"),
    (0x04, "overheating"),
    (0x08, "too much current"),
    (0x20, "an overload"),
];

/// A finger's two servos are mirrored: they bend it by turning in opposite directions.
const fn servo(name: &'static str, finger: Finger, id: u8, scissors: Option<u16>) -> Joint {
    let ends = if id % 2 == 1 { [391, 818] } else { [630, 203] };
    Joint { scissors, ..Joint::new(name, finger, id, RANGE, ends) }
}

pub static MAKE: Make = Make {
    name: "amazinghand",
    description: "Pollen Robotics' AmazingHand",
    baud: 1_000_000,
    usb_vendors: ADAPTERS,
    joints: &[
        servo("index_1", Index, 1, Some(459)),
        servo("index_2", Index, 2, Some(732)),
        servo("middle_1", Middle, 3, Some(289)),
        servo("middle_2", Middle, 4, Some(562)),
        servo("ring_1", Ring, 5, None),
        servo("ring_2", Ring, 6, None),
        servo("thumb_1", Thumb, 7, None),
        servo("thumb_2", Thumb, 8, None),
    ],
    tolerated: Some((0, 1023)),
    unit: "steps",
    address: Some(("id", 253)),
    // The fist, which is the slowest move.
    travel: Duration::from_millis(570),
    turnaround: Some(Duration::from_millis(1)),
    if_silent: "check the servos' 5 V supply and the bus cable",
    encode,
    relax,
    ..Make::PLAIN
};

pub fn packet(id: u8, instruction: u8, parameters: &[u8]) -> Vec<u8> {
    let mut packet = [&[0xFF, 0xFF, id, parameters.len() as u8 + 2, instruction], parameters].concat();
    packet.push(!byte_sum(&packet[2..]));
    packet
}

fn sync_write(address: u8, width: u8, rows: impl Iterator<Item = u8>) -> Vec<u8> {
    packet(BROADCAST, SYNC_WRITE, &[address, width].into_iter().chain(rows).collect::<Vec<_>>())
}

fn encode(step: &Move) -> Vec<u8> {
    let row = |&(joint, position): &(Joint, u16)| {
        let speed = if step.pose == Pose::Rock && joint.finger != Thumb { FIST_SPEED } else { SPEED };
        [&[joint.address][..], &position.to_be_bytes(), &[0, 0], &speed.to_be_bytes()].concat()
    };
    let torque_on = sync_write(TORQUE_ENABLE, 1, step.goals.iter().flat_map(|(joint, _)| [joint.address, 1]));
    // The goal goes first, so that no servo starts towards an old one.
    [
        sync_write(GOAL_POSITION, 6, step.goals.iter().flat_map(row)),
        if step.waking { torque_on } else { Vec::new() },
    ]
    .concat()
}

fn relax(calibration: &Calibration) -> Vec<u8> {
    sync_write(TORQUE_ENABLE, 1, calibration.joints.iter().flat_map(|joint| [joint.address, 0]))
}

pub fn parse(bytes: &[u8]) -> Option<(Status, usize)> {
    let [0xFF, 0xFF, id @ ..BROADCAST, length @ 2..=6, error, ..] = *bytes else { return None };
    let (sum, body) = bytes.get(2..4 + usize::from(length))?.split_last()?;
    (*sum == !byte_sum(body)).then(|| (Status { id, error, data: body[3..].to_vec() }, body.len() + 3))
}

async fn ask(bus: &mut Bus<'_>, id: u8, instruction: u8, parameters: &[u8]) -> Result<Option<Status>, Fault> {
    let count = parameters.get(1).copied().unwrap_or(0);
    // An adapter's echo of a question is a valid status too.
    let echo = Status { id, error: instruction, data: parameters.to_vec() };
    let fits =
        |status: &Status| status.id == id && status.data.len() == usize::from(count) && *status != echo;
    bus.inbox.take();
    bus.try_ask(&packet(id, instruction, parameters), |bus| {
        bus.inbox.find(parse, |status| Some(status).filter(fits))
    })
    .await
}

#[derive(Default)]
pub struct AmazingHand {
    turn: usize,
}

#[async_trait::async_trait(?Send)]
impl Dialogue for AmazingHand {
    async fn connect(&mut self, bus: &mut Bus<'_>) -> Result<String, Fault> {
        let mut name = "AmazingHand with 8 SCS0009 servos".to_owned();
        for (found, joint) in bus.calibration.joints.iter().enumerate() {
            // A ping's answer with a voltage error looks just like its echo, so the read may stand in for it.
            let pinged = ask(bus, joint.address, PING, &[]).await?;
            match ask(bus, joint.address, READ, &[MODEL, 2]).await? {
                Some(Status { data, .. }) if data != SCS0009.to_be_bytes() => {
                    name = format!("AmazingHand, but servo {} is not an SCS0009", joint.address);
                }
                None if pinged.is_none() => return Err(missing_servo(joint, found)),
                _ => {}
            }
        }
        bus.tell(&relax(bus.calibration)).await?;
        Ok(name)
    }

    async fn check(&mut self, bus: &mut Bus<'_>) -> Result<Option<String>, Fault> {
        let joint = bus.calibration.joints[self.turn % bus.calibration.joints.len()];
        let driven = bus.is_driven();
        let Status { error, data, .. } =
            ask(bus, joint.address, READ, &[HEALTH, 4]).await?.ok_or(Fault::Silent)?;
        self.turn += 1;
        if let Some(errors) = name_bits(error.into(), ERRORS) {
            let volts = f32::from(data[0]) / 10.0;
            let celsius = data[1];
            return Ok(Some(format!(
                "servo {} ({}) reports {errors}, at {volts} V and {celsius} °C",
                joint.address, joint.name
            )));
        }
        let off = driven
            && ask(bus, joint.address, READ, &[TORQUE_ENABLE, 1])
                .await?
                .is_some_and(|status| status.data == [0]);
        if off && bus.is_driven() { Err(Fault::Restarted) } else { Ok(None) }
    }

    #[cfg(any(test, fuzzing))]
    fn fuzz(&self, data: &[u8]) {
        crate::inbox::exercise(parse, data, &[0xFF, 0xFF, 0x01, 0x04, 0x20, 0x03, 0x32, 0xA5]);
    }
}
