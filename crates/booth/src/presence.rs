//! Whether somebody is at the booth. A lamp or a poster can look like a hand, but does not move like one.

use std::time::Duration;

use roshambot_core::geometry::Rect;
use roshambot_core::geometry::{Point, Square};
use roshambot_core::time::Timestamp;

/// In the hand's sizes. The box of a thing that stands still wavers by less.
const MOVE: f32 = 0.35;
/// A box that lies further than this from the one before is another thing's.
const JUMP: f32 = 1.0;
/// Nobody holds a hand out so still for so long.
const SCENERY_AFTER: Duration = Duration::from_secs(60);

/// What was last taken for a hand.
#[derive(Clone, Copy)]
struct Thing {
    last: Square,
    /// Where it appeared or last moved to, and when.
    anchor: Square,
    still_since: Timestamp,
    has_moved: bool,
}

#[derive(Default)]
pub struct Presence {
    thing: Option<Thing>,
    may_be_a_hand: bool,
}

impl Presence {
    /// Takes each frame's box. Whatever `is_playing` has moved like a hand.
    pub fn follow(&mut self, time: Timestamp, hand: Option<Rect>, is_playing: bool) {
        self.may_be_a_hand = false;
        let Some(Rect { x0, y0, x1, y1 }) = hand else { return };
        let centre = Point { x: x0.midpoint(x1), y: y0.midpoint(y1) };
        let square = Square { centre, side: (x1 - x0).max(y1 - y0) };
        self.thing.take_if(|thing| thing.last.distance(square) > JUMP);
        let fresh = Thing { last: square, anchor: square, still_since: time, has_moved: false };
        let thing = self.thing.get_or_insert(fresh);
        if is_playing || thing.anchor.distance(square) > MOVE {
            *thing = Thing { has_moved: true, ..fresh };
        }
        thing.last = square;
        self.may_be_a_hand = time - thing.still_since < SCENERY_AFTER;
    }

    /// Whether something in view has not yet proved to be scenery.
    pub fn may_be_a_hand(&self) -> bool {
        self.may_be_a_hand
    }

    pub fn has_visitor(&self) -> bool {
        self.may_be_a_hand && self.thing.is_some_and(|thing| thing.has_moved)
    }
}
