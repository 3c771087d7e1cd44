//! One hand's limits and timing, and the joint positions of each pose.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::drivers::Make;
use super::spec::HandKind;
use crate::game::rules::Pose;

/// The travel times that a hand may be given, in milliseconds.
pub(crate) const TRAVEL_MS: RangeInclusive<u64> = 1..=5000;

/// In the order of every list of curls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Finger {
    Thumb,
    Index,
    Middle,
    Ring,
    Little,
}

impl Finger {
    pub const ALL: [Self; 5] = [Self::Thumb, Self::Index, Self::Middle, Self::Ring, Self::Little];

    pub const fn name(self) -> &'static str {
        ["thumb", "index", "middle", "ring", "little"][self as usize]
    }

    /// From 0 (open) to 1 (closed), or `None` for the ready pose, which is the owner's choice.
    fn curl(self, pose: Pose) -> Option<f32> {
        match (pose, self) {
            (Pose::Ready, _) => None,
            (Pose::Paper | Pose::Rest, _) | (Pose::Scissors, Self::Index | Self::Middle) => Some(0.0),
            (Pose::Rock | Pose::Scissors, _) => Some(1.0),
        }
    }
}

/// One servo. Positions are in the device's own unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Joint {
    /// Its table's name in the settings.
    pub name: &'static str,
    pub finger: Finger,
    /// Its channel, pin or bus id.
    pub address: u8,
    /// The least and the most that the mechanism allows. Every position lies within it.
    pub range: (u16, u16),
    pub open: u16,
    pub closed: u16,
    /// Between `open` and `closed`.
    pub ready: u16,
    /// Only for a joint that spreads the two blades sideways.
    pub scissors: Option<u16>,
}

impl Joint {
    pub const fn new(
        name: &'static str,
        finger: Finger,
        address: u8,
        range: (u16, u16),
        ends: [u16; 2],
    ) -> Self {
        let [open, closed] = ends;
        Self { name, finger, address, range, open, closed, ready: open.midpoint(closed), scissors: None }
    }

    /// A finger with one hobby servo, in microseconds.
    pub const fn servo(finger: Finger, address: u8) -> Self {
        // Hobby servos reach 1000 to 2000 without meeting their own end stops.
        Self::new(finger.name(), finger, address, (500, 2500), [1000, 2000])
    }

    /// The lower and the higher of `open` and `closed`.
    pub fn limits(&self) -> (u16, u16) {
        (self.open.min(self.closed), self.open.max(self.closed))
    }

    /// Sets the limits. Ready goes half way between them, and scissors keeps its offset from open.
    pub fn set_ends(&mut self, open: u16, closed: u16) {
        let shift = |spread: u16| (spread + open).saturating_sub(self.open).clamp(self.range.0, self.range.1);
        *self =
            Self { open, closed, ready: open.midpoint(closed), scissors: self.scissors.map(shift), ..*self };
    }

    pub fn position(&self, pose: Pose) -> u16 {
        let (low, high) = self.limits();
        let position = match (self.finger.curl(pose), self.scissors) {
            (_, Some(spread)) if pose == Pose::Scissors => spread,
            (Some(0.0), _) => self.open,
            (Some(_), _) => self.closed,
            (None, _) => self.ready.clamp(low, high),
        };
        position.clamp(self.range.0, self.range.1)
    }

    /// How far `position` is from open (0) to closed (1).
    pub fn curl_at(&self, position: u16) -> f32 {
        let stroke = f32::from(self.closed) - f32::from(self.open);
        if stroke == 0.0 {
            0.0
        } else {
            ((f32::from(position) - f32::from(self.open)) / stroke).clamp(0.0, 1.0)
        }
    }
}

/// One kind of hand's limits and timing; `Settings::calibration` gives it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Calibration {
    pub kind: HandKind,
    /// Until this is set, hands whose poses are unverified move slowly and at low current.
    pub calibrated: bool,
    pub baud: u32,
    /// How long a finger takes from open to closed.
    pub travel: Duration,
    /// How long a pose is held before the hand goes limp; zero means for ever.
    pub relax_after: Duration,
    /// The wait between one finger's start and the next.
    pub stagger: Duration,
    /// The cap on each servo's current, once calibrated (`leap`).
    pub current_ma: u16,
    /// Whether a new pose may cut the servo period short (`native`).
    pub early_pulses: bool,
    pub joints: Vec<Joint>,
}

impl Calibration {
    /// The values for a hand that has not been calibrated.
    pub fn preset(kind: HandKind) -> Self {
        let make = kind.make();
        Self {
            kind,
            calibrated: false,
            baud: make.baud,
            travel: make.cautious_travel.unwrap_or(make.travel),
            // Longer than a wind-up and the look at the result.
            relax_after: Duration::from_secs(10),
            stagger: Duration::ZERO,
            // Safe for the LEAP Hand Lite as well as for the full hand.
            current_ma: 300,
            early_pulses: true,
            joints: make.joints.to_vec(),
        }
    }

    pub fn make(&self) -> &'static Make {
        self.kind.make()
    }

    /// Lifts the limits on speed and current, and takes the travel time of the make's full speed.
    pub fn mark_calibrated(&mut self) {
        if !std::mem::replace(&mut self.calibrated, true) {
            self.travel = self.make().travel;
        }
    }

    /// Each joint's position in `pose`.
    pub fn positions(&self, pose: Pose) -> Vec<u16> {
        self.joints.iter().map(|joint| joint.position(pose)).collect()
    }

    /// The fingers in `pose`, or `None` if the hand has no such pose. A missing finger follows the ring finger.
    pub fn curls(&self, pose: Pose) -> Option<[f32; 5]> {
        let ready = |finger| {
            let joints = self.joints.iter().filter(|joint| joint.finger == finger);
            joints.map(|joint| joint.curl_at(joint.ready)).reduce(f32::max)
        };
        let curl =
            |finger: Finger| finger.curl(pose).or_else(|| ready(finger)).or_else(|| ready(Finger::Ring));
        let [thumb, index, middle, ring, little] = Finger::ALL.map(curl);
        Some([thumb?, index?, middle?, ring?, little?])
    }

    /// How long this many bytes take, at ten bits each.
    pub fn wire_time(&self, bytes: usize) -> Duration {
        Duration::from_nanos(bytes as u64 * 10_000_000_000 / u64::from(self.baud.max(1)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_pose_leaves_the_limits() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..5000 {
            let ends = [random.u16(500..=2500), random.u16(500..=2500)];
            let joint = Joint::new("", Finger::ALL[random.usize(..5)], 0, (500, 2500), ends);
            let joint = Joint { ready: random.u16(..), ..joint };
            let (low, high) = joint.limits();
            assert!(Pose::ALL.iter().all(|&pose| (low..=high).contains(&joint.position(pose))), "{joint:?}");
        }
    }

    #[test]
    fn every_preset_lies_within_its_mechanism() {
        for joint in HandKind::ALL.iter().flat_map(|kind| kind.make().joints) {
            let mut positions = [joint.open, joint.closed, joint.ready].into_iter().chain(joint.scissors);
            assert!(
                positions.all(|position| (joint.range.0..=joint.range.1).contains(&position)),
                "{joint:?}"
            );
        }
    }
}
