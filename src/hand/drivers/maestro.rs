//! Pololu Maestro servo controllers, in the compact protocol.

use std::time::Duration;

use super::{Bus, Calibration, Dialogue, FIVE_SERVOS, Fault, Make, name_bits, seven_bit_pair};

const SET_TARGET: u8 = 0x84;
const SET_SPEED: u8 = 0x87;
const GET_POSITION: u8 = 0x90;
pub(super) const GET_ERRORS: u8 = 0xA1;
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

pub(crate) static MAKE: Make = Make {
    name: "maestro",
    description: "a Pololu Maestro with five hobby servos",
    baud: 115_200,
    usb_vendors: &[0x1FFB],
    joints: FIVE_SERVOS,
    unit: "µs",
    address: Some(("channel", 23)),
    travel: Duration::from_millis(160),
    cautious_travel: Some(Duration::from_millis(300)),
    gap: Duration::ZERO,
    turnaround: None,
    acknowledges: false,
    if_silent: "use its Command Port, and set the serial mode to \"USB Dual Port\" in Maestro Control Center",
    // One command for each channel, because the Micro Maestro has no command for several.
    encode: |step| {
        step.goals.iter().flat_map(|(joint, micros)| set_target(joint.address, micros * 4)).collect()
    },
    relax: Some(relax),
    dialogue: || Box::new(Maestro),
};

pub(super) fn set_target(channel: u8, quarter_micros: u16) -> [u8; 4] {
    let [low, high] = seven_bit_pair(quarter_micros);
    [SET_TARGET, channel, low, high]
}

pub(super) fn set_speed(channel: u8, speed: u16) -> [u8; 4] {
    let [low, high] = seven_bit_pair(speed);
    [SET_SPEED, channel, low, high]
}

fn relax(calibration: &Calibration) -> Vec<u8> {
    calibration.joints.iter().flat_map(|joint| set_target(joint.address, 0)).collect()
}

/// Answers have no framing, so the last two bytes count: anything before them is an echo or noise.
pub(super) fn answer(bytes: &[u8]) -> Option<u16> {
    bytes.last_chunk().copied().map(u16::from_le_bytes)
}

fn ask(bus: &mut Bus, question: &[u8]) -> Result<u16, Fault> {
    bus.inbox.take();
    let mut bytes = Vec::new();
    bus.ask(question, |bus| {
        bytes = [&bytes[bytes.len().saturating_sub(2)..], &bus.inbox.take()].concat();
        answer(&bytes)
    })?;
    if bytes.starts_with(question) {
        // That may be an echo, with the answer still to come.
        bus.pause(Duration::from_millis(40))?;
        bytes.extend(bus.inbox.take());
    }
    answer(&bytes).ok_or(Fault::Silent)
}

/// Reading the errors clears them.
fn read_errors(bus: &mut Bus) -> Result<u16, Fault> {
    Some(ask(bus, &[GET_ERRORS])?).filter(|bits| *bits < 0x200).ok_or(Fault::Silent)
}

struct Maestro;

impl Dialogue for Maestro {
    fn connect(&mut self, bus: &mut Bus) -> Result<String, Fault> {
        read_errors(bus)?;
        let calibration = bus.calibration;
        let speed = if calibration.calibrated { 0 } else { CAUTIOUS_SPEED };
        let speeds: Vec<_> =
            calibration.joints.iter().flat_map(|joint| set_speed(joint.address, speed)).collect();
        bus.tell(&speeds)?;
        Ok("Pololu Maestro".into())
    }

    fn check(&mut self, bus: &mut Bus) -> Result<Option<String>, Fault> {
        let driven = bus.is_driven();
        let pulse = match bus.calibration.joints.first().filter(|_| driven) {
            Some(joint) => match ask(bus, &[GET_POSITION, joint.address]) {
                Err(Fault::Silent) => None,
                other => Some(other?),
            },
            None => None,
        };
        if let Some(errors) = name_bits(read_errors(bus)?, ERRORS) {
            // An error switches the servos off.
            bus.repeat_pose();
            return Ok(Some(format!("the Maestro reports {errors}")));
        }
        if pulse == Some(0) && bus.is_driven() { Err(Fault::Restarted) } else { Ok(None) }
    }
}
