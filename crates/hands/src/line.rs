//! The writing side of the link: the rules for when a prepared packet may go out.
//!
//! Nothing here waits, and only preparing allocates. Whichever thread holds the line may write the newest
//! order; an older one is never queued behind it.

use std::time::Instant;

use crate::calibration::Calibration;
use crate::glide::{Glide, SERVO_PERIOD};
use crate::order::{LEFT_SLOT, Order, TRIAL_SLOT};
use crate::packets::{POSE_NUMBERS, Packets};
use crate::port::connection::Outlet;
use crate::status::Relaxing;
use crate::wire::Wire;
use crate::wrist_line::WristLine;
use roshambot_core::rules::Pose;

pub struct Line {
    calibration: Calibration,
    slots: Vec<Packets>,
    /// The joints' positions in each slot up to the trial's.
    positions: Vec<Vec<u16>>,
    glide: Option<Glide>,
    /// Whether only paper opens the hand.
    pub opens_by_paper: bool,
    pub wire: Wire,
    pub wrist: WristLine,
    /// Whether the device is set up and answering.
    pub takes_poses: bool,
    /// Whether a pose that the hand already holds is written again.
    pub writes_repeats: bool,
    /// The newest order that needs no more writes.
    done: Order,
    /// The order that is partly written, and its next step.
    progress: (Order, usize),
    /// The order that the hand is driven to, and since when; `None` while it is limp.
    pub holding: Option<(Order, Instant)>,
    /// The slot that was last written from.
    shown: usize,
    /// Whether the hand may lack some or all of that order.
    in_doubt: bool,
    /// Whether every joint has been woken.
    awake: bool,
    /// Before this, a pose would queue up behind another, or collide with an answer on a shared wire.
    pub free_at: Instant,
    /// When the wrist's last bytes should have left.
    wrist_clear_at: Instant,
    /// The number of the newest move, and when each unacknowledged pose was written.
    number: u8,
    unacknowledged: [Option<Instant>; POSE_NUMBERS as usize],
}

impl Line {
    pub fn new(calibration: Calibration, now: Instant) -> Self {
        let prepare = |pose| Packets::new(&calibration, pose, &calibration.positions(pose));
        Self {
            slots: Pose::ALL.into_iter().chain([Pose::Rest; 2]).map(prepare).collect(),
            positions: Pose::ALL
                .into_iter()
                .chain([Pose::Rest])
                .map(|pose| calibration.positions(pose))
                .collect(),
            glide: Glide::of(&calibration),
            opens_by_paper: calibration.relaxing() == Relaxing::Paper,
            wire: Wire::new(&calibration, now),
            wrist: WristLine::new(&calibration, now),
            calibration,
            takes_poses: false,
            writes_repeats: false,
            done: Order::default(),
            progress: (Order::default(), 0),
            holding: None,
            shown: LEFT_SLOT,
            in_doubt: false,
            awake: false,
            free_at: now,
            wrist_clear_at: now,
            number: 0,
            unacknowledged: [None; POSE_NUMBERS as usize],
        }
    }

    /// A trial may close every finger, so it takes the care of a fist.
    pub fn prepare_trial(&mut self, positions: &[u16]) {
        self.slots[TRIAL_SLOT] = Packets::new(&self.calibration, Pose::Rock, positions);
        self.positions[TRIAL_SLOT] = positions.into();
    }

    /// Swaps the port. The old one is handed back, because closing it can take a while.
    pub fn replace_outlet(&mut self, outlet: Option<Box<dyn Outlet>>) -> Option<Box<dyn Outlet>> {
        self.takes_poses = false;
        self.wire.replace_outlet(outlet)
    }

