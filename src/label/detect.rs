//! Everything that may be a hand in each frame. It looks in colour and in grey, since gloves and coloured light mislead
//! networks that know skin, and it follows hands backward as well as forward, since a blur is found from its sharp end.

use std::array::from_fn;

use roshambot_core::colour::{ColourImage, ColourView};
use roshambot_core::detection::{Detection, Reading};
use roshambot_core::detector::{FlippedReader, Proposal, Search};
use roshambot_core::geometry::{Point, Rect, Square};
use roshambot_core::models::Models;

/// The grey search has this many times the pixels of the coloured one, for smaller hands.
const FINER: f32 = 2.0;
/// How many hands are followed into the next frame, and how many more proposals are read there.
const MOST_FOLLOWED: usize = 4;
const MOST_NEW: usize = 3;
/// The least confidence of a detection that is followed, and of one that is kept.
const FOLLOWED: f32 = 0.25;
const KEPT: f32 = 0.04;

/// What was found in one frame.
#[derive(Clone, Debug, Default)]
pub(super) struct Found {
    /// The most confident first.
    pub detections: Vec<Detection>,
    /// The fraction of the play area that has just changed.
    pub motion_energy: f32,
}

/// Reads crops of a run of frames.
pub(super) struct Examiner<'a> {
    reader: FlippedReader,
    pictures: &'a [ColourImage],
}

impl<'a> Examiner<'a> {
    pub fn new(models: &Models, pictures: &'a [ColourImage]) -> Self {
        Self { reader: FlippedReader::new(models), pictures }
    }

    /// One of sixteen views of a crop: the even ones in colour, and the odd ones in grey.
    pub fn view(&mut self, frame: usize, crop: Square, view: usize) -> Detection {
        let picture = self.pictures[frame].view();
        let picture = if view.is_multiple_of(2) { picture } else { picture.luma().into() };
        let earlier = frame.checked_sub(1).map(|earlier| self.pictures[earlier].view().luma());
        self.reader.read(picture, earlier, crop, view / 2)
    }

    /// Reads the hand that is thought to be in `crop`, in colour and in grey.
    fn read(&mut self, frame: usize, crop: Square) -> Detection {
        let mut read = |crop| blend(&[0, 3].map(|view| self.view(frame, crop, view)));
        let first = read(crop);
        let is_misplaced = !first.crop.is_like(crop, 0.14, 1.3);
        if is_misplaced && first.reading.presence() > 0.1 { read(first.crop) } else { first }
    }

    /// Looks for a hand of a neighbouring frame at each of `crops`, unless it has been found.
    fn follow(&mut self, frame: usize, crops: &[Square], proposals: &[Scored], found: &mut Vec<Detection>) {
        for &crop in crops {
            if found.iter().all(|old| !old.crop.is_like(crop, 0.2, 1.4)) {
                let detection = self.read(frame, crop);
                let near = proposals.iter().find(|one| one.0.square.is_same_hand(detection.reading.square));
                let (score, motion) = near.map_or((0.0, 0.0), |&(proposal, motion)| (proposal.score, motion));
                add(found, Detection { score, motion, ..detection });
            }
        }
    }

    fn read_proposals(&mut self, frame: usize, proposals: &[Scored], found: &mut Vec<Detection>) {
        let mut left = MOST_NEW;
        for &(proposal, motion) in proposals {
            if left > 0 && found.iter().all(|old| !old.reading.square.is_same_hand(proposal.square)) {
                left -= 1;
                let mut detection = self.read(frame, proposal.crop());
                if detection.reading.presence() < 0.35 {
                    detection.reading.square = proposal.square;
                    detection.crop = proposal.crop();
                }
                add(found, Detection { score: proposal.score, motion, ..detection });
            }
        }
    }
}

/// A proposal, and the fraction of its box that has just changed.
type Scored = (Proposal, f32);

pub(super) fn detect(pictures: &[ColourImage], area: Rect, models: &Models) -> Vec<Found> {
    let (coloured, grey) = rayon::join(
        || search(pictures.iter().map(ColourImage::view), Search::new(models, area, 1.0)),
        || search(pictures.iter().map(|one| one.view().luma().into()), Search::new(models, area, FINER)),
    );
    let mut frames = Vec::new();
    let mut proposals = Vec::new();
    for ((mut both, motion_energy), (more, _)) in coloured.into_iter().zip(grey) {
        both.extend(more);
        both.sort_by(|a, b| b.0.score.total_cmp(&a.0.score));
        proposals.push(both);
        frames.push(Found { detections: Vec::new(), motion_energy });
    }
    let mut examiner = Examiner::new(models, pictures);
    let mut crops = Vec::new();
    for (frame, found) in frames.iter_mut().enumerate() {
        examiner.follow(frame, &crops, &proposals[frame], &mut found.detections);
        examiner.read_proposals(frame, &proposals[frame], &mut found.detections);
        crops = followed(&found.detections);
    }
    for (frame, found) in frames.iter_mut().enumerate().rev() {
        examiner.follow(frame, &crops, &proposals[frame], &mut found.detections);
        crops = followed(&found.detections);
        found.detections.retain(|detection| detection.crop.margin(area) > -0.2);
    }
    frames
}

fn search<'a>(pictures: impl Iterator<Item = ColourView<'a>>, mut search: Search) -> Vec<(Vec<Scored>, f32)> {
    let proposals = pictures.map(|picture| {
        let proposals = search.propose(picture).into_iter();
        (proposals.map(|one| (one, search.motion_in(one.square))).collect(), search.motion_energy())
    });
    proposals.collect()
}

fn followed(detections: &[Detection]) -> Vec<Square> {
    let credible = detections.iter().filter(|detection| detection.confidence() > FOLLOWED);
    credible.take(MOST_FOLLOWED).map(|detection| detection.crop).collect()
}

/// Non-maximum suppression, which keeps the list in order.
fn add(detections: &mut Vec<Detection>, new: Detection) {
    let overlaps = |old: &Detection| old.reading.square.is_like(new.reading.square, 0.33, 2.2);
    let confidence = new.confidence();
    if confidence > KEPT && detections.iter().all(|old| !overlaps(old) || old.confidence() < confidence) {
        detections.retain(|old| !overlaps(old));
        detections.insert(detections.partition_point(|old| old.confidence() >= confidence), new);
    }
}

/// The mean of several views of one hand. A view that sees no hand has no say in its place or its fingers.
pub(super) fn blend(views: &[Detection]) -> Detection {
    let weight = |view: &Detection| view.reading.presence().max(1e-3);
    let total: f32 = views.iter().map(weight).sum();
    let mean = |value: &dyn Fn(&Detection) -> f32| {
        views.iter().map(|view| weight(view) * value(view)).sum::<f32>() / total
    };
    let square = |of: fn(&Detection) -> Square| Square {
        centre: Point { x: mean(&|view| of(view).centre.x), y: mean(&|view| of(view).centre.y) },
        side: mean(&|view| of(view).side),
    };
    let reading = Reading {
        square: square(|view| view.reading.square),
        probabilities: from_fn(|seen| {
            views.iter().map(|view| view.reading.probabilities[seen]).sum::<f32>() / views.len() as f32
        }),
        fingers: from_fn(|finger| mean(&|view| view.reading.fingers[finger])),
    };
    Detection { reading, crop: square(|view| view.crop), ..views[0] }
}
