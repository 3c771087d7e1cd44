//! The time between a source's frames, from their own times. A camera in dim light is slower than it claims.

use roshambot_core::time::Timestamp;

/// The median of this many intervals ignores a stall or a cut.
const INTERVALS: usize = 15;
/// A webcam's.
const USUAL_FPS: f64 = 30.0;

pub struct Cadence {
    /// The newest first. Until frames have come, they are as claimed.
    intervals_ms: [f64; INTERVALS],
    last: Option<(u64, Timestamp)>,
}

impl Cadence {
    pub fn claiming(fps: Option<f64>) -> Self {
        let fps = fps.filter(|&fps| fps > 0.0).unwrap_or(USUAL_FPS);
        Self { intervals_ms: [1000.0 / fps; INTERVALS], last: None }
    }

    /// `index` counts dropped frames too.
    pub fn follow(&mut self, index: u64, time: Timestamp) {
        let Some((last_index, last_time)) = self.last.replace((index, time)) else { return };
        if index > last_index && time > last_time {
            self.intervals_ms.rotate_right(1);
            self.intervals_ms[0] = (time.as_millis() - last_time.as_millis()) / (index - last_index) as f64;
        }
    }

    pub fn frame_ms(&self) -> f64 {
        let mut intervals_ms = self.intervals_ms;
        *intervals_ms.select_nth_unstable_by(INTERVALS / 2, f64::total_cmp).1
    }
}
