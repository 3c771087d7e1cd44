//! Gathers the throws of several hands into rounds.

use super::entrant::Entrant;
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
}

impl Table {
    pub fn hear(&mut self, sample: &Sample, forecast: Forecast) {
        self.entrants.retain(|entrant| !entrant.is_forgotten(sample.time));
        let Some(square) = sample.seen.map(|glimpse| glimpse.find.reading.square) else { return };
        let place =
            self.entrants.iter().position(|entrant| entrant.hand == sample.hand).unwrap_or_else(|| {
                self.entrants.push(Entrant::new(sample.hand, sample.time, square));
                self.entrants.len() - 1
            });
        self.entrants[place].see(sample.time, square, &forecast);
    }

    /// Judges the round in progress if everyone has had their time.
    pub fn call_if_due(&mut self, now: Timestamp) -> Option<Call> {
        let waited_ms = now.millis_since(self.first_landing()?);
        let is_awaited = |entrant: &Entrant| self.landing_of(entrant).is_none() && entrant.is_busy(now);
        let patience_ms = if self.entrants.iter().any(is_awaited) { LONGEST_MS } else { OPEN_MS };
        if waited_ms > patience_ms { self.call(now) } else { None }
    }

    /// Judges the round in progress, if there is one.
    pub fn call(&mut self, now: Timestamp) -> Option<Call> {
        let first = self.first_landing()?;
        let players = self.players(first);
        // People who talk with their hands open them together too, but not to a beat.
        let has_beat = self.entrants.iter().any(|entrant| entrant.wound_up(first));
        self.judged_until = now;
        self.entrants.iter_mut().for_each(|entrant| entrant.thrown = None);
        has_beat.then(|| match players.len() {
            2..=MOST_PLAYERS => Call::Verdict(Verdict { time: now, plays: players.into_iter().collect() }),
            players => Call::Miscounted { time: now, players },
        })
    }

    fn landing_of(&self, entrant: &Entrant) -> Option<Timestamp> {
        entrant.thrown?.settled().filter(|&landed| landed > self.judged_until)
    }

    fn first_landing(&self) -> Option<Timestamp> {
        self.entrants.iter().filter_map(|entrant| self.landing_of(entrant)).min()
    }

    /// From left to right.
    fn players(&self, first: Timestamp) -> Vec<Play> {
        let plays = self.entrants.iter().filter_map(|entrant| Some((entrant, entrant.play(first)?)));
        let (read, unread): (Vec<_>, Vec<_>) = plays.partition(|(_, play)| play.settled.is_some());
        let mut placed: Vec<_> = read.iter().map(|&(entrant, play)| (entrant.column, play)).collect();
        for (lost, play) in unread {
            // A hand that was lost in its wind-up may have thrown on another track.
            let gaps = read.iter().enumerate().filter_map(|(place, (heir, _))| {
                let ([_, (left, from)], [(came, to), _]) = (lost.ends, heir.ends);
                (!heir.wound_up(first) || came >= left).then_some((from.distance(to), place))
            });
            match gaps.filter(|&(gap, _)| gap < RETURN_REACH).min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((_, place)) => placed[place].0 = lost.column,
                None => placed.push((lost.column, play)),
            }
        }
        placed.sort_by(|a, b| a.0.total_cmp(&b.0));
        placed.into_iter().map(|(_, play)| play).collect()
    }
}
