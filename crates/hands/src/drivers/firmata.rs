//! An Arduino with StandardFirmata.

use std::time::Duration;

use super::common::{ARDUINOS, seven_bit_pair};
use crate::bus::{Bus, Dialogue, Fault};
use crate::calibration::{Make, Move, WristDrive};
use crate::glide::glide_time;
use crate::joint::Finger::{self, Index, Little, Middle, Ring, Thumb};
use crate::joint::Joint;
use crate::wrist_servo::WristServo;

const ANALOG: u8 = 0xE0;
const START_SYSEX: u8 = 0xF0;
const PIN_MODE: u8 = 0xF4;
const PIN_VALUE: u8 = 0xF5;
const END_SYSEX: u8 = 0xF7;
const VERSION: u8 = 0xF9;
const EXTENDED_ANALOG: u8 = 0x6F;
const SERVO_CONFIG: u8 = 0x70;
const TEXT: u8 = 0x71;
const FIRMWARE: u8 = 0x79;
const OUTPUT: u8 = 1;
/// Smaller values would be taken for degrees.
const PULSES: (u16, u16) = (544, 2400);
/// Lets the rest of a start-up announcement arrive, so that it is not taken for a second start.
const ANNOUNCEMENT: Duration = Duration::from_millis(100);

const fn servo(finger: Finger, pin: u8) -> Joint {
    Joint { range: PULSES, ..Joint::servo(finger, pin) }
}

pub static MAKE: Make = Make {
    name: "firmata",
    description: "an Arduino with StandardFirmata and five hobby servos",
    baud: 57_600,
    usb_vendors: ARDUINOS,
    joints: &[servo(Thumb, 3), servo(Index, 5), servo(Middle, 6), servo(Ring, 9), servo(Little, 10)],
    wrist: Some(WristDrive {
        servo: Some(WristServo { range: PULSES, ..WristServo::centred(11) }),
        is_built_in: false,
        cautious_travel: glide_time,
        encode: |step, bytes| drive(step.address, step.position, step.waking, bytes),
    }),
    unit: "µs",
    address: Some(("pin", 127)),
    travel: Duration::from_millis(160),
    cautious_travel: Some(Duration::from_millis(300)),
    if_silent: "check its USB cable, and that the StandardFirmata sketch has been uploaded",
    encode: |step| {
        let mut bytes = Vec::new();
        encode(step, &mut bytes);
        bytes
    },
    glide: Some(encode),
    // Detaching a servo in mid-pulse leaves its pin high, so the pin is written too.
    relax: |calibration| {
        calibration.addresses().flat_map(|pin| [PIN_MODE, pin, OUTPUT, PIN_VALUE, pin, 0]).collect()
    },
    ..Make::PLAIN
};

fn encode(step: &Move, bytes: &mut Vec<u8>) {
    step.goals.iter().for_each(|(joint, micros)| drive(joint.address, *micros, step.waking, bytes));
}

/// Attaching a servo starts its pulses at mid-travel, so its position follows at once.
fn drive(pin: u8, micros: u16, waking: bool, bytes: &mut Vec<u8>) {
    bytes.extend(waking.then(|| servo_config(pin)).into_iter().flatten());
    bytes.extend(analog(pin, micros));
}

pub fn servo_config(pin: u8) -> [u8; 8] {
    let [least, most] = [PULSES.0, PULSES.1].map(seven_bit_pair);
    [START_SYSEX, SERVO_CONFIG, pin, least[0], least[1], most[0], most[1], END_SYSEX]
}

pub fn analog(pin: u8, value: u16) -> impl Iterator<Item = u8> {
    let [low, high] = seven_bit_pair(value);
    let short = (pin < 16).then(|| [ANALOG + pin, low, high]);
    let extended = (pin >= 16).then_some([START_SYSEX, EXTENDED_ANALOG, pin, low, high, END_SYSEX]);
    short.into_iter().flatten().chain(extended.into_iter().flatten())
}

#[derive(Debug, PartialEq)]
pub enum Message {
    Version(u8, u8),
    /// The sketch's name. It is never asked for, so it means that the board has started.
    Firmware(String),
    Text(String),
}

pub fn parse(bytes: &[u8]) -> Option<(Message, usize)> {
    let text = |pairs: &[u8]| {
        let characters = pairs.chunks_exact(2).map(|pair| char::from(pair[0] | pair[1] << 7));
        characters.filter(|character| !character.is_control()).collect()
    };
    match *bytes {
        [VERSION, major @ ..0x80, minor @ ..0x80, ..] => Some((Message::Version(major, minor), 3)),
        [START_SYSEX, kind @ (FIRMWARE | TEXT), ref rest @ ..] => {
            let end = rest.iter().position(|byte| *byte >= 0x80).filter(|end| rest[*end] == END_SYSEX)?;
            let body = &rest[..end];
            Some((
                if kind == TEXT {
                    Message::Text(text(body))
                } else {
                    Message::Firmware(text(body.get(2..)?))
                },
                end + 3,
            ))
        }
        _ => None,
    }
}

#[derive(Default)]
pub struct Firmata {
    set_up: bool,
    /// Version questions that may yet be answered.
    unanswered: u8,
    sketch: Option<String>,
    text: Option<String>,
}

impl Firmata {
    /// Reads everything that has come, and gives the version if that was among it.
    fn read(&mut self, bus: &mut Bus) -> Result<Option<(u8, u8)>, Fault> {
        let mut version = None;
        let mut started = false;
        while let Some(report) = bus.inbox.next(parse) {
            match report {
                Message::Version(major, minor) => {
                    started |= self.unanswered == 0;
                    self.unanswered = self.unanswered.saturating_sub(1);
                    version = Some((major, minor));
                }
                Message::Firmware(name) => {
                    self.sketch = Some(name);
                    started = true;
                }
                Message::Text(text) => self.text = Some(text),
            }
        }
        if started && std::mem::take(&mut self.set_up) { Err(Fault::Restarted) } else { Ok(version) }
    }

    async fn ask_version(&mut self, bus: &mut Bus<'_>) -> Result<(u8, u8), Fault> {
        self.unanswered = self.unanswered.saturating_add(1);
        bus.ask(&[VERSION], |bus| self.read(bus).transpose()).await?
    }
}

#[async_trait::async_trait(?Send)]
impl Dialogue for Firmata {
    async fn connect(&mut self, bus: &mut Bus<'_>) -> Result<String, Fault> {
        // A board that was starting answers every question that it finds in its buffer.
        self.unanswered = u8::MAX;
        let (major, minor) = self.ask_version(bus).await?;
        bus.pause(ANNOUNCEMENT).await?;
        self.read(bus)?;
        self.set_up = true;
        self.unanswered = 0;
        Ok(format!("{}, protocol {major}.{minor}", self.sketch.as_deref().unwrap_or("Firmata")))
    }

    async fn check(&mut self, bus: &mut Bus<'_>) -> Result<Option<String>, Fault> {
        self.ask_version(bus).await?;
        Ok(self.text.take().map(|text| format!("the board says \"{text}\"")))
    }

    fn listen(&mut self, bus: &mut Bus) -> Result<(), Fault> {
        self.read(bus).map(drop)
    }

    #[cfg(any(test, fuzzing))]
    fn fuzz(&self, data: &[u8]) {
        crate::inbox::exercise(parse, data, &[0xF9, 0x02, 0x05]);
    }
}
