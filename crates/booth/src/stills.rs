//! Pictures for a page: small, grey, and kept in memory for a few seconds, so that slow motion can be cut.

use std::collections::VecDeque;
use std::time::Duration;

use base64::Engine;
use image::ExtendedColorType;
use image::codecs::jpeg::JpegEncoder;
use serde_json::{Value, json};

use roshambot_core::frame::Frame;
use roshambot_core::picture::{GreyImage, GreyView};
use roshambot_core::pipeline::Step;
use roshambot_core::round::Phase;
use roshambot_core::rules::Seen;
use roshambot_core::time::Timestamp;

pub const LONGEST_SIDE: usize = 480;
/// The least time between pictures: about 60 a second in a round, for the slow motion, and 30 otherwise.
const GAP_IN_ROUND: Duration = Duration::from_millis(15);
const GAP_IDLE: Duration = Duration::from_millis(30);
/// Two seconds at about 60 pictures a second.
const KEPT: usize = 135;
/// Slow motion starts on the final downstroke, and ends just after the shapes have landed.
const BEFORE_MS: f64 = 200.0;
const AFTER_MS: f64 = 100.0;
const JPEG_QUALITY: u8 = 80;

/// A shrunken frame, and what was made of it.
#[derive(Clone)]
pub struct Still {
    pub time: Timestamp,
    pub picture: GreyImage,
    pub seen: Seen,
    /// Left, top, right and bottom, in fractions of the picture.
    pub hand: Option<[f32; 4]>,
}

impl Still {
    /// It takes `picture` for its buffer. A frame that was not played has no `step`.
    pub fn of(frame: &Frame<'_>, step: Option<&Step>, mut picture: GreyImage) -> Self {
        shrink(frame.picture.luma(), &mut picture);
        let hand = step.and_then(|step| step.classification.hand);
        let hand = hand.map(|hand| hand.in_fractions(frame.picture.width(), frame.picture.height()).edges());
        let seen = step.map_or(Seen::None, |step| step.classification.seen);
        Self { time: frame.time, picture, seen, hand }
    }
}

/// Whether the frame at `time` should follow the still at `last`. One that caused a command always should.
pub fn is_due(last: Option<Timestamp>, time: Timestamp, step: Option<&Step>) -> bool {
    let is_in_round = step.is_some_and(|step| step.progress.phase != Phase::Idle);
    let gap = if is_in_round { GAP_IN_ROUND } else { GAP_IDLE };
    let too_soon = last.is_some_and(|last| (last..last + gap).contains(&time));
    !too_soon || step.is_some_and(|step| step.command.is_some())
}

/// The newest stills, each with its JPEG in base64 once that has been needed.
#[derive(Default)]
pub struct RecentStills(VecDeque<(Still, Option<String>)>);

impl RecentStills {
    pub fn push(&mut self, still: Still) {
        if self.newest().is_some_and(|newest| newest.time > still.time) {
            self.0.clear();
        }
        if self.0.len() == KEPT {
            self.0.pop_front();
        }
        self.0.push_back((still, None));
    }

    pub fn newest(&self) -> Option<&Still> {
        self.0.back().map(|(still, _)| still)
    }

    pub fn newest_json(&mut self) -> Option<Value> {
        self.0.back_mut().map(encode)
    }

    /// The stills around two moments, which may come in either order.
    pub fn slow_motion(&mut self, one_ms: f64, other_ms: f64) -> Vec<Value> {
        let span = one_ms.min(other_ms) - BEFORE_MS..=one_ms.max(other_ms) + AFTER_MS;
        self.0.iter_mut().filter(|(still, _)| span.contains(&still.time.as_millis())).map(encode).collect()
    }
}

fn encode((Still { time, picture, seen, hand }, jpeg): &mut (Still, Option<String>)) -> Value {
    let jpeg = jpeg.get_or_insert_with(|| {
        let mut bytes = Vec::new();
        let width = picture.width() as u32;
        let height = picture.height() as u32;
        let mut encoder = JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY);
        // It writes to memory and the size is small, so it has no way to fail.
        let _ = encoder.encode(picture.pixels(), width, height, ExtendedColorType::L8);
        base64::engine::general_purpose::STANDARD.encode(bytes)
    });
    json!({"t_ms": time.as_millis(), "jpeg": jpeg, "box": hand, "seen": seen})
}

/// Keeps every nth pixel. Averaging would read the whole frame, and push the networks out of the cache.
pub fn shrink(from: GreyView<'_>, to: &mut GreyImage) {
    let factor = from.width().max(from.height()).div_ceil(LONGEST_SIDE);
    let width = from.width().div_ceil(factor);
    to.reshape(width, from.height().div_ceil(factor));
    for (y, row) in to.pixels_mut().chunks_exact_mut(width).enumerate() {
        let source = from.row(y * factor);
        // The common spacings are spelt out, so that the compiler vectorises them.
        match factor * from.step() {
            1 => row.copy_from_slice(source),
            2 => pick::<2>(source, row),
            4 => pick::<4>(source, row),
            spacing => row.iter_mut().zip(source.chunks(spacing)).for_each(|(to, from)| *to = from[0]),
        }
    }
}

fn pick<const SPACING: usize>(source: &[u8], row: &mut [u8]) {
    row.iter_mut().zip(source.as_chunks::<SPACING>().0).for_each(|(to, from)| *to = from[0]);
    let last = row.len() - 1;
    row[last] = source[last * SPACING];
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shrinking_respects_padding_chroma_and_odd_sizes() {
        for (width, height, step, factor) in
            [(1, 1, 1, 1), (321, 241, 2, 1), (641, 479, 1, 2), (640, 480, 2, 2), (721, 1280, 1, 3)]
        {
            let stride = width * step + 5;
            let data: Vec<u8> = (0..stride * height).map(|index| (index % 251) as u8).collect();
            let mut small = GreyImage::new(1, 1);
            shrink(GreyView::with_layout(&data, width, height, stride, step).unwrap(), &mut small);
            assert_eq!((small.width(), small.height()), (width.div_ceil(factor), height.div_ceil(factor)));
            for (index, &pixel) in small.pixels().iter().enumerate() {
                let x = index % small.width();
                let y = index / small.width();
                assert_eq!(pixel, data[y * factor * stride + x * factor * step]);
            }
        }
    }
}
