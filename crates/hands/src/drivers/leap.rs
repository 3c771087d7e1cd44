//! The LEAP Hand: sixteen Dynamixel servos on one half-duplex wire, in Protocol 2.0.

use std::time::Duration;

use crc::{CRC_16_UMTS, Crc};

use super::common::{Status, missing_servo, name_bits};
use crate::bus::{Bus, Dialogue, Fault};
use crate::calibration::{Calibration, Make, Move};
use crate::joint::Finger::{self, Index, Middle, Ring, Thumb};
use crate::joint::Joint;
use crate::own_settings::Form;

const CRC: Crc<u16> = Crc::<u16>::new(&CRC_16_UMTS);
const HEADER: [u8; 4] = [0xFF, 0xFF, 0xFD, 0x00];
const BROADCAST: u8 = 0xFE;
pub const PING: u8 = 0x01;
pub const READ: u8 = 0x02;
const REBOOT: u8 = 0x08;
const STATUS: u8 = 0x55;
const SYNC_WRITE: u8 = 0x83;

/// An address and a width in bytes.
#[derive(Clone, Copy)]
struct Register(u8, u8);

const MODE: Register = Register(11, 1);
/// The errors that cut the torque until a reboot. They differ between the two models.
const SHUTDOWN: Register = Register(63, 1);
const TORQUE_ENABLE: Register = Register(64, 1);
const HARDWARE_ERROR: Register = Register(70, 1);
const D_GAIN: Register = Register(80, 2);
const I_GAIN: Register = Register(82, 2);
const P_GAIN: Register = Register(84, 2);
const GOAL_CURRENT: Register = Register(102, 2);
const PROFILE_VELOCITY: Register = Register(112, 4);
const GOAL_POSITION: Register = Register(116, 4);

const POSITION_WITH_CURRENT_CAP: u16 = 5;
/// The cap on each servo's current, once calibrated.
const CURRENT_MA: &str = "current_ma";
/// Safe for the Lite as well as for the full hand.
const USUAL_CURRENT_MA: u16 = 300;
const CAUTIOUS_CURRENT_MA: u16 = 150;
/// In 0.229 rpm: about a fifth of full speed.
const CAUTIOUS_VELOCITY: u16 = 70;
const OVERHEATING: u16 = 0x04;
const ERRORS: &[(u16, &str)] = &[
    (0x01, "a wrong supply voltage"),
    (OVERHEATING, "overheating"),
    (0x10, "a weak supply"),
    (0x20, "an overload"),
];

/// LEAP's joint limits in steps. A straight joint is at 2048.
const SIDE: (u16, u16) = (1366, 2730);
const KNUCKLE: (u16, u16) = (1844, 3501);
const MIDDLE: (u16, u16) = (1719, 3276);
const TIP: (u16, u16) = (1810, 3379);

const fn servo(name: &'static str, finger: Finger, id: u8, range: (u16, u16), closed: u16) -> Joint {
    Joint::new(name, finger, id, range, [2048, closed])
}

pub static MAKE: Make = Make {
    name: "leap",
    description: "the LEAP Hand, full or Lite",
    baud: 4_000_000,
    usb_vendors: &[0x0403],
    // The fist is the Allegro hand's under LEAP's mapping, and is unverified.
    joints: &[
        servo("index_side", Index, 0, SIDE, 2048),
        servo("index_knuckle", Index, 1, KNUCKLE, 2835),
        servo("index_middle", Index, 2, MIDDLE, 2700),
        servo("index_tip", Index, 3, TIP, 2963),
        servo("middle_side", Middle, 4, SIDE, 2048),
        servo("middle_knuckle", Middle, 5, KNUCKLE, 2862),
        servo("middle_middle", Middle, 6, MIDDLE, 2965),
        servo("middle_tip", Middle, 7, TIP, 2580),
        servo("ring_side", Ring, 8, SIDE, 2048),
        servo("ring_knuckle", Ring, 9, KNUCKLE, 2877),
        servo("ring_middle", Ring, 10, MIDDLE, 2953),
        servo("ring_tip", Ring, 11, TIP, 2708),
        servo("thumb_base", Thumb, 12, (1821, 3413), 2440),
        servo("thumb_knuckle", Thumb, 13, (1742, 3640), 2242),
        servo("thumb_middle", Thumb, 14, (1266, 3286), 2637),
        servo("thumb_tip", Thumb, 15, (1175, 3273), 2565),
    ],
    // Up to LEAP's cap for the full hand.
    settings: &[(CURRENT_MA, Form::Number(10..=550))],
    unit: "steps",
    address: Some(("id", 252)),
    travel: Duration::from_millis(170),
    cautious_travel: Some(Duration::from_millis(850)),
    // A servo waits 0.5 ms before it answers.
    turnaround: Some(Duration::from_millis(1)),
    if_silent: "check the hand's 5 V supply and the cable to the U2D2",
    encode,
    relax: |calibration| set_all(calibration, TORQUE_ENABLE, |_| 0),
    ..Make::PLAIN
};

