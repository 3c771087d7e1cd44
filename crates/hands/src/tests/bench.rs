//! A hand in live play and the device that it drives, joined in pretend time.

use std::io::{self, ErrorKind};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};
use roshambot_core::rules::{Pose, Wrist};
use roshambot_emulator::Board;

use crate::clock::Timed;
use crate::link_state::LinkState;
use crate::port::connection::{Arrival, Connection, Outlet, Port};
use crate::supervisor::supervise;
use crate::{Calibration, Hand, HandState, HandStatus, Setting, WristServo};

const LETTERS: [u8; 5] = *b"RPSWP";

/// The preset, and for a custom hand the bytes that its emulated device takes.
pub fn preset(kind: &str) -> Calibration {
    let mut calibration = Calibration::preset(kind.parse().unwrap());
    if kind == "custom" {
        let letters = Pose::ALL.map(Pose::name).into_iter().zip(LETTERS).chain([("relax", b'X')]);
        calibration.own.0.extend(letters.map(|(key, letter)| (key, Setting::Bytes(vec![letter, b'\n']))));
    }
    // Until then, a Maestro is woken with an extra pose, and the other two get each pose in steps.
    let calibrated = ["maestro", "native", "firmata"].contains(&kind);
    Calibration { calibrated, ..calibration }
}

/// The kinds that take a wrist.
pub const WRISTED: [&str; 5] = ["native", "maestro", "firmata", "lsc", "custom"];

/// Gives a hand a wrist on its make's usual output, or with the bytes that the emulated device takes.
pub fn add_wrist(hand: &mut Calibration) {
    match hand.make.wrist.as_ref().unwrap().servo {
        Some(servo) => hand.fit_wrist(Some(WristServo { up: 1600, down: 1000, ..servo })),
        None => hand
            .own
            .0
            .extend([("up", b"U\n"), ("down", b"D\n")].map(|(key, line)| (key, Setting::Bytes(line.into())))),
    }
}

#[derive(Clone)]
struct Wire(Arc<Mutex<Board>>, Receiver<Arrival>);

impl Port for Wire {
    fn open(&mut self) -> Result<Connection, String> {
        let Self(board, arrivals) = self.clone();
        arrivals.try_iter().for_each(drop);
        let outlet = Box::new(self.clone());
        let arrivals = Box::new(std::iter::from_fn(move || arrivals.try_recv().ok()));
        let Board { plugged, has_modem_lines, .. } = *board.lock().unwrap();
        plugged
            .then_some(Connection { name: None, outlet, arrivals, has_modem_lines })
            .ok_or("no port".into())
    }
}

impl Outlet for Wire {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut board = self.0.lock().unwrap();
        if board.blocked {
            Err(ErrorKind::WouldBlock.into())
        } else {
            io::Write::write(&mut board.unread, bytes)
        }
    }
}

pub struct Bench {
    pub hand: Hand,
    pub calibration: Calibration,
    pub elapsed: Duration,
    start: Instant,
    board: Arc<Mutex<Board>>,
    arrivals: Sender<Arrival>,
    link: Timed,
}

impl Bench {
    /// No time passes yet, so the board's switches can still be set.
    pub fn start(kind: &'static str, adjust: impl FnOnce(&mut Calibration)) -> Self {
        let mut calibration = Calibration { relax_after: Duration::ZERO, ..preset(kind) };
        adjust(&mut calibration);
        let board = Arc::new(Mutex::new(Board::new(kind)));
        let start = Instant::now();
        let (arrivals, arrived) = crossbeam_channel::unbounded();
        let state = Arc::new(LinkState::new(calibration.clone(), false, start));
        let link = supervise(
            kind.parse().unwrap(),
            Arc::clone(&state),
            Box::new(Wire(Arc::clone(&board), arrived)),
            start,
        );
        Self { hand: Hand::on(state), calibration, elapsed: Duration::ZERO, start, board, arrivals, link }
    }

    pub fn ready(kind: &'static str) -> Self {
        let mut bench = Self::start(kind, |_| {});
        bench.await_state(HandState::Ready);
        bench
    }

    pub fn board(&self) -> MutexGuard<'_, Board> {
        self.board.lock().unwrap()
    }

    pub fn status(&self) -> HandStatus {
        self.hand.monitor().status()
    }

    /// Lets time pass, and returns whether the link is still running.
    pub fn pass(&mut self, millis: u32) -> bool {
        (0..millis).all(|_| {
            self.elapsed += Duration::from_millis(1);
            let now = self.start + self.elapsed;
            let bytes = self.board().run(self.elapsed);
            if !bytes.is_empty() || !self.board().plugged {
                let arrival = self.board().plugged.then_some((now, bytes));
                self.arrivals.send(arrival.ok_or(ErrorKind::BrokenPipe.into())).unwrap();
            }
            self.link.advance(now).is_some()
        })
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, done: impl Fn(&Self) -> bool) {
        assert!((0..20_000).any(|_| done(self) || !self.pass(1)), "gave up waiting for {what}");
    }

    #[track_caller]
    pub fn await_state(&mut self, state: HandState) -> String {
        self.until(&format!("{state:?}"), |bench| bench.status().state == state);
        self.status().message
    }

    #[track_caller]
    pub fn await_warning(&mut self, words: &str) {
        self.until(words, |bench| bench.status().warning.is_some_and(|warning| warning.contains(words)));
    }

    #[track_caller]
    pub fn await_pose(&mut self, pose: Pose) {
        self.until(pose.name(), |bench| bench.board().goals() == goals(&bench.calibration, pose));
    }

    /// As when the hand is dropped.
    pub fn end(&mut self) {
        self.hand.monitor().0.closing.store(true, std::sync::atomic::Ordering::SeqCst);
        assert!(!self.pass(20_000), "the link goes on");
        self.board().run(self.elapsed);
    }

    pub fn send(&mut self, pose: Pose) -> bool {
        self.hand.send_at(pose, self.start + self.elapsed)
    }

    pub fn send_wrist(&mut self, to: Wrist) -> bool {
        self.hand.send_wrist_at(to, self.start + self.elapsed)
    }

    pub fn has_missed_shape(&self) -> bool {
        self.hand.has_missed_shape(self.start + self.elapsed)
    }

    #[track_caller]
    pub fn show(&mut self, pose: Pose) {
        self.send(pose);
        self.await_pose(pose);
    }
}

/// What the emulated device holds in `pose`.
pub fn goals(calibration: &Calibration, pose: Pose) -> Vec<u16> {
    match calibration.make.name {
        "dextra" => vec![b"312 1"[pose as usize].into()],
        "custom" => vec![LETTERS[pose as usize].into()],
        _ => calibration.positions(pose),
    }
}

/// The poses that the device has been given since the last call. A pose that was sent again counts once.
pub fn take_poses(board: &mut Board, calibration: &Calibration) -> Vec<Pose> {
    let moves: Vec<_> = board.device.moves.drain(..).map(|(_, goal)| goal).collect();
    let name = |chunk: &[u16]| Pose::ALL.into_iter().find(|&pose| goals(calibration, pose) == chunk).unwrap();
    let mut poses: Vec<_> = moves.chunks(calibration.joints.len().max(1)).map(name).collect();
    poses.dedup();
    poses
}
