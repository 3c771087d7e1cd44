//! Packets built ahead of time, so that sending a pose encodes nothing.

use std::time::Duration;

use super::calibration::{Calibration, Finger};
use super::drivers::Move;
use crate::game::rules::Pose;

/// Poses to a board that acknowledges them are numbered below this; the supervisor uses the rest.
pub(super) const POSE_NUMBERS: u8 = 64;

/// The writes of one move: a single one, or one for each finger where starts are staggered.
type Steps = Vec<Vec<u8>>;

/// A move in every form that can be needed: by whether the hand is limp, then by sequence number.
pub(super) struct Prepared(pub [Vec<Steps>; 2]);

impl Prepared {
    pub fn new(calibration: &Calibration, pose: Pose, positions: &[u16]) -> Self {
        let make = calibration.make();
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

/// From the first byte of a pose to its last, for a hand that is awake.
pub(super) fn pose_wire_time(calibration: &Calibration) -> Duration {
    let prepared = Prepared::new(calibration, Pose::Rock, &calibration.positions(Pose::Rock));
    calibration.wire_time(prepared.0[0][0].iter().map(Vec::len).sum())
}
