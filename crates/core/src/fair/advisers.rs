//! Ways to turn all the experts' forecasts into a move.
//!
//! An opponent may do what an expert forecasts, or be one or two steps of "I know that you know" ahead.
//! So every forecast is used in three turns: as it is, and moved on by one shape and by two.

use super::payoff::{PerShape, payoff};
use crate::maths::exp;
use crate::rules::Shape;

const UNIFORM: PerShape = [1.0 / 3.0; 3];

/// Each mixer's learning rate and memory. A memory is the fraction of a number that each round keeps. Slow
/// learners find faint habits, and fast ones follow an opponent who keeps changing.
const MIXERS: [(f32, f32); 3] = [(0.003, 0.9999), (0.012, 0.99), (0.05, 0.97)];
const PREDICTOR_MEMORIES: [f32; 4] = [0.999, 0.98, 0.93, 0.8];
/// An adviser's winnings are kept with each of these memories, and add to its score with these weights.
const RECORD_MEMORIES: [f32; 3] = [0.998, 0.97, 0.85];
const RECORD_WEIGHTS: [f32; 3] = [0.25, 0.2, 0.15];
/// The vote for each shape of an adviser who plays at random, and so always has a score of zero.
const RANDOM_VOTE: f32 = 0.3;
/// How firmly a mixer picks its best reply. Close calls stay partly random, which is harder to read.
const DECISIVENESS: f32 = 60.0;

/// All the advisers, each with its record.
pub struct Panel {
    mixers: Vec<Mixer>,
    predictors: Vec<Predictor>,
    /// For each mixer, then each predictor: its probabilities for the next move, and its fading winnings.
    advice: Vec<PerShape>,
    records: Vec<[f32; 3]>,
}

impl Panel {
    pub fn new(forecasts: &[PerShape]) -> Self {
        let zeros = vec![[0.0; 3]; forecasts.len()];
        let mixers: Vec<_> = MIXERS
            .map(|(rate, memory)| Mixer { rate, memory, weights: zeros.clone(), probabilities: UNIFORM })
            .into();
        let predictors: Vec<_> =
            PREDICTOR_MEMORIES.map(|memory| Predictor { memory, winnings: zeros.clone() }).into();
        let count = mixers.len() + predictors.len();
        Self { mixers, predictors, advice: vec![UNIFORM; count], records: vec![[0.0; 3]; count] }
    }

    /// The probability with which to play each shape.
    pub fn advice(&self) -> PerShape {
        let score = |record: &[f32; 3]| dot(*record, RECORD_WEIGHTS);
        let best = self.records.iter().map(score).fold(0.0, f32::max);
        let mut votes = [exp(-best) * RANDOM_VOTE; 3];
        for (advice, record) in self.advice.iter().zip(&self.records) {
            let weight = exp(score(record) - best);
            votes = [0, 1, 2].map(|shape| votes[shape] + weight * advice[shape]);
        }
        // Squaring favours the majority.
        normalised(votes.map(|vote| vote * vote))
    }

    /// Scores and trains the advisers on the round that `forecasts` were made for.
    pub fn learn(&mut self, forecasts: &[PerShape], opponent: Shape) {
        let payoffs = Shape::ALL.map(|own| payoff(own, opponent));
        for (advice, record) in self.advice.iter().zip(&mut self.records) {
            for (winnings, memory) in record.iter_mut().zip(RECORD_MEMORIES) {
                *winnings = *winnings * memory + dot(*advice, payoffs);
            }
        }
        self.mixers.iter_mut().for_each(|mixer| mixer.learn(forecasts, opponent));
        self.predictors.iter_mut().for_each(|predictor| predictor.learn(forecasts, payoffs));
    }

    /// Gets each adviser's advice for the next round.
    pub fn consult(&mut self, forecasts: &[PerShape]) {
        let mixed = self.mixers.iter_mut().map(|mixer| mixer.advise(forecasts));
        let followed = self.predictors.iter().map(|predictor| predictor.advise(forecasts));
        self.advice.clear();
        self.advice.extend(mixed.chain(followed));
    }
}

/// Predicts the opponent by logistic regression on the forecasts, and plays the best reply.
struct Mixer {
    rate: f32,
    memory: f32,
    /// For each expert and turn.
    weights: Vec<[f32; 3]>,
    probabilities: PerShape,
}

impl Mixer {
    fn advise(&mut self, forecasts: &[PerShape]) -> PerShape {
        let mut logits = [0.0; 3];
        for (&forecast, weights) in forecasts.iter().zip(&self.weights) {
            for (turn, weight) in weights.iter().enumerate() {
                let forecast = turned(forecast, turn);
                logits = [0, 1, 2].map(|shape| logits[shape] + weight * forecast[shape]);
            }
        }
        self.probabilities = softmax(logits);
        softmax(values(self.probabilities).map(|value| value * DECISIVENESS))
    }

    fn learn(&mut self, forecasts: &[PerShape], opponent: Shape) {
        let error = Shape::ALL.map(|shape| f32::from(shape == opponent) - self.probabilities[shape as usize]);
        for (&forecast, weights) in forecasts.iter().zip(&mut self.weights) {
            for (turn, weight) in weights.iter_mut().enumerate() {
                *weight = *weight * self.memory + self.rate * dot(turned(forecast, turn), error);
            }
        }
    }
}

/// Plays the best reply to the experts and turns that would have won the most.
struct Predictor {
    memory: f32,
    /// For each expert and turn.
    winnings: Vec<[f32; 3]>,
}

impl Predictor {
    fn advise(&self, forecasts: &[PerShape]) -> PerShape {
        let best = self.winnings.as_flattened().iter().copied().fold(0.0, f32::max);
        let mut votes = [0.0; 3];
        for (&forecast, winnings) in forecasts.iter().zip(&self.winnings) {
            for (turn, winnings) in winnings.iter().enumerate() {
                let weight = exp(winnings - best);
                let favourite = turned(favourite(forecast), turn);
                votes = [0, 1, 2].map(|shape| votes[shape] + weight * favourite[shape]);
            }
        }
        favourite(votes)
    }

    fn learn(&mut self, forecasts: &[PerShape], payoffs: PerShape) {
        for (&forecast, winnings) in forecasts.iter().zip(&mut self.winnings) {
            for (turn, winnings) in winnings.iter_mut().enumerate() {
                *winnings = *winnings * self.memory + dot(turned(favourite(forecast), turn), payoffs);
            }
        }
    }
}

/// What each shape can expect to win against these probabilities.
fn values(probabilities: PerShape) -> PerShape {
    Shape::ALL.map(|own| dot(Shape::ALL.map(|opponent| payoff(own, opponent)), probabilities))
}

/// Even probabilities among the shapes with the highest number.
fn favourite(numbers: PerShape) -> PerShape {
    let highest = numbers.into_iter().fold(f32::MIN, f32::max);
    normalised(numbers.map(|number| f32::from(number >= highest)))
}

fn turned(numbers: PerShape, turn: usize) -> PerShape {
    [0, 1, 2].map(|shape| numbers[(shape + turn) % 3])
}

fn softmax(logits: PerShape) -> PerShape {
    let highest = logits.into_iter().fold(f32::MIN, f32::max);
    normalised(logits.map(|logit| exp(logit - highest)))
}

fn normalised(weights: PerShape) -> PerShape {
    let total: f32 = weights.iter().sum();
    weights.map(|weight| weight / total)
}

fn dot(a: PerShape, b: PerShape) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
