//! Follows one player's hand through video. While it holds the hand, only the reader runs before
//! the decision; the finder checks on it afterwards.

use super::finder::{Finder, VIDEO_PIXELS};
use super::reader::Reader;
use super::search::{Bystanders, Find, Finds, SAME_HAND, search};
use super::{Models, StageTimes};
use crate::game::observation::{Observation, Reading};
use crate::game::rules::Seen;
use crate::picture::{Frame, Rect};
use crate::place::{Point, Square};
use crate::time::{Timestamp, blend};

/// The reader's least belief in a hand for it to be followed without the finder.
const HELD: f32 = 0.7;
/// Below this belief, a track is checked more often.
const CLEAR: f32 = 0.93;
/// Searches are spaced by stream time, so that a fast camera is not swamped and replay agrees.
const SEARCH_EVERY_MS: f32 = 8.0;
const SURVEY_IN_DOUBT_EVERY_MS: f32 = 30.0;
const SURVEY_EVERY_MS: f32 = 60.0;
const SURVEY_IN_PLAY_EVERY_MS: f32 = 160.0;
/// A hand may be out of the picture for most of a slow beat.
const ABSENCE_MS: f32 = 900.0;
/// After a fist last pumped, no other hand can take its place for this long.
const LOYALTY_MS: f32 = 1000.0;
/// A track that the finder has not backed for this long has stuck to an elbow or a face.
const UNBACKED_MS: f32 = 400.0;
/// Beyond this, the last speed says nothing about where the hand is.
const COAST_MS: f32 = 70.0;
/// In squares a millisecond.
const PUMPING_SPEED: f32 = 0.002;

#[derive(Clone, Copy)]
struct Track {
    reading: Reading,
    /// The side of its square when it was last clear. Unclear readings misjudge size.
    side: f32,
    /// Pixels a millisecond.
    velocity: Point,
    /// Where it has lately been. Clutter jitters briskly, but never leaves this place.
    haunt: Point,
    seen: Timestamp,
    /// When the finder last agreed that there is a hand here.
    backed: Timestamp,
    /// When both networks were last sure of it.
    vouched: Option<Timestamp>,
    pumped: Option<Timestamp>,
}

impl Track {
    fn new(find: &Find, now: Timestamp) -> Self {
        let pumped = find.is_pumping().then_some(now);
        Self {
            reading: find.reading,
            side: find.reading.square.side,
            velocity: Point::default(),
            haunt: find.reading.square.centre,
            seen: now,
            backed: now,
            vouched: find.is_sure().then_some(now),
            pumped,
        }
    }

    fn expected(&self, now: Timestamp) -> Square {
        let ahead = self.velocity * (0.8 * now.millis_since(self.seen).min(COAST_MS));
        Square { centre: self.reading.square.centre + ahead, side: self.side }
    }

    fn follow(&mut self, reading: Reading, now: Timestamp) {
        let elapsed = now.millis_since(self.seen).max(0.1);
        let velocity = (reading.square.centre - self.reading.square.centre) * (1.0 / elapsed);
        self.velocity = self.velocity + (velocity - self.velocity) * blend(elapsed, 16.0);
        let strayed = reading.square.centre - self.haunt;
        self.haunt = self.haunt + strayed * blend(elapsed.min(50.0), 150.0);
        let brisk = self.velocity.length() > PUMPING_SPEED * reading.square.side;
        if brisk && strayed.length() > 0.25 * reading.square.side && reading.share(Seen::Rock) > 0.5 {
            self.pumped = Some(now);
        }
        // A hand that opens grows at once; otherwise its size changes slowly.
        let memory_ms = if reading.square.side > self.side { 12.0 } else { 80.0 };
        self.side += (reading.square.side - self.side)
            * blend(elapsed.min(50.0), memory_ms)
            * reading.presence().powi(8);
        (self.reading, self.seen) = (reading, now);
    }

    fn in_play(&self, now: Timestamp) -> bool {
        self.pumped.is_some_and(|pumped| now.millis_since(pumped) < LOYALTY_MS)
    }
}

pub(crate) struct Tracker {
    models: Models,
    play_area: Rect,
    reader: Reader,
    /// Made for the first frame, and again if the picture's size changes.
    finder: Option<Finder>,
    state: State,
}

