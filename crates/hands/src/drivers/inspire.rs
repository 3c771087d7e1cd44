//! Inspire Robots' RH56 hands, on RS-485 or RS-232. The frames and registers are those of its manual, V1.0.9.

use std::time::{Duration, Instant};

use super::common::{ADAPTERS, byte_sum, name_bits};
use crate::bus::{Bus, Dialogue, Fault};
use crate::calibration::{Make, Move};
use crate::joint::Finger::{self, Index, Little, Middle, Ring, Thumb};
use crate::joint::Joint;

const HAND_ID: u8 = 1;
const READ: u8 = 0x11;
const WRITE: u8 = 0x12;
const CLEAR_ERRORS: u16 = 1004;
const ANGLES: u16 = 1486;
const FORCES: u16 = 1498;
const SPEEDS: u16 = 1522;
const ACTUAL_ANGLES: u16 = 1546;
const AXIS_ERRORS: u16 = 1606;
const AXES: usize = 6;
const UNCHANGED: i16 = -1;
/// Speed out of 1000, and the force in grams at which a finger stops.
const CAUTIOUS: (i16, i16) = (300, 200);
const CALIBRATED: (i16, i16) = (1000, 500);
/// A finger that is still blocked stalls again as soon as its error is cleared, and heats up.
const BETWEEN_CLEARS: Duration = Duration::from_secs(10);
const OVERHEATING: u8 = 0x02;
const ERRORS: &[(u16, &str)] = &[
    (0x01, "a stall"),
    (OVERHEATING as u16, "overheating"),
    (0x04, "too much current"),
    (0x08, "a motor fault"),
    (0x10, "a communication fault"),
];

const fn axis(name: &'static str, finger: Finger, axis: u8, closed: u16) -> Joint {
    Joint::new(name, finger, axis, (0, 1000), [1000, closed])
}

pub static MAKE: Make = Make {
    name: "inspire",
    description: "an Inspire Robots RH56 hand",
    baud: 115_200,
    usb_vendors: ADAPTERS,
    // The thumb's clearance in a fist is unverified, so it stays turned outwards.
    joints: &[
        axis("little", Little, 0, 0),
        axis("ring", Ring, 1, 0),
        axis("middle", Middle, 2, 0),
        axis("index", Index, 3, 0),
        axis("thumb", Thumb, 4, 0),
        axis("thumb_rotation", Thumb, 5, 1000),
    ],
    unit: "thousandths",
    // The manual's unloaded stroke at full speed.
    travel: Duration::from_millis(800),
    cautious_travel: Some(Duration::from_millis(2670)),
    // Every write is answered, and on RS-485 the next one would collide with that answer.
    gap: Duration::from_millis(5),
    turnaround: Some(Duration::from_millis(6)),
    if_silent: "check its 24 V supply, that the A and B wires are not swapped, and that its id is 1",
    encode,
    // There is no `relax`: no command that cuts the torque is known.
    ..Make::PLAIN
};

fn request(command: u8, address: u16, data: &[u8]) -> Vec<u8> {
    let mut frame =
        [&[0xEB, 0x90, HAND_ID, data.len() as u8 + 3, command], &address.to_le_bytes()[..], data].concat();
    frame.push(byte_sum(&frame[2..]));
    frame
}

pub fn read(address: u16, count: u8) -> Vec<u8> {
    request(READ, address, &[count])
}

pub fn write_axes(address: u16, values: [i16; AXES]) -> Vec<u8> {
    request(WRITE, address, values.map(i16::to_le_bytes).as_flattened())
}

pub fn clear_errors() -> Vec<u8> {
    request(WRITE, CLEAR_ERRORS, &[1])
}

fn encode(step: &Move) -> Vec<u8> {
    let mut angles = [UNCHANGED; AXES];
    for (joint, angle) in step.goals {
        angles[usize::from(joint.address)] = angle.cast_signed();
    }
    write_axes(ANGLES, angles)
}

#[derive(Debug, PartialEq)]
pub struct Reply {
    pub address: u16,
    pub data: Vec<u8>,
}

/// A reply's header is a request's reversed, so an adapter's echo is passed over.
pub fn parse(bytes: &[u8]) -> Option<(Reply, usize)> {
    let [0x90, 0xEB, HAND_ID, length @ 4..=15, READ | WRITE, low, high, ..] = *bytes else { return None };
    let (sum, body) = bytes.get(2..5 + usize::from(length))?.split_last()?;
    let reply = Reply { address: u16::from_le_bytes([low, high]), data: body[5..].to_vec() };
    (*sum == byte_sum(body)).then_some((reply, body.len() + 3))
}

async fn ask(bus: &mut Bus<'_>, request: &[u8]) -> Result<Vec<u8>, Fault> {
    let address = u16::from_le_bytes([request[5], request[6]]);
    bus.inbox.take();
    bus.ask(request, |bus| bus.inbox.find(parse, |reply| (reply.address == address).then_some(reply.data)))
        .await
}

fn speed_and_force(bus: &Bus) -> (i16, i16) {
    if bus.calibration.calibrated { CALIBRATED } else { CAUTIOUS }
}

/// Whether the force limit still reads as it was set.
async fn keeps_force(bus: &mut Bus<'_>) -> Result<bool, Fault> {
    Ok(ask(bus, &read(FORCES, 2)).await? == speed_and_force(bus).1.to_le_bytes())
}

#[derive(Default)]
pub struct Inspire {
    /// If so, a changed force limit means a restart.
    reads_back: bool,
    cleared: Option<Instant>,
}

#[async_trait::async_trait(?Send)]
impl Dialogue for Inspire {
    async fn connect(&mut self, bus: &mut Bus<'_>) -> Result<String, Fault> {
        let (speed, force) = speed_and_force(bus);
        ask(bus, &read(ACTUAL_ANGLES, 12)).await?;
        ask(bus, &write_axes(SPEEDS, [speed; AXES])).await?;
        ask(bus, &write_axes(FORCES, [force; AXES])).await?;
        self.reads_back = match keeps_force(bus).await {
            Err(Fault::Silent) => false,
            other => other?,
        };
        Ok("Inspire RH56".into())
    }

    async fn check(&mut self, bus: &mut Bus<'_>) -> Result<Option<String>, Fault> {
        let errors = ask(bus, &read(AXIS_ERRORS, AXES as u8)).await?;
        let describe = |(joint, &bits): (&Joint, &u8)| {
            Some(format!("{} reports {}", joint.name, name_bits(bits.into(), ERRORS)?))
        };
        let faults: Vec<_> = bus.calibration.joints.iter().zip(&errors).filter_map(describe).collect();
        // A stalled finger stays still until its error is cleared. A hot one has to cool first.
        let rested = self.cleared.is_none_or(|cleared| bus.clock.now() - cleared > BETWEEN_CLEARS);
        if !faults.is_empty() && rested && errors.iter().all(|bits| bits & OVERHEATING == 0) {
            self.cleared = Some(bus.clock.now());
            ask(bus, &clear_errors()).await?;
        }
        if faults.is_empty() && self.reads_back && !keeps_force(bus).await? {
            return Err(Fault::Restarted);
        }
        Ok((!faults.is_empty()).then(|| faults.join("; ")))
    }

    #[cfg(any(test, fuzzing))]
    fn fuzz(&self, data: &[u8]) {
        crate::inbox::exercise(parse, data, &[0x90, 0xEB, 0x01, 0x04, 0x12, 0xCE, 0x05, 0x01, 0xEB]);
    }
}
