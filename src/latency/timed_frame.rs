//! One timed frame, and the stages that it went through.

use std::time::{Duration, Instant};

use serde::Serialize;

use crate::run::{Journey, Turn};

#[derive(Clone, Copy, Debug)]
pub(crate) struct TimedFrame {
    pub(super) journey: Journey,
    pub(super) turn: Turn,
    /// When the deciding thread was free for the next frame.
    pub(super) finished: Instant,
    /// When the pose was read at the far end of the line.
    pub(super) heard: Option<Instant>,
    /// When the board's answer came back.
    pub(super) acknowledged: Option<Instant>,
}

/// In the order in which they begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
pub(super) enum Stage {
    Camera,
    Handover,
    Compute,
    Prepare,
    Find,
    Read,
    Decide,
    Write,
    Line,
    Acknowledge,
    Afterwards,
}

impl Stage {
    pub const ALL: [Self; 11] = [
        Self::Camera,
        Self::Handover,
        Self::Compute,
        Self::Prepare,
        Self::Find,
        Self::Read,
        Self::Decide,
        Self::Write,
        Self::Line,
        Self::Acknowledge,
        Self::Afterwards,
    ];

    /// Its name and its meaning.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Camera => ("camera", "driver's time stamp to a whole, decoded frame"),
            Self::Handover => ("handover", "capture thread to deciding thread"),
            Self::Compute => ("compute", "frame to decision, of which:"),
            Self::Prepare => ("prepare", "cropping and shrinking"),
            Self::Find => ("find", "the finder, on frames that ran it"),
            Self::Read => ("read", "the reader"),
            Self::Decide => ("decide", "the forecaster and the round"),
            Self::Write => ("write", "decision until the serial write returns"),
            Self::Line => ("line", "decision until the far end reads the pose"),
            Self::Acknowledge => ("acknowledge", "decision until the board's answer is read"),
            Self::Afterwards => ("afterwards", "work put off until the pose has left"),
        }
    }

    pub fn is_part_of_compute(self) -> bool {
        (Self::Prepare..=Self::Decide).contains(&self)
    }
}

impl From<Stage> for &str {
    fn from(stage: Stage) -> Self {
        stage.words().0
    }
}

impl TimedFrame {
    /// When the stage began and how long it took, if this frame had it. The parts of `Compute` can
    /// alternate within a frame, so each is a total, placed after the one before.
    pub(super) fn span(&self, stage: Stage) -> Option<(Instant, Duration)> {
        let Journey { captured, driver_stamped, arrived, received, .. } = self.journey;
        let turn = self.turn;
        let between =
            |start: Instant, end: Option<Instant>| Some((start, end?.saturating_duration_since(start)));
        let times = turn.step.times;
        let part = |place: usize| {
            let parts = [times.prepare, times.find, times.read, times.decide];
            let start = received + parts[..place].iter().sum::<Duration>();
            Some((start, parts[place])).filter(|_| !parts[place].is_zero())
        };
        match stage {
            Stage::Camera => between(captured, driver_stamped.then_some(arrived)),
            Stage::Handover => between(if driver_stamped { arrived } else { captured }, Some(received)),
            Stage::Compute => between(received, Some(turn.decided)),
            Stage::Prepare => part(0),
            Stage::Find => part(1),
            Stage::Read => part(2),
            Stage::Decide => part(3),
            Stage::Write => between(turn.decided, turn.written),
            Stage::Line => between(turn.decided, self.heard),
            Stage::Acknowledge => between(turn.decided, self.acknowledged),
            Stage::Afterwards => between(turn.written.unwrap_or(turn.decided), Some(self.finished)),
        }
    }

    /// To the far end of the line where that was watched, and otherwise to the end of the write.
    pub(super) fn frame_to_serial(&self) -> Option<Duration> {
        Some(self.heard.or(self.turn.written)?.saturating_duration_since(self.journey.captured))
    }
}
