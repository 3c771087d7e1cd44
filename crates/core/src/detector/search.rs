//! Runs the finder and the reader on video.

use arrayvec::ArrayVec;

use super::finder::{Finder, MOST_PROPOSALS, Proposal, Proposals, VIDEO_PIXELS};
use super::reader::{Effort, Pictures, Reader};
use crate::detection::Detection;
use crate::frame::Frame;
use crate::geometry::{FractionRect, Point, Rect, Square};
use crate::models::Models;
use crate::picture::GreyImage;
use crate::sample::{MOST_TRACKS, STEP_MS};
use crate::stopwatch::{StageTimes, Stopwatch};
use crate::time::Timestamp;

/// Bounds the cost of a search.
const MOST_NEW: usize = 3;
/// An earlier frame that is older than this shows another scene.
const STALE_MS: f32 = 250.0;

pub(crate) type Detections = ArrayVec<Detection, { MOST_TRACKS + 1 + MOST_PROPOSALS }>;

/// The luma of a frame that was searched, to take frame differences from.
struct Searched {
    time: Option<Timestamp>,
    picture: GreyImage,
}

pub(crate) struct Detector {
    reader: Reader,
    finder: Finder,
    play_area: FractionRect,
    /// The last two, the newer first.
    searched: [Searched; 2],
    /// Those of the frame that is being searched.
    proposals: Option<Proposals>,
    /// Restarts with each frame.
    pub stopwatch: Stopwatch,
}

impl Detector {
    /// A detector that searches `play_area` in `detail` times the usual number of pixels.
    pub fn new(models: &Models, play_area: FractionRect, detail: f32) -> Self {
        Self {
            reader: Reader::new(models),
            finder: Finder::new(models, VIDEO_PIXELS * detail),
            play_area,
            searched: std::array::from_fn(|_| Searched { time: None, picture: GreyImage::new(1, 1) }),
            proposals: None,
            stopwatch: Stopwatch::default(),
        }
    }

    /// Must come first in each frame, and gives the play area in its pixels. If that or the picture's size has
    /// changed, it allocates, and forgets the frames before.
    pub fn begin(&mut self, frame: Frame<'_>) -> Rect {
        let width = frame.picture.width();
        let height = frame.picture.height();
        let area = self.play_area.in_pixels(width, height);
        let earlier = &self.searched[0].picture;
        if (earlier.width(), earlier.height(), self.finder.area()) != (width, height, area) {
            self.finder.set_area(area);
            self.searched =
                std::array::from_fn(|_| Searched { time: None, picture: GreyImage::new(width, height) });
        }
        self.stopwatch.times = StageTimes::default();
        area
    }

    /// Forgets all frames so far.
    pub fn reset(&mut self, play_area: FractionRect) {
        self.play_area = play_area;
        self.searched.iter_mut().for_each(|searched| searched.time = None);
    }

    pub fn warm_up(&mut self) {
        self.reader.warm_up();
    }

    /// Reads the hand that is thought to be in `crop`. The finder has had no say in the result.
    pub fn read(&mut self, frame: Frame<'_>, crop: Square, effort: Effort) -> Detection {
        let is_recent = |time| (STEP_MS / 2.0..STALE_MS).contains(&frame.time.millis_since(time));
        let earlier = self.searched.iter().find(|searched| searched.time.is_some_and(is_recent));
        let pictures =
            Pictures { now: frame.picture, earlier: earlier.map(|searched| searched.picture.view()) };
        self.reader.read(pictures, crop, effort, &mut self.stopwatch)
    }

    /// Searches are spaced by stream time, so that a fast camera is not swamped and replay agrees.
    pub fn is_search_due(&self, now: Timestamp) -> bool {
        self.searched[0].time.is_none_or(|time| now.millis_since(time) >= STEP_MS)
    }

