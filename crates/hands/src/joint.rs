//! Fingers, and the servos that move them.

use roshambot_core::rules::Pose;

/// How far the fingers close in the ready pose, from 0 (open) to 1, unless the owner has set it.
pub(crate) const READY_CURL: f32 = 0.5;

/// In the order of every list of curls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finger {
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
    pub(crate) fn curl(self, pose: Pose) -> Option<f32> {
        match (pose, self) {
            (Pose::Ready, _) => None,
            (Pose::Paper | Pose::Rest, _) | (Pose::Scissors, Self::Index | Self::Middle) => Some(0.0),
            (Pose::Rock | Pose::Scissors, _) => Some(1.0),
        }
    }
}

/// One servo. Positions are in the device's own unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Joint {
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
        let ready = between(open, closed, READY_CURL);
        Self { name, finger, address, range, open, closed, ready, scissors: None }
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

    /// The positions that no pose goes beyond.
    pub fn extremes(&self) -> impl Iterator<Item = u16> + use<> {
        [self.open, self.closed].into_iter().chain(self.scissors)
    }

    /// Sets the limits. Ready goes to `ready_curl` between them, and scissors keeps its offset from open.
    pub fn set_ends(&mut self, open: u16, closed: u16, ready_curl: f32) {
        let shift = |spread: u16| (spread + open).saturating_sub(self.open).clamp(self.range.0, self.range.1);
        let ready = between(open, closed, ready_curl);
        *self = Self { open, closed, ready, scissors: self.scissors.map(shift), ..*self };
    }

    /// Moves ready from one default curl to another. One that is anywhere else is the owner's, and stays.
    pub(crate) fn change_default_ready(&mut self, from_curl: f32, to_curl: f32) {
        if self.ready == between(self.open, self.closed, from_curl) {
            self.ready = between(self.open, self.closed, to_curl);
        }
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

const fn between(open: u16, closed: u16, curl: f32) -> u16 {
    (open as f32 + (closed as f32 - open as f32) * curl) as u16
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_default_moves_only_a_ready_that_was_at_the_old_one() {
        for (ready, moved) in [(1500, 1200), (1450, 1450)] {
            let mut joint = Joint { ready, ..Joint::new("", Finger::Ring, 0, (500, 2500), [2000, 1001]) };
            joint.change_default_ready(0.5, 0.8);
            assert_eq!(joint.ready, moved);
        }
    }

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
}
