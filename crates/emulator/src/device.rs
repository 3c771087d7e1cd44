//! Emulated devices, written from the vendors' descriptions of the wire. They share no code with the
//! drivers, except that `native` runs the firmware's own logic.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use roshambot_firmware_protocol::{
    BoardMicros, Command, Decoder, Device as Firmware, FINGERS, Packet, Reply, ResetCause,
};

/// The kinds of hand that have a device.
pub const KINDS: [&str; 9] =
    ["native", "dextra", "maestro", "firmata", "lsc", "amazinghand", "leap", "inspire", "custom"];

/// The servo that is a `native` or `custom` hand's wrist.
pub const WRIST: u8 = FINGERS as u8;

#[derive(Default)]
pub struct Device {
    kind: &'static str,
    unread: Vec<u8>,
    firmware: Firmware,
    commands: Decoder<Command>,
    /// By servo id and address. The Maestro keeps its speeds here, and Firmata its attached pins.
    registers: HashMap<(u8, u16), u8>,
    /// The goal of each servo that is driven.
    pub goals: BTreeMap<u8, u16>,
    /// Every goal that was ever set, in order, with its servo.
    pub moves: Vec<(u8, u16)>,
    /// What the device reports as its error bits.
    pub errors: u8,
    /// A bus servo that is not connected.
    pub absent: Option<u8>,
    pub millivolts: Option<u16>,
    /// The moves that a Maestro made with no speed limit.
    pub unlimited_moves: u32,
    /// A LEAP Hand Lite, a Dextra with the firmware of 2020, or a `native` board with protocol version 1.
    pub is_other_model: bool,
    /// When that Dextra starts to read.
    show_ends: Option<Duration>,
}

/// How many bytes a command took, and its answer; `None` while it is incomplete.
type Taken = Option<(usize, Vec<u8>)>;

const SKIP: Taken = Some((1, Vec::new()));

fn sum(bytes: &[u8]) -> u8 {
    bytes.iter().map(|&byte| u32::from(byte)).sum::<u32>() as u8
}

fn crc(bytes: &[u8]) -> [u8; 2] {
    let shift = |crc: u16, _| if crc & 0x8000 == 0 { crc << 1 } else { crc << 1 ^ 0x8005 };
    bytes.iter().fold(0, |crc, &byte| (0..8).fold(crc ^ u16::from(byte) << 8, shift)).to_le_bytes()
}

impl Device {
    pub fn new(kind: &'static str) -> Self {
        Self { kind, millivolts: Some(7500), ..Self::default() }
    }

    /// Forgets the set-up, and gives what the device says as it starts.
    pub fn restart(&mut self) -> Vec<u8> {
        *self = Self {
            moves: std::mem::take(&mut self.moves),
            is_other_model: self.is_other_model,
            ..Self::new(self.kind)
        };
        match self.kind {
            "native" => Firmware::announcement(ResetCause::BrownOut).encode().to_vec(),
            "firmata" => vec![0xF9, 2, 5, 0xF0, 0x79, 2, 5, b'S', 0, b'F', 0, 0xF7],
            "dextra" if self.is_other_model => b"Dextra RoShamBo\r\n".into(),
            _ => Vec::new(),
        }
    }

    pub fn read(&self, id: u8, address: u16, count: u8) -> Vec<u8> {
        (address..).take(count.into()).map(|at| self.registers.get(&(id, at)).copied().unwrap_or(0)).collect()
    }

    pub fn led(&self) -> bool {
        self.firmware.outputs().led
    }

    fn write(&mut self, id: u8, address: u16, data: &[u8]) {
        self.registers.extend((address..).zip(data).map(|(at, &byte)| ((id, at), byte)));
    }

    fn drive(&mut self, servo: u8, goal: u16) {
        self.goals.insert(servo, goal);
        self.moves.push((servo, goal));
    }

    /// Takes bytes from the host, and gives the answers. With no bytes, it lets time pass.
    pub fn receive(&mut self, bytes: &[u8], now: Duration) -> Vec<u8> {
        if self.kind == "native" {
            return self.native(bytes, BoardMicros(now.as_micros() as u32));
        }
        let mut unread = [&self.unread, bytes].concat();
        let mut answers = Vec::new();
        let is_showing = self.kind == "dextra"
            && self.is_other_model
            && now < *self.show_ends.get_or_insert(now + Duration::from_secs(6));
        while !unread.is_empty() && !is_showing {
            let taken = match self.kind {
                "dextra" => self.dextra(&unread),
                "custom" => self.custom(&unread),
                "maestro" => self.maestro(&unread),
                "firmata" => self.firmata(&unread),
                "lsc" => self.lsc(&unread),
                "amazinghand" => self.feetech(&unread),
                "leap" => self.dynamixel(&unread),
                _ => self.inspire(&unread),
            };
            let Some((length, answer)) = taken else { break };
            unread.drain(..length);
            answers.extend(answer);
        }
        self.unread = unread;
        answers
    }

