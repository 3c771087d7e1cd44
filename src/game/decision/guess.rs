//! When the evidence is enough to name a shape. `certainty` runs from 0 (early) to 1 (sure).

use super::beat::{Beat, Stroke};
use super::belief::Belief;
use crate::game::rules::Shape;
use crate::time::Timestamp;

/// Just over the longest rest of a fist between beats.
const STILL_MS: f32 = 210.0;
/// From this certainty up, rock is never inferred from the count of strokes.
const NO_PREDICTION: f32 = 0.75;

fn between(early: f32, sure: f32, certainty: f32) -> f32 {
    early + (sure - early) * certainty
}

/// A wind-up as it stands.
pub(super) struct Throw<'a> {
    pub belief: &'a Belief,
    pub beat: &'a Beat,
    pub stroke: Stroke,
    pub now: Timestamp,
}

impl Throw<'_> {
    /// The shape being thrown, if it is time to say.
    pub fn guess(&self, certainty: f32, final_stroke: u8) -> Option<Shape> {
        if !self.beat.is_wind_up(3) {
            return None;
        }
        let Stroke { count, falling, counted_from_start, risen, .. } = self.stroke;
        let next_may_be_final = if falling { !counted_from_start } else { risen > 0.8 };
        // Blur can make a fist look open for a frame, so more is asked the less a throw is expected.
        let (early, sure) = match final_stroke.min(3).saturating_sub(count) {
            0 if falling => (0.27, 0.67),
            1 if next_may_be_final => (0.55, 0.85),
            _ => (0.8, 0.92),
        };
        let beyond_illusion = (self.belief.illusion() + between(0.1, 0.3, certainty)).min(0.9);
        // A hand that stays down after the last stroke has thrown, however its fist looked.
        let has_thrown = count >= final_stroke && self.is_at_rest();
        let needed = between(early, sure, certainty).max(if has_thrown { 0.0 } else { beyond_illusion });
        match self.belief.at_least(needed) {
            Some(Shape::Rock) | None => self.stays_shut(certainty, final_stroke).then_some(Shape::Rock),
            open => open,
        }
    }

    /// Rock shows only by fingers not opening: by the end of the final stroke, or in a fist that stops.
    fn stays_shut(&self, certainty: f32, final_stroke: u8) -> bool {
        let stroke = self.stroke;
        let stopped = self.now.millis_since(stroke.landed);
        let landing = stroke.landing_in_ms.map_or(stopped > 30.0, |ms| ms < between(40.0, -10.0, certainty));
        let foreseen = certainty < NO_PREDICTION && stroke.count >= final_stroke && stroke.falling && landing;
        let counted_out = stroke.count + u8::from(!stroke.counted_from_start) >= final_stroke.min(3);
        let fist = self.belief.in_shape(Shape::Rock);
        let open = self.belief.in_shape(Shape::Paper) + self.belief.in_shape(Shape::Scissors);
        // Once the last stroke has landed, an unclear hand is better answered than not.
        let unclear = foreseen && stopped > 60.0 && fist > 0.4 && fist > open;
        stroke.wholehearted && (unclear || fist > 0.7 && (foreseen || counted_out && self.is_at_rest()))
    }

    fn is_at_rest(&self) -> bool {
        self.now.millis_since(self.stroke.landed) > STILL_MS
            && self.stroke.risen < 0.5
            && self.beat.paused_ms(self.now) > 30.0
    }
}

/// The shape to answer instead of `guess`, once the hand has plainly shown another.
pub(super) fn correction(belief: &Belief, guess: Shape, certainty: f32) -> Option<Shape> {
    let shape = belief.at_least(between(0.55, 0.85, certainty)).filter(|&shape| shape != guess)?;
    // Fingers that open late are common; ones that shut again are rare, and blur mimics them.
    (shape != Shape::Rock || belief.steadily(shape) > 0.7).then_some(shape)
}

/// In react mode: the shape to answer, if it is not the one already `answered`.
pub(super) fn reaction(belief: &Belief, answered: Option<Shape>, certainty: f32) -> Option<Shape> {
    let needed = match answered {
        Some(Shape::Rock) => between(0.35, 0.8, certainty),
        _ => between(0.6, 0.9, certainty),
    };
    belief.at_least(needed).filter(|&shape| Some(shape) != answered)
}
