//! The project's own firmware, and the virtual hand that speaks the same bytes.

use std::time::Duration;

use roshambot_firmware_protocol::{
    BAUD_RATE, Command, Config, Decoder, FINGERS, FINGERS_VERSION, Frame, Packet, PulseMicros, Refusal,
    Reply, Sequence, Travel, VERSION,
};

use super::common::{ARDUINOS, FIVE_SERVOS};
use crate::bus::{Bus, Dialogue, Fault};
use crate::calibration::{Calibration, Make, Move, WristDrive};
use crate::glide::glide_time;
use crate::own_settings::Form;
use crate::packets::POSE_NUMBERS;
use crate::wrist_servo::WristServo;

/// The number of commands whose answers nobody waits for. Questions are numbered above it.
const UNAWAITED: u8 = POSE_NUMBERS;
/// The most that the protocol's field holds.
const LONGEST_IDLE: Duration = Duration::from_millis(16_383);
/// Whether a new pose may cut the servo period short.
const EARLY_PULSES: &str = "early_pulses";

const WRIST_SERVO: WristServo = WristServo::centred(FINGERS as u8);
const WRIST: WristDrive = WristDrive {
    servo: Some(WRIST_SERVO),
    is_built_in: false,
    cautious_travel: glide_time,
    encode: |step, bytes| bytes.extend_from_slice(&wrist_frame(step.position, step.number)),
};

const BOARD: Make = Make {
    name: "native",
    description: "an Arduino Uno or Nano with roshambot's firmware and five hobby servos",
    baud: BAUD_RATE,
    usb_vendors: ARDUINOS,
    joints: FIVE_SERVOS,
    wrist: Some(WRIST),
    settings: &[(EARLY_PULSES, Form::Switch)],
    unit: "µs",
    cautious_travel: Some(Duration::from_millis(300)),
    acknowledges: true,
    if_silent: "check its USB cable, and that roshambot's firmware has been flashed",
    encode: |step| encode(step).to_vec(),
    glide: Some(|step, bytes| bytes.extend_from_slice(&encode(step))),
    relax: |_| frame(Command::Relax, UNAWAITED).to_vec(),
    led: Some(|on| frame(Command::Led(on), UNAWAITED).to_vec()),
    ..Make::PLAIN
};

pub static MAKE: Make = BOARD;

pub static SIMULATED: Make = Make {
    name: "sim",
    description: "a virtual hand that runs the firmware's logic; needs no hardware",
    is_simulated: true,
    usb_vendors: &[],
    settings: &[],
    wrist: Some(WristDrive {
        servo: Some(WristServo { up: 2000, ..WRIST_SERVO }),
        is_built_in: true,
        cautious_travel: |_| Duration::ZERO,
        ..WRIST
    }),
    // As quick as the quickest hand that is supported.
    travel: Duration::from_millis(60),
    cautious_travel: None,
    glide: None,
    ..BOARD
};

pub fn frame(message: Command, number: u8) -> Frame {
    Packet { sequence: Sequence::new(number), message }.encode()
}

pub fn pose_frame(positions: impl Iterator<Item = u16>, number: u8) -> Frame {
    let mut pulses = [PulseMicros::MIN; FINGERS];
    pulses.iter_mut().zip(positions).for_each(|(pulse, position)| pulse.0 = position);
    frame(Command::Pose(pulses), number)
}

pub fn wrist_frame(position: u16, number: u8) -> Frame {
    frame(Command::Wrist(PulseMicros(position)), number)
}

fn encode(step: &Move) -> Frame {
    pose_frame(step.goals.iter().map(|(_, position)| *position), step.number)
}

fn travel((low, high): (u16, u16)) -> Travel {
    Travel { min: PulseMicros(low), max: PulseMicros(high) }
}

/// The commands that follow Hello in a session of this version.
pub fn set_up(calibration: &Calibration, version: u8) -> impl Iterator<Item = Command> + use<> {
    // The host relaxes the hand first, and keeps longer times alone. The watchdog covers the host.
    let idle = calibration.relax_after + Duration::from_secs(1);
    let mut config = Config {
        // A finger that the board held back from a glide would catch up at full speed.
        stagger_ms: if calibration.glides() { 0 } else { calibration.stagger.as_millis() as u8 },
        idle_ms: if calibration.relax_after.is_zero() || idle > LONGEST_IDLE {
            0
        } else {
            idle.as_millis() as u16
        },
        early_pulses: calibration.own.switch(EARLY_PULSES).unwrap_or(true),
        ..Config::DEFAULT
    };
    for (limits, joint) in config.limits.iter_mut().zip(&calibration.joints) {
        *limits = travel(joint.limits());
    }
    let wrist = calibration.wrist.filter(|_| version > FINGERS_VERSION);
    [Command::Configure(config)]
        .into_iter()
        .chain(wrist.map(|servo| Command::WristLimits(travel(servo.limits()))))
}