#[derive(Default)]
struct State {
    track: Option<Track>,
    player: u32,
    bystanders: Bystanders,
    searched: Option<Timestamp>,
}

impl Tracker {
    /// `play_area` is in shares of the picture.
    pub fn new(models: &Models, play_area: Rect) -> Self {
        Self {
            models: models.clone(),
            play_area,
            reader: Reader::new(models),
            finder: None,
            state: State::default(),
        }
    }

    /// Forgets all frames so far.
    pub fn reset(&mut self, play_area: Rect) {
        (self.play_area, self.state) = (play_area, State::default());
        self.finder.iter_mut().for_each(Finder::forget);
    }

    /// The player's hand in this frame, by the quickest way that finds it.
    pub fn observe(&mut self, frame: Frame<'_>, times: &mut StageTimes) -> Option<Observation> {
        let (now, area) =
            (frame.time, self.play_area.in_pixels(frame.picture.width(), frame.picture.height()));
        if self.finder.as_ref().is_none_or(|finder| finder.area() != area) {
            self.finder = Some(Finder::new(&self.models, area, VIDEO_PIXELS));
            self.state.track = None;
        }
        let (state, finder) = (&mut self.state, self.finder.as_mut()?);
        state.track.take_if(|track| now.millis_since(track.seen) > ABSENCE_MS);
        let fresh = state.track.filter(|track| now.millis_since(track.seen) <= 2.0 * COAST_MS);
        let read = fresh.map(|track| self.reader.read(frame.picture, track.expected(now), times));
        let read = read.filter(|reading| reading.presence() > HELD && overhang(reading.square, area) < 0.2);
        // In a wind-up, a doubtful reading is often of a cuff that stayed in view when the hand left.
        let doubtful = |reading: Reading| reading.presence() < CLEAR || overhang(reading.square, area) > -0.1;
        let in_play = fresh.is_some_and(|track| track.in_play(now));
        if read.is_none_or(|reading| in_play && doubtful(reading)) && state.is_due(SEARCH_EVERY_MS, now) {
            let mut finds = search(finder, &mut self.reader, frame, read, times);
            let is_new = |reading: &Reading| finds.iter().all(|find| !find.is_at(reading.square));
            if let Some(reading) = read.filter(|reading| !finds.is_full() && is_new(reading)) {
                finds.push(Find::unbacked(reading));
            }
            state.recover(finds, area, now);
        } else if let Some((track, reading)) = state.track.as_mut().zip(read) {
            track.follow(reading, now);
        }
        let Track { reading, vouched, .. } = state.track.filter(|track| track.seen == now)?;
        let vouched = vouched.is_some_and(|vouched| now.millis_since(vouched) < UNBACKED_MS);
        Some(Observation {
            reading,
            player: state.player,
            vouched,
            at_edge: overhang(reading.square, area) > -0.35,
        })
    }

    /// The work on a frame that can wait until its command has gone out.
    pub fn tidy(&mut self, frame: Frame<'_>) {
        let (now, state) = (frame.time, &mut self.state);
        let Some(finder) = &mut self.finder else { return };
        let held = state.track.filter(|track| track.seen == now);
        let period = |track: Track| match track.in_play(now) {
            _ if track.reading.presence() < CLEAR => SURVEY_IN_DOUBT_EVERY_MS,
            true => SURVEY_IN_PLAY_EVERY_MS,
            false => SURVEY_EVERY_MS,
        };
        if let Some(Track { reading, .. }) = held.filter(|&track| state.is_due(period(track), now)) {
            let finds = search(finder, &mut self.reader, frame, Some(reading), &mut StageTimes::default());
            state.review(&finds, now);
        } else {
            finder.remember(frame.picture, now);
        }
    }
}

/// How far the centre of `square` lies outside `area`, in sides; negative within.
fn overhang(square: Square, area: Rect) -> f32 {
    let Point { x, y } = square.centre;
    (area.x0 - x).max(x - area.x1).max(area.y0 - y).max(y - area.y1) / square.side
}

fn most_appealing<'a>(finds: impl Iterator<Item = &'a Find>) -> Option<&'a Find> {
    finds.max_by(|a, b| a.appeal().total_cmp(&b.appeal()))
}

impl State {
    /// Whether a search is due, in which case it counts as made.
    fn is_due(&mut self, period_ms: f32, now: Timestamp) -> bool {
        let due = self.searched.is_none_or(|searched| now.millis_since(searched) >= period_ms);
        self.searched = if due { Some(now) } else { self.searched };
        due
    }

