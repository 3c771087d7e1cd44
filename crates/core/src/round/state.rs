//! The robot's side of a round: its pose, and the answer that it has given.

use super::plan::{Phase, Plan};
use crate::event::Round;
use crate::rules::{Outcome, Pose, Seen, Shape};
use crate::time::Timestamp;

/// The robot keeps its shape up for the player to see.
const SHOW_MS: f32 = 1200.0;
/// With nobody playing, the servos rest.
const REST_AFTER_MS: f32 = 10_000.0;

pub(super) struct RobotState {
    pub phase: Phase,
    pub pose: Pose,
    /// When the pose last changed.
    pub moved: Timestamp,
    /// The human's shape that is being answered, from the commit until the result has been shown.
    pub guess: Option<Shape>,
    /// For the next round.
    pub plan: Plan,
    /// A round that has committed keeps its plan.
    committed_plan: Plan,
    /// When the phase last changed, or was renewed.
    since: Timestamp,
}

impl Default for RobotState {
    fn default() -> Self {
        let plan = Plan::Answer(Outcome::Win);
        Self {
            phase: Phase::Idle,
            pose: Pose::Rest,
            moved: Timestamp::ZERO,
            guess: None,
            plan,
            committed_plan: plan,
            since: Timestamp::ZERO,
        }
    }
}

impl RobotState {
    /// Goes to a phase in which the hand is ready.
    pub fn get_ready(&mut self, phase: Phase, now: Timestamp) {
        self.guess = None;
        self.enter(phase, Pose::Ready, now);
    }

    /// Answers `guess`, or corrects the answer.
    pub fn commit(&mut self, guess: Shape, now: Timestamp) {
        if self.phase != Phase::Commit {
            self.committed_plan = self.plan;
        }
        self.guess = Some(guess);
        self.enter(Phase::Commit, self.committed_plan.against(guess).into(), now);
    }

    /// Ends the round. `landing` is when the human's hand landed, if that was seen.
    pub fn judge(&mut self, human: Option<Shape>, landing: Option<Timestamp>, now: Timestamp) -> Round {
        self.enter(Phase::Result, self.pose, now);
        let lead_ms =
            human.and(landing).map(|landing| (landing.as_millis() - self.moved.as_millis()).round());
        Round::new(now.as_millis(), human.into(), self.pose.shape().into())
            .timed(Some(self.moved.as_millis()), lead_ms)
    }

    /// Ends a wind-up that led to no throw.
    pub fn void(&mut self, now: Timestamp) -> Round {
        self.enter(Phase::Idle, self.pose, now);
        Round::new(now.as_millis(), Seen::None, Seen::None)
    }

    pub fn has_moved_within(&self, ms: f32, now: Timestamp) -> bool {
        self.pose != Pose::Rest && now.millis_since(self.moved) < ms
    }

    /// Puts off what [`Self::wait`] would do.
    pub fn renew(&mut self, now: Timestamp) {
        self.since = now;
    }

    /// Takes the result down once it has been shown, and rests when nobody plays.
    pub fn wait(&mut self, now: Timestamp) {
        let waited_ms = now.millis_since(self.since);
        match self.phase {
            Phase::Result if waited_ms > SHOW_MS => self.get_ready(Phase::Idle, now),
            Phase::Idle if waited_ms > REST_AFTER_MS => self.enter(Phase::Idle, Pose::Rest, now),
            _ => {}
        }
    }

    fn enter(&mut self, phase: Phase, pose: Pose, now: Timestamp) {
        if pose != self.pose {
            self.moved = now;
        }
        self.phase = phase;
        self.pose = pose;
        self.since = now;
    }
}
