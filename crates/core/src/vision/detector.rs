//! Runs both networks on video. It knows pixels, and nothing of players.

use arrayvec::ArrayVec;

use super::finder::{Finder, MOST_PROPOSALS, Proposal, Proposals, VIDEO_PIXELS};
use super::reader::{Care, Pictures, Reader};
use crate::frame::Frame;
use crate::geometry::Square;
use crate::models::Models;
use crate::picture::{GreyImage, Rect};
use crate::stopwatch::Stopwatch;
use crate::time::Timestamp;
use crate::track::{Detection, Find, MOST_HANDS, STEP_MS};

/// Bounds the cost of a search.
const MOST_NEW: usize = 3;
/// An earlier frame that is older than this shows another scene.
const STALE_MS: f32 = 250.0;

pub(crate) type Detections = ArrayVec<Detection, { MOST_HANDS + 1 + MOST_PROPOSALS }>;

pub(crate) struct Detector {
    reader: Reader,
    finder: Finder,
    /// The frames of the last two searches, the newer first.
    searched: [(Option<Timestamp>, GreyImage); 2],
    /// Those of the frame that is being searched.
    proposals: Option<Proposals>,
}

impl Detector {
    /// A detector for pictures of this size, that searches `area` of them in `detail` times the usual pixels.
    pub fn new(models: &Models, width: usize, height: usize, area: Rect, detail: f32) -> Self {
        Self {
            reader: Reader::new(models),
            finder: Finder::new(models, area, VIDEO_PIXELS * detail),
            searched: std::array::from_fn(|_| (None, GreyImage::new(width, height))),
            proposals: None,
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

    /// Reads the hand that is thought to be in `crop`. The finder has had no say in the result.
    pub fn read(
        &mut self,
        frame: Frame<'_>,
        crop: Square,
        care: Care,
        stopwatch: &mut Stopwatch,
    ) -> Detection {
        let is_recent = |time| (STEP_MS / 2.0..STALE_MS).contains(&frame.time.millis_since(time));
        let earlier = self.searched.iter().find(|(time, _)| time.is_some_and(is_recent));
        let pictures = Pictures { now: frame.picture, earlier: earlier.map(|(_, picture)| picture.view()) };
        self.reader.read(pictures, crop, care, stopwatch)
    }

    pub fn warm_up(&mut self) {
        self.reader.warm_up();
    }

    /// Searches are spaced by stream time, so that a fast camera is not swamped and replay agrees.
    pub fn is_due(&self, now: Timestamp) -> bool {
        self.searched[0].0.is_none_or(|time| now.millis_since(time) >= STEP_MS)
    }

    /// Starts the search of a frame, unless it has been started. [`Self::remember`] ends it.
    pub fn propose(&mut self, frame: Frame<'_>, stopwatch: &mut Stopwatch) -> Proposals {
        let follows_on = self.searched[0].0.is_some_and(|time| frame.time.millis_since(time) < STALE_MS);
        self.proposals.get_or_insert_with(|| self.finder.find(frame.picture, follows_on, stopwatch)).clone()
    }

    /// Reads a proposal of the frame that is being searched.
    pub fn examine(
        &mut self,
        frame: Frame<'_>,
        proposal: Proposal,
        care: Care,
        stopwatch: &mut Stopwatch,
    ) -> Detection {
        let mut detection = self.read(frame, proposal.crop(), care, stopwatch);
        if !detection.find.reading.is_hand() {
            (detection.find.reading.square, detection.crop) = (proposal.square, proposal.crop());
        }
        self.scored(detection, proposal.score)
    }

    /// Has the finder score what has been `read` in this frame, and adds whatever else it proposes.
    pub fn search(&mut self, frame: Frame<'_>, read: &[Detection], stopwatch: &mut Stopwatch) -> Detections {
        let (proposals, mut detections) = (self.propose(frame, stopwatch), Detections::new());
        for &detection in read.iter().filter(|one| one.find.reading.is_hand()) {
            let backer = proposals.iter().find(|one| one.square.is_same_hand(detection.find.reading.square));
            keep(&mut detections, self.scored(detection, backer.map_or(0.0, |one| one.score)), are_one_hand);
        }
        let mut new = 0;
        for proposal in proposals {
            let is_known = detections.iter().any(|one| one.find.reading.square.is_same_hand(proposal.square));
            if !is_known && new < MOST_NEW {
                new += 1;
                keep(&mut detections, self.examine(frame, proposal, Care::Full, stopwatch), are_rivals);
            }
        }
        detections
    }

    /// The share of the play area that changed just before the last search.
    pub fn stir(&self) -> f32 {
        self.finder.stir()
    }

    /// Keeps a searched frame, so that later ones can be compared with it.
    pub fn remember(&mut self, frame: Frame<'_>) {
        self.proposals = None;
        self.searched.swap(0, 1);
        self.searched[0].0 = Some(frame.time);
        self.searched[0].1.copy_from(frame.picture.luma());
    }

    fn scored(&self, Detection { find, crop }: Detection, score: f32) -> Detection {
        Detection { find: Find { score, movement: self.finder.movement(find.reading.square), ..find }, crop }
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

/// Adds a detection, keeping only the stronger of two that `clash`.
fn keep(detections: &mut Detections, new: Detection, clash: fn(Square, Square) -> bool) {
    let is_rival = |old: &Detection| clash(old.find.reading.square, new.find.reading.square);
    if detections.iter().all(|old| !is_rival(old) || old.find.strength() < new.find.strength()) {
        detections.retain(|old| !is_rival(old));
        detections.push(new);
    }
}
