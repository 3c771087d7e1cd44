//! One file for each make of hand. A new make fills in a [`Make`], and gets a `HandKind`.

pub(super) mod amazinghand;
pub(super) mod dextra;
pub(super) mod firmata;
#[cfg(test)]
mod golden;
pub(super) mod inspire;
pub(super) mod leap;
pub(super) mod lsc;
pub(super) mod maestro;
pub(super) mod native;

use std::time::Duration;

use super::bus::{Bus, Fault};
use super::calibration::{Calibration, Finger, Joint};
use crate::game::rules::Pose;

/// The USB vendors of Arduino boards and their clones: Arduino (twice), WCH, FTDI and Silicon Labs.
const ARDUINOS: &[u16] = &[0x2341, 0x2A03, 0x1A86, 0x0403, 0x10C4];
/// The USB vendors of plain serial adapters: WCH, FTDI, Silicon Labs and Prolific.
const ADAPTERS: &[u16] = &[0x1A86, 0x0403, 0x10C4, 0x067B];

/// Hobby servos on a board's first five outputs.
const FIVE_SERVOS: &[Joint] = &[
    Joint::servo(Finger::Thumb, 0),
    Joint::servo(Finger::Index, 1),
    Joint::servo(Finger::Middle, 2),
    Joint::servo(Finger::Ring, 3),
    Joint::servo(Finger::Little, 4),
];

/// Everything that sets one make of hand apart.
pub(crate) struct Make {
    /// As `--hand` takes it.
    pub name: &'static str,
    pub description: &'static str,
    pub baud: u32,
    /// Whose ports are tried when none is named.
    pub(super) usb_vendors: &'static [u16],
    pub joints: &'static [Joint],
    /// What the joints' positions count.
    pub unit: &'static str,
    /// What a joint's address is called and its highest value, where the owner chooses it.
    pub address: Option<(&'static str, u8)>,
    /// From open to closed at full speed.
    pub travel: Duration,
    /// The same while uncalibrated, for a make that is slowed down until then.
    pub cautious_travel: Option<Duration>,
    /// The pause that the device needs after a pose.
    pub(super) gap: Duration,
    /// How long an answer keeps the wire, where questions and answers share one.
    pub(super) turnaround: Option<Duration>,
    /// Whether the board answers each numbered pose, staggers its own fingers, and needs a heartbeat.
    pub(super) acknowledges: bool,
    /// The remedy for a device that does not answer.
    pub(super) if_silent: &'static str,
    /// The bytes of one write. They are prepared at start-up.
    pub(super) encode: fn(&Move) -> Vec<u8>,
    /// The bytes that switch the servos off. Without them, the hand is opened instead.
    pub(super) relax: Option<fn(&Calibration) -> Vec<u8>>,
    pub(super) dialogue: fn() -> Box<dyn Dialogue>,
}

/// What one write has to do.
pub(super) struct Move<'a> {
    pub calibration: &'a Calibration,
    pub pose: Pose,
    /// The joints to move: all of them, or one finger's where starts are staggered.
    pub goals: &'a [(Joint, u16)],
    /// Whether these joints are limp.
    pub waking: bool,
    /// The sequence number, for a board that acknowledges.
    pub number: u8,
}

/// The talk with a device while one port is open. It runs on the supervisor's thread, so it may wait.
pub(super) trait Dialogue {
    /// One try at finding the device and setting it up, which moves nothing. Gives the device's name.
    fn connect(&mut self, bus: &mut Bus) -> Result<String, Fault>;

    /// One health poll. Gives a warning, if there is cause.
    fn check(&mut self, _bus: &mut Bus) -> Result<Option<String>, Fault> {
        Ok(None)
    }

    /// Deals with bytes that came unasked.
    fn listen(&mut self, bus: &mut Bus) -> Result<(), Fault> {
        bus.inbox.take();
        Ok(())
    }
}

/// Why a servo on a bus did not answer, given how many before it did.
fn missing_servo(joint: &Joint, found: usize) -> Fault {
    let Joint { address, name, .. } = joint;
    let cause = format!("servo {address} ({name}) does not answer; check its cable and its id");
    if found == 0 { Fault::Silent } else { Fault::Unfit(cause) }
}

/// The names of the bits that are set, in a list; `None` if no named bit is.
fn name_bits(bits: u16, names: &[(u16, &str)]) -> Option<String> {
    let set: Vec<_> = names.iter().filter(|(mask, _)| bits & mask != 0).map(|(_, name)| *name).collect();
    (!set.is_empty()).then(|| set.join(", "))
}

/// The low seven bits, then the next seven.
fn seven_bit_pair(value: u16) -> [u8; 2] {
    [value as u8 & 0x7F, (value >> 7) as u8 & 0x7F]
}

fn byte_sum(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0, |sum, &byte| sum.wrapping_add(byte))
}

/// Runs `data` through every decoder of device bytes.
#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz(data: &[u8]) {
    use roshambot_firmware_protocol::{Device, ResetCause};

    use super::inbox::exercise;

    exercise(amazinghand::parse, data, &[0xFF, 0xFF, 0x01, 0x04, 0x20, 0x03, 0x32, 0xA5]);
    exercise(leap::parse, data, &[0xFF, 0xFF, 0xFD, 0x00, 0x01, 0x05, 0x00, 0x55, 0x80, 0x20, 0x99, 0x21]);
    exercise(inspire::parse, data, &[0x90, 0xEB, 0x01, 0x04, 0x12, 0xCE, 0x05, 0x01, 0xEB]);
    exercise(lsc::parse, data, &[0x55, 0x55, 0x04, 0x0F, 0x4C, 0x1D]);
    exercise(firmata::parse, data, &[0xF9, 0x02, 0x05]);
    exercise(native::parse, data, &Device::announcement(ResetCause::BrownOut).encode());
    assert_eq!(maestro::answer(&[data, &[0x10, 0x00]].concat()), Some(16));
}
