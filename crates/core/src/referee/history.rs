//! What one hand has lately done, and what that amounts to in a round.

use std::collections::VecDeque;

use super::verdict::{Play, Seat};
use crate::detection::Reading;
use crate::forecaster::{Forecast, LIKELY, Throw, UNLIKELY};
use crate::geometry::Square;
use crate::rules::Shape;
use crate::sample::{Observation, TrackId};
use crate::time::Timestamp;

/// Longer than a wind-up's last two strokes and the wait for a late player.
const KEPT_MS: f32 = 3500.0;
/// A reading names a shape from this probability up.
const SURE: f32 = 0.7;
/// The confidence and the presence of most detections of a real hand.
const CLEAR: f32 = 0.6;
const PRESENT: f32 = 0.9;
/// A shape that is held for this long is meant to be seen.
const HELD_MS: f32 = 230.0;
/// A held hand stays within this many of its sizes, and less than this fraction of its square changes.
const HELD_REACH: f32 = 0.35;
const STILL: f32 = 0.03;
/// A shape may be changed for this long after its landing, and the hand is then free to go.
const SHOWN_MS: f32 = 650.0;
/// A hand that moves only its fingers is still between these times before they arrive.
const WAITING_MS: std::ops::Range<f32> = 450.0..1000.0;
/// A hand may finish its part this long before the first throw that was recognised.
const EARLIEST_MS: f32 = 600.0;
/// Two strokes, since most of the last may be out of the picture.
const WIND_UP_MS: f32 = 1000.0;
/// A hand that has been out of sight for this long is lost, and not merely blurred.
const LOST_MS: f32 = 300.0;

#[derive(Clone, Copy)]
struct Entry {
    time: Timestamp,
    reading: Reading,
    confidence: f32,
    motion: f32,
    forecast: Forecast,
}

impl Entry {
    fn new(time: Timestamp, seen: Observation, forecast: Forecast) -> Self {
        Self {
            time,
            reading: seen.reading,
            confidence: seen.reading.confidence(seen.score),
            motion: seen.motion,
            forecast,
        }
    }

    fn shape(&self) -> Option<Shape> {
        Shape::ALL.into_iter().find(|&shape| self.reading.probabilities[shape as usize] > SURE)
    }

    fn is_clear(&self) -> bool {
        let has_shape = Shape::ALL.iter().any(|&shape| self.reading.probabilities[shape as usize] > 0.5);
        self.confidence > CLEAR && self.reading.presence() > PRESENT && has_shape
    }

    fn is_winding_up(&self) -> bool {
        self.forecast.wind_up > LIKELY && self.forecast.strokes > 0.8
    }
}

pub(super) struct TrackHistory {
    pub track: TrackId,
    pub first_seen: Timestamp,
    /// Never empty; the newest last.
    entries: VecDeque<Entry>,
    /// The throw in progress.
    throw: Option<Throw>,
    /// Its latest throw that has landed and is final.
    pub thrown: Option<Throw>,
}

impl TrackHistory {
    pub fn new(track: TrackId, time: Timestamp, seen: Observation, forecast: Forecast) -> Self {
        let entries = VecDeque::from([Entry::new(time, seen, forecast)]);
        Self { track, first_seen: time, entries, throw: None, thrown: None }
    }

    pub fn update(&mut self, time: Timestamp, seen: Observation, forecast: Forecast) {
        match &mut self.throw {
            _ if forecast.throwing() < UNLIKELY => self.throw = None,
            Some(throw) => throw.update(&forecast, time),
            None => self.throw = Some(Throw::new(&forecast, time)),
        }
        if forecast.throwing() > LIKELY
            && self.is_final(time)
            && let Some(landed) = self.throw.and_then(|throw| throw.first_landing())
            && (self.thrown.is_none() || time.millis_since(landed) < SHOWN_MS)
        {
            self.thrown = self.throw;
        }
        self.entries.push_back(Entry::new(time, seen, forecast));
        while self.entries.pop_front_if(|entry| time.millis_since(entry.time) > KEPT_MS).is_some() {}
    }

    pub fn landed(&self) -> Option<Timestamp> {
        self.thrown?.first_landing()
    }

    pub fn last_seen(&self) -> Timestamp {
        self.entries.back().map_or(self.first_seen, |entry| entry.time)
    }

    pub fn has_expired(&self, now: Timestamp) -> bool {
        now.millis_since(self.last_seen()) > KEPT_MS
    }

    /// Whether it has often been clear to both networks, or mostly since it threw. An elbow or a chest moves to
    /// the beat too, but is found weakly or read vaguely.
    pub fn is_hand(&self) -> bool {
        self.clear_fraction(Timestamp::ZERO) > 0.33
            || self.landed().is_some_and(|landed| self.clear_fraction(landed) > 0.6)
    }

    /// An unread part, if it was lost while it pumped or threw, and after the last round was `judged`. Such a hand
    /// was mostly a blur, and had no chance to prove itself, so less is asked of it than by `is_hand`.
    pub fn lost(&self, now: Timestamp, judged: Timestamp) -> Option<Play> {
        let pumping =
            self.around(self.last_seen()).filter(|entry| entry.time > judged && entry.is_winding_up());
        let took_part = pumping.count() >= 3 || self.landed().is_some_and(|landed| landed > judged);
        let is_lost = now.millis_since(self.last_seen()) > LOST_MS;
        (is_lost && took_part && self.clear_fraction(Timestamp::ZERO) > 0.15).then(|| self.part(None, None))
    }

