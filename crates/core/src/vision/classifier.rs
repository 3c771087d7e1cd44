//! Reads single photos. With no deadline, it runs both networks at several sizes and in every flip.

use std::array::from_fn;

use super::finder::{Finder, Proposal, Proposals, VIDEO_PIXELS};
use super::flip::Flip;
use super::reader::{Pictures, Reader};
use super::sighting::Sighting;
use crate::colour::ColourView;
use crate::geometry::{Point, Square};
use crate::models::Models;
use crate::picture::{GreyImage, GreyView, Rect};
use crate::resample::Resampler;
use crate::rules::Seen;
use crate::stopwatch::Stopwatch;
use crate::track::Reading;

/// The finder's sizes, in units of its size for video.
const SEARCH_SIZES: [f32; 3] = [0.4, 0.8, 1.5];
/// A larger photo is shrunk to this before it is flipped.
const SEARCHED_SIDE: f32 = 640.0;
const MOST_STUDIED: usize = 4;
/// Crops on the tight side show the fingers best.
const CROP_SIZES: [f32; 2] = [0.78, 0.95];
/// The least credibility of a hand: the finder's mean score times the reader's belief, sharpened. It is the lowest
/// at which under 1% of the handless parts of the held-out photos pass.
const CREDIBLE: f32 = 0.28;
/// Most hands shown to the robot are in a game shape, and a fist has the fewest features to prove it.
const PRIORS: [f32; 5] = [2.0, 1.0, 1.0, 0.3, 1.0];

pub struct Classifier {
    models: Models,
    reader: Reader,
}

impl Classifier {
    pub fn new(models: &Models) -> Self {
        Self { models: models.clone(), reader: Reader::new(models) }
    }

    pub fn classify(&mut self, picture: ColourView<'_>) -> Sighting {
        let picture = picture.luma();
        let whole = Rect::WHOLE.in_pixels(picture.width(), picture.height());
        let searches = self.search(picture, whole);
        let mut finds = Vec::new();
        for proposal in pooled(&searches) {
            let (score, reading) = (proposal.score, self.study(picture, proposal.square));
            finds.push((score * reading.presence().powi(8), reading));
        }
        // Of several hands, the large one in a game shape is the one being shown.
        let appeal = |(credibility, reading): &(f32, Reading)| {
            credibility * reading.square.side.sqrt() * (1.0 - 0.5 * reading.share(Seen::Other))
        };
        let credible = finds.iter().filter(|(credibility, _)| *credibility >= CREDIBLE);
        let Some((_, reading)) = credible.max_by(|a, b| appeal(a).total_cmp(&appeal(b))) else {
            let confidence = 1.0 - finds.iter().fold(0.0, |most, (credibility, _)| credibility.max(most));
            return Sighting { confidence, ..Sighting::NOTHING };
        };
        Sighting::of(reading, picture)
    }

    /// What the finder proposes at each size and in each flip, in the photo's own pixels.
    fn search(&self, picture: GreyView<'_>, whole: Rect) -> Vec<Proposals> {
        let shrink = (whole.x1.max(whole.y1) / SEARCHED_SIDE).max(1.0);
        let mut small = GreyImage::new((whole.x1 / shrink) as usize, (whole.y1 / shrink) as usize);
        Resampler::default().resample(picture, whole, &mut small);
        let middle = |area: Rect| Point { x: area.x1 / 2.0, y: area.y1 / 2.0 };
        let mut searches = Vec::new();
        for flip in Flip::all() {
            let (mut flipped, (width, height)) = (small.clone(), flip.size(small.width(), small.height()));
            flip.apply(flipped.pixels_mut(), small.width());
            flipped.reshape(width, height);
            let area = Rect::WHOLE.in_pixels(width, height);
            for size in SEARCH_SIZES {
                let mut finder = Finder::new(&self.models, area, VIDEO_PIXELS * size);
                let mut found = finder.find(flipped.view(), false, &mut Stopwatch::default());
                for Proposal { square, .. } in &mut found {
                    let centre = middle(whole) + flip.undo(square.centre - middle(area)) * shrink;
                    *square = Square { centre, side: square.side * shrink };
                }
                searches.push(found);
            }
        }
        searches
    }

    /// Reads the finder's square, and then tighter ones where the reader puts the hand.
    fn study(&mut self, picture: GreyView<'_>, square: Square) -> Reading {
        let mut readings = self.read_all_ways(picture, square);
        let centred = consensus(&readings).square;
        for size in CROP_SIZES {
            readings.extend(self.read_all_ways(picture, centred.scaled(size)));
        }
        consensus(&readings)
    }

    fn read_all_ways(&mut self, picture: GreyView<'_>, square: Square) -> Vec<Reading> {
        let (pictures, stopwatch) = (Pictures { now: picture, earlier: None }, &mut Stopwatch::default());
        Flip::all().map(|flip| self.reader.read_once(pictures, square, flip, stopwatch)).collect()
    }
}

/// The geometric mean of the chances lets one doubting view count.
fn consensus(readings: &[Reading]) -> Reading {
    let mean =
        |value: &dyn Fn(&Reading) -> f32| readings.iter().map(value).sum::<f32>() / readings.len() as f32;
    let centre = Point { x: mean(&|one| one.square.centre.x), y: mean(&|one| one.square.centre.y) };
    let odds: [f32; 5] = from_fn(|seen| PRIORS[seen] * mean(&|one| one.chances[seen].max(1e-6).ln()).exp());
    Reading {
        square: Square { centre, side: mean(&|one| one.square.side) },
        chances: odds.map(|each| each / odds.iter().sum::<f32>()),
        fingers: from_fn(|finger| mean(&|one| one.fingers[finger])),
    }
}

/// The places that the searches most agree on, the best first.
fn pooled(searches: &[Proposals]) -> Vec<Proposal> {
    let mut places: Vec<_> = searches.iter().flatten().map(|seed| agreed(searches, seed.square)).collect();
    places.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut distinct: Vec<Proposal> = Vec::new();
    for place in places.into_iter().filter(|place| place.score >= CREDIBLE) {
        let differs = |old: &Proposal| !old.square.is_like(place.square, 0.25, 1.4);
        if distinct.len() < MOST_STUDIED && distinct.iter().all(differs) {
            distinct.push(place);
        }
    }
    distinct
}

/// The mean of what each search says of the hand near `seed`. One that missed it scores 0.
fn agreed(searches: &[Proposals], seed: Square) -> Proposal {
    let votes =
        searches.iter().filter_map(|found| found.iter().find(|one| one.square.is_like(seed, 0.35, 1.8)));
    let total =
        |value: fn(Square) -> f32| -> f32 { votes.clone().map(|vote| vote.score * value(vote.square)).sum() };
    let score = total(|_| 1.0);
    let centre = Point { x: total(|one| one.centre.x) / score, y: total(|one| one.centre.y) / score };
    Proposal {
        square: Square { centre, side: total(|one| one.side) / score },
        score: score / searches.len() as f32,
    }
}
