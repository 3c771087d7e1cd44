//! Moves that belong to no round: attract moves, and the demonstration.

use std::fmt;
use std::time::Duration;

use jiff::tz::TimeZone;
use serde::Serialize;

use crate::open_hours::OpenHours;
use roshambot_core::rules::Pose;

/// Long enough for the slowest hands to arrive, and for onlookers to see the shape.
const HOLD: Duration = Duration::from_millis(900);

/// A fixed series of poses. Each ends at rest, so that no servo is left holding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Sequence {
    Attract,
    Demonstration,
}

impl Sequence {
    fn poses(self) -> &'static [Pose] {
        use Pose::{Paper, Ready, Rest, Rock, Scissors};
        match self {
            Self::Attract => &[Paper, Scissors, Rest],
            Self::Demonstration => &[Ready, Rock, Ready, Paper, Ready, Scissors, Rest],
        }
    }
}

/// One pose of an attract move or a demonstration. It serialises to an event of the command line.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Gesture {
    pub event: Sequence,
    /// The time of the newest frame.
    pub t_ms: f64,
    #[serde(rename = "move")]
    pub pose: Pose,
}

impl fmt::Display for Gesture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.event {
            Sequence::Attract => write!(formatter, "attract move: {}", self.pose),
            Sequence::Demonstration => write!(formatter, "demonstration: {}", self.pose),
        }
    }
}

/// A sequence in progress.
pub struct Performance {
    pub sequence: Sequence,
    /// The last pose given.
    pub pose: Pose,
    remaining: &'static [Pose],
    due: Duration,
}

impl Performance {
    pub fn new(sequence: Sequence, now: Duration) -> Self {
        Self { sequence, pose: Pose::Rest, remaining: sequence.poses(), due: now }
    }

    /// The next pose, if it is due.
    pub fn next_pose(&mut self, now: Duration) -> Option<Pose> {
        let (&pose, remaining) = self.remaining.split_first().filter(|_| now >= self.due)?;
        self.pose = pose;
        self.remaining = remaining;
        self.due = now + HOLD;
        Some(pose)
    }

    /// Goes to rest at once.
    pub fn cut_short(&mut self) {
        self.remaining = &[Pose::Rest];
        self.due = Duration::ZERO;
    }

    pub fn is_over(&self) -> bool {
        self.remaining.is_empty()
    }
}

/// Decides when an attract move is due.
pub struct Attract {
    interval: Duration,
    hours: Option<(OpenHours, TimeZone)>,
    quiet_since: Duration,
}

impl Attract {
    pub fn new(interval: Duration, hours: Option<OpenHours>) -> Self {
        Self { interval, hours: hours.map(|hours| (hours, TimeZone::system())), quiet_since: Duration::ZERO }
    }

    /// Starts the wait afresh.
    pub fn postpone(&mut self, now: Duration) {
        self.quiet_since = now;
    }

    pub fn is_due(&mut self, now: Duration, clock: impl FnOnce() -> jiff::Timestamp) -> bool {
        if now < self.quiet_since + self.interval {
            return false;
        }
        self.postpone(now);
        self.hours.as_ref().is_none_or(|(hours, zone)| hours.contain(zone.to_datetime(clock()).time()))
    }
}
