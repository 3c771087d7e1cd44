//! Gathers the throws of several hands into rounds.

use super::history::TrackHistory;
use super::lineup::Lineup;
use super::verdict::{Call, MOST_PLAYERS, Play, Verdict};
use crate::forecaster::Forecast;
use crate::sample::Sample;
use crate::time::Timestamp;

/// A round stays open this long after its first throw, for late players and changes of shape.
const OPEN_MS: f32 = 800.0;
/// And this long for someone who is still winding up.
const LONGEST_MS: f32 = 1800.0;
/// A hand that is lost comes back within this many of its sizes.
const RETURN_REACH: f32 = 3.0;

#[derive(Default)]
pub(super) struct GroupRound {
    tracks: Vec<TrackHistory>,
    /// Throws that landed before this have been judged.
    judged_until: Timestamp,
    pub lineup: Lineup,
}

impl GroupRound {
    pub fn update(&mut self, sample: &Sample, forecast: Forecast) {
        self.tracks.retain(|history| !history.has_expired(sample.time));
        let Some(seen) = sample.seen else { return };
        match self.tracks.iter_mut().find(|history| history.track == sample.track) {
            Some(history) => history.update(sample.time, seen, forecast),
            None => self.tracks.push(TrackHistory::new(sample.track, sample.time, seen, forecast)),
        }
    }

    /// Judges the round in progress if everyone has had their time.
    pub fn call_if_due(&mut self, now: Timestamp) -> Option<Call> {
        let waited_ms = now.millis_since(self.first_landing()?);
        let is_awaited = |history: &TrackHistory| self.landing_of(history).is_none() && history.is_busy(now);
        let patience_ms = if self.hands().any(is_awaited) { LONGEST_MS } else { OPEN_MS };
        if waited_ms > patience_ms { self.call(now) } else { None }
    }

    /// Judges the round in progress, if there is one.
    pub fn call(&mut self, now: Timestamp) -> Option<Call> {
        let first = self.first_landing()?;
        let players = self.players(first, now);
        // People who talk with their hands open them together too, but not to a beat.
        let has_beat = self.hands().any(|history| history.wound_up(first));
        self.judged_until = now;
        self.tracks.iter_mut().for_each(|history| history.thrown = None);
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
        self.tracks.clear();
        self.judged_until = Timestamp::ZERO;
    }

    fn hands(&self) -> impl Iterator<Item = &TrackHistory> {
        self.tracks.iter().filter(|history| history.is_hand())
    }

    fn landing_of(&self, history: &TrackHistory) -> Option<Timestamp> {
        history.landed().filter(|&landed| landed > self.judged_until)
    }

    fn first_landing(&self) -> Option<Timestamp> {
        self.hands().filter_map(|history| self.landing_of(history)).min()
    }

    /// From left to right.
    fn players(&self, first: Timestamp, now: Timestamp) -> Vec<Play> {
        let mut plays: Vec<_> =
            self.hands().filter_map(|history| Some((history, history.play(first)?))).collect();
        let is_accounted_for = |history: &TrackHistory| {
            plays.iter().any(|(player, _)| player.track == history.track || player.came_after(history))
        };
        let others = self.tracks.iter().filter(|history| !is_accounted_for(history));
        let lost: Vec<_> =
            others.filter_map(|history| Some((history, history.lost(now, self.judged_until)?))).collect();
        plays.extend(lost);
        let (read, unread): (Vec<_>, Vec<_>) =
            plays.into_iter().partition(|(_, play)| play.shape.is_some() || play.landing.is_some());
        let mut players: Vec<_> = read.iter().map(|&(_, play)| play).collect();
        for (lost, play) in unread {
            // A hand that was lost in its wind-up may have thrown on another track.
            let gaps = read.iter().enumerate().filter_map(|(place, (successor, _))| {
                let gap = lost.ends()?[1].distance(successor.ends()?[0]);
                (!successor.wound_up(first) || successor.came_after(lost)).then_some((gap, place))
            });
            match gaps.filter(|&(gap, _)| gap < RETURN_REACH).min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((_, place)) => players[place].column = play.column,
                None => players.push(play),
            }
        }
        if players.len() == 1 {
            let others = self.hands().filter(|history| history.play(first).is_none());
            players.extend(others.filter_map(|history| history.reply(first)));
        }
        players.sort_by(|a, b| a.column.total_cmp(&b.column));
        players
    }
}