pub fn parse(bytes: &[u8]) -> Option<(Packet<Reply>, usize)> {
    let mut decoder = Decoder::new();
    let starts_frame = *bytes.first()? >= 0x80;
    let mut decoded = bytes.iter().zip(1..).take_while(|_| starts_frame);
    let (packet, length) = decoded.find_map(|(&byte, length)| Some((decoder.push(byte)?, length)))?;
    Some((packet.ok()?, length))
}

#[derive(Default)]
pub struct Native {
    in_session: bool,
    questions: u8,
    damaged_frames: u8,
}

impl Native {
    async fn ask(&mut self, bus: &mut Bus<'_>, command: Command) -> Result<Reply, Fault> {
        self.questions = (self.questions + 1) % (POSE_NUMBERS - 1);
        let number = UNAWAITED + 1 + self.questions;
        bus.ask(&frame(command, number), |bus| self.read(bus, Some(number)).transpose()).await?
    }

    /// Gives the session's version: `wanted`, or the board's own if that is older.
    async fn open_session(&mut self, bus: &mut Bus<'_>, mut wanted: u8) -> Result<u8, Fault> {
        loop {
            let Reply::Welcome { version } = self.ask(bus, Command::Hello { version: wanted }).await? else {
                return Err(Fault::Silent);
            };
            if version == wanted {
                return Ok(version);
            }
            if !(FINGERS_VERSION..wanted).contains(&version) {
                let remedy =
                    if version > VERSION { "update roshambot" } else { "flash this release's firmware" };
                return Err(Fault::Unfit(format!(
                    "its firmware speaks protocol version {version}, and this program {VERSION}; {remedy}"
                )));
            }
            wanted = version;
        }
    }

    /// Reads replies up to the one numbered `awaited`.
    fn read(&mut self, bus: &mut Bus, awaited: Option<u8>) -> Result<Option<Reply>, Fault> {
        while let Some(Packet { sequence, message }) = bus.inbox.next(parse) {
            match message {
                Reply::Booted { .. } | Reply::Refused(Refusal::NoSession) if self.in_session => {
                    self.in_session = false;
                    return Err(Fault::Restarted);
                }
                _ if Some(sequence.get()) == awaited => return Ok(Some(message)),
                Reply::Ack(ack) => bus.acknowledge(sequence.get(), ack.at.0),
                _ => {}
            }
        }
        Ok(None)
    }
}

#[async_trait::async_trait(?Send)]
impl Dialogue for Native {
    async fn connect(&mut self, bus: &mut Bus<'_>) -> Result<String, Fault> {
        let wanted = if bus.calibration.wrist.is_some() { VERSION } else { FINGERS_VERSION };
        let version = self.open_session(bus, wanted).await?;
        for command in set_up(bus.calibration, version) {
            match self.ask(bus, command).await? {
                Reply::Ack(_) => {}
                Reply::Refused(Refusal::BadConfig) => {
                    return Err(Fault::Unfit("it refuses the limits; run `roshambot hand calibrate`".into()));
                }
                _ => return Err(Fault::Silent),
            }
        }
        self.in_session = true;
        self.damaged_frames = 0;
        bus.set_wrist_fault(
            (version < wanted)
                .then_some("its firmware drives only the fingers; flash this release's firmware"),
        );
        Ok(format!("roshambot firmware, protocol version {version}"))
    }

    async fn check(&mut self, bus: &mut Bus<'_>) -> Result<Option<String>, Fault> {
        let driven = bus.is_driven();
        let Reply::Ack(ack) = self.ask(bus, Command::Heartbeat).await? else { return Err(Fault::Silent) };
        // The watchdog has fired, because this computer paused.
        if driven && !ack.holding {
            bus.repeat_pose();
        }
        let noisy = std::mem::replace(&mut self.damaged_frames, ack.damaged_frames) != ack.damaged_frames;
        Ok(noisy
            .then(|| "commands arrive damaged; try a shorter USB cable, away from the servo wires".into()))
    }

    fn listen(&mut self, bus: &mut Bus) -> Result<(), Fault> {
        self.read(bus, None).map(drop)
    }

    #[cfg(any(test, fuzzing))]
    fn fuzz(&self, data: &[u8]) {
        use roshambot_firmware_protocol::{Device, ResetCause};

        crate::inbox::exercise(parse, data, &Device::announcement(ResetCause::BrownOut).encode());
    }
}
