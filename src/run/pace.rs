//! Holding a stream of frames to the real clock.

use std::thread;
use std::time::{Duration, Instant};

use roshambot_core::time::Timestamp;

/// A stream this far behind goes on from where it is. Racing to catch up would only have frames dropped.
const MOST_LAG: Duration = Duration::from_millis(20);

#[derive(Default)]
pub(crate) struct Pace {
    /// A moment of the stream, and when it was due.
    anchor: Option<(Timestamp, Instant)>,
}

impl Pace {
    /// Sleeps until `time` is due.
    pub fn wait_for(&mut self, time: Timestamp) {
        thread::sleep(self.time_until(time));
    }

    pub fn time_until(&mut self, time: Timestamp) -> Duration {
        let now = Instant::now();
        let (start, started) = *self.anchor.get_or_insert((time, now));
        let due = time - start;
        let elapsed = now - started;
        if elapsed > due + MOST_LAG {
            self.anchor = Some((time, now));
        }
        due.saturating_sub(elapsed)
    }
}
