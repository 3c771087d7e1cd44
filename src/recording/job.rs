//! What the deciding thread hands to the recorder's.

use arrayvec::ArrayVec;

use roshambot_core::colour::{ColourImage, ColourView};
use roshambot_core::event::Event;
use roshambot_core::pipeline::Step;
use roshambot_core::round::Plan;
use roshambot_core::time::Timestamp;
use roshambot_core::tuning::Tuning;

/// Frames waiting for the disk: a second of 640x480 YUYV at 100 fps.
const BACKLOG_BYTES: usize = 64 << 20;
pub(super) const BACKLOG_FRAMES: usize = 2048;

/// One step of the pipeline.
pub(super) struct Job {
    /// `None` for the step that follows the last frame.
    pub frame: Option<QueuedFrame>,
    pub events: ArrayVec<Event, 3>,
    /// Whether the step shows that someone tried to play.
    pub has_try: bool,
    /// Whether the player has gone, so that blank frames from here on would give the same events.
    pub is_empty: bool,
}

pub(super) struct QueuedFrame {
    /// Begins a new stretch.
    pub restart: Option<Tuning>,
    pub plan: Plan,
    pub index: u64,
    pub time: Timestamp,
    pub picture: ColourImage,
}

impl Job {
    pub fn new(frame: Option<QueuedFrame>, step: &Step, is_empty: bool) -> Self {
        let events = ArrayVec::from_iter(step.events());
        Self { frame, has_try: !events.is_empty() || step.advice.is_some(), events, is_empty }
    }
}

/// How many pictures like this one may wait for the disk.
pub(super) fn longest_backlog(picture: ColourView<'_>) -> usize {
    let chroma_bytes = picture.chroma().map_or(0, |[cb, _]| 2 * cb.width() * cb.height());
    (BACKLOG_BYTES / (picture.width() * picture.height() + chroma_bytes)).clamp(2, BACKLOG_FRAMES)
}
