//! Packets built ahead of time, so that sending a pose encodes nothing.

use std::time::Duration;

use crate::calibration::{Calibration, Move, WristMove};
use crate::joint::Finger;
use roshambot_core::rules::{Pose, Wrist};

/// Moves for a board that acknowledges them are numbered below this; the supervisor uses the rest.
pub const POSE_NUMBERS: u8 = 64;

/// The writes of one move: a single one, or one for each finger where starts are staggered.
type Steps = Vec<Vec<u8>>;

/// A move in every form that can be needed: by whether the hand is limp, then by sequence number.
#[derive(Clone)]
pub struct Packets(pub [Vec<Steps>; 2]);

impl Packets {
    pub fn new(calibration: &Calibration, pose: Pose, positions: &[u16]) -> Self {
        let make = calibration.make;
        let goals: Vec<_> = calibration.joints.iter().copied().zip(positions.iter().copied()).collect();
        let of_finger = |finger| goals.iter().filter(|(joint, _)| joint.finger == finger).copied().collect();
        let groups: Vec<Vec<_>> = if calibration.stagger.is_zero() || make.acknowledges || goals.is_empty() {
            vec![goals.clone()]
        } else {
            Finger::ALL.into_iter().map(of_finger).filter(|group: &Vec<_>| !group.is_empty()).collect()
        };
        let steps = |waking, number| {
            groups
                .iter()
                .map(|goals| (make.encode)(&Move { calibration, pose, goals, waking, number }))
                .collect()
        };
        let numbers = if make.acknowledges { POSE_NUMBERS } else { 1 };
        Self([false, true].map(|waking| (0..numbers).map(|number| steps(waking, number)).collect()))
    }
}

impl Calibration {
    /// From the first byte of the longest shape to its last, for a hand that is awake.
    pub fn pose_wire_time(&self) -> Duration {
        let length = |pose| Packets::new(self, pose, &self.positions(pose)).0[0][0].concat().len();
        self.transport.wire_time(length(Pose::Rock).max(length(Pose::Paper)).max(length(Pose::Scissors)))
    }

    /// The same for a move of the wrist.
    pub fn wrist_wire_time(&self) -> Duration {
        let length = |to| {
            let mut bytes = Vec::new();
            let address = self.wrist.map_or(0, |servo| servo.address);
            let step = WristMove { calibration: self, to, address, position: 0, waking: false, number: 0 };
            self.make.wrist.iter().for_each(|drive| (drive.encode)(&step, &mut bytes));
            bytes.len()
        };
        self.transport.wire_time(length(Wrist::Up).max(length(Wrist::Down)))
    }
}