    fn native(&mut self, bytes: &[u8], now: BoardMicros) -> Vec<u8> {
        let mut answers = Vec::new();
        for byte in bytes.iter().map(Some).chain([None]) {
            match byte {
                Some(&byte) => answers
                    .extend(self.native_reply(byte, now).iter().flat_map(|reply| reply.encode().to_vec())),
                None => self.firmware.tick(now),
            }
            let outputs = self.firmware.outputs();
            let pulses = (0..).zip(outputs.pulses.into_iter().chain([outputs.wrist]));
            let goals: BTreeMap<u8, u16> =
                pulses.filter_map(|(servo, pulse)| Some((servo, pulse?.0))).collect();
            for part in [0..WRIST, WRIST..WRIST + 1] {
                if goals.range(part.clone()).ne(self.goals.range(part.clone())) {
                    self.moves.extend(goals.range(part).map(|(&servo, &goal)| (servo, goal)));
                }
            }
            self.goals = goals;
        }
        answers
    }

    fn native_reply(&mut self, byte: u8, now: BoardMicros) -> Option<Packet<Reply>> {
        if !self.is_other_model {
            return self.firmware.receive(byte, now);
        }
        let mut command = self.commands.push(byte)?.ok()?;
        match &mut command.message {
            Command::Wrist(_) | Command::WristLimits(_) => panic!("not a command of version 1: {command:?}"),
            // No board speaks this one, so no session opens.
            Command::Hello { version: version @ 2.. } => *version = 0,
            _ => {}
        }
        let mut reply = command.encode().iter().find_map(|&byte| self.firmware.receive(byte, now))?;
        if let Reply::Welcome { version } = &mut reply.message {
            *version = 1;
        }
        Some(reply)
    }

    fn dextra(&mut self, bytes: &[u8]) -> Taken {
        match bytes[0] {
            digit @ b'1'..=b'3' => self.drive(0, digit.into()),
            _ if self.is_other_model => self.goals.clear(),
            _ => {}
        }
        SKIP
    }

    /// It only counts its bytes, and prints a line for each command.
    fn custom(&mut self, bytes: &[u8]) -> Taken {
        match *bytes.first_chunk()? {
            [b'X', b'\n'] => self.goals.clear(),
            [letter @ (b'U' | b'D'), b'\n'] => self.drive(WRIST, letter.into()),
            [letter, b'\n'] => self.drive(0, letter.into()),
            _ => panic!("a pose was cut: {bytes:02X?}"),
        }
        Some((2, b"ok\r\n".into()))
    }

    fn maestro(&mut self, bytes: &[u8]) -> Taken {
        match *bytes {
            [0x84, channel, 0, 0, ..] => drop(self.goals.remove(&channel)),
            [0x84, channel, low, high, ..] => {
                let target = (u16::from(low) | u16::from(high) << 7) / 4;
                let finger = self.moves.iter().rfind(|step| step.0 == channel).map_or(1000, |step| step.1);
                // The limit skips the first target of a channel that is off.
                let is_limited = self.goals.contains_key(&channel) && self.read(channel, 0x87, 2) != [0, 0];
                self.unlimited_moves += u32::from(!is_limited && target != finger);
                self.drive(channel, target)
            }
            [0x87, channel, low, high, ..] => self.write(channel, 0x87, &[low, high]),
            [0x90, channel, ..] => {
                return Some((2, (self.goals.get(&channel).unwrap_or(&0) * 4).to_le_bytes().into()));
            }
            [0xA1, ..] => return Some((1, vec![std::mem::take(&mut self.errors), 0])),
            [0x84 | 0x87 | 0x90, ..] => return None,
            _ => panic!("a malformed command would drop the hand: {bytes:02X?}"),
        }
        Some((4, Vec::new()))
    }

    fn firmata(&mut self, bytes: &[u8]) -> Taken {
        match *bytes {
            [0xF9, ..] => {
                let text = if self.errors == 0 { &[][..] } else { &[0xF0, 0x71, b'N', 0, b'o', 0, 0xF7] };
                return Some((1, [text, &[0xF9, 2, 5]].concat()));
            }
            [0xF0, 0x70, pin, 0x20, 0x04, 0x60, 0x12, 0xF7, ..] => {
                self.write(pin, 0, &[1]);
                return Some((8, Vec::new()));
            }
            // The pin may be left high, which a servo takes for an endless pulse.
            [0xF4, pin, 1, ..] => self.write(pin, 0, &[0]),
            [0xF5, pin, 0, ..] if self.read(pin, 0, 1) == [0] => drop(self.goals.remove(&pin)),
            [command @ 0xE0..=0xEF, low, high, ..] => {
                if self.read(command & 0xF, 0, 1) == [1] {
                    self.drive(command & 0xF, u16::from(low) | u16::from(high) << 7);
                }
            }
            [0x80..=0xFF, ..] if bytes.len() < 8 => return None,
            _ => return SKIP,
        }
        Some((3, Vec::new()))
    }

