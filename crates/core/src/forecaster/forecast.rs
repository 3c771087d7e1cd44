//! What a hand is about to do, or has just done.

use serde::Serialize;

use crate::event::PlayerForecast;
use crate::maths::exp;
use crate::rules::Shape;
use crate::sample::Sample;

/// A probability counts from the first of these, until it falls below the second.
pub(crate) const LIKELY: f32 = 0.6;
pub(crate) const UNLIKELY: f32 = 0.15;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Forecast {
    /// The probability that the hand is throwing each of [`Shape::ALL`]: it is in its last stroke, is opening,
    /// or still shows what it threw. The rest of the probability is that it is throwing nothing.
    pub shapes: [f32; 3],
    /// The probability that it is winding up.
    pub wind_up: f32,
    /// How many strokes of this wind-up have landed.
    pub strokes: f32,
    /// If it is throwing, when it lands in its shape; negative once it has.
    pub landing_in_ms: f32,
    /// When its next stroke lands, whether that is the throw or not. See [`Self::sees_a_stroke`].
    pub next_stroke_in_ms: f32,
}

impl Forecast {
    pub(super) const OUTPUTS: usize = 8;
    /// The network's unit of time, as in models/trainer/forecasting.py.
    const UNIT_MS: f32 = 200.0;
    /// It says this of a stroke that is further off, or that will not come.
    const HORIZON_MS: f32 = 800.0;

    pub(super) fn from_outputs(outputs: &[f32]) -> Self {
        let &[rock, paper, scissors, nothing, wind_up, strokes, landing, next_stroke] = outputs else {
            return Self::default();
        };
        let top = rock.max(paper).max(scissors).max(nothing);
        let [shapes @ .., nothing] = [rock, paper, scissors, nothing].map(|score| exp(score - top));
        let total = shapes.iter().sum::<f32>() + nothing;
        Self {
            shapes: shapes.map(|odds| odds / total),
            wind_up: 1.0 / (1.0 + exp(-wind_up)),
            strokes: strokes.max(0.0),
            landing_in_ms: landing * Self::UNIT_MS,
            next_stroke_in_ms: Self::HORIZON_MS - next_stroke * Self::UNIT_MS,
        }
    }

    pub(super) fn towards(&self, other: &Self, fraction: f32) -> Self {
        let mix = |from: f32, to: f32| from + (to - from) * fraction;
        Self {
            shapes: std::array::from_fn(|shape| mix(self.shapes[shape], other.shapes[shape])),
            wind_up: mix(self.wind_up, other.wind_up),
            strokes: mix(self.strokes, other.strokes),
            landing_in_ms: mix(self.landing_in_ms, other.landing_in_ms),
            next_stroke_in_ms: mix(self.next_stroke_in_ms, other.next_stroke_in_ms),
        }
    }

    /// As users get it, for the player's `sample`.
    pub(crate) fn of_player(&self, sample: &Sample) -> PlayerForecast {
        let [rock, paper, scissors] = self.shapes;
        PlayerForecast {
            t_ms: sample.time.as_millis(),
            frame: sample.frame,
            rock,
            paper,
            scissors,
            wind_up: self.wind_up,
            strokes: self.strokes,
            lands_in_ms: self.landing_in_ms,
        }
    }

    /// Whether a stroke is near enough for `next_stroke_in_ms` to be its time.
    pub fn sees_a_stroke(&self) -> bool {
        self.next_stroke_in_ms < Self::HORIZON_MS - Self::UNIT_MS / 2.0
    }

    /// The probability that it is throwing anything.
    pub fn throwing(&self) -> f32 {
        self.shapes.iter().sum()
    }

    pub fn probability(&self, shape: Shape) -> f32 {
        self.shapes[shape as usize]
    }

    pub fn likeliest(&self) -> Shape {
        Shape::ALL
            .into_iter()
            .max_by(|&a, &b| self.probability(a).total_cmp(&self.probability(b)))
            .unwrap_or(Shape::Rock)
    }
}
