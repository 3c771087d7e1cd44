//! Everything that may be a hand in each frame. It searches the pictures in colour and in grey, and follows hands backward as
//! well as forward, since a blur is found from its sharp end.

use roshambot_core::colour::{ColourImage, ColourView};
use roshambot_core::detection::Detection;
use roshambot_core::detector::{Proposal, Search};
use roshambot_core::geometry::{Rect, Square};
use roshambot_core::models::Models;

use super::views::{Examiner, View, blend};

/// The search in grey has this many times the usual pixels, for smaller hands.
const FINER: f32 = 2.0;
/// How many hands are followed into the next frame, and how many more proposals are read there.
const MOST_FOLLOWED: usize = 3;
const MOST_NEW: usize = 3;
/// The least confidence of a detection that is followed, and of one that is kept.
const FOLLOWED: f32 = 0.3;
const KEPT: f32 = 0.04;
/// A hand that is this present in colour needs no other view to be found.
const PLAIN: f32 = 0.9;

/// What was found in one frame.
#[derive(Clone, Debug, Default)]
pub(super) struct Found {
    /// The most confident first.
    pub detections: Vec<Detection>,
    /// The fraction of the play area that has just changed.
    pub motion_energy: f32,
}

/// A proposal, and the fraction of its box that has just changed.
type Proposed = (Proposal, f32);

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
        read_followed(&mut examiner, frame, &crops, &proposals[frame], &mut found.detections);
        read_proposed(&mut examiner, frame, &proposals[frame], &mut found.detections);
        crops = followed(&found.detections);
    }
    for (frame, found) in frames.iter_mut().enumerate().rev() {
        read_followed(&mut examiner, frame, &crops, &proposals[frame], &mut found.detections);
        crops = followed(&found.detections);
        found.detections.retain(|detection| detection.crop.margin(area) > -0.2);
    }
    frames
}

/// Each frame's proposals and motion energy.
fn search<'a>(
    pictures: impl Iterator<Item = ColourView<'a>>,
    mut search: Search,
) -> Vec<(Vec<Proposed>, f32)> {
    let proposals = pictures.map(|picture| {
        let proposals = search.propose(picture).into_iter().map(|one| (one, search.motion_in(one.square)));
        (proposals.collect(), search.motion_energy())
    });
    proposals.collect()
}

/// Reads the hand that is thought to be in `crop`, and again if it proves to lie well off it.
fn read(examiner: &mut Examiner<'_>, frame: usize, crop: Square) -> Detection {
    let mut read = |crop| {
        let plain = examiner.read(frame, crop, View::Colour, 0);
        if plain.reading.presence() > PLAIN {
            plain
        } else {
            blend(&[plain, examiner.read(frame, crop, View::Grey, 1)])
        }
    };
    let first = read(crop);
    let is_misplaced = !first.crop.is_like(crop, 0.14, 1.3);
    if is_misplaced && first.reading.presence() > 0.15 { read(first.crop) } else { first }
}

/// Looks for a hand of a neighbouring frame at each of `crops`, unless it has been found.
fn read_followed(
    examiner: &mut Examiner<'_>,
    frame: usize,
    crops: &[Square],
    proposals: &[Proposed],
    found: &mut Vec<Detection>,
) {
    for &crop in crops {
        if found.iter().all(|old| !old.crop.is_like(crop, 0.2, 1.4)) {
            let detection = read(examiner, frame, crop);
            let near =
                proposals.iter().find(|(one, _)| one.square.is_like(detection.reading.square, 0.35, 1.7));
            let (score, motion) = near.map_or((0.0, 0.0), |&(proposal, motion)| (proposal.score, motion));
            add(found, Detection { score, motion, ..detection });
        }
    }
}

fn read_proposed(
    examiner: &mut Examiner<'_>,
    frame: usize,
    proposals: &[Proposed],
    found: &mut Vec<Detection>,
) {
    let mut tried: Vec<Square> = Vec::new();
    for &(proposal, motion) in proposals {
        let known = found.iter().map(|old| old.reading.square).chain(tried.iter().copied());
        if tried.len() < MOST_NEW && !known.into_iter().any(|old| old.is_like(proposal.square, 0.35, 1.7)) {
            tried.push(proposal.square);
            let mut detection = read(examiner, frame, proposal.crop());
            if detection.reading.presence() < 0.35 {
                detection.reading.square = proposal.square;
                detection.crop = proposal.crop();
            }
            add(found, Detection { score: proposal.score, motion, ..detection });
        }
    }
}

fn followed(detections: &[Detection]) -> Vec<Square> {
    let credible = detections.iter().filter(|detection| detection.confidence() > FOLLOWED);
    credible.take(MOST_FOLLOWED).map(|detection| detection.crop).collect()
}

/// Non-maximum suppression, which keeps the list in order.
fn add(detections: &mut Vec<Detection>, new: Detection) {
    let yields_to = |weaker: &Detection, stronger: &Detection| {
        let [part, whole] = [weaker, stronger].map(|one| one.reading.square);
        let is_fingertip =
            stronger.confidence() > 0.8 && whole.side > 2.6 * part.side && whole.distance(part) < 0.65;
        is_fingertip || whole.is_like(part, 0.33, 1.7) && stronger.confidence() >= weaker.confidence()
    };
    if new.confidence() > KEPT && !detections.iter().any(|old| yields_to(&new, old)) {
        detections.retain(|old| !yields_to(old, &new));
        detections.insert(detections.partition_point(|old| old.confidence() >= new.confidence()), new);
    }
}
