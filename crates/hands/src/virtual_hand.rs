//! The virtual hand: the real board's logic on the real bytes, with modelled joints.

use std::io::{self, ErrorKind, Read};
use std::time::{Duration, Instant};

use arrayvec::ArrayVec;
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use roshambot_firmware_protocol::{BoardMicros, Command, Device, MAX_FRAME_LEN, VERSION};

use crate::calibration::Calibration;
use crate::drivers::native;
use crate::motion::Motion;
use crate::port::connection::{Connection, Outlet, Port};
use crate::port::listener::{Listener, READ_PATIENCE};
use roshambot_core::rules::{Pose, Wrist};
use roshambot_core::time::Timestamp;

/// A `native` board with five fingers and a wrist, in simulated time.
#[derive(Clone, Debug)]
pub struct VirtualHand {
    calibration: Calibration,
    board: Device,
    fingers: Motion<5>,
    wrist: Motion<1>,
}

impl VirtualHand {
    /// An open hand whose fingers take `travel` from open to closed.
    pub fn new(travel: Duration) -> Self {
        let mut calibration = Calibration::of(&native::SIMULATED);
        calibration.set_travel(travel);
        Self::built_as(calibration)
    }

    fn built_as(calibration: Calibration) -> Self {
        let mut hand = Self {
            board: Device::new(),
            fingers: Motion::at_rest(calibration.travel),
            wrist: Motion::at_rest(calibration.wrist_stroke),
            calibration,
        };
        for command in [Command::Hello { version: VERSION }]
            .into_iter()
            .chain(native::set_up(&hand.calibration, VERSION))
        {
            hand.receive(&native::frame(command, 0), Timestamp::ZERO);
        }
        hand
    }

    /// Encodes `pose` as the `native` driver does, and has the bytes arrive at `at`.
    pub fn show(&mut self, pose: Pose, at: Timestamp) {
        let positions = self.calibration.positions(pose);
        self.receive(&native::pose_frame(positions.into_iter(), 0), at);
    }

    /// The same for a move of the wrist.
    pub fn move_wrist(&mut self, to: Wrist, at: Timestamp) {
        if let Some(servo) = self.calibration.wrist {
            self.receive(&native::wrist_frame(servo.position(to), 0), at);
        }
    }

    /// Takes bytes from the host, and gives the board's replies.
    pub fn receive(&mut self, bytes: &[u8], at: Timestamp) -> Vec<u8> {
        // The board's clock wraps.
        let now = BoardMicros(at.as_micros() as u32);
        self.board.tick(now);
        let mut replies = Vec::new();
        for reply in bytes.iter().filter_map(|&byte| self.board.receive(byte, now)) {
            replies.extend_from_slice(&reply.encode());
        }
        // A joint without pulses stays where it is.
        let mut curls = self.fingers.positions(at);
        for ((curl, pulse), joint) in
            curls.iter_mut().zip(self.board.outputs().pulses).zip(&self.calibration.joints)
        {
            *curl = pulse.map_or(*curl, |pulse| joint.curl_at(pulse.0));
        }
        self.fingers.move_to(curls, at);
        let height = self
            .calibration
            .wrist
            .zip(self.board.outputs().wrist)
            .map(|(servo, pulse)| servo.height_at(pulse.0));
        self.wrist.move_to([height.unwrap_or(self.wrist_height(at))], at);
        replies
    }

    /// How long a pose takes on the wire of a real board.
    pub fn wire_time() -> Duration {
        Calibration::of(&native::MAKE).pose_wire_time()
    }

    /// The fingers at `at`, thumb first, from 0 (open) to 1 (closed). `at` is not before the last pose.
    pub fn curls(&self, at: Timestamp) -> [f32; 5] {
        self.fingers.positions(at)
    }

    /// The wrist at `at`, from 0 (down) to 1 (up). `at` is not before its last move.
    pub fn wrist_height(&self, at: Timestamp) -> f32 {
        self.wrist.positions(at)[0]
    }

