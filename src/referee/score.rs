//! The rounds that each player has won.

use roshambot_core::referee::Seat;

use super::announcement::Announcement;

/// A win is kept by seat, so it stays its player's when others come or go.
#[derive(Clone, Debug, Default)]
pub(super) struct Score(Vec<(Seat, u32)>);

impl Score {
    pub fn add(&mut self, verdict: &Announcement) {
        if !verdict.void {
            let wins = |(player, &seat)| (seat, self.of(seat) + u32::from(verdict.winner == Some(player)));
            self.0 = verdict.seats.iter().enumerate().map(wins).collect();
        }
    }

    pub fn of(&self, seat: Seat) -> u32 {
        self.0.iter().find(|(own, _)| *own == seat).map_or(0, |&(_, wins)| wins)
    }
}