    /// Writes what is due of `order`, and returns whether the hand has been given its first bytes.
    pub fn serve(&mut self, order: Order, now: Instant) -> bool {
        let held =
            self.holding.and_then(|(held, _)| held.pose()).filter(|_| !self.in_doubt && !order.is_opening());
        if order <= self.done || (!self.writes_repeats && held.is_some() && held == order.pose()) {
            self.skip(order);
            return true;
        }
        if !self.takes_poses || now < self.free_at || !self.wire.finish_tail() {
            return false;
        }
        let step = if self.progress.0 == order { self.progress.1 } else { 0 };
        let resuming = !self.awake && self.calibration.wakes_where_left();
        let slot = match (resuming, order.is_opening() && self.opens_by_paper) {
            (true, _) => LEFT_SLOT,
            (_, true) => Pose::Paper as usize,
            _ => order.slot(),
        };
        let number = (usize::from(self.number) + 1) % self.slots[slot].0[0].len();
        let Some((length, is_last)) = self.write_step(slot, step, number, now) else { return false };
        let make = self.calibration.make;
        let pause = match (is_last, resuming) {
            (false, _) if self.glide.is_some() => SERVO_PERIOD,
            (false, _) => make.gap.max(self.calibration.stagger),
            (true, true) => SERVO_PERIOD,
            (true, false) => make.gap,
        };
        if length > 0 {
            self.free_at =
                now.max(self.wrist_clear_at) + self.calibration.transport.wire_time(length) + pause;
            self.shown = slot;
        }
        if make.acknowledges {
            self.number = number as u8;
            self.unacknowledged[number] = Some(now);
        }
        self.holding = Some((order, now));
        self.in_doubt = resuming || !is_last;
        self.progress = (order, if is_last { 0 } else { step + 1 });
        self.awake |= is_last || self.glide.is_some();
        if !self.in_doubt {
            self.done = order;
        }
        !resuming
    }

    /// Writes one step of the move to `slot`. If the port took it, gives its length and whether it was the last.
    fn write_step(&mut self, slot: usize, step: usize, number: usize, now: Instant) -> Option<(usize, bool)> {
        if let Some(mut glide) = self.glide.take() {
            let goal = (Pose::ALL.get(slot).copied(), &self.positions[slot][..]);
            let is_last = glide.prepare(&self.calibration, goal, step, (!self.awake, number as u8));
            let written = self.wire.write(&glide.bytes, now).then_some((glide.bytes.len(), is_last));
            if written.is_some() {
                glide.advance();
            }
            self.glide = Some(glide);
            return written;
        }
        let form = usize::from(!self.awake);
        let steps = std::mem::take(&mut self.slots[slot].0[form][number]);
        let length = steps[step].len();
        let is_last = step + 1 == steps.len();
        let written = length == 0 || self.wire.write(&steps[step], now);
        self.slots[slot].0[form][number] = steps;
        written.then_some((length, is_last))
    }

    /// Writes what is due of the wrist's `order`, and returns whether the wrist has been given its first bytes.
    ///
    /// The wrist takes only a wire that is empty, and that `pose` will not need before the bytes have left. So a
    /// later pose is written at once, and follows at most one of the wrist's packets.
    pub fn serve_wrist(&mut self, order: Order, pose: Order, now: Instant) -> bool {
        self.wrist.take(order);
        let Some(due) = self.wrist.due_at() else { return true };
        if !self.takes_poses || now < due.max(self.wire.drained_at) || !self.wire.has_drained() {
            return false;
        }
        let number = (self.number + 1) % POSE_NUMBERS;
        let bytes = self.wrist.prepare(&self.calibration, number);
        let clear_at = now + self.calibration.transport.wire_time(bytes.len());
        if (pose > self.done && clear_at >= self.free_at) || !self.wire.write(bytes, now) {
            return false;
        }
        self.wrist_clear_at = clear_at;
        self.wrist.advance(&self.calibration, now);
        if self.calibration.make.acknowledges {
            self.number = number;
            self.wrist.unacknowledged = Some((number, now));
        }
        true
    }

    /// When a finger or the wrist was last sent anywhere; `None` while the whole hand is limp.
    pub fn driven_since(&self) -> Option<Instant> {
        self.holding.map(|(_, since)| since).max(self.wrist.driven_since)
    }

