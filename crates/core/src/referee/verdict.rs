//! What the referee says of a round.

use arrayvec::ArrayVec;

use crate::puzzles::sole_winner;
use crate::rules::{Outcome, Shape, resolve};
use crate::sample::TrackId;
use crate::time::Timestamp;

pub const MOST_PLAYERS: usize = 3;

/// Tells a player from the others for as long as the game lasts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seat(pub u32);

/// One player's part in a round.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Play {
    pub seat: Seat,
    pub track: TrackId,
    /// Where the hand wound up, in pixels from the left.
    pub column: f32,
    /// `None` if it could not be read.
    pub shape: Option<Shape>,
    /// When the hand had landed in its shape, if that was seen.
    pub landing: Option<Timestamp>,
}

/// The end of a round.
#[derive(Clone, Debug, PartialEq)]
pub enum Call {
    Verdict(Verdict),
    /// One person threw, or more than three did.
    Miscounted {
        time: Timestamp,
        players: usize,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub time: Timestamp,
    /// Two or three, from left to right where they wound up.
    pub plays: ArrayVec<Play, MOST_PLAYERS>,
}

impl Verdict {
    pub fn is_void(&self) -> bool {
        self.plays.iter().any(|play| play.shape.is_none())
    }

    /// The player who beats all the others.
    pub fn winner(&self) -> Option<usize> {
        let shapes: Option<ArrayVec<Shape, MOST_PLAYERS>> =
            self.plays.iter().map(|play| play.shape).collect();
        match shapes?[..] {
            [first, second] => match resolve(first, second) {
                Outcome::Win => Some(0),
                Outcome::Lose => Some(1),
                Outcome::Tie => None,
            },
            [first, second, third] => sole_winner([first, second, third]),
            _ => None,
        }
    }

    /// The players whose hands landed more than `margin_ms` after the first.
    pub fn late(&self, margin_ms: f32) -> impl Iterator<Item = usize> {
        let first = self.plays.iter().filter_map(|play| play.landing).min().unwrap_or_default();
        let is_late = move |play: &Play| play.landing.is_some_and(|at| at.millis_since(first) > margin_ms);
        self.plays.iter().enumerate().filter(move |(_, play)| is_late(play)).map(|(player, _)| player)
    }
}
