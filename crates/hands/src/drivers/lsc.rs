//! Hiwonder LSC controllers for hobby servos, with the uHand 2.0 as the preset.

use std::time::Duration;

use super::common::ADAPTERS;
use crate::bus::{Bus, Dialogue, Fault};
use crate::calibration::{Calibration, Make, WristDrive};
use crate::joint::Finger::{self, Index, Little, Middle, Ring, Thumb};
use crate::joint::Joint;
use crate::wrist_servo::WristServo;

const MOVE: u8 = 0x03;
pub const VOLTAGE: u8 = 0x0F;
/// The uHand divides the time of a move by this, and less is untried.
const QUICKEST_MS: u16 = 20;
const CAUTIOUS_MS: u16 = 500;

/// Hiwonder limits the uHand's fingers to 900 to 2000 µs.
const fn servo(finger: Finger, id: u8, ends: [u16; 2]) -> Joint {
    Joint::new(finger.name(), finger, id, (900, 2000), ends)
}

pub static MAKE: Make = Make {
    name: "lsc",
    description: "a Hiwonder uHand 2.0, or an LSC controller with five hobby servos",
    baud: 9600,
    usb_vendors: ADAPTERS,
    // The open pose is the manual's. The closed one is unverified, and stops 100 µs short of the limits.
    joints: &[
        servo(Thumb, 1, [980, 1900]),
        servo(Index, 2, [1920, 1000]),
        servo(Middle, 3, [1876, 1000]),
        servo(Ring, 4, [1856, 1000]),
        servo(Little, 5, [1800, 1000]),
    ],
    wrist: Some(WristDrive {
        servo: Some(WristServo::centred(6)),
        is_built_in: false,
        cautious_travel: |_| Duration::from_millis(CAUTIOUS_MS as u64),
        encode: |step, bytes| {
            bytes.extend(move_servos(
                move_millis(step.calibration),
                [(step.address, step.position)].into_iter(),
            ));
        },
    }),
    // What an LSC takes, for servos in other hands.
    tolerated: Some((500, 2500)),
    unit: "µs",
    address: Some(("id", 31)),
    travel: Duration::from_millis(200),
    cautious_travel: Some(Duration::from_millis(CAUTIOUS_MS as u64)),
    if_silent: "check its power switch and its battery",
    encode: |step| {
        let goals = step.goals.iter().map(|(joint, micros)| (joint.address, *micros));
        move_servos(move_millis(step.calibration), goals).collect()
    },
    // There is no `relax`: only the boards for bus servos are documented to unload.
    ..Make::PLAIN
};

fn move_millis(calibration: &Calibration) -> u16 {
    if calibration.calibrated { QUICKEST_MS } else { CAUTIOUS_MS }
}

/// The start of a frame that has so many bytes of parameters.
pub fn header(command: u8, parameters: u8) -> [u8; 4] {
    [0x55, 0x55, parameters + 2, command]
}

pub fn move_servos(millis: u16, goals: impl ExactSizeIterator<Item = (u8, u16)>) -> impl Iterator<Item = u8> {
    let count = goals.len() as u8;
    let rows = goals.flat_map(|(id, micros)| [id, micros as u8, (micros >> 8) as u8]);
    header(MOVE, 3 + 3 * count).into_iter().chain([count]).chain(millis.to_le_bytes()).chain(rows)
}

/// Reads the supply in millivolts. There is no checksum, so a value that no supply has counts as damage.
pub fn parse(bytes: &[u8]) -> Option<(u16, usize)> {
    let [0x55, 0x55, 4, VOLTAGE, low, high, ..] = *bytes else { return None };
    Some((u16::from_le_bytes([low, high]), 6)).filter(|(millivolts, _)| *millivolts < 15_000)
}

#[derive(Default)]
pub struct Lsc {
    /// The supply at the first answer. The uHand's firmware may never give one.
    first_millivolts: Option<u16>,
}

async fn read_supply(bus: &mut Bus<'_>) -> Result<Option<u16>, Fault> {
    bus.try_ask(&header(VOLTAGE, 0), |bus| bus.inbox.next(parse)).await
}

fn volts(millivolts: u16) -> String {
    format!("{:.1} V", f32::from(millivolts) / 1000.0)
}

#[async_trait::async_trait(?Send)]
impl Dialogue for Lsc {
    async fn connect(&mut self, bus: &mut Bus<'_>) -> Result<String, Fault> {
        match (read_supply(bus).await?, self.first_millivolts) {
            (Some(millivolts), _) => {
                self.first_millivolts.get_or_insert(millivolts);
                Ok(format!("Hiwonder LSC at {}", volts(millivolts)))
            }
            (None, Some(_)) => Err(Fault::Silent),
            (None, None) => Ok("Hiwonder LSC or uHand (it does not answer, so this is unconfirmed)".into()),
        }
    }

    async fn check(&mut self, bus: &mut Bus<'_>) -> Result<Option<String>, Fault> {
        let Some(first) = self.first_millivolts else { return Ok(None) };
        let now = read_supply(bus).await?.ok_or(Fault::Silent)?;
        let sagged = now < first - first / 6;
        Ok(sagged.then(|| {
            format!("the supply has fallen from {} to {}; charge or replace it", volts(first), volts(now))
        }))
    }

    #[cfg(any(test, fuzzing))]
    fn fuzz(&self, data: &[u8]) {
        crate::inbox::exercise(parse, data, &[0x55, 0x55, 0x04, 0x0F, 0x4C, 0x1D]);
    }
}