    /// Whether the hand has been given the whole of a pose with every finger open.
    pub fn is_open(&self) -> bool {
        let was_opened = !self.opens_by_paper || [Pose::Paper as usize, LEFT_SLOT].contains(&self.shown);
        !self.in_doubt
            && was_opened
            && matches!(self.holding.and_then(|(held, _)| held.pose()), Some(Pose::Paper | Pose::Rest))
    }

    /// Gives `order` up.
    pub fn skip(&mut self, order: Order) {
        self.done = self.done.max(order);
    }

    pub fn is_pending(&self, order: Order) -> bool {
        order > self.done || self.wire.has_tail()
    }

    /// Whether `order` has left this computer and, where the board acknowledges, has arrived.
    pub fn is_delivered(&self, order: Order) -> bool {
        order <= self.done && self.unacknowledged_since().is_none() && self.wire.has_drained()
    }

    pub fn is_awake(&self) -> bool {
        self.awake
    }

    /// Has the pose being held and the wrist's place written again, since the device may have lost them.
    pub fn repeat(&mut self) {
        if self.holding.is_some() {
            self.done = Order::default();
            self.progress.1 = 0;
            self.in_doubt = true;
        }
        self.unacknowledged.fill(None);
        self.wrist.repeat();
    }

    /// Takes the hand to be driven to no known pose, as another process may have left it.
    pub fn assume_driven(&mut self, order: Order, now: Instant) {
        self.holding = Some((order, now));
        self.done = order;
        self.progress.1 = 0;
        self.in_doubt = true;
        self.wrist.lose_track();
    }

    /// Notes that the servos are not driven, so the next pose has to wake them.
    pub fn note_limp(&mut self) {
        if self.calibration.wakes_where_left() {
            self.slots[LEFT_SLOT] = self.slots[self.shown].clone();
        }
        self.holding = None;
        self.awake = false;
        self.progress.1 = 0;
        self.wrist.driven_since = None;
    }

    /// Has what was stuck in the port written again, and returns whether the port is stalled.
    pub fn watch_queue(&mut self, order: Order, now: Instant) -> bool {
        let is_idle = order <= self.done && self.wrist.due_at().is_none_or(|due| due > now);
        if self.wire.take_back_stuck(is_idle, now) {
            self.repeat();
        }
        self.wire.is_stalled(now)
    }

    /// Notes the board's answer to a move. If that was a pose, gives the time of its write.
    pub fn acknowledge(&mut self, number: u8) -> Option<Instant> {
        self.wrist.unacknowledged.take_if(|(awaited, _)| *awaited == number);
        let sent = self.unacknowledged.get(usize::from(number)).copied()??;
        // Older poses no longer matter.
        for older in &mut self.unacknowledged {
            older.take_if(|written| *written <= sent);
        }
        Some(sent)
    }

    pub fn unacknowledged_since(&self) -> Option<Instant> {
        self.unacknowledged.iter().flatten().min().copied()
    }
}

#[cfg(test)]
mod tests {
    use std::io::ErrorKind;
    use std::sync::{Arc, Mutex};
    use std::time::Duration;

    use super::*;
    use crate::{Setting, Wrist};

    /// A UART whose queue the test drains, which no pseudo-terminal has.
    #[derive(Clone)]
    struct Queue(Arc<Mutex<Vec<u8>>>, usize);

    impl Outlet for Queue {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            let mut queue = self.0.lock().unwrap();
            let room = bytes.len().min(self.1 - queue.len());
            queue.extend(&bytes[..room]);
            if room == 0 { Err(ErrorKind::WouldBlock.into()) } else { Ok(room) }
        }

        fn is_backed_up(&self) -> bool {
            !self.0.lock().unwrap().is_empty()
        }

