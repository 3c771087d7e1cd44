//! The one true state of the referee's page, which only draws it. No I/O, and time is an argument.

use roshambot_core::referee::GAME_LAPSES_MS;
use roshambot_core::time::Timestamp;
use serde_json::{Value, json};

use super::announcement::{Announcement, miscount};
use super::score::Score;

/// Long enough to watch the slow motion twice.
const RESULT_SHOWN_MS: f32 = 10_000.0;

/// What the last throw came to, for as long as that is news.
#[derive(Clone, Copy, Default, PartialEq)]
enum Showing {
    #[default]
    Nothing,
    Verdict,
    Miscount(usize),
}

#[derive(Default)]
pub(super) struct Board {
    /// Those with a verdict, void or not, in all games.
    pub rounds: u64,
    score: Score,
    /// This game's last verdict, which also says who is playing.
    last: Option<Announcement>,
    judged_at: Timestamp,
    showing: Showing,
    shown_since: Timestamp,
    now: Timestamp,
    /// Of the camera's picture, in pixels.
    width: f32,
}

impl Board {
    /// Takes each frame's time and width.
    pub fn advance(&mut self, now: Timestamp, width: usize) {
        self.now = now;
        self.width = width as f32;
        if now.millis_since(self.judged_at) > GAME_LAPSES_MS {
            self.last = None;
        }
        if now.millis_since(self.shown_since) > RESULT_SHOWN_MS {
            self.take_result_down();
        }
    }

    pub fn announce(&mut self, verdict: Announcement) {
        self.rounds += 1;
        self.score.add(&verdict);
        self.last = Some(verdict);
        self.judged_at = self.now;
        self.showing = Showing::Verdict;
        self.shown_since = self.now;
    }

    pub fn miscount(&mut self, players: usize) {
        self.showing = Showing::Miscount(players);
        self.shown_since = self.now;
    }

    pub fn take_result_down(&mut self) {
        self.showing = Showing::Nothing;
    }

    pub fn new_game(&mut self) {
        (self.score, self.last, self.showing) = Default::default();
    }

    pub fn to_json(&self) -> Value {
        let verdict = self.last.as_ref().filter(|_| self.showing == Showing::Verdict);
        let players = self.last.iter().flat_map(|last| last.seats.iter().zip(&last.columns)).enumerate();
        let players = players.map(|(player, (&seat, column))| {
            json!({
                "wins": self.score.of(seat),
                "column": column / self.width,
                "part": verdict.map(|verdict| verdict.part(player)),
                "behind_ms": verdict.and_then(|verdict| verdict.behind_ms(player)),
            })
        });
        let threw = if let Showing::Miscount(players) = self.showing { Some(players) } else { None };
        json!({
            "round": self.rounds,
            "verdict": verdict,
            "headline": verdict.map(Announcement::headline),
            "players": players.collect::<Vec<_>>(),
            "miscount": threw,
            "notice": threw.map(|players| miscount(self.shown_since, players)),
        })
    }
}

#[cfg(test)]
mod tests {
    use roshambot_core::referee::Seat;
    use roshambot_core::rules::Seen;

    use super::*;

    fn verdict(seats: &[u32], winner: Option<usize>) -> Announcement {
        Announcement {
            t_ms: 0.0,
            shapes: vec![Seen::Rock; seats.len()],
            landed_ms: vec![None; seats.len()],
            late: Vec::new(),
            winner,
            void: winner.is_none(),
            seats: seats.iter().copied().map(Seat).collect(),
            columns: vec![0.0; seats.len()],
        }
    }

    fn wins(board: &Board) -> Value {
        board.to_json()["players"].as_array().unwrap().iter().map(|player| player["wins"].clone()).collect()
    }

    #[test]
    fn wins_stay_with_their_players_through_a_void_round_a_leaver_and_a_newcomer() {
        let mut board = Board::default();
        for (seats, winner, expected) in [
            (&[1, 2, 3][..], Some(2), json!([0, 0, 1])),
            (&[1, 2, 3], None, json!([0, 0, 1])),
            (&[2, 3], Some(1), json!([0, 2])),
            (&[2, 3, 4], Some(0), json!([1, 2, 0])),
        ] {
            board.announce(verdict(seats, winner));
            assert_eq!(wins(&board), expected);
        }
    }

    #[test]
    fn no_old_winner_stays_up() {
        let after = |then: fn(&mut Board)| {
            let mut board = Board::default();
            board.announce(verdict(&[1, 2], Some(0)));
            then(&mut board);
            (board.to_json()["verdict"]["winner"].as_u64(), wins(&board))
        };
        assert_eq!(after(|board| board.advance(Timestamp::from_millis(9000.0), 1)), (Some(0), json!([1, 0])));
        assert_eq!(after(|board| board.advance(Timestamp::from_millis(11_000.0), 1)), (None, json!([1, 0])));
        assert_eq!(after(|board| board.miscount(4)), (None, json!([1, 0])));
        assert_eq!(after(|board| board.advance(Timestamp::from_millis(61_000.0), 1)), (None, json!([])));
        assert_eq!(after(Board::new_game), (None, json!([])));
    }
}
