//! Each message's kind byte and fields.

use crate::frame::{Codec, Fields, Frame, Message};
use crate::message::{
    Ack, BoardMicros, Command, Config, FINGERS, PulseMicros, Refusal, Reply, ResetCause, Travel,
};

// The two directions share no kind, so that an adapter's echo is never taken for an answer.
const HELLO: u8 = 0x81;
const CONFIGURE: u8 = 0x82;
const POSE: u8 = 0x83;
const RELAX: u8 = 0x84;
const HEARTBEAT: u8 = 0x85;
const LED: u8 = 0x86;
const WRIST_LIMITS: u8 = 0x87;
const WRIST: u8 = 0x88;
const BOOTED: u8 = 0xC1;
const WELCOME: u8 = 0xC2;
const ACK: u8 = 0xC3;
const REFUSED: u8 = 0xC4;

const HOLDING: u8 = 1;
const CLAMPED: u8 = 2;

impl Travel {
    fn write(&self, frame: &mut Frame) {
        frame.put_u14(self.min.0);
        frame.put_u14(self.max.0);
    }

    fn read(fields: &mut Fields) -> Option<Self> {
        Some(Self { min: PulseMicros(fields.u14()?), max: PulseMicros(fields.u14()?) })
    }
}

impl Message for Command {}

impl Codec for Command {
    fn payload_len(kind: u8) -> Option<usize> {
        match kind {
            RELAX | HEARTBEAT => Some(0),
            HELLO | LED => Some(1),
            WRIST => Some(2),
            WRIST_LIMITS => Some(4),
            POSE => Some(2 * FINGERS),
            CONFIGURE => Some(4 * FINGERS + 6),
            _ => None,
        }
    }

    fn kind(&self) -> u8 {
        match self {
            Self::Hello { .. } => HELLO,
            Self::Configure(_) => CONFIGURE,
            Self::Pose(_) => POSE,
            Self::Relax => RELAX,
            Self::Heartbeat => HEARTBEAT,
            Self::Led(_) => LED,
            Self::WristLimits(_) => WRIST_LIMITS,
            Self::Wrist(_) => WRIST,
        }
    }

    fn write(&self, frame: &mut Frame) {
        match self {
            Self::Hello { version } => frame.put_u7(*version),
            Self::Configure(config) => {
                config.limits.iter().for_each(|travel| travel.write(frame));
                frame.put_u7(config.stagger_ms);
                frame.put_u14(config.idle_ms);
                frame.put_u14(config.watchdog_ms);
                frame.put_u7(config.early_pulses.into());
            }
            Self::Pose(pulses) => pulses.iter().for_each(|pulse| frame.put_u14(pulse.0)),
            Self::Relax | Self::Heartbeat => {}
            Self::Led(on) => frame.put_u7((*on).into()),
            Self::WristLimits(travel) => travel.write(frame),
            Self::Wrist(pulse) => frame.put_u14(pulse.0),
        }
    }

    fn read(kind: u8, fields: &mut Fields) -> Option<Self> {
        Some(match kind {
            HELLO => Self::Hello { version: fields.u7()? },
            CONFIGURE => {
                let mut limits = Config::DEFAULT.limits;
                for travel in &mut limits {
                    *travel = Travel::read(fields)?;
                }
                Self::Configure(Config {
                    limits,
                    stagger_ms: fields.u7()?,
                    idle_ms: fields.u14()?,
                    watchdog_ms: fields.u14()?,
                    early_pulses: fields.flag()?,
                })
            }
            POSE => {
                let mut pulses = [PulseMicros::MIN; FINGERS];
                for pulse in &mut pulses {
                    *pulse = PulseMicros(fields.u14()?);
                }
                Self::Pose(pulses)
            }
            RELAX => Self::Relax,
            HEARTBEAT => Self::Heartbeat,
            LED => Self::Led(fields.flag()?),
            WRIST_LIMITS => Self::WristLimits(Travel::read(fields)?),
            WRIST => Self::Wrist(PulseMicros(fields.u14()?)),
            _ => return None,
        })
    }
}

impl Message for Reply {}

impl Codec for Reply {
    fn payload_len(kind: u8) -> Option<usize> {
        match kind {
            WELCOME | REFUSED => Some(1),
            BOOTED => Some(2),
            ACK => Some(7),
            _ => None,
        }
    }

    fn kind(&self) -> u8 {
        match self {
            Self::Booted { .. } => BOOTED,
            Self::Welcome { .. } => WELCOME,
            Self::Ack(_) => ACK,
            Self::Refused(_) => REFUSED,
        }
    }

    fn write(&self, frame: &mut Frame) {
        match *self {
            Self::Booted { version, cause } => {
                frame.put_u7(version);
                frame.put_u7(cause as u8);
            }
            Self::Welcome { version } => frame.put_u7(version),
            Self::Ack(ack) => {
                frame.put_u32(ack.at.0);
                frame.put_u7(u8::from(ack.holding) * HOLDING + u8::from(ack.clamped) * CLAMPED);
                frame.put_u7(ack.damaged_frames);
            }
            Self::Refused(refusal) => frame.put_u7(refusal as u8),
        }
    }

    fn read(kind: u8, fields: &mut Fields) -> Option<Self> {
        Some(match kind {
            BOOTED => Self::Booted {
                version: fields.u7()?,
                cause: match fields.u7()? {
                    1 => ResetCause::PowerOn,
                    2 => ResetCause::External,
                    3 => ResetCause::BrownOut,
                    4 => ResetCause::Watchdog,
                    _ => ResetCause::Unknown,
                },
            },
            WELCOME => Self::Welcome { version: fields.u7()? },
            ACK => {
                let at = BoardMicros(fields.u32()?);
                let flags = fields.u7()?;
                Self::Ack(Ack {
                    at,
                    holding: flags & HOLDING != 0,
                    clamped: flags & CLAMPED != 0,
                    damaged_frames: fields.u7()?,
                })
            }
            REFUSED => Self::Refused(match fields.u7()? {
                0 => Refusal::NoSession,
                1 => Refusal::BadConfig,
                _ => return None,
            }),
            _ => return None,
        })
    }
}
