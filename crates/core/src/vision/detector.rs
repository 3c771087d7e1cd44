//! Runs both networks on video. It knows pixels, and nothing of players.

use arrayvec::ArrayVec;

use super::finder::{Finder, MOST_PROPOSALS, VIDEO_PIXELS};
use super::reader::{Care, Pictures, Reader};
use crate::frame::Frame;
use crate::geometry::Square;
use crate::models::Models;
use crate::picture::{GreyImage, Rect};
use crate::stopwatch::Stopwatch;
use crate::time::Timestamp;
use crate::track::{Find, MOST_HANDS, Reading, STEP_MS};

/// Bounds the cost of a search.
const MOST_NEW: usize = 3;
/// A still proposal that scores less could not start a track, and is not worth reading.
const WORTH_READING: f32 = 0.2;
/// An earlier frame that is older than this shows another scene.
const STALE_MS: f32 = 250.0;

pub(crate) type Finds = ArrayVec<Find, { MOST_HANDS + MOST_PROPOSALS }>;

pub(crate) struct Detector {
    reader: Reader,
    finder: Finder,
    /// The frames of the last two searches, the newer first.
    searched: [(Option<Timestamp>, GreyImage); 2],
}

impl Detector {
    /// A detector for pictures of this size, that searches `area` of them in `detail` times the usual pixels.
    pub fn new(models: &Models, width: usize, height: usize, area: Rect, detail: f32) -> Self {
        Self {
            reader: Reader::new(models),
            finder: Finder::new(models, area, VIDEO_PIXELS * detail),
            searched: std::array::from_fn(|_| (None, GreyImage::new(width, height))),
        }
    }

    pub fn is_for(&self, width: usize, height: usize, area: Rect) -> bool {
        let picture = &self.searched[0].1;
        (picture.width(), picture.height(), self.finder.area()) == (width, height, area)
    }

    /// Forgets all frames so far.
    pub fn forget(&mut self) {
        self.searched.iter_mut().for_each(|(time, _)| *time = None);
    }

    /// Reads the hand that is thought to be at `guess`.
    pub fn read(
        &mut self,
        frame: Frame<'_>,
        guess: Square,
        care: Care,
        stopwatch: &mut Stopwatch,
    ) -> Reading {
        let is_recent = |time| (STEP_MS / 2.0..STALE_MS).contains(&frame.time.millis_since(time));
        let earlier = self.searched.iter().find(|(time, _)| time.is_some_and(is_recent));
        let pictures =
            Pictures { now: frame.picture.luma(), earlier: earlier.map(|(_, picture)| picture.view()) };
        self.reader.read(pictures, guess, care, stopwatch)
    }

    pub fn warm_up(&mut self) {
        self.reader.warm_up();
    }

    /// Searches are spaced by stream time, so that a fast camera is not swamped and replay agrees.
    pub fn is_due(&self, now: Timestamp) -> bool {
        self.searched[0].0.is_none_or(|time| now.millis_since(time) >= STEP_MS)
    }

    /// Scores the `readings` of this frame by the finder, and adds whatever else it proposes.
    pub fn search(&mut self, frame: Frame<'_>, readings: &[Reading], stopwatch: &mut Stopwatch) -> Finds {
        let follows_on = self.searched[0].0.is_some_and(|time| frame.time.millis_since(time) < STALE_MS);
        let proposals = self.finder.find(frame.picture.luma(), follows_on, stopwatch);
        let score_at = |square: Square| {
            proposals.iter().find(|one| one.square.is_same_hand(square)).map_or(0.0, |one| one.score)
        };
        let mut finds = Finds::new();
        for &reading in readings.iter().filter(|reading| reading.is_hand()) {
            let movement = self.finder.movement(reading.square);
            keep(&mut finds, Find { reading, score: score_at(reading.square), movement }, are_one_hand);
        }
        let mut new = 0;
        for proposal in &proposals {
            let is_known = finds.iter().any(|find| find.reading.square.is_same_hand(proposal.square));
            if is_known || new == MOST_NEW {
                continue;
            }
            let movement = self.finder.movement(proposal.square);
            if proposal.score < WORTH_READING && movement <= Find::MOVING {
                continue;
            }
            new += 1;
            let mut reading = self.read(frame, proposal.square, Care::Full, stopwatch);
            if !reading.is_hand() {
                reading.square = proposal.square;
            }
            keep(&mut finds, Find { reading, score: proposal.score, movement }, are_rivals);
        }
        finds
    }

    /// The share of the play area that changed just before the last search.
    pub fn stir(&self) -> f32 {
        self.finder.stir()
    }

    /// Keeps a searched frame, so that later ones can be compared with it.
    pub fn remember(&mut self, frame: Frame<'_>) {
        self.searched.swap(0, 1);
        self.searched[0].0 = Some(frame.time);
        self.searched[0].1.copy_from(frame.picture.luma());
    }
}

/// Two hands that are being followed may touch, but two readings of one hand come out nearly alike.
fn are_one_hand(first: Square, second: Square) -> bool {
    first.is_like(second, 0.3, 2.2)
}

/// A fingertip can pass for a small hand.
fn are_rivals(first: Square, second: Square) -> bool {
    first.is_same_hand(second) || first.size_ratio(second) > 1.8 && first.distance(second) < 0.6
}

/// Adds a find, keeping only the stronger of two that `clash`.
fn keep(finds: &mut Finds, new: Find, clash: fn(Square, Square) -> bool) {
    let is_rival = |old: &Find| clash(old.reading.square, new.reading.square);
    if finds.iter().all(|old| !is_rival(old) || old.strength() < new.strength()) {
        finds.retain(|old| !is_rival(old));
        finds.push(new);
    }
}
