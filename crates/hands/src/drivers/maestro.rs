//! Pololu Maestro servo controllers, in the compact protocol.

use std::time::Duration;

use super::common::{FIVE_SERVOS, name_bits, seven_bit_pair};
use crate::bus::{Bus, Dialogue, Fault};
use crate::calibration::{Calibration, Make, Move, WristDrive};
use crate::glide::glide_time;
use crate::wrist_servo::WristServo;

const SET_TARGET: u8 = 0x84;
const SET_SPEED: u8 = 0x87;
const GET_POSITION: u8 = 0x90;
pub const GET_ERRORS: u8 = 0xA1;
/// In 0.25 µs for each 10 ms.
const CAUTIOUS_SPEED: u16 = 140;
const ERRORS: &[(u16, &str)] = &[
    (0x001, "a serial signal error (check the baud rate)"),
    (0x006, "a serial overrun"),
    (0x008, "a CRC error (switch CRC off in Maestro Control Center)"),
    (0x010, "a serial protocol error"),
    (0x020, "a serial time-out"),
    (0x1C0, "a script error"),
];

pub static MAKE: Make = Make {
    name: "maestro",
    description: "a Pololu Maestro with five hobby servos",
    baud: 115_200,
    usb_vendors: &[0x1FFB],
    shows_two_ports: true,
    joints: FIVE_SERVOS,
    wrist: Some(WristDrive {
        servo: Some(WristServo::centred(5)),
        is_built_in: false,
        // The cautious speed is that of a glide.
        cautious_travel: glide_time,
        encode: |step, bytes| bytes.extend(drive(step.calibration, step.address, step.position, step.waking)),
    }),
    unit: "µs",
    address: Some(("channel", 23)),
    travel: Duration::from_millis(160),
    cautious_travel: Some(Duration::from_millis(300)),
    if_silent: "use its Command Port, and set the serial mode to \"USB Dual Port\" in Maestro Control Center",
    wakes_at_full_speed: true,
    encode,
    relax,
    ..Make::PLAIN
};

/// One command for each channel, because the Micro Maestro has no command for several.
fn encode(step: &Move) -> Vec<u8> {
    let goals = step.goals.iter();
    goals.flat_map(|(joint, micros)| drive(step.calibration, joint.address, *micros, step.waking)).collect()
}

/// Waking sets the speed limit again, since a board that restarted while limp has lost it unnoticed.
fn drive(calibration: &Calibration, channel: u8, micros: u16, waking: bool) -> impl Iterator<Item = u8> {
    let limit = (waking && !calibration.calibrated).then(|| set_speed(channel, CAUTIOUS_SPEED));
    limit.into_iter().chain([set_target(channel, micros * 4)]).flatten()
}

pub fn set_target(channel: u8, quarter_micros: u16) -> [u8; 4] {
    let [low, high] = seven_bit_pair(quarter_micros);
    [SET_TARGET, channel, low, high]
}

pub fn set_speed(channel: u8, speed: u16) -> [u8; 4] {
    let [low, high] = seven_bit_pair(speed);
    [SET_SPEED, channel, low, high]
}

fn relax(calibration: &Calibration) -> Vec<u8> {
    calibration.addresses().flat_map(|channel| set_target(channel, 0)).collect()
}

/// Answers have no framing, so the last two bytes count: anything before them is an echo or noise.
pub fn answer(bytes: &[u8]) -> Option<u16> {
    bytes.last_chunk().copied().map(u16::from_le_bytes)
}

async fn ask(bus: &mut Bus<'_>, question: &[u8]) -> Result<u16, Fault> {
    bus.inbox.take();
    let mut bytes = Vec::new();
    bus.ask(question, |bus| {
        bytes = [&bytes[bytes.len().saturating_sub(2)..], &bus.inbox.take()].concat();
        answer(&bytes)
    })
    .await?;
    if bytes.starts_with(question) {
        // That may be an echo, with the answer still to come.
        bus.pause(Duration::from_millis(40)).await?;
        bytes.extend(bus.inbox.take());
    }
    answer(&bytes).ok_or(Fault::Silent)
}

/// Reading the errors clears them.
async fn read_errors(bus: &mut Bus<'_>) -> Result<u16, Fault> {
    Some(ask(bus, &[GET_ERRORS]).await?).filter(|bits| *bits < 0x200).ok_or(Fault::Silent)
}

#[derive(Default)]
pub struct Maestro;

#[async_trait::async_trait(?Send)]
impl Dialogue for Maestro {
    async fn connect(&mut self, bus: &mut Bus<'_>) -> Result<String, Fault> {
        read_errors(bus).await?;
        let calibration = bus.calibration;
        let speed = if calibration.calibrated { 0 } else { CAUTIOUS_SPEED };
        let speeds: Vec<_> = calibration.addresses().flat_map(|channel| set_speed(channel, speed)).collect();
        bus.tell(&speeds).await?;
        Ok("Pololu Maestro".into())
    }

    async fn check(&mut self, bus: &mut Bus<'_>) -> Result<Option<String>, Fault> {
        let driven = bus.is_driven();
        let pulse = match bus.calibration.joints.first().filter(|_| driven) {
            Some(joint) => match ask(bus, &[GET_POSITION, joint.address]).await {
                Err(Fault::Silent) => None,
                other => Some(other?),
            },
            None => None,
        };
        if let Some(errors) = name_bits(read_errors(bus).await?, ERRORS) {
            // An error switches the servos off.
            bus.repeat_pose();
            return Ok(Some(format!("the Maestro reports {errors}")));
        }
        if pulse == Some(0) && bus.is_driven() { Err(Fault::Restarted) } else { Ok(None) }
    }

    #[cfg(any(test, fuzzing))]
    fn fuzz(&self, data: &[u8]) {
        assert_eq!(answer(&[data, &[0x10, 0x00]].concat()), Some(16));
    }
}
