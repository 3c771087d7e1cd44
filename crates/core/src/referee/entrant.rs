//! What one hand has lately done, and what that amounts to in a round.

use std::collections::VecDeque;

use super::verdict::{Play, Seat};
use crate::forecaster::{Forecast, LIKELY, Showing, UNLIKELY};
use crate::geometry::Square;
use crate::rules::Shape;
use crate::time::Timestamp;
use crate::track::{Find, HandId, Reading};

/// Longer than a wind-up's last two strokes and the wait for a late player.
const KEPT_MS: f32 = 3500.0;
/// A reading or a forecast names a shape from this chance up.
const SURE: f32 = 0.7;
/// The strength and the presence of most finds of a real hand.
const PLAIN: f32 = 0.6;
const PRESENT: f32 = 0.9;
/// A shape that is held for this long is meant to be seen.
const HELD_MS: f32 = 230.0;
/// A held hand stays within this many of its sizes, and less than this share of its square changes.
const HELD_REACH: f32 = 0.35;
const STILL: f32 = 0.03;
/// A shape is judged by what is seen between these times after its landing.
const SHOWN_MS: std::ops::Range<f32> = 60.0..650.0;
/// A hand that moves only its fingers is still between these times before they arrive.
const WAITING_MS: std::ops::Range<f32> = 450.0..1000.0;
/// A hand may finish its part this long before the first throw that was recognised.
const EARLIEST_MS: f32 = 600.0;
/// Two strokes, since most of the last may be out of the picture.
const WIND_UP_MS: f32 = 1000.0;
/// A hand that has been out of sight for this long is lost, and not merely blurred.
const LOST_MS: f32 = 300.0;

#[derive(Clone, Copy)]
struct Sight {
    time: Timestamp,
    reading: Reading,
    strength: f32,
    movement: f32,
    forecast: Forecast,
}

impl Sight {
    fn new(time: Timestamp, find: Find, forecast: Forecast) -> Self {
        Self { time, reading: find.reading, strength: find.strength(), movement: find.movement, forecast }
    }

    fn shape(&self) -> Option<Shape> {
        Shape::ALL.into_iter().find(|&shape| self.reading.chances[shape as usize] > SURE)
    }

    fn is_plain(&self) -> bool {
        let has_shape = Shape::ALL.iter().any(|&shape| self.reading.chances[shape as usize] > 0.5);
        self.strength > PLAIN && self.reading.presence() > PRESENT && has_shape
    }

    fn is_winding_up(&self) -> bool {
        self.forecast.wind_up > LIKELY && self.forecast.strokes > 0.8
    }
}

pub(super) struct Entrant {
    pub hand: HandId,
    pub first_seen: Timestamp,
    /// Never empty; the newest last.
    sights: VecDeque<Sight>,
    /// The throw in progress.
    showing: Option<Showing>,
    /// When its latest throw landed, once that has stood for long enough to be one.
    pub landed: Option<Timestamp>,
}

impl Entrant {
    pub fn new(hand: HandId, time: Timestamp, find: Find, forecast: Forecast) -> Self {
        let sights = VecDeque::from([Sight::new(time, find, forecast)]);
        Self { hand, first_seen: time, sights, showing: None, landed: None }
    }

    pub fn see(&mut self, time: Timestamp, find: Find, forecast: Forecast) {
        match &mut self.showing {
            _ if forecast.throwing() < UNLIKELY => self.showing = None,
            Some(showing) => showing.hear(&forecast, time),
            None => self.showing = Some(Showing::new(&forecast, time)),
        }
        if forecast.throwing() > LIKELY && self.has_stood(time) {
            self.landed = self.showing.and_then(|showing| showing.landed()).or(self.landed);
        }
        self.sights.push_back(Sight::new(time, find, forecast));
        while self.sights.pop_front_if(|sight| time.millis_since(sight.time) > KEPT_MS).is_some() {}
    }

    pub fn last_seen(&self) -> Timestamp {
        self.sights.back().map_or(self.first_seen, |sight| sight.time)
    }

    pub fn is_forgotten(&self, now: Timestamp) -> bool {
        now.millis_since(self.last_seen()) > KEPT_MS
    }

    /// Whether it has often been plain to both networks, or mostly since it threw. An elbow or a chest moves to
    /// the beat too, but is found weakly or read vaguely.
    pub fn is_hand(&self) -> bool {
        self.plain_share(Timestamp::ZERO) > 0.33
            || self.landed.is_some_and(|landed| self.plain_share(landed) > 0.6)
    }

    /// An unread part, if it was lost while it pumped or threw, and after the last round was `judged`. Such a hand
    /// was mostly a blur, and had no chance to prove itself, so less is asked of it than by `is_hand`.
    pub fn lost(&self, now: Timestamp, judged: Timestamp) -> Option<Play> {
        let pumping =
            self.around(self.last_seen()).filter(|sight| sight.time > judged && sight.is_winding_up());
        let took_part = pumping.count() >= 3 || self.landed.is_some_and(|landed| landed > judged);
        let is_lost = now.millis_since(self.last_seen()) > LOST_MS;
        (is_lost && took_part && self.plain_share(Timestamp::ZERO) > 0.15).then(|| self.part(None, None))
    }

    /// Whether its track began as `other` was lost, or later. Tracks break and swap in a wind-up, so wherever it
    /// began, it may stand for that hand.
    pub fn came_after(&self, other: &Self) -> bool {
        other.last_seen().millis_since(self.first_seen) < LOST_MS
    }