    /// Whether its track began as `other` was lost, or later. Tracks break and swap in a wind-up, so wherever it
    /// began, it may be that hand.
    pub fn came_after(&self, other: &Self) -> bool {
        other.last_seen().millis_since(self.first_seen) < LOST_MS
    }

    fn clear_fraction(&self, since: Timestamp) -> f32 {
        let entries = self.entries.iter().filter(|entry| entry.time >= since);
        entries.clone().filter(|entry| entry.is_clear()).count() as f32 / entries.count().max(8) as f32
    }

    fn part(&self, shape: Option<Shape>, landing: Option<Timestamp>) -> Play {
        Play { seat: Seat::default(), track: self.track, column: self.column(), shape, landing }
    }

    /// Where it was first and last seen, of late.
    pub fn ends(&self) -> Option<[Square; 2]> {
        Some([self.entries.front()?, self.entries.back()?].map(|entry| entry.reading.square))
    }

    /// Whether it is in the middle of a wind-up or a throw.
    pub fn is_busy(&self, now: Timestamp) -> bool {
        self.entries.back().is_some_and(|entry| {
            let is_throwing = entry.forecast.throwing() > LIKELY && !self.is_final(entry.time);
            now.millis_since(entry.time) < EARLIEST_MS && (entry.is_winding_up() || is_throwing)
        })
    }

    /// Whether it was there for a round whose first throw landed at `first`, and pumped to a beat for it.
    pub fn wound_up(&self, first: Timestamp) -> bool {
        let lately = self.entries.iter().filter(|entry| first.millis_since(entry.time) < WIND_UP_MS);
        self.around(first).next().is_some() && lately.filter(|entry| entry.is_winding_up()).count() >= 3
    }

    /// The column at which it wound up, or else at which it was.
    fn column(&self) -> f32 {
        let weighted = |value: fn(&Entry) -> f32| -> f32 {
            self.entries.iter().map(|entry| (entry.forecast.wind_up + 1e-3) * value(entry)).sum()
        };
        weighted(|entry| entry.reading.square.centre.x) / weighted(|_| 1.0)
    }

    /// Its part in a round whose first throw landed at `first`, if it threw or wound up.
    pub fn play(&self, first: Timestamp) -> Option<Play> {
        let has_thrown = self.landed().is_some_and(|landed| first.millis_since(landed) < EARLIEST_MS);
        match self.thrown.filter(|_| has_thrown) {
            Some(throw) => Some(self.part(throw.shape_beyond(LIKELY), throw.landing())),
            // Its landing was not seen. It comes to rest long after that, so it is not timed.
            None => {
                self.wound_up(first).then(|| self.part(self.held(first).and_then(|play| play.shape), None))
            }
        }
    }

    /// Its part if it kept still through the others' wind-up, and then moved only its fingers, as a robot does.
    /// The forecaster has learned to pass over such a hand, since a robot may see its own.
    pub fn reply(&self, first: Timestamp) -> Option<Play> {
        let play = self.held(first)?;
        let landing = play.landing?;
        let waiting =
            self.entries.iter().filter(|entry| WAITING_MS.contains(&landing.millis_since(entry.time)));
        let place = waiting.clone().next()?.reading.square;
        let stays = |entry: &Entry| entry.reading.square.distance(place) < HELD_REACH / 2.0;
        (waiting.clone().count() > 3 && waiting.clone().all(stays)).then_some(play)
    }

    fn is_final(&self, now: Timestamp) -> bool {
        self.throw.is_some_and(|throw| throw.is_final(now))
    }

    fn around(&self, first: Timestamp) -> impl DoubleEndedIterator<Item = &Entry> + Clone {
        self.entries.iter().filter(move |entry| first.millis_since(entry.time) < EARLIEST_MS)
    }

    /// The first shape that it came to rest in during the round, whatever the forecaster made of it.
    fn held(&self, first: Timestamp) -> Option<Play> {
        let mut moves = self.around(first).filter(|entry| entry.motion >= STILL);
        moves.find_map(|last_move| {
            let after = self.entries.iter().filter(|entry| entry.time > last_move.time);
            let shape = after.clone().next()?.shape()?;
            let is_held = |entry: &&Entry| {
                entry.motion < STILL
                    && entry.reading.likeliest() == shape.into()
                    && entry.reading.square.distance(last_move.reading.square) < HELD_REACH
            };
            let held = after.take_while(is_held).last()?;
            // Another player's arm that passes by changes the picture, but not the hand.
            let earlier =
                self.entries.iter().rfind(|entry| last_move.time.millis_since(entry.time) > HELD_MS)?;
            let has_changed = !earlier.reading.square.is_like(held.reading.square, 0.07, 1.1);
            (has_changed && held.time.millis_since(last_move.time) >= HELD_MS)
                .then(|| self.part(Some(shape), Some(last_move.time)))
        })
    }
}