pub fn packet(id: u8, instruction: u8, parameters: &[u8]) -> Vec<u8> {
    let mut body = vec![instruction];
    for (index, &byte) in parameters.iter().enumerate() {
        body.push(byte);
        if parameters[..=index].ends_with(&HEADER[..3]) {
            body.push(0xFD);
        }
    }
    let mut packet = [&HEADER[..], &[id], &(body.len() as u16 + 2).to_le_bytes(), &body].concat();
    packet.extend(CRC.checksum(&packet).to_le_bytes());
    packet
}

fn sync_write(Register(address, width): Register, rows: impl Iterator<Item = (u8, u16)>) -> Vec<u8> {
    let row = |(id, value): (u8, u16)| [&[id], &u32::from(value).to_le_bytes()[..width.into()]].concat();
    packet(
        BROADCAST,
        SYNC_WRITE,
        &[address, 0, width, 0].into_iter().chain(rows.flat_map(row)).collect::<Vec<_>>(),
    )
}

fn set_all(calibration: &Calibration, register: Register, value: impl Fn(&Joint) -> u16) -> Vec<u8> {
    sync_write(register, calibration.joints.iter().map(|joint| (joint.address, value(joint))))
}

fn current_ma(calibration: &Calibration) -> u16 {
    let cap = calibration.own.number(CURRENT_MA).unwrap_or(USUAL_CURRENT_MA);
    if calibration.calibrated { cap } else { cap.min(CAUTIOUS_CURRENT_MA) }
}

fn velocity(calibration: &Calibration) -> u16 {
    if calibration.calibrated { 0 } else { CAUTIOUS_VELOCITY }
}

/// Waking sets the gains and the caps, since a servo that restarted while limp has lost them unnoticed.
fn encode(step: &Move) -> Vec<u8> {
    // LEAP's gains, a quarter lower on the sideways joints.
    let gains = [(P_GAIN, 600), (I_GAIN, 0), (D_GAIN, 200)].map(|(register, gain)| {
        let row = |(joint, _): &(Joint, u16)| {
            (joint.address, if joint.range == SIDE { gain / 4 * 3 } else { gain })
        };
        sync_write(register, step.goals.iter().map(row))
    });
    let caps = [
        (TORQUE_ENABLE, 1),
        (GOAL_CURRENT, current_ma(step.calibration)),
        (PROFILE_VELOCITY, velocity(step.calibration)),
    ];
    let set =
        |(register, value)| sync_write(register, step.goals.iter().map(|(joint, _)| (joint.address, value)));
    let goals =
        sync_write(GOAL_POSITION, step.goals.iter().map(|(joint, position)| (joint.address, *position)));
    gains.into_iter().chain(caps.map(set)).filter(|_| step.waking).flatten().chain(goals).collect()
}

/// Only a status is read, so an adapter's echo of a question is passed over.
pub fn parse(bytes: &[u8]) -> Option<(Status, usize)> {
    let [id, length @ 4..=255, 0, STATUS, error, ..] = *bytes.strip_prefix(&HEADER)? else { return None };
    let (covered, crc) = bytes.get(..7 + usize::from(length))?.split_last_chunk()?;
    let is_stuffing = |index: usize| covered[7..=index].ends_with(&[0xFF, 0xFF, 0xFD, 0xFD]);
    let data = (9..covered.len()).filter(|index| !is_stuffing(*index)).map(|index| covered[index]);
    (CRC.checksum(covered) == u16::from_le_bytes(*crc))
        .then(|| (Status { id, error, data: data.collect() }, covered.len() + 2))
}

