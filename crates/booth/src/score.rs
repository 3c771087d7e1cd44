//! Matches: best of N, with ties and void rounds replayed.

use serde::Serialize;

use roshambot_core::event::Winner;

/// Counts of each result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub robot: u64,
    pub human: u64,
    pub tie: u64,
    pub void: u64,
}

impl Counts {
    pub fn add(&mut self, result: Winner) {
        *match result {
            Winner::Robot => &mut self.robot,
            Winner::Human => &mut self.human,
            Winner::Tie => &mut self.tie,
            Winner::Void => &mut self.void,
        } += 1;
    }

    pub fn total(&self) -> u64 {
        self.robot + self.human + self.tie + self.void
    }
}

/// The match in progress, or the one just won.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Match {
    pub best_of: u8,
    pub robot: u8,
    pub human: u8,
    pub winner: Option<Winner>,
    /// With ties and voids.
    #[serde(skip)]
    pub rounds: u32,
}

impl Match {
    pub fn new(best_of: u8) -> Self {
        Self { best_of, robot: 0, human: 0, winner: None, rounds: 0 }
    }

    /// Counts a round. The round after a match's last starts the next match.
    pub fn add(&mut self, result: Winner) {
        if self.winner.is_some() {
            *self = Self::new(self.best_of);
        }
        self.rounds = self.rounds.saturating_add(1);
        let wins = match result {
            Winner::Robot => &mut self.robot,
            Winner::Human => &mut self.human,
            Winner::Tie | Winner::Void => return,
        };
        *wins += 1;
        self.winner = (*wins > self.best_of / 2).then_some(result);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_and_voids_are_replayed_and_the_next_round_starts_a_new_match() {
        let mut score = Match::new(3);
        for result in [Winner::Human, Winner::Tie, Winner::Robot, Winner::Void, Winner::Tie] {
            score.add(result);
            assert_eq!(score.winner, None);
        }
        score.add(Winner::Robot);
        assert_eq!(score, Match { best_of: 3, robot: 2, human: 1, winner: Some(Winner::Robot), rounds: 6 });
        score.add(Winner::Human);
        assert_eq!(score, Match { best_of: 3, robot: 0, human: 1, winner: None, rounds: 1 });
    }
}
