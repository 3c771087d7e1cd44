//! The board's logic: session, limits, staggered starts and time-outs.
//!
//! It knows poses, never game rules. It starts limp and goes limp by itself, since a crashed host cannot
//! relax a hand. Time is passed in, so the firmware and the host's tests run the same code.

use crate::frame::{Decoder, Packet, Sequence};
use crate::message::{
    Ack, BoardMicros, Command, Config, FINGERS, PulseMicros, Refusal, Reply, ResetCause, Travel,
};
use crate::{FINGERS_VERSION, VERSION};

/// What the board's pins should be doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outputs {
    /// Each finger's pulse, or `None` for no pulses.
    pub pulses: [Option<PulseMicros>; FINGERS],
    /// The same for the wrist.
    pub wrist: Option<PulseMicros>,
    /// Whether a change of the fingers may cut the servo period short.
    pub early_pulses: bool,
    /// Whether the LED is lit.
    pub led: bool,
}

/// A board, without its pins and UART.
#[derive(Clone, Debug)]
pub struct Device {
    decoder: Decoder<Command>,
    in_session: bool,
    config: Config,
    /// The pose that `pulses` catches up with, finger by finger where starts are staggered.
    target: Option<[PulseMicros; FINGERS]>,
    pulses: [Option<PulseMicros>; FINGERS],
    wrist_limits: Travel,
    wrist: Option<PulseMicros>,
    led: bool,
    damaged_frames: u8,
    last_command: BoardMicros,
    last_move: BoardMicros,
    /// When a finger last started, while the next one must still wait.
    last_start: Option<BoardMicros>,
    /// Whose turn it is, so that a stream of poses cannot keep the last fingers waiting for ever.
    next_finger: usize,
}

impl Device {
    /// A board that has just started: limp, and waiting for a handshake.
    pub const fn new() -> Self {
        Self {
            decoder: Decoder::new(),
            in_session: false,
            config: Config::DEFAULT,
            target: None,
            pulses: [None; FINGERS],
            wrist_limits: Travel::DEFAULT,
            wrist: None,
            led: false,
            damaged_frames: 0,
            last_command: BoardMicros(0),
            last_move: BoardMicros(0),
            last_start: None,
            next_finger: 0,
        }
    }

    /// What a board sends when it starts.
    pub const fn announcement(cause: ResetCause) -> Packet<Reply> {
        Packet { sequence: Sequence::new(0), message: Reply::Booted { version: VERSION, cause } }
    }

    /// Takes a byte from the host. On a command's last byte, carries it out and gives the reply to send.
    pub fn receive(&mut self, byte: u8, now: BoardMicros) -> Option<Packet<Reply>> {
        let Ok(Packet { sequence, message }) = self.decoder.push(byte)? else {
            self.damaged_frames = (self.damaged_frames + 1) % 128;
            return None;
        };
        Some(Packet { sequence, message: self.obey(message, now) })
    }

    /// Lets time pass: relaxes on a time-out and starts staggered fingers. Call it every millisecond or so.
    pub fn tick(&mut self, now: BoardMicros) {
        if has_passed(self.config.watchdog_ms, self.last_command, now) {
            self.relax();
            self.led = false;
        }
        if self.config.idle_ms > 0 && has_passed(self.config.idle_ms, self.last_move, now) {
            self.relax();
        }
        self.start_fingers(now);
    }

    /// What the pins should be doing now.
    pub const fn outputs(&self) -> Outputs {
        Outputs {
            pulses: self.pulses,
            wrist: self.wrist,
            early_pulses: self.config.early_pulses,
            led: self.led,
        }
    }

    fn obey(&mut self, command: Command, now: BoardMicros) -> Reply {
        let mut clamped = false;
        match command {
            Command::Hello { version } => {
                let in_session = (FINGERS_VERSION..=VERSION).contains(&version);
                *self = Self { in_session, ..Self::new() };
                return Reply::Welcome { version: if in_session { version } else { VERSION } };
            }
            // A board that restarted has forgotten its limits, so it must not move.
            _ if !self.in_session => return Reply::Refused(Refusal::NoSession),
            Command::Configure(config) if !config.is_valid() => return Reply::Refused(Refusal::BadConfig),
            Command::Configure(config) => self.configure(config),
            Command::Pose(pose) => {
                let allowed = self.clamp(pose);
                clamped = allowed != pose;
                self.target = Some(allowed);
                self.last_move = now;
                self.start_fingers(now);
            }
            Command::WristLimits(limits) if !limits.is_valid() => return Reply::Refused(Refusal::BadConfig),
            Command::WristLimits(limits) => {
                // The pulse being held may lie outside the new limits.
                self.wrist.take_if(|_| limits != self.wrist_limits);
                self.wrist_limits = limits;
            }
            // It takes no turn among staggered starts, where a finger would have to wait for it.
            Command::Wrist(pulse) => {
                let allowed = self.wrist_limits.clamp(pulse);
                clamped = allowed != pulse;
                self.wrist = Some(allowed);
                self.last_move = now;
            }
            Command::Relax => self.relax(),
            Command::Heartbeat => {}
            Command::Led(on) => self.led = on,
        }
        self.last_command = now;
        let holding = self.pulses.iter().any(Option::is_some);
        Reply::Ack(Ack { at: now, holding, clamped, damaged_frames: self.damaged_frames })
    }

    fn configure(&mut self, config: Config) {
        // The pose being held may lie outside the new limits.
        if config.limits != self.config.limits {
            self.relax();
        }
        self.config = config;
    }

    fn clamp(&self, mut pose: [PulseMicros; FINGERS]) -> [PulseMicros; FINGERS] {
        for (pulse, travel) in pose.iter_mut().zip(&self.config.limits) {
            *pulse = travel.clamp(*pulse);
        }
        pose
    }

    fn relax(&mut self) {
        self.target = None;
        self.pulses = [None; FINGERS];
        self.wrist = None;
    }

    fn start_fingers(&mut self, now: BoardMicros) {
        let stagger_ms = self.config.stagger_ms.into();
        self.last_start.take_if(|start| has_passed(stagger_ms, *start, now));
        let Some(target) = &self.target else { return };
        if stagger_ms == 0 {
            self.pulses = target.map(Some);
        } else if self.last_start.is_none() {
            let mut in_turn = (self.next_finger..FINGERS).chain(0..self.next_finger);
            self.next_finger = 0;
            if let Some(finger) = in_turn.find(|&finger| self.pulses[finger] != Some(target[finger])) {
                self.pulses[finger] = Some(target[finger]);
                self.last_start = Some(now);
                self.next_finger = finger + 1;
            }
        }
    }
}

impl Default for Device {
    fn default() -> Self {
        Self::new()
    }
}

fn has_passed(ms: u16, since: BoardMicros, now: BoardMicros) -> bool {
    now.since(since) >= u32::from(ms) * 1000
}
