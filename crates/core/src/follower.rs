//! The half of the pipeline that needs pictures: frames in, samples of every hand's track out.

use arrayvec::ArrayVec;

use crate::frame::Frame;
use crate::models::Models;
use crate::picture::Rect;
use crate::stopwatch::Stopwatch;
use crate::time::Timestamp;
use crate::track::{Detection, HandId, MOST_HANDS, Reading, Sample};
use crate::tracker::{Samples, Tracker};
use crate::vision::{Care, Detector, Proposal};

/// A reading of one hand, made ahead of the search.
#[derive(Clone, Copy)]
pub(crate) struct Look {
    hand: HandId,
    detection: Detection,
    /// `None` if the reading was too doubtful to do without the search.
    pub sample: Option<Sample>,
}

pub(crate) struct Follower {
    models: Models,
    /// In shares of the picture.
    play_area: Rect,
    /// How many times the usual number of pixels the finder searches.
    detail: f32,
    /// Made for the first frame, and again if the picture's size or the play area changes.
    detector: Option<Detector>,
    tracker: Tracker,
}

impl Follower {
    pub fn new(models: &Models, play_area: Rect, detail: f32) -> Self {
        Self { models: models.clone(), play_area, detail, detector: None, tracker: Tracker::new(Rect::WHOLE) }
    }

    /// Forgets all frames so far.
    pub fn reset(&mut self, play_area: Rect) {
        self.play_area = play_area;
        self.detector.iter_mut().for_each(Detector::forget);
        self.tracker.forget();
    }

    /// Reads `wanted`, or else the leading hand, where it is expected.
    pub fn look(&mut self, frame: Frame<'_>, wanted: Option<HandId>, watch: &mut Stopwatch) -> Option<Look> {
        let (detector, tracker) = self.fitted_to(frame);
        let (hand, crop) = tracker.first_look(wanted, frame.time)?;
        let detection = tracker.as_last_searched(hand, detector.read(frame, crop, Care::Quick, watch));
        Some(Look { hand, detection, sample: tracker.confirm(hand, detection, frame.index, frame.time) })
    }

    /// Starts the search, and reads only the proposal that best fits the hand of a look that failed.
    pub fn look_again(&mut self, frame: Frame<'_>, look: Look, watch: &mut Stopwatch) -> Look {
        let ((detector, tracker), hand) = (self.fitted_to(frame), look.hand);
        let proposals = detector.propose(frame, watch).into_iter();
        let misfit = |one: &Proposal| tracker.misfit(hand, one.crop(), frame.time) - 3.0 * one.score.ln();
        let Some(proposal) = proposals.min_by(|a, b| misfit(a).total_cmp(&misfit(b))) else { return look };
        let detection = detector.examine(frame, proposal, Care::Quick, watch);
        match tracker.confirm(hand, detection, frame.index, frame.time) {
            None => look,
            sample => Look { hand, detection, sample },
        }
    }

    pub fn warm_up(&mut self) {
        self.detector.iter_mut().for_each(Detector::warm_up);
    }

    pub fn is_search_due(&self, now: Timestamp) -> bool {
        self.detector.as_ref().is_none_or(|detector| detector.is_due(now))
    }

    /// Gives a sample of each hand that has had none in this frame. [`Self::remember`] must follow.
    pub fn search(&mut self, frame: Frame<'_>, look: Option<Look>, watch: &mut Stopwatch) -> Samples {
        let (detector, tracker) = self.fitted_to(frame);
        let is_unread = |&(hand, _): &(HandId, _)| look.is_none_or(|look| look.hand != hand);
        let others = tracker.other_looks(frame.time).filter(is_unread);
        let others = others.map(|(_, crop)| detector.read(frame, crop, Care::Full, watch));
        let read: ArrayVec<Detection, MOST_HANDS> =
            look.map(|look| look.detection).into_iter().chain(others).collect();
        let detections = detector.search(frame, &read, watch);
        tracker.review(&detections, detector.stir(), frame.index, frame.time)
    }

    /// Keeps a searched frame to compare later ones with. It copies the picture, so it waits for the command.
    pub fn remember(&mut self, frame: Frame<'_>) {
        self.fitted_to(frame).0.remember(frame);
    }

    /// The latest reading of `wanted`, or else of the leading hand, if it is in view.
    pub fn in_view(&self, wanted: Option<HandId>, now: Timestamp) -> Option<Reading> {
        self.tracker.in_view(wanted, now)
    }

    fn fitted_to(&mut self, frame: Frame<'_>) -> (&mut Detector, &mut Tracker) {
        let (width, height) = (frame.picture.width(), frame.picture.height());
        let area = self.play_area.in_pixels(width, height);
        self.detector.take_if(|detector| !detector.is_for(width, height, area));
        let detector = self.detector.get_or_insert_with(|| {
            self.tracker.restart(area);
            Detector::new(&self.models, width, height, area, self.detail)
        });
        (detector, &mut self.tracker)
    }
}
