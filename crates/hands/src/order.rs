//! Requests to the hand, as numbers that one thread can leave for another.

use roshambot_core::rules::{Pose, Wrist};

/// The slot after the poses, which holds the positions that calibration is trying out.
pub const TRIAL_SLOT: usize = Pose::ALL.len();
/// Where the fingers were left when they went limp.
pub const LEFT_SLOT: usize = TRIAL_SLOT + 1;
/// The rest pose, as the link itself asks for it. No slot is higher.
const OPENING_SLOT: u64 = 7;

/// A request for a slot's packets, or for a place of the wrist. It fits one atomic integer, and zero is no request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Order(pub u64);

impl Order {
    pub fn followed_by(self, slot: usize) -> Self {
        Self((self.0 / 8 + 1) * 8 + slot as u64)
    }

    /// An order to open the hand, which comes after this one and before the next.
    pub fn then_opening(self) -> Self {
        Self(self.0 | OPENING_SLOT)
    }

    pub fn is_opening(self) -> bool {
        self.0 % 8 == OPENING_SLOT
    }

    pub fn slot(self) -> usize {
        if self.is_opening() { Pose::Rest as usize } else { (self.0 % 8) as usize }
    }

    pub fn pose(self) -> Option<Pose> {
        Pose::ALL.get(self.slot()).copied()
    }

    /// Where an order to the wrist sends it. `None` for a trial, and for no request.
    pub fn place(self) -> Option<Wrist> {
        [Wrist::Up, Wrist::Down].into_iter().find(|&place| self.0 != 0 && place as usize == self.slot())
    }
}