    fn plain_share(&self, since: Timestamp) -> f32 {
        let sights = self.sights.iter().filter(|sight| sight.time >= since);
        sights.clone().filter(|sight| sight.is_plain()).count() as f32 / sights.count().max(8) as f32
    }

    fn part(&self, shape: Option<Shape>, settled: Option<Timestamp>) -> Play {
        Play { seat: Seat::default(), hand: self.hand, column: self.column(), shape, settled }
    }

    /// Where it was first and last seen, of late.
    pub fn ends(&self) -> Option<[Square; 2]> {
        Some([self.sights.front()?, self.sights.back()?].map(|sight| sight.reading.square))
    }

    /// Whether it is in the middle of a wind-up or a throw.
    pub fn is_busy(&self, now: Timestamp) -> bool {
        self.sights.back().is_some_and(|sight| {
            let is_throwing = sight.forecast.throwing() > LIKELY && !self.has_stood(sight.time);
            now.millis_since(sight.time) < EARLIEST_MS && (sight.is_winding_up() || is_throwing)
        })
    }

    /// Whether it was there for a round whose first throw landed at `first`, and pumped to a beat for it.
    pub fn wound_up(&self, first: Timestamp) -> bool {
        let lately = self.sights.iter().filter(|sight| first.millis_since(sight.time) < WIND_UP_MS);
        self.around(first).next().is_some() && lately.filter(|sight| sight.is_winding_up()).count() >= 3
    }

    /// The column at which it wound up, or else at which it was.
    fn column(&self) -> f32 {
        let weighted = |value: fn(&Sight) -> f32| -> f32 {
            self.sights.iter().map(|sight| (sight.forecast.wind_up + 1e-3) * value(sight)).sum()
        };
        weighted(|sight| sight.reading.square.centre.x) / weighted(|_| 1.0)
    }

    /// Its part in a round whose first throw landed at `first`, if it threw or wound up.
    pub fn play(&self, first: Timestamp) -> Option<Play> {
        let landed = self.landed.filter(|&landed| first.millis_since(landed) < EARLIEST_MS);
        match (landed, self.wound_up(first)) {
            (Some(landed), true) => Some(self.thrown(landed)),
            (Some(landed), false) => self.answer(first).or_else(|| Some(self.thrown(landed))),
            // Its landing was not seen. It comes to rest long after that, so it is not timed.
            (None, true) => Some(self.part(self.held(first).and_then(|play| play.shape), None)),
            (None, false) => None,
        }
    }

    /// Its part if it kept still through the others' wind-up, and then moved only its fingers, as a robot does.
    pub fn answer(&self, first: Timestamp) -> Option<Play> {
        let play = self.held(first)?;
        let settled = play.settled?;
        let waiting =
            self.sights.iter().filter(|sight| WAITING_MS.contains(&settled.millis_since(sight.time)));
        let place = waiting.clone().next()?.reading.square;
        let stays = |sight: &Sight| sight.reading.square.distance(place) < HELD_REACH / 2.0;
        (waiting.clone().count() > 3 && waiting.clone().all(stays)).then_some(play)
    }

    fn has_stood(&self, now: Timestamp) -> bool {
        self.showing.is_some_and(|showing| showing.has_stood(now))
    }

    fn around(&self, first: Timestamp) -> impl DoubleEndedIterator<Item = &Sight> + Clone {
        self.sights.iter().filter(move |sight| first.millis_since(sight.time) < EARLIEST_MS)
    }

    /// The shape that a throw ended in, and when it settled: at the landing, unless it was changed after that.
    fn thrown(&self, landed: Timestamp) -> Play {
        let is_shown = |sight: &&Sight| SHOWN_MS.contains(&sight.time.millis_since(landed));
        let shown = self.sights.iter().filter(is_shown).filter(|sight| sight.forecast.throwing() > LIKELY);
        let lately = |last: &Sight, sight: &Sight| last.time.millis_since(sight.time) < HELD_MS / 2.0;
        let shape = shown.clone().next_back().and_then(|last| {
            let shape = last.forecast.likeliest();
            let is_sure = |sight: &Sight| sight.forecast.chance(shape) > SURE * sight.forecast.throwing();
            shown.clone().filter(|sight| lately(last, sight)).all(is_sure).then_some(shape)
        });
        let mut others = shown.filter(|sight| sight.shape().is_some_and(|seen| Some(seen) != shape));
        let changed = others.next_back().filter(|_| shape.is_some() && others.count() >= 2);
        let next = changed.and_then(|last| self.sights.iter().find(|sight| sight.time > last.time));
        self.part(shape, Some(next.map_or(landed, |sight| sight.time)))
    }

    /// The first shape that it came to rest in during the round, whatever the forecaster made of it.
    fn held(&self, first: Timestamp) -> Option<Play> {
        let mut moves = self.around(first).filter(|sight| sight.movement >= STILL);
        moves.find_map(|last_move| {
            let after = self.sights.iter().filter(|sight| sight.time > last_move.time);
            let shape = after.clone().next()?.shape()?;
            let is_held = |sight: &&Sight| {
                sight.movement < STILL
                    && sight.reading.likeliest() == shape.into()
                    && sight.reading.square.distance(last_move.reading.square) < HELD_REACH
            };
            let held = after.take_while(is_held).last()?;
            // Another player's arm that passes by changes the picture, but not the hand.
            let earlier =
                self.sights.iter().rfind(|sight| last_move.time.millis_since(sight.time) > HELD_MS)?;
            let has_changed = !earlier.reading.square.is_like(held.reading.square, 0.07, 1.1);
            (has_changed && held.time.millis_since(last_move.time) >= HELD_MS)
                .then(|| self.part(Some(shape), Some(last_move.time)))
        })
    }
}
