//! Questions that the rules alone answer: who wins among three, and what a tally of shapes implies.

use std::ops::RangeInclusive;

use super::rules::{Outcome, Shape, resolve};

/// The player, counted from 0, who beats both others.
pub fn sole_winner(moves: [Shape; 3]) -> Option<usize> {
    let victims = |shape: Shape| moves.iter().filter(|&&other| resolve(shape, other) == Outcome::Win).count();
    moves.iter().position(|&shape| victims(shape) == 2)
}

/// How often a player showed each shape, in the order of `Shape::ALL`.
pub type Counts = [u64; 3];

/// Why two players' counts cannot come from the same rounds.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Impossible {
    #[error("player1 plays {0} rounds and player2 plays {1}; the totals must be equal")]
    Totals(u128, u128),
    #[error("{shape} is shown {shown} times in {rounds} rounds, so some round would be a tie")]
    Tie { shape: Shape, shown: u128, rounds: u128 },
}

/// The possible results of a number of rounds.
#[derive(Debug, PartialEq, Eq)]
pub struct Tally {
    pub rounds: u128,
    /// The fewest and the most that the first player can have won.
    pub first_wins: RangeInclusive<u128>,
}

/// What can have happened in rounds with these counts and no tie.
pub fn tally(first: Counts, second: Counts) -> Result<Tally, Impossible> {
    let [rounds, other_rounds] = [first, second].map(|counts| counts.map(u128::from).iter().sum());
    if rounds != other_rounds {
        return Err(Impossible::Totals(rounds, other_rounds));
    }
    for shape in Shape::ALL {
        let shown = u128::from(first[shape as usize]) + u128::from(second[shape as usize]);
        if shown > rounds {
            return Err(Impossible::Tie { shape, shown, rounds });
        }
    }

    // Each of the second player's shapes either loses to its counter or beats its prey, and each of the
    // first player's either wins or loses. So the wins with one shape fix the wins with the next, and
    // all three are the wins with rock plus an offset.
    let mut shape = Shape::Rock;
    let mut offset = 0;
    let mut offsets = 0;
    let mut fewest = 0;
    let mut most = i128::MAX;
    for _ in Shape::ALL {
        let played = i128::from(first[shape as usize]);
        fewest = fewest.max(-offset);
        most = most.min(played - offset);
        offsets += offset;
        offset += i128::from(second[shape.counter() as usize]) - played;
        shape = shape.counter().counter();
    }
    let wins = |with_rock: i128| (3 * with_rock + offsets).unsigned_abs();
    Ok(Tally { rounds, first_wins: wins(fewest)..=wins(most) })
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn a_tally_agrees_with_playing_out_every_game() {
        // The fewest and the most wins among all games so far that have each pair of counts.
        let mut games = HashMap::from([(([0; 3], [0; 3]), (0, 0))]);
        for rounds in 0..=8 {
            let counts = || (0..=rounds).flat_map(|a| (0..=rounds - a).map(move |b| [a, b, rounds - a - b]));
            for (first, second) in counts().flat_map(|first| counts().map(move |second| (first, second))) {
                let found = tally(first, second).ok().map(|tally| tally.first_wins.into_inner());
                assert_eq!(found, games.get(&(first, second)).copied(), "{first:?} {second:?}");
            }
            for ((first, second), (fewest, most)) in std::mem::take(&mut games) {
                for shape in Shape::ALL {
                    for (other, won) in [(shape.counter(), 0), (shape.counter().counter(), 1)] {
                        let mut first = first;
                        let mut second = second;
                        first[shape as usize] += 1;
                        second[other as usize] += 1;
                        let known = games.entry((first, second)).or_insert((u128::MAX, 0));
                        *known = (known.0.min(fewest + won), known.1.max(most + won));
                    }
                }
            }
        }
    }

    #[test]
    fn the_largest_counts_do_not_overflow() {
        let rounds = 3 * u128::from(u64::MAX);
        assert_eq!(tally([u64::MAX; 3], [u64::MAX; 3]), Ok(Tally { rounds, first_wins: 0..=rounds }));
    }
}
