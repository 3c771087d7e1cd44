//! Follows the advice for as long as it pays.

use super::advisers::Panel;
use super::history::History;
use super::payoff::payoff;
use crate::rules::Shape;

/// A deficit that chance alone often gives. Past it the moves get more random, and at twice it wholly so.
const TOLERATED_DEFICIT: f32 = 15.0;
/// The fraction of the balance that each round keeps, so that advice gets a new chance after a bad run.
const BALANCE_MEMORY: f32 = 0.995;

pub struct FairPlayer {
    random: fastrand::Rng,
    history: History,
    panel: Panel,
    /// Wins minus losses, with old rounds fading.
    balance: f32,
}

impl FairPlayer {
    pub fn new(seed: u64) -> Self {
        let history = History::new();
        let panel = Panel::new(history.forecasts());
        Self { random: fastrand::Rng::with_seed(seed), history, panel, balance: 0.0 }
    }

    /// The move for the next round.
    pub fn choose(&mut self) -> Shape {
        let trust = (2.0 + self.balance / TOLERATED_DEFICIT).clamp(0.0, 1.0);
        let [rock, paper, _] =
            self.panel.advice().map(|probability| trust * probability + (1.0 - trust) / 3.0);
        let draw = self.random.f32();
        Shape::ALL[usize::from(draw >= rock) + usize::from(draw >= rock + paper)]
    }

    /// Learns from a finished round.
    pub fn observe(&mut self, own: Shape, opponent: Shape) {
        self.balance = self.balance * BALANCE_MEMORY + payoff(own, opponent);
        self.panel.learn(self.history.forecasts(), opponent);
        self.history.push(own, opponent);
        self.panel.consult(self.history.forecasts());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Wins minus losses a round. `opponent` sees the rounds so far: the player's move, then its own.
    fn net(
        player: &mut FairPlayer,
        rounds: usize,
        mut opponent: impl FnMut(&[(Shape, Shape)]) -> Shape,
    ) -> f32 {
        let mut past = vec![(Shape::Rock, Shape::Rock); 8];
        for _ in 0..rounds {
            let round = (player.choose(), opponent(&past));
            player.observe(round.0, round.1);
            past.push(round);
        }
        past[8..].iter().map(|&(own, opponent)| payoff(own, opponent)).sum::<f32>() / rounds as f32
    }

    #[test]
    fn habits_are_exploited_one_after_another() {
        let mut player = FairPlayer::new(1);
        let cycle = |past: &[(Shape, Shape)]| Shape::ALL[[0, 0, 2, 1, 2, 1, 1][past.len() % 7]];
        let beat_an_earlier_move = |past: &[(Shape, Shape)]| past[past.len() - 3].0.counter();
        let win_stay_lose_shift = |past: &[(Shape, Shape)]| match past[past.len() - 1] {
            (theirs, own) if own == theirs.counter() => own,
            (_, own) => own.counter(),
        };
        // Together these outlast the remembered window.
        for habit in [cycle, beat_an_earlier_move, win_stay_lose_shift] {
            assert!(net(&mut player, 400, habit) > 0.85);
        }
    }

    #[test]
    fn a_slight_bias_is_found() {
        let mut random = fastrand::Rng::with_seed(2);
        // Always playing paper would net 0.25.
        assert!(net(&mut FairPlayer::new(2), 1000, |_| Shape::ALL[random.usize(..4) % 3]) > 0.12);
    }

    #[test]
    fn an_opponent_who_knows_the_advice_gains_little() {
        let mut player = FairPlayer::new(3);
        let mut total = 0.0;
        for _ in 0..1000 {
            let advice = player.panel.advice();
            let likeliest =
                Shape::ALL.into_iter().max_by(|&a, &b| advice[a as usize].total_cmp(&advice[b as usize]));
            total += net(&mut player, 1, |_| likeliest.unwrap().counter());
        }
        assert!(total > -200.0, "{total}");
    }

    #[test]
    fn the_first_move_is_even() {
        let mut counts = [0; 3];
        (0..600).for_each(|seed| counts[FairPlayer::new(seed).choose() as usize] += 1);
        assert!(counts.iter().all(|count| (160..240).contains(count)), "{counts:?}");
    }
}
