//! Small copies of the frames that explain a miss.

use image::{GrayImage, imageops};

use super::judge::Truth;
use roshambot_core::detector::Classification;
use roshambot_core::frame::Frame;
use roshambot_core::picture::{GreyImage, GreyView};
use roshambot_core::pipeline::Step;
use roshambot_core::rules::Shape;

/// The longer side of a still, in pixels.
const SIDE: usize = 240;
/// A strip shows these times after the landing, and every move.
const TIMES_MS: [f64; 6] = [-300.0, -200.0, -100.0, 0.0, 100.0, 300.0];
/// A clip that draws moves without end would otherwise fill the memory.
const MAX_MOVES_SHOWN: usize = 12;

/// A shrunken frame or photo, with what the robot made of it.
pub(crate) struct Still {
    pub picture: GrayImage,
    /// Its box is in the pixels of `picture`.
    pub classification: Classification,
    pub t_ms: Option<f64>,
    pub sent: Option<Shape>,
}

impl Still {
    pub fn of(view: GreyView<'_>, classification: Classification) -> Self {
        let mut packed = GreyImage::new(1, 1);
        packed.copy_from(view);
        let scale = (SIDE as f32 / view.width().max(view.height()) as f32).min(1.0);
        let [width, height] =
            [view.width(), view.height()].map(|side| ((side as f32 * scale).round() as u32).max(1));
        let whole = GrayImage::from_raw(view.width() as u32, view.height() as u32, packed.pixels().to_vec());
        let picture = imageops::thumbnail(&whole.unwrap_or_default(), width, height);
        let hand = classification.hand.map(|hand| hand.scaled(scale, scale));
        Self { picture, classification: Classification { hand, ..classification }, t_ms: None, sent: None }
    }
}

/// Picks stills as a clip plays, since it is not yet known whether they will be needed.
pub struct Strip {
    /// The times still to show, latest first.
    wanted_ms: Vec<f64>,
    moves_left: usize,
    pub stills: Vec<Still>,
}

impl Strip {
    pub fn new(truths: &[Truth]) -> Self {
        let mut wanted_ms: Vec<_> =
            truths.iter().flat_map(|truth| TIMES_MS.map(|time| truth.landed_ms + time)).collect();
        wanted_ms.sort_by(|a, b| b.total_cmp(a));
        Self { wanted_ms, moves_left: MAX_MOVES_SHOWN * truths.len().max(1), stills: Vec::new() }
    }

    pub fn offer(&mut self, frame: Frame<'_>, step: &Step) {
        let t_ms = frame.time.as_millis();
        // Labels are rounded, so a frame that is a little early is the one meant.
        let to_come = self.wanted_ms.partition_point(|&wanted| wanted > t_ms + 1.0);
        let sent = step.command.and_then(|command| command.pose.shape());
        if to_come < self.wanted_ms.len() || (sent.is_some() && self.moves_left > 0) {
            self.wanted_ms.truncate(to_come);
            self.moves_left = self.moves_left.saturating_sub(usize::from(sent.is_some()));
            self.stills.push(Still {
                t_ms: Some(t_ms),
                sent,
                ..Still::of(frame.picture.luma(), step.classification)
            });
        }
    }
}
