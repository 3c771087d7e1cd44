//! The forecaster's inputs. models/trainer/features.py computes the same, and a test holds the two together.

use crate::geometry::Point;
use crate::time::blend;
use crate::track::{Glimpse, Neighbour, Sample};

pub(super) const FEATURES: usize = 36;
/// How long a hand's usual place and size take to follow it: about one beat.
const USUAL_MS: f32 = 500.0;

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
    place: Point,
    size: f32,
    usual_place: Point,
    usual_size: f32,
}

impl Trail {
    /// Moves on by `elapsed_ms` to `sample`, and describes that step.
    pub fn advance(&mut self, sample: &Sample, elapsed_ms: f32, hints: Hints) -> [f32; FEATURES] {
        self.unseen_ms += elapsed_ms;
        let mut features = [0.0; FEATURES];
        let (scene, hand) = features.split_at_mut(6);
        scene.copy_from_slice(&[
            elapsed_ms.min(130.0) / 33.0 - 1.0,
            if self.is_known { (self.unseen_ms / 100.0).ln_1p() } else { -1.0 },
            3.0 * sample.stir.sqrt(),
            sample.others.ln_1p() / 2.0,
            f32::from(hints.strokes) - 3.0,
            f32::from(hints.lead_in),
        ]);
        if let Some(glimpse) = &sample.seen {
            hand.copy_from_slice(&self.see(glimpse));
        }
        features
    }

    fn see(&mut self, glimpse: &Glimpse) -> [f32; FEATURES - 6] {
        let (find, is_new) = (glimpse.find, !self.is_known);
        let (place, size) = (find.reading.square.centre, find.reading.square.side.ln());
        if is_new {
            *self = Self { is_known: true, place, size, usual_place: place, usual_size: size, ..*self };
        }
        // Lengths are in the hand's usual size, and rates in tenths of a second.
        let (unit, rate) = ((-self.usual_size).exp(), 100.0 / self.unseen_ms.max(8.0));
        let (velocity, offset) = ((place - self.place) * (unit * rate), (place - self.usual_place) * unit);
        let heading = velocity * (1.5 / (0.3 + velocity.length()));
        let side = offset * (1.5 / (0.5 + offset.length()));
        let (growth, swelling) = ((size - self.size) * rate, size - self.usual_size);

        let share = blend(self.unseen_ms.min(100.0), USUAL_MS);
        self.usual_place = self.usual_place + (place - self.usual_place) * share;
        self.usual_size += swelling * share;
        (self.place, self.size, self.unseen_ms) = (place, size, 0.0);

        let [rock, paper, scissors, other, none] = find.reading.chances;
        let [index, middle, ring, little] = find.reading.fingers.map(|finger| 2.0 * finger);
        let faintly = |chance: f32| (chance + 0.01).ln() / 2.0 + 1.0;
        // A neighbour matters the less, the further off it is.
        let near = glimpse.near.map_or([0.0; 4], |Neighbour { offset, open, pace }| {
            let nearness = 2.0 / (1.0 + offset.dot(offset) / 4.0);
            [offset.x, offset.y, 2.0 * open - 1.0, pace.ln_1p() - 1.0].map(|feature| feature * nearness)
        });
        [
            1.0,
            f32::from(is_new),
            heading.x,
            heading.y,
            (velocity.length() / 0.05).ln_1p() / 2.0,
            side.x,
            side.y,
            offset.length().ln_1p(),
            heading.dot(side),
            growth.clamp(-2.0, 2.0),
            3.0 * swelling,
            glimpse.size.ln() + 1.5,
            glimpse.margin.min(2.0),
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
            2.0 * find.score,
            2.0 * find.movement.sqrt(),
            near[0],
            near[1],
            near[2],
            near[3],
        ]
    }
}
