//! What the makes have in common: their entry in the list, presets and arithmetic.

use crate::bus::{Dialogue, Fault};
use crate::calibration::Make;
use crate::joint::{Finger, Joint};

/// A make's facts, and its side of the talk on a newly opened port.
pub struct Driver {
    pub make: &'static Make,
    pub dialogue: fn() -> Box<dyn Dialogue>,
}

impl Driver {
    pub const fn of<D: Dialogue + Default + 'static>(make: &'static Make) -> Self {
        Self { make, dialogue: || Box::new(D::default()) }
    }
}

/// The USB vendors of Arduino boards and their clones: Arduino (twice), WCH, FTDI and Silicon Labs.
pub const ARDUINOS: &[u16] = &[0x2341, 0x2A03, 0x1A86, 0x0403, 0x10C4];
/// The USB vendors of plain serial adapters: WCH, FTDI, Silicon Labs and Prolific.
pub const ADAPTERS: &[u16] = &[0x1A86, 0x0403, 0x10C4, 0x067B];

/// Hobby servos on a board's first five outputs.
pub const FIVE_SERVOS: &[Joint] = &[
    Joint::servo(Finger::Thumb, 0),
    Joint::servo(Finger::Index, 1),
    Joint::servo(Finger::Middle, 2),
    Joint::servo(Finger::Ring, 3),
    Joint::servo(Finger::Little, 4),
];

/// A bus servo's answer.
#[derive(Debug, PartialEq)]
pub struct Status {
    pub id: u8,
    pub error: u8,
    pub data: Vec<u8>,
}

/// Why a servo on a bus did not answer, given how many before it did.
pub fn missing_servo(joint: &Joint, found: usize) -> Fault {
    let Joint { address, name, .. } = joint;
    let cause = format!("servo {address} ({name}) does not answer; check its cable and its id");
    if found == 0 { Fault::Silent } else { Fault::Unfit(cause) }
}

/// The names of the bits that are set, in a list; `None` if no named bit is.
pub fn name_bits(bits: u16, names: &[(u16, &str)]) -> Option<String> {
    let set: Vec<_> = names.iter().filter(|(mask, _)| bits & mask != 0).map(|(_, name)| *name).collect();
    (!set.is_empty()).then(|| set.join(", "))
}

/// The low seven bits, then the next seven.
pub fn seven_bit_pair(value: u16) -> [u8; 2] {
    [value as u8 & 0x7F, (value >> 7) as u8 & 0x7F]
}

pub fn byte_sum(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0, |sum, &byte| sum.wrapping_add(byte))
}