    fn lsc(&mut self, bytes: &[u8]) -> Taken {
        let [0x55, 0x55, length, command] = *bytes.first_chunk()? else { return SKIP };
        let frame = bytes.get(..2 + usize::from(length))?;
        if command == 0x0F {
            let answer =
                self.millivolts.map(|level| [&[0x55, 0x55, 4, 0x0F][..], &level.to_le_bytes()].concat());
            return Some((4, answer.unwrap_or_default()));
        }
        assert_eq!((command, usize::from(frame[4]) * 3 + 7), (3, frame.len()));
        self.write(0, 0, &frame[5..7]);
        frame[7..].chunks(3).for_each(|row| self.drive(row[0], u16::from_le_bytes([row[1], row[2]])));
        Some((frame.len(), Vec::new()))
    }

    fn feetech(&mut self, bytes: &[u8]) -> Taken {
        let [0xFF, 0xFF, id, length, instruction] = *bytes.first_chunk()? else { return SKIP };
        let frame = bytes.get(..4 + usize::from(length))?;
        if sum(&frame[2..]) != 0xFF {
            return SKIP;
        }
        let parameters = &frame[5..frame.len() - 1];
        self.write(id, 3, &[5, 4]);
        let data = match instruction {
            _ if Some(id) == self.absent => None,
            0x01 => Some(Vec::new()),
            0x02 => Some(self.read(id, parameters[0].into(), parameters[1])),
            _ => {
                for row in parameters[2..].chunks(1 + usize::from(parameters[1])) {
                    self.write(row[0], parameters[0].into(), &row[1..]);
                    match (parameters[0], row[1]) {
                        (42, _) => self.drive(row[0], u16::from_be_bytes([row[1], row[2]])),
                        (40, 0) => drop(self.goals.remove(&row[0])),
                        _ => {}
                    }
                }
                None
            }
        };
        let body = data.map(|data| [&[id, data.len() as u8 + 2, self.errors], &data[..]].concat());
        Some((
            frame.len(),
            body.map(|body| [&[0xFF, 0xFF], &body[..], &[!sum(&body)]].concat()).unwrap_or_default(),
        ))
    }

    fn dynamixel(&mut self, bytes: &[u8]) -> Taken {
        let [0xFF, 0xFF, 0xFD, 0, id, length, 0, instruction] = *bytes.first_chunk()? else { return SKIP };
        let (frame, check) = bytes.get(..7 + usize::from(length))?.split_last_chunk()?;
        if crc(frame) != *check {
            return SKIP;
        }
        let shutdown = if self.is_other_model { 0x35 } else { 0x34 };
        self.write(id, 63, &[shutdown]);
        self.write(id, 70, &[self.errors]);
        if self.errors & shutdown != 0 {
            self.goals.clear();
            (0..16).for_each(|id| self.write(id, 64, &[0]));
        }
        let data = match (instruction, &frame[8..]) {
            _ if Some(id) == self.absent => None,
            (0x01, _) => Some(vec![0xD8, 0x04, 52]),
            (0x02, &[address, 0, count, 0]) => Some(self.read(id, address.into(), count)),
            (0x08, _) => {
                self.errors = 0;
                Some(Vec::new())
            }
            (0x83, &[address, 0, width, 0, ref rows @ ..]) => {
                for row in rows.chunks(1 + usize::from(width)) {
                    let torque = self.read(row[0], 64, 1) == [1];
                    match (address, row[1]) {
                        // EEPROM is locked while the torque is on.
                        (11, _) if torque => continue,
                        (116, _) if torque => self.drive(row[0], u16::from_le_bytes([row[1], row[2]])),
                        (64, 0) => drop(self.goals.remove(&row[0])),
                        _ => {}
                    }
                    self.write(row[0], address.into(), &row[1..]);
                }
                None
            }
            _ => panic!("not an instruction of a Dynamixel: {frame:02X?}"),
        };
        let alert = if self.errors == 0 { 0 } else { 0x80 };
        let status = data.map(|data| [&frame[..5], &[data.len() as u8 + 4, 0, 0x55, alert], &data].concat());
        Some((
            frame.len() + 2,
            status.map(|status| [&status[..], &crc(&status)].concat()).unwrap_or_default(),
        ))
    }

    fn inspire(&mut self, bytes: &[u8]) -> Taken {
        let [0xEB, 0x90, 1, length, command, low, high] = *bytes.first_chunk()? else { return SKIP };
        let (check, frame) = bytes.get(..5 + usize::from(length))?.split_last()?;
        if sum(&frame[2..]) != *check {
            return SKIP;
        }
        let address = u16::from_le_bytes([low, high]);
        let data = &frame[7..];
        self.write(1, 1606, &[0, 0, self.errors]);
        let answer = if command == 0x11 { self.read(1, address, data[0]) } else { vec![1] };
        match (command, address) {
            (0x11, _) => {}
            (_, 1004) => self.errors = 0,
            (_, 1486) => {
                let angles = (0..).zip(data.chunks(2).map(|pair| u16::from_le_bytes([pair[0], pair[1]])));
                angles
                    .filter(|(_, angle)| *angle != u16::MAX)
                    .for_each(|(axis, angle)| self.drive(axis, angle));
            }
            _ => self.write(1, address, data),
        }
        let body = [&[1, answer.len() as u8 + 3, command, low, high], &answer[..]].concat();
        Some((frame.len() + 1, [&[0x90, 0xEB], &body[..], &[sum(&body)]].concat()))
    }
}
