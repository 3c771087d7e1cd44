//! Gathers the throws of several hands into rounds.

use super::entrant::Entrant;
use super::lineup::Lineup;
use super::verdict::{Call, MOST_PLAYERS, Play, Verdict};
use crate::forecaster::Forecast;
use crate::time::Timestamp;
use crate::track::Sample;

/// A round stays open this long after its first throw, for late players and changes of shape.
const OPEN_MS: f32 = 800.0;
/// And this long for someone who is still winding up.
const LONGEST_MS: f32 = 1800.0;
/// A hand that is lost comes back within this many of its sizes.
const RETURN_REACH: f32 = 3.0;

#[derive(Default)]
pub(super) struct Table {
    entrants: Vec<Entrant>,
    /// Throws that landed before this have been judged.
    judged_until: Timestamp,
    pub lineup: Lineup,
}

impl Table {
    pub fn hear(&mut self, sample: &Sample, forecast: Forecast) {
        self.entrants.retain(|entrant| !entrant.is_forgotten(sample.time));
        let Some(find) = sample.seen.map(|glimpse| glimpse.find) else { return };
        match self.entrants.iter_mut().find(|entrant| entrant.hand == sample.hand) {
            Some(entrant) => entrant.see(sample.time, find, forecast),
            None => self.entrants.push(Entrant::new(sample.hand, sample.time, find, forecast)),
        }
    }

    /// Judges the round in progress if everyone has had their time.
    pub fn call_if_due(&mut self, now: Timestamp) -> Option<Call> {
        let waited_ms = now.millis_since(self.first_landing()?);
        let is_awaited = |entrant: &Entrant| self.landing_of(entrant).is_none() && entrant.is_busy(now);
        let patience_ms = if self.hands().any(is_awaited) { LONGEST_MS } else { OPEN_MS };
        if waited_ms > patience_ms { self.call(now) } else { None }
    }

    /// Judges the round in progress, if there is one.
    pub fn call(&mut self, now: Timestamp) -> Option<Call> {
        let first = self.first_landing()?;
        let players = self.players(first, now);
        // People who talk with their hands open them together too, but not to a beat.
        let has_beat = self.hands().any(|entrant| entrant.wound_up(first));
        self.judged_until = now;
        self.entrants.iter_mut().for_each(|entrant| entrant.landed = None);
        has_beat.then(|| match players.len() {
            2..=MOST_PLAYERS => Call::Verdict(Verdict {
                time: now,
                plays: self.lineup.seat(now, players.into_iter().collect()),
            }),
            players => Call::Miscounted { time: now, players },
        })
    }

    /// Abandons the round in progress. The game goes on.
    pub fn interrupt(&mut self) {
        self.entrants.clear();
        self.judged_until = Timestamp::ZERO;
    }

    fn hands(&self) -> impl Iterator<Item = &Entrant> {
        self.entrants.iter().filter(|entrant| entrant.is_hand())
    }

    fn landing_of(&self, entrant: &Entrant) -> Option<Timestamp> {
        entrant.landed.filter(|&landed| landed > self.judged_until)
    }

    fn first_landing(&self) -> Option<Timestamp> {
        self.hands().filter_map(|entrant| self.landing_of(entrant)).min()
    }

    /// From left to right.
    fn players(&self, first: Timestamp, now: Timestamp) -> Vec<Play> {
        let mut plays: Vec<_> =
            self.hands().filter_map(|entrant| Some((entrant, entrant.play(first)?))).collect();
        let is_accounted_for = |entrant: &Entrant| {
            plays.iter().any(|(player, _)| player.hand == entrant.hand || player.came_after(entrant))
        };
        let others = self.entrants.iter().filter(|entrant| !is_accounted_for(entrant));
        let lost: Vec<_> =
            others.filter_map(|entrant| Some((entrant, entrant.lost(now, self.judged_until)?))).collect();
        plays.extend(lost);
        let (read, unread): (Vec<_>, Vec<_>) =
            plays.into_iter().partition(|(_, play)| play.shape.is_some() || play.settled.is_some());
        let mut players: Vec<_> = read.iter().map(|&(_, play)| play).collect();
        for (lost, play) in unread {
            // A hand that was lost in its wind-up may have thrown on another track.
            let gaps = read.iter().enumerate().filter_map(|(place, (heir, _))| {
                let gap = lost.ends()?[1].distance(heir.ends()?[0]);
                (!heir.wound_up(first) || heir.came_after(lost)).then_some((gap, place))
            });
            match gaps.filter(|&(gap, _)| gap < RETURN_REACH).min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((_, place)) => players[place].column = play.column,
                None => players.push(play),
            }
        }
        if players.len() == 1 {
            let others = self.hands().filter(|entrant| entrant.play(first).is_none());
            players.extend(others.filter_map(|entrant| entrant.answer(first)));
        }
        players.sort_by(|a, b| a.column.total_cmp(&b.column));
        players
    }
}