    fn adopt(&mut self, find: &Find, now: Timestamp) {
        (self.track, self.player) = (Some(Track::new(find, now)), self.player.wrapping_add(1));
        // The new player may be one of them, and have moved since.
        self.bystanders = Bystanders::default();
    }

    /// Picks the lost hand out of a search, or failing that a new one.
    fn recover(&mut self, mut finds: Finds, area: Rect, now: Timestamp) {
        let mut waiting = false;
        if let Some(track) = &mut self.track {
            let expected = track.expected(now);
            self.bystanders.mark(&mut finds, expected, now);
            // A throwing hand covers up to about one square in 20 ms.
            let reach = (1.0 + now.millis_since(track.seen) / 30.0).min(5.0);
            let gap = |find: &Find| find.reading.square.distance(expected);
            let could_be = |find: &&Find| {
                let ratio = find.reading.square.size_ratio(expected);
                let in_place = gap(find) < if find.bystander { SAME_HAND } else { 1.0 };
                // What is far from where the hand was must look the part, or it is a cuff or a shadow.
                let convincing = find.score > 0.45 && overhang(find.reading.square, area) < -0.1;
                let reachable = gap(find) < 1.3 || convincing && (gap(find) < reach || find.is_sure());
                let flown = find.moving && !find.bystander && reachable;
                (in_place || flown) && ratio < if find.is_sure() { 3.0 } else { 1.9 }
            };
            let fit = |find: &Find| find.score * (0.3 + find.reading.presence()) / (6.0 + gap(find));
            if let Some(find) = finds.iter().filter(could_be).max_by(|a, b| fit(a).total_cmp(&fit(b))) {
                // Unless it was being thrown about, what turns up far away is another hand.
                if gap(find) > 1.5 && !track.in_play(now) {
                    self.player = self.player.wrapping_add(1);
                }
                track.follow(find.reading, now);
                track.backed = now;
                return self.review(&finds, now);
            }
            waiting = track.in_play(now) || now.millis_since(track.seen) < COAST_MS;
        }
        let could_start = |find: &&Find| !waiting && (find.is_credible() || find.is_pumping());
        if let Some(find) = most_appealing(finds.iter().filter(could_start)) {
            self.adopt(find, now);
            self.review(&finds, now);
        }
    }

    /// Weighs the hand being followed against all that a search found.
    fn review(&mut self, finds: &Finds, now: Timestamp) {
        let Some(track) = &mut self.track else { return };
        let square = track.reading.square;
        let is_own = |find: &&Find| find.is_at(square);
        let own = finds.iter().find(is_own);
        if own.is_some() {
            track.backed = now;
        }
        if own.is_some_and(Find::is_sure) {
            track.vouched = Some(now);
        }
        let doubted = now.millis_since(track.backed) > UNBACKED_MS && track.reading.presence() < 0.97;
        let unbacked = Find::unbacked(track.reading);
        let (own, in_play) = (own.unwrap_or(&unbacked), track.in_play(now) && !doubted);
        // The robot's hand looks like a pumping fist as it closes, but it stays where it was.
        let stands_apart =
            |find: &Find| find.reading.square.distance(square) > 2.0 && self.bystanders.any_at(find, now);
        let outdoes = |rival: &&Find| match in_play {
            // The track may have slipped from the fist to its cuff or its shadow.
            true => {
                let stronger = rival.strength() > 1.4 * own.strength() && !own.is_sure();
                stronger && rival.is_pumping() && !stands_apart(rival)
            }
            false => rival.appeal() > 1.5 * own.appeal(),
        };
        let rivals = finds.iter().filter(|find| !is_own(find) && find.is_credible());
        match most_appealing(rivals.filter(outdoes)) {
            Some(rival) if in_play => *track = Track::new(rival, now),
            Some(rival) => self.adopt(rival, now),
            None if doubted => self.track = None,
            None => {}
        }
        // Only beside a hand that is surely one can another be known for a bystander.
        let is_sure =
            |track: &&Track| finds.iter().any(|find| find.is_at(track.reading.square) && find.is_sure());
        if let Some(track) = self.track.as_ref().filter(is_sure) {
            self.bystanders.note(finds, track.reading.square, now);
        }
    }
}
