//! Tells a slow-motion export by its strokes, which take longer than anyone's.

use roshambot_core::geometry::Rect;
use roshambot_core::time::Timestamp;

/// The least rise or fall that is part of a stroke, in the hand's sizes.
const SWING: f32 = 0.4;
/// A stroke takes 400 to 900 ms, and slow motion is four times slower or more.
const SLOWEST_STROKE_MS: f32 = 1300.0;

#[derive(Default)]
pub(crate) struct Slowness {
    /// The furthest that the hand has gone in this swing, and when.
    extreme: Option<(f32, Timestamp)>,
    /// Whether this swing goes down, and when it began.
    swing: Option<(bool, Timestamp)>,
    /// When the swing before it began.
    earlier: Option<Timestamp>,
    /// Pairs of a rise and a fall. One alone is timed badly where the hand leaves the picture.
    quick: u32,
    slow: u32,
}

impl Slowness {
    /// Takes each frame's box.
    pub fn follow(&mut self, time: Timestamp, hand: Option<Rect>) {
        let Some(Rect { x0, y0, x1, y1 }) = hand else { return };
        let row = y0.midpoint(y1);
        let (furthest, reached) = *self.extreme.get_or_insert((row, time));
        let is_down = row > furthest;
        if self.swing.is_some_and(|(goes_down, _)| goes_down == is_down) && row != furthest {
            self.extreme = Some((row, time));
        } else if (row - furthest).abs() > SWING * (x1 - x0).max(y1 - y0) {
            let began = self.swing.replace((is_down, reached)).map(|(_, began)| began);
            match std::mem::replace(&mut self.earlier, began) {
                Some(start) if reached.millis_since(start) > SLOWEST_STROKE_MS => self.slow += 1,
                Some(_) => self.quick += 1,
                None => {}
            }
            self.extreme = Some((row, time));
        }
    }

    pub fn is_likely(&self) -> bool {
        self.slow >= 2 && self.slow > 2 * self.quick
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_hand_that_pumps_too_slowly_is_in_slow_motion() {
        let is_slow = |beat_ms: f32, height: f32| {
            let mut slowness = Slowness::default();
            for frame in 0..600 {
                let ms = frame as f32 * 33.0;
                let top = height * (std::f32::consts::TAU * (ms / beat_ms).min(3.0)).cos();
                let hand = Rect { x0: 0.0, y0: top, x1: 100.0, y1: top + 100.0 };
                slowness.follow(Timestamp::from_millis(ms.into()), Some(hand));
            }
            slowness.is_likely()
        };
        assert_eq!(
            [400.0, 900.0, 1600.0, 4000.0].map(|beat_ms| is_slow(beat_ms, 60.0)),
            [false, false, true, true]
        );
        assert!(!is_slow(4000.0, 10.0));
    }
}
