//! One prompted throw: when it landed, and stills of the held shape.

use std::time::Duration;

use ndarray::Array2;

use roshambot_core::colour::ColourImage;
use roshambot_core::event::Round;
use roshambot_core::frame::Frame;
use roshambot_core::geometry::Rect;
use roshambot_core::picture::{GreyImage, GreyView};
use roshambot_core::pipeline::Step;
use roshambot_core::rules::{Seen, Shape};
use roshambot_core::time::Timestamp;

/// Stills are taken this long before a throw ends.
const STILLS_BEFORE_END: [Duration; 3] =
    [Duration::from_millis(750), Duration::from_millis(450), Duration::from_millis(150)];

/// Motion is measured on a grid this many cells each way, between frames at least this far apart, so that
/// neither size nor rate changes what counts as still.
const GRID: usize = 32;
const MOTION_STEP: Duration = Duration::from_millis(25);
/// A cell's change in grey levels that noise and flicker do not reach.
const NOISE: f32 = 8.0;
/// The hand has landed once motion stays below this fraction of its peak.
const STILL_FRACTION: f32 = 0.25;

pub(super) struct Still {
    pub picture: ColourImage,
    /// In pixels.
    pub hand: Option<Rect>,
    seen: Seen,
}

/// When a throw landed, and whether the pipeline or motion alone says so.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Landing {
    pub ms: f64,
    pub timed_by: &'static str,
}

pub(crate) struct PromptedThrow {
    pub(super) shape: Shape,
    pub(super) stills: Vec<Still>,
    length: Duration,
    round: Option<Round>,
    /// What the last still was read as.
    pub(super) seen: Seen,
    cells: Option<(Timestamp, Array2<f32>)>,
    motion: Vec<(Timestamp, f32)>,
    last: (u64, Timestamp),
}

impl PromptedThrow {
    pub fn new(shape: Shape, length: Duration) -> Self {
        let last = (0, Timestamp::ZERO);
        Self {
            shape,
            stills: Vec::new(),
            length,
            round: None,
            seen: Seen::None,
            cells: None,
            motion: Vec::new(),
            last,
        }
    }

    /// Takes in a frame, numbered and timed from the start of the throw. Returns whether the throw is over.
    pub fn observe(&mut self, frame: Frame<'_>, step: &Step) -> bool {
        self.last = (frame.index, frame.time);
        self.round = step.round.or(self.round);
        if self.cells.as_ref().is_none_or(|(time, _)| frame.time - *time >= MOTION_STEP) {
            let cells = cell_means(frame.picture.luma());
            if let Some((_, before)) = &self.cells {
                let change =
                    cells.iter().zip(before).map(|(now, then)| ((now - then).abs() - NOISE).max(0.0));
                self.motion.push((frame.time, change.sum()));
            }
            self.cells = Some((frame.time, cells));
        }
        let left = self.length.saturating_sub(frame.time - Timestamp::ZERO);
        if STILLS_BEFORE_END.get(self.stills.len()).is_some_and(|&before_end| left <= before_end) {
            let mut picture = ColourImage::from(GreyImage::new(1, 1));
            picture.copy_from(frame.picture);
            self.stills.push(Still {
                picture,
                hand: step.classification.hand,
                seen: step.classification.seen,
            });
            self.seen = step.classification.seen;
        }
        left.is_zero()
    }

    pub(super) fn fps(&self) -> f64 {
        (self.last.0 as f64 * 1000.0 / self.last.1.as_millis().max(1.0)).round()
    }

    /// The error says what the player should do differently.
    pub(super) fn landing(&self) -> Result<Landing, &'static str> {
        let peak = self.motion.iter().map(|&(_, amount)| amount).fold(0.0, f32::max);
        let last_move = self.motion.iter().rfind(|&&(_, amount)| amount > STILL_FRACTION * peak);
        let &(stopped, _) = last_move.ok_or("nothing moved; throw in view of the camera")?;
        if stopped - Timestamp::ZERO >= self.length.saturating_sub(STILLS_BEFORE_END[0]) {
            return Err("something was still moving at the end; throw sooner, and hold the shape");
        }
        if self.stills.iter().any(|still| still.seen.shape().is_some_and(|seen| seen != self.shape)) {
            return Err(
                "that looked like another shape; throw the one that is asked for, and hold it clearly",
            );
        }
        // The pipeline tells a landing from a rebound, but the throws that it misses are the ones worth having.
        let agreed = self.round.filter(|round| round.human == self.shape.into());
        Ok(match agreed.and_then(|round| Some(round.commit_ms? + round.lead_ms?)) {
            Some(ms) => Landing { ms, timed_by: "model" },
            None => Landing { ms: stopped.as_millis(), timed_by: "motion" },
        })
    }
}

/// The mean of sixteen pixels spread over each cell.
fn cell_means(picture: GreyView<'_>) -> Array2<f32> {
    const SPOTS: usize = 4 * GRID;
    let rows = picture.array();
    let mut cells = Array2::zeros((GRID, GRID));
    for (y, x) in ndarray::indices((SPOTS, SPOTS)) {
        cells[[y / 4, x / 4]] += f32::from(rows[[y * rows.nrows() / SPOTS, x * rows.ncols() / SPOTS]]) / 16.0;
    }
    cells
}
