//! One side of a duel: a camera, the real pipeline, a delay, and a virtual hand.

use std::collections::VecDeque;
use std::fmt;
use std::time::Duration;

use super::rules::Schedule;
use roshambot_core::fair::FairChoice;
use roshambot_core::frame::Frame;
use roshambot_core::models::Models;
use roshambot_core::pipeline::{Pipeline, Step};
use roshambot_core::round::Plan;
use roshambot_core::rules::{Mode, Pose, Shape};
use roshambot_core::time::Timestamp;
use roshambot_core::tuning::Tuning;
use roshambot_hands::VirtualHand;
use roshambot_render::{Count, Optics, Puppet};

/// Milliseconds of finger positions to keep, which is more than any exposure lasts.
const TRAIL_MS: usize = 64;

/// What one side is made of.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rig {
    pub mode: Mode,
    pub optics: Optics,
    /// From the end of an exposure until the command that it led to is written.
    pub delay: Duration,
    /// How long a finger takes from open to closed.
    pub travel: Duration,
}

impl fmt::Display for Rig {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mode = self.mode.name();
        let delay = self.delay.as_millis();
        let travel = self.travel.as_millis();
        write!(formatter, "{mode}, {} fps, {delay} ms delay, {travel} ms fingers", self.optics.fps)
    }
}

/// Where a hand's fingers have lately been, a millisecond apart.
pub(super) struct Trail([[f32; 5]; TRAIL_MS]);

impl Trail {
    fn at(&self, ms: f64) -> [f32; 5] {
        self.0[(ms as u64 % TRAIL_MS as u64) as usize]
    }
}

pub(super) struct Robot {
    rig: Rig,
    camera: Puppet,
    next_frame: u64,
    pipeline: Pipeline,
    /// Commands on their way, and when each is due.
    delayed: VecDeque<(Timestamp, Pose)>,
    /// The shape that the pipeline last asked for.
    wish: Option<Shape>,
    /// What it throws in this round if it has nothing to answer.
    pub choice: FairChoice,
    hand: VirtualHand,
    trail: Trail,
    /// The last shape of this round, and when it was sent.
    thrown: Option<(Shape, Timestamp)>,
}

impl Robot {
    /// `camera` must show the opponent.
    pub fn new(rig: Rig, camera: Puppet, models: &Models, seed: u64) -> Self {
        Self {
            rig,
            camera,
            next_frame: 0,
            pipeline: Pipeline::new(models, Tuning { mode: rig.mode, ..Tuning::default() }),
            delayed: VecDeque::new(),
            wish: None,
            choice: FairChoice::new(seed),
            hand: VirtualHand::new(rig.travel),
            trail: Trail([[0.0; 5]; TRAIL_MS]),
            thrown: None,
        }
    }

    /// Makes a fist. The usual half-open ready pose would be a shape shown before its time.
    pub fn start_round(&mut self, now: Timestamp) {
        self.thrown = None;
        self.hand.show(Pose::Rock, now + VirtualHand::wire_time());
        match self.rig.mode {
            // It speaks only when what it sees changes, so its last word stands.
            Mode::React => return,
            Mode::Fair => self.pipeline.set_plan(Plan::Show(self.choice.shape())),
            _ => {}
        }
        self.wish = None;
    }

    /// Runs the pipeline on the frame that is due by `now`, if one is.
    pub fn look(&mut self, now: Timestamp, count: &Count, opponent: &Trail) -> Option<(Frame<'_>, Step)> {
        if self.rig.optics.time_of(self.next_frame) > now {
            return None;
        }
        let frame = self.camera.frame(self.next_frame, count, |ms| opponent.at(ms));
        self.next_frame += 1;
        let due = frame.time + self.rig.delay;
        Some((frame, self.pipeline.step(frame, |command| self.delayed.push_back((due, command.pose)))))
    }

    /// Notes where the fingers are. It must be called every millisecond.
    pub fn track_fingers(&mut self, now: Timestamp) {
        self.trail.0[(now.as_micros() / 1000 % TRAIL_MS as u64) as usize] = self.hand.curls(now);
    }

    /// Sends the hand the shape that is due, if the rules allow one now.
    pub fn act(&mut self, now: Timestamp, schedule: &Schedule) {
        while let Some((_, pose)) = self.delayed.pop_front_if(|(due, _)| *due <= now) {
            self.wish = pose.shape();
        }
        let arrival = || now + VirtualHand::wire_time();
        // It does not start a change that the referee would catch half done.
        let in_time = || self.thrown.is_none() || arrival() + self.rig.travel <= schedule.verdict;
        let must_throw = if self.rig.mode == Mode::Fair { schedule.fair_throw } else { schedule.deadline };
        let blind = (self.thrown.is_none() && now >= must_throw).then_some(self.choice.shape());
        if let Some(shape) = self.wish.or(blind)
            && (schedule.release..schedule.verdict).contains(&now)
            && self.thrown.is_none_or(|(last, _)| last != shape)
            && in_time()
        {
            self.hand.show(shape.into(), arrival());
            self.thrown = Some((shape, now));
        }
    }

    pub fn trail(&self) -> &Trail {
        &self.trail
    }

    pub fn hand(&self) -> &VirtualHand {
        &self.hand
    }

    pub fn thrown(&self) -> Option<(Shape, Timestamp)> {
        self.thrown
    }
}