        fn discard(&mut self) {
            self.drain();
        }
    }

    impl Queue {
        fn drain(&self) -> Vec<u8> {
            std::mem::take(&mut self.0.lock().unwrap())
        }
    }

    fn line(kind: &str, room: usize) -> (Line, Queue, impl Fn(u64) -> Instant) {
        let start = Instant::now();
        let mut calibration = Calibration { calibrated: true, ..Calibration::preset(kind.parse().unwrap()) };
        calibration.own.0.extend(Pose::ALL.map(|pose| (pose.name(), Setting::Bytes(pose.name().into()))));
        calibration.own.0.extend(["up", "down"].map(|place| (place, Setting::Bytes(place.into()))));
        let mut line = Line::new(calibration, start);
        let queue = Queue(Arc::default(), room);
        line.replace_outlet(Some(Box::new(queue.clone())));
        line.takes_poses = true;
        (line, queue, move |millis| start + Duration::from_millis(millis))
    }

    fn orders<const N: usize>(poses: [Pose; N]) -> [Order; N] {
        let mut order = Order::default();
        poses.map(|pose| {
            order = order.followed_by(pose as usize);
            order
        })
    }

    #[test]
    fn poses_are_not_written_faster_than_the_hand_takes_them() {
        let (mut line, queue, at) = line("dextra", 99);
        let [rock, paper, scissors] = orders([Pose::Rock, Pose::Paper, Pose::Scissors]);
        assert!(line.serve(rock, at(0)));
        assert!(!line.serve(paper, at(1)));
        assert!(line.serve(scissors, at(4)));
        assert_eq!(queue.drain(), b"32");
    }

    #[test]
    fn a_stuck_queue_is_taken_back_and_only_the_newest_pose_follows() {
        let (mut line, queue, at) = line("dextra", 99);
        let [rock, paper, scissors] = orders([Pose::Rock, Pose::Paper, Pose::Scissors]);
        line.serve(rock, at(0));
        line.serve(paper, at(50));
        assert!(line.watch_queue(paper, at(300)));
        line.serve(scissors, at(310));
        assert!(line.watch_queue(scissors, at(320)));
        assert_eq!(queue.drain(), b"2");
        assert!(!line.watch_queue(scissors, at(330)));
        assert!(line.is_delivered(scissors));
    }

    #[test]
    fn a_custom_pose_is_finished_even_after_a_stall() {
        let (mut line, queue, at) = line("custom", 3);
        let [rock, paper, scissors] = orders([Pose::Rock, Pose::Paper, Pose::Scissors]);
        line.serve(rock, at(0));
        assert!(!line.serve(paper, at(50)));
        assert!(line.watch_queue(paper, at(900)));
        let mut bytes = Vec::new();
        for millis in 901..920 {
            bytes.extend(queue.drain());
            line.watch_queue(scissors, at(millis));
            line.serve(scissors, at(millis));
        }
        assert_eq!(bytes, b"rockscissors");
    }

    #[test]
    fn a_port_that_does_not_drain_holds_one_move_of_the_wrist_at_most() {
        let (mut line, queue, at) = line("custom", 99);
        let mut wrist = Order::default();
        for (turn, place) in (0..).zip([Wrist::Up, Wrist::Down].repeat(3)) {
            wrist = wrist.followed_by(place as usize);
            assert_eq!(line.serve_wrist(wrist, Order::default(), at(10 * turn)), place == Wrist::Up);
        }
        let [rock] = orders([Pose::Rock]);
        assert!(line.serve(rock, at(60)));
        assert_eq!(queue.drain(), b"uprock");
        assert!(line.serve_wrist(wrist, rock, at(70)));
        assert_eq!(queue.drain(), b"down");
    }

    #[test]
    fn a_packet_that_was_taken_in_part_is_finished_before_the_next() {
        let (mut line, queue, at) = line("maestro", 7);
        let [rock, paper] = orders([Pose::Rock, Pose::Paper]);
        line.serve(rock, at(0));
        let mut bytes = Vec::new();
        for millis in 10..30 {
            bytes.extend(queue.drain());
            line.watch_queue(paper, at(millis));
            line.serve(paper, at(millis));
        }
        let packet = |pose: Pose| line.slots[pose as usize].0[0][0][0].clone();
        assert_eq!(bytes, [packet(Pose::Rock), packet(Pose::Paper)].concat());
    }
}
