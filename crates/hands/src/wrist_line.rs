//! The wrist's side of the line: where it is bound, and the next write that takes it there.
//!
//! It is kept apart from the poses, so that neither can replace the other. The line decides when it may write.

use std::time::Instant;

use crate::calibration::{Calibration, LONGEST_WRITE, WristMove};
use crate::glide::{SERVO_PERIOD, STEP_MICROS};
use crate::order::Order;
use roshambot_core::rules::Wrist;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Place(Wrist),
    /// A position that calibration is trying out.
    Trial(u16),
}

const DOWN: Goal = Goal::Place(Wrist::Down);

pub struct WristLine {
    /// Whether there is a wrist, and the board can drive it.
    can_move: bool,
    /// The position that a trial's order asks for.
    pub trial: u16,
    /// The newest order that has become the goal, or has been given up.
    taken: Order,
    goal: Goal,
    /// Whether the goal needs more writes.
    is_pending: bool,
    /// Whether the goal is the link's own, on the way to relaxing.
    is_lowering: bool,
    /// The goal that the wrist has been given in full, unless that is in doubt. Every run leaves it down.
    reached: Option<Goal>,
    /// The position that was last written.
    sent: Option<u16>,
    /// The write that has been prepared: its position, whether that is the goal's, and its bytes.
    next: u16,
    next_arrives: bool,
    bytes: Vec<u8>,
    /// Before this, a slowed wrist takes no further step.
    next_at: Instant,
    /// When it was last written to; `None` while it is limp.
    pub driven_since: Option<Instant>,
    /// The number and time of the newest write, until a board that acknowledges has done so.
    pub unacknowledged: Option<(u8, Instant)>,
}

impl WristLine {
    pub fn new(calibration: &Calibration, now: Instant) -> Self {
        Self {
            can_move: calibration.wrist_travel().is_some(),
            trial: 0,
            taken: Order::default(),
            goal: DOWN,
            is_pending: false,
            is_lowering: false,
            reached: Some(DOWN),
            sent: None,
            next: 0,
            next_arrives: false,
            bytes: Vec::with_capacity(LONGEST_WRITE),
            next_at: now,
            driven_since: None,
            unacknowledged: None,
        }
    }

    pub fn set_can_move(&mut self, can_move: bool) {
        self.can_move = can_move;
    }

    /// Makes `order` the goal, if it is new.
    pub fn take(&mut self, order: Order) {
        if order > self.taken {
            self.taken = order;
            self.is_lowering = false;
            self.aim(order.place().map_or(Goal::Trial(self.trial), Goal::Place));
        }
    }

    /// Gives up `order`, and those before it.
    pub fn skip(&mut self, order: Order) {
        self.taken = self.taken.max(order);
        self.is_pending &= self.is_lowering;
    }

    /// Sends the wrist down, unless it is at rest.
    pub fn lower(&mut self) {
        if !self.is_at_rest() {
            self.is_lowering = true;
            self.aim(DOWN);
        }
    }

    fn aim(&mut self, goal: Goal) {
        self.goal = goal;
        self.is_pending = self.reached != Some(goal) || self.driven_since.is_none();
    }

    /// Has the goal written again, since the device may have lost it.
    pub fn repeat(&mut self) {
        self.unacknowledged = None;
        if self.driven_since.is_some() {
            self.lose_track();
            self.is_pending = true;
        }
    }

    /// Takes the wrist to be in no known place.
    pub fn lose_track(&mut self) {
        self.reached = None;
    }

    /// When the next write may go; `None` if none is needed.
    pub fn due_at(&self) -> Option<Instant> {
        (self.can_move && self.is_pending).then_some(self.next_at)
    }

    /// Whether `order` needs no more writes, and no answer is awaited.
    pub fn has_served(&self, order: Order) -> bool {
        order <= self.taken && self.due_at().is_none() && self.unacknowledged.is_none()
    }

    /// Whether it is being held up, as in a stroke.
    pub fn is_raised(&self) -> bool {
        self.driven_since.is_some() && self.goal == Goal::Place(Wrist::Up)
    }

    /// Whether it may be left where it is. That holds after a trial too, since down is not yet known to be safe.
    pub fn is_at_rest(&self) -> bool {
        !self.can_move || (!self.is_pending && matches!(self.reached, Some(DOWN | Goal::Trial(_))))
    }

    /// The bytes of the next step towards the goal. A first move starts from down, but a first trial goes
    /// straight to its place.
    pub fn prepare(&mut self, calibration: &Calibration, number: u8) -> &[u8] {
        let position_of = |place| calibration.wrist.map_or(0, |servo| servo.position(place));
        let (to, start, end) = match self.goal {
            Goal::Place(place) => (place, position_of(Wrist::Down), position_of(place)),
            Goal::Trial(position) => (Wrist::Down, position, position),
        };
        let from = self.sent.unwrap_or(start);
        let waking = self.driven_since.is_none();
        self.next = if waking && calibration.wakes_where_left() {
            from
        } else if calibration.glides() {
            end.clamp(from.saturating_sub(STEP_MICROS), from + STEP_MICROS)
        } else {
            end
        };
        self.next_arrives = self.next == end;
        let address = calibration.wrist.map_or(0, |servo| servo.address);
        let step = WristMove { calibration, to, address, position: self.next, waking, number };
        self.bytes.clear();
        calibration.make.wrist.iter().for_each(|drive| (drive.encode)(&step, &mut self.bytes));
        &self.bytes
    }

    /// Notes that the prepared step has been written.
    pub fn advance(&mut self, calibration: &Calibration, now: Instant) {
        if calibration.glides() || !self.next_arrives {
            self.next_at = now + SERVO_PERIOD;
        }
        self.sent = Some(self.next);
        self.reached = self.next_arrives.then_some(self.goal);
        self.is_pending = !self.next_arrives;
        self.driven_since = Some(now);
    }
}
