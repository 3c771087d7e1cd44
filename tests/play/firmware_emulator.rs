//! The firmware's logic on a pseudo-terminal behind a symbolic link, with faults to order.

use std::io::{Read, Write};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::thread;
use std::time::{Duration, Instant};

use roshambot_firmware_protocol::{BoardMicros, Device, Outputs, ResetCause};
use serde_json::Value;
use serialport::{SerialPort, TTYPort};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    Unplugged,
    /// It reads nothing.
    Stalled,
    /// Bytes are damaged in both directions.
    Noisy,
    /// It is deaf, and then restarts.
    BrownOut,
}

pub struct State {
    pub trouble: Option<Trouble>,
    /// When the last trouble ended.
    pub well_since: Instant,
    pub outputs: Outputs,
    pub moves: Vec<Move>,
}

/// A pose that the fingers were newly driven to.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub pose: &'static str,
    /// The host wrote it between these two reads of the board's, which a stall sets far apart.
    pub between: [Instant; 2],
}

/// The pose that an event asks for, as a board sees it: a hand at rest is open, like paper.
pub fn pose_of(event: &Value) -> Option<&str> {
    match event["move"].as_str() {
        Some("rest") => Some("paper"),
        pose => pose.or((event["event"] == "relax").then_some("paper")),
    }
}

impl State {
    pub fn poses(&self) -> Vec<&'static str> {
        self.moves.iter().map(|made| made.pose).collect()
    }

    /// `None` while it is limp.
    pub fn pose(&self) -> Option<&'static str> {
        let [_, index, _, ring, _] = self.outputs.pulses;
        Some(match (index?.0, ring?.0) {
            (2000, 2000) => "rock",
            (1000, 1000) => "paper",
            (1000, 2000) => "scissors",
            (1500, 1500) => "ready",
            _ => "no pose at all",
        })
    }
}

/// It runs until the last clone is dropped.
#[derive(Clone)]
pub struct Board {
    link: PathBuf,
    state: Arc<Mutex<State>>,
}

impl Board {
    /// Settings beside the link call it calibrated, so that it gets whole poses.
    pub fn start(link: PathBuf, trouble: Option<Trouble>) -> Self {
        std::fs::write(link.with_file_name("roshambot.toml"), "hands.native.calibrated = true").unwrap();
        let state = State {
            trouble,
            well_since: Instant::now(),
            outputs: Device::new().outputs(),
            moves: Vec::new(),
        };
        let board = Self { link: link.clone(), state: Arc::new(Mutex::new(state)) };
        let pty = (trouble != Some(Trouble::Unplugged)).then(|| plug_in(&link));
        let state = Arc::downgrade(&board.state);
        thread::spawn(move || serve(&link, pty, &state));
        board
    }

    /// The value of `--hand`.
    pub fn flag(&self) -> String {
        format!("native:{}", self.link.display())
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Checks that the hand made every move of `events`, in order, and no other but opening at the end.
    pub fn check_order(&self, events: &[Value]) {
        let (mut sent, mut made): (Vec<_>, _) =
            (events.iter().filter_map(pose_of).collect(), self.state().poses());
        for poses in [&mut sent, &mut made] {
            poses.push("paper");
            // A pose is sent again after a fault.
            poses.dedup();
        }
        let parting = sent.iter().zip(&made).position(|(sent, made)| sent != made);
        assert_eq!((parting, made.len()), (None, sent.len()), "the hand's moves part from the commands");
    }

    pub fn set(&self, trouble: Option<Trouble>) {
        let mut state = self.state();
        (state.trouble, state.well_since) = (trouble, Instant::now());
    }
}

const TICK: Duration = Duration::from_millis(5);

/// The board's end, and the host's, which is held open or the board would read a hang-up.
type Pty = (TTYPort, TTYPort);

fn plug_in(link: &Path) -> Pty {
    let (mut far, near) = TTYPort::pair().unwrap();
    far.set_timeout(TICK).unwrap();
    // SAFETY: the descriptors are open. A child that inherited one would keep the board plugged in.
    let _ = [&far, &near].map(|end| unsafe { libc::fcntl(end.as_raw_fd(), libc::F_SETFD, libc::FD_CLOEXEC) });
    std::os::unix::fs::symlink(near.name().unwrap(), link).unwrap();
    (far, near)
}

fn serve(link: &Path, mut pty: Option<Pty>, state: &Weak<Mutex<State>>) {
    let (mut device, mut random, started) = (Device::new(), fastrand::Rng::with_seed(1), Instant::now());
    let (mut has_restarted, mut last_read) = (false, started);
    while let Some(state) = state.upgrade() {
        let trouble = state.lock().unwrap().trouble;
        let mut bytes = [0; 4096];
        let length = match trouble {
            Some(Trouble::Unplugged | Trouble::Stalled) => {
                if pty.take_if(|_| trouble == Some(Trouble::Unplugged)).is_some() {
                    let _ = std::fs::remove_file(link);
                    device = Device::new();
                }
                thread::sleep(TICK);
                0
            }
            _ => pty.get_or_insert_with(|| plug_in(link)).0.read(&mut bytes).unwrap_or(0),
        };
        let mut damage = |byte: u8| match trouble == Some(Trouble::Noisy) && random.u8(..20) == 0 {
            true => random.u8(..),
            false => byte,
        };
        let (now, mut replies) = (BoardMicros(started.elapsed().as_micros() as u32), Vec::new());
        if trouble == Some(Trouble::BrownOut) {
            (device, has_restarted) = (Device::new(), true);
        } else if std::mem::take(&mut has_restarted) {
            replies.extend_from_slice(&Device::announcement(ResetCause::BrownOut).encode());
        }
        let mut state = state.lock().unwrap();
        device.tick(now);
        state.outputs = device.outputs();
        for &byte in bytes[..length].iter().filter(|_| trouble != Some(Trouble::BrownOut)) {
            let Some(reply) = device.receive(damage(byte), now) else { continue };
            replies.extend(reply.encode().iter().map(|&byte| damage(byte)));
            let before = state.pose();
            state.outputs = device.outputs();
            if let Some(pose) = state.pose().filter(|&pose| Some(pose) != before) {
                state.moves.push(Move { pose, between: [last_read, Instant::now()] });
            }
        }
        if trouble != Some(Trouble::Stalled) {
            last_read = Instant::now();
        }
        if let Some(pty) = pty.as_mut().filter(|_| !replies.is_empty()) {
            let _ = pty.0.write_all(&replies);
        }
    }
}
