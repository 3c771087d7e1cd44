//! The moves of a `native` board with the preset limits, as named poses.

use std::time::Instant;

use serde_json::Value;

use crate::board::Board;
use crate::device::WRIST;

/// A pose that the fingers were newly driven to.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub pose: &'static str,
    /// The host wrote it between these two reads of the board's, which a stall sets far apart.
    pub between: [Instant; 2],
}

pub struct PoseLog {
    pub moves: Vec<Move>,
    /// `None` while the hand is limp.
    pub held: Option<&'static str>,
    last_read: Instant,
}

impl PoseLog {
    pub(crate) fn new(now: Instant) -> Self {
        Self { moves: Vec::new(), held: None, last_read: now }
    }

    /// Takes the board's own records, which would otherwise grow in a run whose memory is watched.
    pub(crate) fn take_from(&mut self, board: &mut Board, now: Instant) {
        let fingers = board.device.moves.drain(..).filter(|(servo, _)| *servo != WRIST);
        let goals: Vec<_> = fingers.map(|(_, goal)| goal).collect();
        let between = [self.last_read, now];
        self.moves.extend(goals.chunks(5).filter_map(name).map(|pose| Move { pose, between }));
        self.held = name(&Vec::from_iter(board.device.goals.range(..WRIST).map(|(_, &goal)| goal)));
        board.received.clear();
        if !board.hung {
            self.last_read = now;
        }
    }

    pub fn count(&self, pose: &str) -> usize {
        self.moves.iter().filter(|made| made.pose == pose).count()
    }

    /// Checks that the hand made every move of `events`, in order, and no other but opening at the end.
    pub fn check_order(&self, events: &[Value]) {
        let mut sent: Vec<_> = events.iter().filter_map(pose_of).collect();
        let mut made: Vec<_> = self.moves.iter().map(|made| made.pose).collect();
        for poses in [&mut sent, &mut made] {
            poses.push("paper");
            // A pose is sent again after a fault.
            poses.dedup();
        }
        let parting = sent.iter().zip(&made).position(|(sent, made)| sent != made);
        assert_eq!((parting, made.len()), (None, sent.len()), "the hand's moves part from the commands");
    }
}

fn name(pulses: &[u16]) -> Option<&'static str> {
    Some(match pulses {
        [] => return None,
        [_, 2000, _, 2000, _] => "rock",
        [_, 1000, _, 1000, _] => "paper",
        [_, 1000, _, 2000, _] => "scissors",
        [_, 1500, _, 1500, _] => "ready",
        _ => "no pose at all",
    })
}

/// The pose that an event asks for, as a board sees it: a hand at rest is open, like paper.
pub fn pose_of(event: &Value) -> Option<&str> {
    match event["move"].as_str() {
        Some("rest") => Some("paper"),
        pose => pose.or((event["event"] == "relax").then_some("paper")),
    }
}
