//! Plays the throws in front of the camera as `play` would, but sends nothing to the hand.

use std::fmt;
use std::time::Instant;

use serde::Serialize;

use super::aim::Tries;
use super::finding::Finding;
use crate::camera::LiveFrame;
use crate::console::say;
use crate::delays::{Delays, Passage, Stages, Timing, early_or_late};
use roshambot_core::event::{Round, Winner};
use roshambot_core::pipeline::{Pipeline, Step};
use roshambot_core::rules::{Pose, Seen, Shape};

/// A throw that was answered.
#[derive(Clone, Copy, Serialize)]
#[serde(tag = "event", rename = "throw")]
pub(super) struct Throw {
    human: Seen,
    robot: Seen,
    result: Winner,
    /// As in a round.
    pub lead_ms: f64,
    timing: Timing,
    #[serde(skip)]
    pub stages: Stages,
}

impl fmt::Display for Throw {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { human, robot, lead_ms, timing, .. } = self;
        write!(formatter, "{human}, answered with {robot}: decided {}, {timing}", early_or_late(*lead_ms))
    }
}

pub(super) struct Throws {
    pipeline: Pipeline,
    pub delays: Delays,
    /// Of the last shape that was decided.
    last_move: Option<Stages>,
    pub seen: Vec<Throw>,
    pub tries: Tries,
}

impl Throws {
    pub fn new(pipeline: Pipeline, delays: Delays) -> Self {
        Self { pipeline, delays, last_move: None, seen: Vec::new(), tries: Tries::default() }
    }

    pub fn play(&mut self, live: &LiveFrame<'_>) {
        if let Some(source) = live.new_source {
            self.delays.use_camera(&source.camera());
        }
        if live.after_gap {
            self.pipeline.reset();
            self.delays.send(Pose::Rest, Passage::default());
        }
        let mut decided = live.arrived;
        let step = self.pipeline.step(live.frame, |_| decided = Instant::now());
        self.delays.follow(live.frame.index, live.frame.time);
        self.add(&step);
        if let Some(command) = step.command {
            let stages = self.delays.send(command.pose, live.receipt().until(decided));
            if command.pose.shape().is_some() {
                self.last_move = Some(stages);
            }
        }
    }

    /// Judges a throw that is still open.
    pub fn finish(&mut self) {
        let step = self.pipeline.finish();
        self.add(&step);
    }

    fn add(&mut self, step: &Step) {
        self.tries.follow(step);
        let Some(Round { human, robot, result, lead_ms: Some(lead_ms), .. }) = step.round else { return };
        let Some(stages) = self.last_move.filter(|_| result != Winner::Void) else { return };
        say(format_args!("saw {human}"));
        self.seen.push(Throw { human, robot, result, lead_ms, timing: stages.timing(lead_ms), stages });
    }

    /// Of the rocks, or else of the other shapes: the throw with the median lead of the fingers, and their count.
    /// The median is by nearest rank, as in `stats`.
    pub fn median(&self, of_rock: bool) -> Option<(Throw, usize)> {
        let is_wanted = |throw: &&Throw| (throw.human.shape() == Some(Shape::Rock)) == of_rock;
        let mut throws = Vec::from_iter(self.seen.iter().filter(is_wanted));
        throws.sort_by(|a, b| a.timing.lead_ms.total_cmp(&b.timing.lead_ms));
        Some((*throws[throws.len().checked_sub(1)? / 2], throws.len()))
    }

    pub fn finding(&self) -> Finding {
        let count = self.seen.len();
        let won = self.seen.iter().filter(|throw| throw.result == Winner::Robot).count();
        let fix = match [true, false].map(|of_rock| self.median(of_rock).is_some()) {
            [false, false] if !self.tries.missed.is_empty() => {
                return Finding::new(
                    "throws",
                    "none could be timed",
                    Some("see to the aim, and run it again"),
                );
            }
            [false, false] => {
                let fix = "throw a few times while it watches, to be judged by your own throws";
                return Finding::new("throws", "none was seen", Some(fix));
            }
            _ if won < count => Some("show the whole stroke from the side, closer and in more light"),
            [false, true] => Some("throw rock too, which is decided last"),
            [true, false] => Some("throw paper or scissors too"),
            [true, true] => None,
        };
        Finding::new("throws", format!("{count} timed, of which the robot would have won {won}"), fix)
    }
}
