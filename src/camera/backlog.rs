//! Tells the frames that a live stream held back during a stall from fresh ones.
//!
//! After a silence, frames count as old until they have made up for it. A stream that merely paused never does,
//! so frames also count as fresh again once they stop coming faster than they were taken.

use std::time::{Duration, Instant};

use super::source::{Grab, Shot};

/// A shorter silence is jitter. It is also the span over which catching up is judged.
pub(super) const JITTER: Duration = Duration::from_millis(250);

/// A stream this near to its old schedule has caught up.
const CAUGHT_UP: Duration = Duration::from_millis(50);

#[derive(Default)]
pub(super) struct Backlog {
    /// Whether the writer keeps time itself. A file that is poured in has no old frames.
    pub is_live: bool,
    /// When the last frame arrived, and how long after the one before it.
    last: Option<(Instant, Duration)>,
    usual_gap: Option<Duration>,
    behind: Option<Behind>,
}

struct Behind {
    /// When the last frame would have arrived without the stall.
    on_time: Instant,
    /// The start of the span being judged, and the delay then.
    mark: (Instant, Duration),
    dropped: u64,
}

impl Backlog {
    #[cfg(any(test, feature = "opencv"))]
    pub fn of_a_live_source() -> Self {
        Self { is_live: true, ..Self::default() }
    }

    /// Passes a fresh frame, and gives the delay of an old one. `step` is its time since the frame before, if the
    /// stream says.
    pub fn sift(&mut self, shot: Shot, step: Option<Duration>) -> Grab {
        let arrived = shot.captured;
        let Some((last, last_gap)) = self.last.replace((arrived, Duration::ZERO)) else {
            return Grab::Frame(shot);
        };
        let gap = arrived.saturating_duration_since(last);
        self.last = Some((arrived, gap));
        // No camera's frames are an hour apart, and a wild stamp must not overflow the clock.
        let step = step.or(self.usual_gap).unwrap_or(gap).min(Duration::from_secs(3600));
        // A source that is always slow has long gaps one after another.
        let is_stall = self.is_live && gap > step + JITTER && gap > 4 * last_gap;
        if is_stall {
            self.behind.get_or_insert(Behind { on_time: last, mark: (arrived, gap), dropped: 0 });
        }
        let Some(behind) = &mut self.behind else {
            self.usual_gap = Some(self.usual_gap.map_or(gap, |usual| (3 * usual + gap) / 4));
            return Grab::Frame(shot);
        };
        behind.on_time += step;
        let delay = arrived.saturating_duration_since(behind.on_time);
        let span = arrived - behind.mark.0;
        let gained = behind.mark.1.saturating_sub(delay);
        let has_stopped_gaining = !is_stall && span >= JITTER && gained < span / 4;
        if delay <= CAUGHT_UP || has_stopped_gaining {
            let late = self.behind.take().map_or(0, |behind| behind.dropped);
            return Grab::Frame(Shot { skipped: shot.skipped + late, late, after_cut: true, ..shot });
        }
        if is_stall || span >= JITTER {
            behind.mark = (arrived, delay);
        }
        behind.dropped += 1;
        Grab::Late(delay)
    }
}
