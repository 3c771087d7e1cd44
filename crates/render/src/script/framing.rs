//! How a script asks to be filmed.

use std::ops::Range;

/// Which viewpoints to draw from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum View {
    /// Either side, from below to well above. Never end-on.
    Side,
    /// Square to the palm or the back of the hand, as when someone sets up a camera with care.
    Plain,
    /// From where the opponent stands, or a laptop does, so that the face and chest are behind the hand.
    Facing,
    /// Looking down on a table or the floor.
    Above,
    /// From the player's own eyes, or a phone in their other hand.
    Own,
    /// The whole person from the front.
    Front,
}

/// How a camera is aimed at a hand.
#[derive(Clone, Debug)]
pub(crate) struct Framing {
    pub view: View,
    /// The hand's length, in fractions of the picture's shorter side.
    pub size: Range<f32>,
    /// Whether the top of a stroke must lie outside the picture.
    pub from_outside: bool,
}

impl Framing {
    pub const SIDE: Self = Self { view: View::Side, size: 0.2..0.42, from_outside: false };
    pub const PLAIN: Self = Self { view: View::Plain, size: 0.3..0.36, ..Self::SIDE };
}