    /// Starts the search of a frame, unless it has been started. [`Self::remember`] ends it.
    pub fn propose(&mut self, frame: Frame<'_>) -> Proposals {
        let follows_on = self.searched[0].time.is_some_and(|time| frame.time.millis_since(time) < STALE_MS);
        self.proposals
            .get_or_insert_with(|| self.finder.find(frame.picture, follows_on, &mut self.stopwatch))
            .clone()
    }

    /// Reads a proposal of the frame that is being searched.
    pub fn read_proposal(&mut self, frame: Frame<'_>, proposal: Proposal, effort: Effort) -> Detection {
        let mut detection = self.read(frame, proposal.crop(), effort);
        if !detection.reading.is_hand() {
            detection.reading.square = proposal.square;
            detection.crop = proposal.crop();
        }
        self.scored(detection, proposal.score)
    }

    /// Every hand in a frame: one that has been read already, those in the `predicted` crops, and whatever else the
    /// finder proposes. [`Self::remember`] must follow.
    pub fn search(
        &mut self,
        frame: Frame<'_>,
        already_read: Option<Detection>,
        predicted: impl IntoIterator<Item = Square>,
    ) -> Detections {
        let others = predicted.into_iter().map(|crop| self.read(frame, crop, Effort::Full));
        let tracked: Detections = already_read.into_iter().chain(others).collect();
        let proposals = self.propose(frame);
        let mut detections = Detections::new();
        for detection in tracked.into_iter().filter(|one| one.reading.is_hand()) {
            let proposal = proposals.iter().find(|one| one.square.is_same_hand(detection.reading.square));
            let detection = self.scored(detection, proposal.map_or(0.0, |one| one.score));
            add_unless_suppressed(&mut detections, detection, are_one_hand);
        }
        let mut new = 0;
        for proposal in proposals {
            let is_known = detections.iter().any(|one| one.reading.square.is_same_hand(proposal.square));
            if !is_known && new < MOST_NEW {
                new += 1;
                let detection = self.read_proposal(frame, proposal, Effort::Full);
                add_unless_suppressed(&mut detections, detection, are_hand_and_part);
            }
        }
        detections
    }

    /// The fraction of the play area that changed just before the last search.
    pub fn motion_energy(&self) -> f32 {
        self.finder.motion_energy()
    }

    /// The play area, in pixels.
    pub fn area(&self) -> Rect {
        self.finder.area()
    }

    /// Its mean luma at the last search.
    pub fn brightness(&self) -> f32 {
        self.finder.brightness()
    }

    /// Where it changed the most just before the last search, if anywhere.
    pub fn busiest_place(&self) -> Option<Point> {
        self.finder.busiest_place()
    }

    /// Keeps a searched frame to compare later ones with. It copies the picture, so it waits for the command.
    pub fn remember(&mut self, frame: Frame<'_>) {
        self.proposals = None;
        self.searched.swap(0, 1);
        self.searched[0].time = Some(frame.time);
        self.searched[0].picture.copy_from(frame.picture.luma());
    }

    fn scored(&self, detection: Detection, score: f32) -> Detection {
        Detection { score, motion: self.finder.motion_in(detection.reading.square), ..detection }
    }
}

/// Two hands that are being tracked may touch, but two readings of one hand come out nearly alike.
fn are_one_hand(first: Square, second: Square) -> bool {
    first.is_like(second, 0.3, 2.2)
}

/// A fingertip can pass for a small hand.
fn are_hand_and_part(first: Square, second: Square) -> bool {
    first.is_same_hand(second) || first.size_ratio(second) > 1.8 && first.distance(second) < 0.6
}

/// Non-maximum suppression: of two detections that `overlap`, only the more confident is kept.
fn add_unless_suppressed(detections: &mut Detections, new: Detection, overlap: fn(Square, Square) -> bool) {
    let overlaps = |old: &Detection| overlap(old.reading.square, new.reading.square);
    if detections.iter().all(|old| !overlaps(old) || old.confidence() < new.confidence()) {
        detections.retain(|old| !overlaps(old));
        detections.push(new);
    }
}