    /// When the fingers reach the last pose.
    pub fn settles_at(&self) -> Timestamp {
        self.fingers.settles_at()
    }
}

type Written = (Instant, ArrayVec<u8, MAX_FRAME_LEN>);

/// A port with a virtual hand behind it. The hand runs on the listener's thread, as a board would run beside the host.
pub struct VirtualPort(pub Calibration);

impl Port for VirtualPort {
    fn open(&mut self) -> Result<Connection, String> {
        let (sender, written) = crossbeam_channel::bounded(64);
        let board = Board { hand: VirtualHand::built_as(self.0.clone()), started: Instant::now(), written };
        let arrivals = Listener::start(Box::new(board))?;
        Ok(Connection { name: None, outlet: Box::new(sender), arrivals, has_modem_lines: false })
    }
}

impl Outlet for Sender<Written> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let piece: ArrayVec<_, _> = bytes.iter().copied().take(MAX_FRAME_LEN).collect();
        let length = piece.len();
        self.try_send((Instant::now(), piece)).map(|()| length).map_err(|_| ErrorKind::WouldBlock.into())
    }
}

struct Board {
    hand: VirtualHand,
    started: Instant,
    written: Receiver<Written>,
}

impl Read for Board {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (at, bytes) = match self.written.recv_timeout(READ_PATIENCE) {
            Ok(written) => written,
            Err(RecvTimeoutError::Timeout) => (Instant::now(), ArrayVec::new()),
            Err(RecvTimeoutError::Disconnected) => return Ok(0),
        };
        let replies = self.hand.receive(&bytes, Timestamp::ZERO + (at - self.started));
        if replies.is_empty() { Err(ErrorKind::TimedOut.into()) } else { replies.as_slice().read(buffer) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(millis: f64) -> Timestamp {
        Timestamp::from_millis(millis)
    }

    #[test]
    fn fingers_travel_at_their_speed_and_turn_back_in_mid_stroke() {
        let mut hand = VirtualHand::new(Duration::from_millis(100));
        hand.show(Pose::Scissors, at(1000.0));
        assert_eq!(hand.curls(at(1050.0)), [0.5, 0.0, 0.0, 0.5, 0.5]);
        assert_eq!(hand.settles_at(), at(1100.0));
        hand.show(Pose::Paper, at(1050.0));
        assert_eq!(hand.settles_at(), at(1100.0));
        assert_eq!(hand.curls(at(9000.0)), [0.0; 5]);
    }

    #[test]
    fn the_ready_pose_halves_the_way_to_every_shape() {
        for shape in [Pose::Rock, Pose::Paper, Pose::Scissors] {
            let mut hand = VirtualHand::new(Duration::from_millis(100));
            hand.show(Pose::Ready, at(0.0));
            hand.show(shape, at(5000.0));
            assert_eq!(hand.settles_at(), at(5050.0));
        }
    }

    #[test]
    fn the_wrist_takes_180_ms_a_way_and_turns_round_at_once() {
        let mut hand = VirtualHand::new(Duration::ZERO);
        hand.move_wrist(Wrist::Up, at(1000.0));
        assert_eq!([1000.0, 1090.0, 1180.0].map(|millis| hand.wrist_height(at(millis))), [0.0, 0.5, 1.0]);
        hand.move_wrist(Wrist::Down, at(1090.0));
        assert_eq!([1135.0, 1181.0].map(|millis| hand.wrist_height(at(millis))), [0.25, 0.0]);
        assert_eq!(hand.curls(at(1200.0)), [0.0; 5]);
    }

    #[test]
    fn a_damaged_pose_moves_nothing() {
        let mut hand = VirtualHand::new(Duration::ZERO);
        let mut bytes = native::pose_frame([2000; 5].into_iter(), 1).to_vec();
        bytes[4] ^= 1;
        assert!(hand.receive(&bytes, at(0.0)).is_empty());
        assert_eq!(hand.curls(at(500.0)), [0.0; 5]);
    }
}
