//! A simulated camera's picture size and frame rate.

use roshambot_core::time::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Optics {
    pub width: usize,
    pub height: usize,
    pub fps: f64,
}

impl Optics {
    pub fn new(width: usize, height: usize, fps: f64) -> Self {
        Self { width: width.max(1), height: height.max(1), fps }
    }

    /// When the exposure of frame `index` ends.
    pub fn time_of(&self, index: u64) -> Timestamp {
        Timestamp::from_millis(index as f64 * 1000.0 / self.fps)
    }
}
