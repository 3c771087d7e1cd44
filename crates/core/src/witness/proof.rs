//! Whether a shape was really seen. The forecaster names one for any throw, even if it has to guess, so a round is
//! scored only if the reader saw that shape in the hand that landed: the more surely, the worse the hand is seen.

use crate::rules::Shape;
use crate::sample::Observation;
use crate::sight::{Flaw, Sight};

/// The mean probability that a shape needs, at two severities of smallness or darkness.
const FOR_SIGHT: [(f32, f32); 2] = [(0.6, 0.1), (1.8, 0.7)];
/// Darkness counts for less: in a dim room the reader is unsure long before it is wrong.
const DIMNESS: f32 = 0.55;
/// The mean probability that it needs at two margins. A whole hand whose box overhangs the edge still reads surely.
const FOR_MARGIN: [(f32, f32); 2] = [(0.4, 0.9), (0.48, 0.0)];
/// With less margin than this, fingers may be open out of sight.
const LEAST_MARGIN: f32 = 0.28;

/// Sums over the observations of a hand that has landed.
#[derive(Clone, Copy, Default)]
pub(super) struct Proof {
    count: f32,
    margin: f32,
    probabilities: [f32; 3],
}

impl Proof {
    pub fn add(&mut self, seen: &Observation) {
        self.count += 1.0;
        self.margin += seen.margin;
        // To the reader alone, the tip of a finger can be a fist.
        let confidence = seen.reading.confidence(seen.score);
        for shape in Shape::ALL {
            self.probabilities[shape as usize] += confidence * seen.reading.given_hand(shape.into());
        }
    }

    pub fn shows(&self, shape: Shape, sight: &Sight) -> bool {
        let margin = self.margin / self.count.max(1.0);
        let severity = sight.severity(Flaw::Small).max(DIMNESS * sight.severity(Flaw::Dark));
        let needed = ramp(FOR_SIGHT, severity).max(ramp(FOR_MARGIN, margin));
        margin > LEAST_MARGIN && self.probabilities[shape as usize] / self.count >= needed
    }
}

/// Straight between two points, and level beyond them.
fn ramp([(x0, y0), (x1, y1)]: [(f32, f32); 2], x: f32) -> f32 {
    y0 + (y1 - y0) * ((x - x0) / (x1 - x0)).clamp(0.0, 1.0)
}