async fn ask(
    bus: &mut Bus<'_>,
    id: u8,
    instruction: u8,
    parameters: &[u8],
    count: u8,
) -> Result<Status, Fault> {
    let fits = |status: &Status| status.id == id && status.data.len() == usize::from(count);
    bus.inbox.take();
    bus.ask(&packet(id, instruction, parameters), |bus| {
        bus.inbox.find(parse, |status| Some(status).filter(fits))
    })
    .await
}

async fn read(bus: &mut Bus<'_>, id: u8, Register(address, width): Register) -> Result<u16, Fault> {
    let status = ask(bus, id, READ, &[address, 0, width, 0], width).await?;
    Ok(status.data.iter().rev().fold(0, |value, &byte| value << 8 | u16::from(byte)))
}

#[derive(Default)]
pub struct Leap {
    turn: usize,
    /// Each servo gets one reboot. A second trip means that something is in its way.
    rebooted: Vec<u8>,
}

/// The mode lies in EEPROM, so it is written only if it differs, and then read back.
async fn set_mode(bus: &mut Bus<'_>, id: u8) -> Result<(), Fault> {
    if read(bus, id, MODE).await? != POSITION_WITH_CURRENT_CAP {
        bus.tell(&sync_write(MODE, [(id, POSITION_WITH_CURRENT_CAP)].into_iter())).await?;
        if read(bus, id, MODE).await? != POSITION_WITH_CURRENT_CAP {
            let cause =
                format!("servo {id} refuses the mode that caps its current; switch the hand off and on");
            return Err(Fault::Unfit(cause));
        }
    }
    Ok(())
}

#[async_trait::async_trait(?Send)]
impl Dialogue for Leap {
    async fn connect(&mut self, bus: &mut Bus<'_>) -> Result<String, Fault> {
        let calibration = bus.calibration;
        let mut model = 0;
        for (found, joint) in calibration.joints.iter().enumerate() {
            model = match ask(bus, joint.address, PING, &[], 3).await {
                Ok(Status { data, .. }) => u16::from_le_bytes([data[0], data[1]]),
                Err(Fault::Silent) => return Err(missing_servo(joint, found)),
                Err(fault) => return Err(fault),
            };
        }
        bus.tell(&set_all(calibration, TORQUE_ENABLE, |_| 0)).await?;
        for joint in &calibration.joints {
            set_mode(bus, joint.address).await?;
        }
        bus.tell(&set_all(calibration, GOAL_CURRENT, |_| current_ma(calibration))).await?;
        Ok(match model {
            1240 => "LEAP Hand with XC330-M288 servos".into(),
            1200 => "LEAP Hand Lite with XL330-M288 servos".into(),
            other => format!("LEAP Hand with servos of the unexpected model {other}"),
        })
    }

    async fn check(&mut self, bus: &mut Bus<'_>) -> Result<Option<String>, Fault> {
        let Joint { address: id, name, .. } =
            bus.calibration.joints[self.turn % bus.calibration.joints.len()];
        let driven = bus.is_driven();
        let bits = read(bus, id, HARDWARE_ERROR).await?;
        self.turn += 1;
        if let Some(errors) = name_bits(bits, ERRORS) {
            // Only waiting cures heat.
            let has_tripped = bits & read(bus, id, SHUTDOWN).await? != 0;
            if has_tripped && bits & OVERHEATING == 0 && !self.rebooted.contains(&id) {
                self.rebooted.push(id);
                ask(bus, id, REBOOT, &[], 0).await?;
                return Err(Fault::Unfit(format!(
                    "servo {id} ({name}) shut down after {errors}; rebooting it"
                )));
            }
            let remedy = "check its supply, free it, and switch the hand off and on";
            return Ok(Some(format!("servo {id} ({name}) reports {errors}; {remedy}")));
        }
        let off = driven && read(bus, id, TORQUE_ENABLE).await? == 0;
        if off && bus.is_driven() { Err(Fault::Restarted) } else { Ok(None) }
    }

    #[cfg(any(test, fuzzing))]
    fn fuzz(&self, data: &[u8]) {
        let status = [0xFF, 0xFF, 0xFD, 0x00, 0x01, 0x05, 0x00, 0x55, 0x80, 0x20, 0x99, 0x21];
        crate::inbox::exercise(parse, data, &status);
    }
}
