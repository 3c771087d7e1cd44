//! Tells the matches of a log in which the robot lost or tied on purpose.

use super::log::Entry;
use roshambot_booth::Aim;
use roshambot_core::event::Winner;

/// Any match has lapsed after this long without play.
const LAPSE_S: i64 = 45;

/// Holds each match back until it is over, since one staged round makes all of it staged.
#[derive(Default)]
pub(crate) struct Staging(Vec<Entry>);

impl Staging {
    /// Takes every entry in order, and then `None`. Gives the rounds of a match that has ended, each with whether
    /// that match was staged.
    pub fn follow(&mut self, entry: Option<Entry>) -> impl Iterator<Item = (Entry, bool)> + use<> {
        let goes_on = self.0.last().zip(entry.as_ref()).is_some_and(|(last, next)| is_same_match(last, next));
        let ended = if goes_on { Vec::new() } else { std::mem::take(&mut self.0) };
        self.0.extend(entry);
        let is_staged = ended.iter().any(|entry| entry.outcome != Aim::Win);
        ended.into_iter().map(move |entry| (entry, is_staged))
    }
}

/// Lines that are not numbered have only their scores, and at nil all their times, to go by.
fn is_same_match(last: &Entry, next: &Entry) -> bool {
    if let Some(round) = next.match_round {
        return round > 1;
    }
    let wins = |entry: &Entry| entry.robot_score.saturating_add(entry.human_score);
    let began_at_nil = wins(next) <= u8::from(matches!(next.result, Winner::Robot | Winner::Human));
    let is_soon = last
        .time()
        .zip(next.time())
        .is_some_and(|(last, next)| next.as_second() - last.as_second() <= LAPSE_S);
    !began_at_nil || (wins(last) == 0 && last.best_of == next.best_of && is_soon)
}
