//! Evidence about the hand's shape, gathered over time and not over a count of frames.

use crate::game::observation::Reading;
use crate::game::rules::{Seen, Shape};
use crate::time::{Timestamp, blend};

/// One clear frame at 30 fps is nearly enough, and so are three at 120.
const QUICK_MS: f32 = 16.0;
/// For judging a hand that has stopped, where there is no hurry.
const STEADY_MS: f32 = 90.0;
/// A frame after a gap counts for no more than one of a slow camera's.
const LONGEST_FRAME_MS: f32 = 50.0;
/// Fingers this far from where they lately were are still moving.
const FINGER_TRAVEL: f32 = 0.12;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Belief {
    /// For rock, paper, scissors and other. They add up to less than 1 when the hand is unclear.
    quick: [f32; 4],
    steady: [f32; 4],
    fingers: [f32; 4],
    /// The most that paper or scissors has had in this wind-up, and had by the end of its last stroke.
    most_open: f32,
    illusion: f32,
    /// When the fingers last moved.
    pub formed: Timestamp,
}

impl Belief {
    pub fn update(&mut self, reading: Option<&Reading>, now: Timestamp, elapsed_ms: f32) {
        let elapsed_ms = elapsed_ms.min(LONGEST_FRAME_MS);
        let approach = |values: &mut [f32; 4], target: &[f32], memory_ms: f32| {
            let share = blend(elapsed_ms, memory_ms);
            values.iter_mut().zip(target).for_each(|(value, target)| *value += (target - *value) * share);
        };
        let Some(reading) = reading else { return approach(&mut self.quick, &[0.0; 4], STEADY_MS) };
        approach(&mut self.quick, &reading.chances, QUICK_MS);
        approach(&mut self.steady, &reading.chances, STEADY_MS);
        self.most_open = self.most_open.max(self.in_shape(Shape::Paper)).max(self.in_shape(Shape::Scissors));
        approach(&mut self.fingers, &reading.fingers, QUICK_MS);
        let travel = self.fingers.iter().zip(reading.fingers).map(|(old, new)| (new - old).abs());
        if travel.fold(0.0, f32::max) > FINGER_TRAVEL * (1.0 - blend(elapsed_ms, QUICK_MS)) * 2.0 {
            self.formed = now;
        }
    }

    pub fn start_wind_up(&mut self) {
        (self.most_open, self.illusion) = (0.0, 0.0);
    }

    /// The hand is rising again, so it was a fist all along.
    pub fn note_lift(&mut self) {
        self.illusion = self.most_open;
    }

    /// How open this player's fist has seemed, through blur or clutter, on the strokes so far.
    pub fn illusion(&self) -> f32 {
        self.illusion
    }

    pub fn in_shape(&self, shape: Shape) -> f32 {
        self.quick[shape as usize]
    }

    /// The shape that has lately had at least `needed` of the evidence.
    pub fn at_least(&self, needed: f32) -> Option<Shape> {
        let best = Shape::ALL.into_iter().max_by(|&a, &b| self.in_shape(a).total_cmp(&self.in_shape(b)));
        best.filter(|&shape| self.in_shape(shape) >= needed)
    }

    /// What the hand has mostly shown over the last moments in which it was seen.
    pub fn settled(&self) -> Seen {
        let weights = Seen::ALL.into_iter().zip(self.steady);
        weights
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .filter(|best| best.1 > 0.25)
            .map_or(Seen::None, |best| best.0)
    }

    /// How strongly the last moments agree on `shape`.
    pub fn steadily(&self, shape: Shape) -> f32 {
        self.steady[shape as usize]
    }
}
