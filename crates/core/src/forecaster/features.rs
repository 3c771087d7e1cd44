//! The forecaster's inputs. models/trainer/features.py computes the same, and a test holds the two together.

use crate::geometry::Point;
use crate::maths::{exp, ln, ln_1p};
use crate::sample::{Neighbour, Observation, Sample};
use crate::time::blend;

pub(super) const FEATURES: usize = 36;
/// How long a hand's mean position and size take to follow it: about one beat.
const MEAN_MS: f32 = 500.0;

/// What the operator has said about the players.
#[derive(Clone, Copy, Debug)]
pub struct Hints {
    /// The stroke on which they usually throw.
    pub strokes: u8,
    pub lead_in: bool,
}

/// Where a hand has been. Sizes are logarithms of pixels.
#[derive(Clone, Copy, Default)]
pub(super) struct Trail {
    is_known: bool,
    unseen_ms: f32,
    position: Point,
    size: f32,
    mean_position: Point,
    mean_size: f32,
}

impl Trail {
    /// Moves on by `elapsed_ms` to `sample`, and describes that step.
    pub fn advance(&mut self, sample: &Sample, elapsed_ms: f32, hints: Hints) -> [f32; FEATURES] {
        self.unseen_ms += elapsed_ms;
        let mut features = [0.0; FEATURES];
        let (scene, hand) = features.split_at_mut(6);
        scene.copy_from_slice(&[
            elapsed_ms.min(130.0) / 33.0 - 1.0,
            if self.is_known { ln_1p(self.unseen_ms / 100.0) } else { -1.0 },
            3.0 * sample.motion_energy.sqrt(),
            ln_1p(sample.others_speed) / 2.0,
            f32::from(hints.strokes) - 3.0,
            f32::from(hints.lead_in),
        ]);
        if let Some(seen) = &sample.seen {
            hand.copy_from_slice(&self.observe(seen));
        }
        features
    }

    fn observe(&mut self, seen: &Observation) -> [f32; FEATURES - 6] {
        let is_new = !self.is_known;
        let position = seen.reading.square.centre;
        let size = ln(seen.reading.square.side);
        if is_new {
            *self =
                Self { is_known: true, position, size, mean_position: position, mean_size: size, ..*self };
        }
        // Lengths are in the hand's mean size, and rates in tenths of a second.
        let unit = exp(-self.mean_size);
        let rate = 100.0 / self.unseen_ms.max(8.0);
        let velocity = (position - self.position) * (unit * rate);
        let offset = (position - self.mean_position) * unit;
        let heading = velocity * (1.5 / (0.3 + velocity.length()));
        let side = offset * (1.5 / (0.5 + offset.length()));
        let growth = (size - self.size) * rate;
        let swelling = size - self.mean_size;

        let gain = blend(self.unseen_ms.min(100.0), MEAN_MS);
        self.mean_position = self.mean_position + (position - self.mean_position) * gain;
        self.mean_size += swelling * gain;
        self.position = position;
        self.size = size;
        self.unseen_ms = 0.0;

        let [rock, paper, scissors, other, none] = seen.reading.probabilities;
        let [index, middle, ring, little] = seen.reading.fingers.map(|finger| 2.0 * finger);
        let faintly = |probability: f32| ln(probability + 0.01) / 2.0 + 1.0;
        // A neighbour matters the less, the further off it is.
        let near = seen.near.map_or([0.0; 4], |Neighbour { offset, open, peak_speed }| {
            let nearness = 2.0 / (1.0 + offset.dot(offset) / 4.0);
            [offset.x, offset.y, 2.0 * open - 1.0, ln_1p(peak_speed) - 1.0].map(|feature| feature * nearness)
        });
        [
            1.0,
            f32::from(is_new),
            heading.x,
            heading.y,
            ln_1p(velocity.length() / 0.05) / 2.0,
            side.x,
            side.y,
            ln_1p(offset.length()),
            heading.dot(side),
            growth.clamp(-2.0, 2.0),
            3.0 * swelling,
            ln(seen.size) + 1.5,
            seen.margin.min(2.0),
            2.0 * rock,
            2.0 * paper,
            2.0 * scissors,
            2.0 * other,
            2.0 * none,
            faintly(paper),
            faintly(scissors),
            index,
            middle,
            ring,
            little,
            2.0 * seen.score,
            2.0 * seen.motion.sqrt(),
            near[0],
            near[1],
            near[2],
            near[3],
        ]
    }
}
