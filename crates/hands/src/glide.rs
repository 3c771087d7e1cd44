//! A speed limit for a board that has none: the host sends a move as small steps.

use std::time::Duration;

use crate::calibration::{Calibration, LONGEST_WRITE, Move};
use crate::joint::Joint;
use roshambot_core::rules::Pose;

/// By then a hobby servo has had a pulse.
pub const SERVO_PERIOD: Duration = Duration::from_millis(20);
/// The most that a pulse changes in a period, which makes a preset stroke last about 300 ms.
pub const STEP_MICROS: u16 = 70;
/// A glide across the widest range of pulses, with time to spare.
pub const LONGEST_GLIDE: Duration = Duration::from_millis(700);

/// How long a glide over so many microseconds takes.
pub fn glide_time(micros: u16) -> Duration {
    SERVO_PERIOD * micros.div_ceil(STEP_MICROS).into()
}

/// Appends the bytes of one write, and allocates nothing itself.
pub type Encode = fn(&Move, &mut Vec<u8>);

pub struct Glide {
    encode: Encode,
    /// Where each joint was last sent. `None` until the first write.
    sent: Option<[u16; 5]>,
    /// The step that has been prepared.
    next: Vec<(Joint, u16)>,
    pub bytes: Vec<u8>,
}

impl Glide {
    /// `None` for a hand that may move at full speed, or slows itself.
    pub fn of(calibration: &Calibration) -> Option<Self> {
        Some(Self {
            encode: calibration.make.glide.filter(|_| calibration.glides())?,
            sent: None,
            next: calibration.joints.iter().map(|&joint| (joint, joint.open)).collect(),
            bytes: Vec::with_capacity(LONGEST_WRITE),
        })
    }

    /// Puts the next step towards `goals` in `bytes`, and returns whether it arrives. `step` counts this move's
    /// earlier ones. The first move of all starts from open, as every run leaves the hand; but a trial, which has
    /// no `pose`, goes straight to its place, since open is not yet known to be safe.
    pub fn prepare(
        &mut self,
        calibration: &Calibration,
        (pose, goals): (Option<Pose>, &[u16]),
        step: usize,
        (waking, number): (bool, u8),
    ) -> bool {
        for (index, ((joint, next), &goal)) in self.next.iter_mut().zip(goals).enumerate() {
            let from = self.sent.map_or(if pose.is_some() { joint.open } else { goal }, |sent| sent[index]);
            let has_started = calibration.stagger * index as u32 <= SERVO_PERIOD * step as u32;
            let reach = if has_started { STEP_MICROS } else { 0 };
            *next = goal.clamp(from.saturating_sub(reach), from + reach);
        }
        self.bytes.clear();
        let pose = pose.unwrap_or(Pose::Rock);
        (self.encode)(&Move { calibration, pose, goals: &self.next, waking, number }, &mut self.bytes);
        self.next.iter().map(|(_, next)| next).eq(goals)
    }

    /// Notes that the prepared step has been written.
    pub fn advance(&mut self) {
        self.sent = Some(std::array::from_fn(|index| self.next[index].1));
    }
}
