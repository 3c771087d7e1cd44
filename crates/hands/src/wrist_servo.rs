//! The servo that lifts the hand.

use roshambot_core::rules::Wrist;

/// Positions are pulse widths in microseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WristServo {
    /// Its channel, pin or bus id.
    pub address: u8,
    /// The least and the most that the board allows. Both positions lie within it.
    pub range: (u16, u16),
    pub up: u16,
    pub down: u16,
}

impl WristServo {
    /// One that goes nowhere yet. No stroke suits every mounting, so there is no preset.
    pub(crate) const fn centred(address: u8) -> Self {
        Self { address, range: (500, 2500), up: 1500, down: 1500 }
    }

    /// The lower and the higher of `up` and `down`.
    pub fn limits(&self) -> (u16, u16) {
        (self.up.min(self.down), self.up.max(self.down))
    }

    pub fn position(&self, place: Wrist) -> u16 {
        self.within_range(match place {
            Wrist::Up => self.up,
            Wrist::Down => self.down,
        })
    }

    pub(crate) fn within_range(&self, position: u16) -> u16 {
        position.clamp(self.range.0, self.range.1)
    }

    /// How far `position` is from down (0) to up (1).
    pub(crate) fn height_at(&self, position: u16) -> f32 {
        f32::from(position.abs_diff(self.down)) / f32::from(self.up.abs_diff(self.down).max(1))
    }
}
