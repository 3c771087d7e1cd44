//! Who is in the game, from round to round, so that a hand that is missed once keeps its place.

use arrayvec::ArrayVec;

use super::verdict::{MOST_PLAYERS, Play, Seat};
use crate::sample::TrackId;
use crate::time::Timestamp;

/// A game is over after this long without a round.
pub const GAME_LAPSES_MS: f32 = 60_000.0;

pub type Plays = ArrayVec<Play, MOST_PLAYERS>;

#[derive(Default)]
pub(super) struct Lineup {
    /// The last round's players.
    players: Plays,
    /// Who of them was not seen in it.
    absent: Option<Seat>,
    last_round: Timestamp,
    seats_given: u32,
}

impl Lineup {
    pub fn clear(&mut self) {
        self.players.clear();
    }

    /// Gives two or three plays their seats. A player who is absent from one round has an unread play in it, and
    /// one who is absent from the next too has left.
    pub fn seat(&mut self, now: Timestamp, mut plays: Plays) -> Plays {
        if now.millis_since(std::mem::replace(&mut self.last_round, now)) > GAME_LAPSES_MS {
            self.clear();
        }
        let was_absent = self.absent.take();
        if plays.len() < self.players.len() {
            let place = odd_one_out(&self.players, &plays);
            let missed = self.players[place];
            if was_absent == Some(missed.seat) {
                self.players.remove(place);
            } else {
                plays.insert(place, Play { track: TrackId::UNSEEN, shape: None, landing: None, ..missed });
                self.absent = Some(missed.seat);
            }
        }
        let has_grown = !self.players.is_empty() && plays.len() > self.players.len();
        let newcomer = has_grown.then(|| odd_one_out(&plays, &self.players));
        let mut seats = self.players.iter().map(|player| player.seat);
        for (place, play) in plays.iter_mut().enumerate() {
            play.seat = if Some(place) == newcomer { None } else { seats.next() }.unwrap_or_else(|| {
                self.seats_given += 1;
                Seat(self.seats_given)
            });
        }
        // A newcomer who could not be read may be no hand at all.
        if newcomer.is_none_or(|place| plays[place].shape.is_some()) {
            self.players = plays.clone();
        }
        plays
    }
}

/// The place in `more` without which its players are most nearly where `fewer` are.
fn odd_one_out(more: &[Play], fewer: &[Play]) -> usize {
    let cost = |&odd: &usize| -> f32 {
        let others = more.iter().enumerate().filter(|&(place, _)| place != odd);
        others.zip(fewer).map(|((_, one), other)| (one.column - other.column).abs()).sum()
    };
    (0..more.len()).min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or_default()
}
