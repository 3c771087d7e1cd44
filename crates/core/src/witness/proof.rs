//! Whether a shape was really seen. The forecaster names one for any throw, even if it has to guess, so a round is
//! scored only if the reader saw that shape in the hand that landed: the more surely, the worse the hand is seen.

use crate::rules::Shape;
use crate::sample::{OVERHANG, Observation};
use crate::sight::{Flaw, Sight};

/// The mean probability that a shape needs, at two severities of smallness or darkness.
const FOR_SIGHT: [(f32, f32); 2] = [(0.6, 0.15), (1.8, 0.8)];
/// The same, at two margins. A whole hand whose box overhangs the edge still reads surely.
const FOR_MARGIN: [(f32, f32); 2] = [(OVERHANG, 0.92), (0.48, 0.0)];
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
        self.probabilities.iter_mut().zip(seen.reading.probabilities).for_each(|(sum, term)| *sum += term);
    }

    pub fn shows(&self, shape: Shape, sight: &Sight) -> bool {
        let margin = self.margin / self.count.max(1.0);
        let severity = sight.severity(Flaw::Small).max(sight.severity(Flaw::Dark));
        let needed = ramp(FOR_SIGHT, severity).max(ramp(FOR_MARGIN, margin));
        margin > LEAST_MARGIN && self.probabilities[shape as usize] / self.count >= needed
    }
}

/// Straight between two points, and level beyond them.
fn ramp([(x0, y0), (x1, y1)]: [(f32, f32); 2], x: f32) -> f32 {
    y0 + (y1 - y0) * ((x - x0) / (x1 - x0)).clamp(0.0, 1.0)
}
