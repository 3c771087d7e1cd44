//! Reads single photos with the detector that plays. Having no deadline, it averages the photo's eight flips.

use std::array::from_fn;

use super::classification::Classification;
use super::flip::Flip;
use super::input::Patch;
use super::reader::Effort;
use super::search::Detector;
use crate::colour::{ColourImage, ColourView};
use crate::detection::{Detection, Reading};
use crate::frame::Frame;
use crate::geometry::{FractionRect, Point, Rect, Square};
use crate::maths::{exp, ln};
use crate::models::Models;
use crate::resample::Resampler;
use crate::rules::Seen;
use crate::time::Timestamp;

/// A larger photo is shrunk to this before it is flipped.
const LONGEST_SIDE: f32 = 640.0;
const MOST_STUDIED: usize = 4;
/// The least [`Detection::confidence`] of a hand. Under 1% of the held-out backdrops have any such detection.
const LEAST_CONFIDENCE: f32 = 0.45;
/// Most hands shown to the robot are in a game shape, and a fist has the fewest features to prove it.
const PRIORS: [f32; 5] = [2.0, 1.0, 1.0, 0.3, 1.0];

pub struct Classifier {
    models: Models,
}

/// One flip of a photo. Squares come and go in the photo's own pixels, measured from its middle.
struct View {
    flip: Flip,
    picture: ColourImage,
    /// The photo's pixels in one of its own.
    shrink: f32,
    detector: Detector,
}

impl Classifier {
    pub fn new(models: &Models) -> Self {
        Self { models: models.clone() }
    }

    pub fn classify(&mut self, photo: ColourView<'_>) -> Classification {
        let whole = Rect::of_size(photo.width(), photo.height());
        let shrink = (whole.x1.max(whole.y1) / LONGEST_SIDE).max(1.0);
        let mut small = Patch::new((whole.x1 / shrink) as usize, (whole.y1 / shrink) as usize);
        small.cut(photo, whole, &mut Resampler::default());
        let mut views: Vec<_> =
            Flip::all().map(|flip| View::new(&self.models, flip, small.view(), shrink)).collect();

        let searches: Vec<_> = views.iter_mut().map(View::search).collect();
        let study = |(crop, score)| {
            let readings: Vec<_> = views.iter_mut().map(|view| view.read(crop).reading).collect();
            Detection { reading: consensus(&readings), score, motion: 0.0, crop }
        };
        let detections: Vec<_> = pooled(&searches).into_iter().map(study).collect();
        // Of several hands, the large one in a game shape is the one being shown.
        let salience = |one: &Detection| {
            one.score * one.reading.square.side.sqrt() * (1.0 - 0.5 * one.reading.given_hand(Seen::Other))
        };
        let credible = detections.iter().filter(|one| one.confidence() >= LEAST_CONFIDENCE);
        let Some(&Detection { mut reading, .. }) =
            credible.max_by(|a, b| salience(a).total_cmp(&salience(b)))
        else {
            let confidence = 1.0 - detections.iter().map(Detection::confidence).fold(0.0, f32::max);
            return Classification { confidence, ..Classification::default() };
        };
        reading.square.centre = reading.square.centre + middle(photo);
        Classification::of(&reading, photo)
    }
}

impl View {
    fn new(models: &Models, flip: Flip, picture: ColourView<'_>, shrink: f32) -> Self {
        let picture = flip.picture(picture);
        let mut detector = Detector::new(models, FractionRect::WHOLE, 1.0);
        detector.begin(still(&picture));
        Self { flip, picture, shrink, detector }
    }

    fn search(&mut self) -> Vec<Detection> {
        let detections = self.detector.search(still(&self.picture), None, []);
        detections.into_iter().map(|detection| self.in_photo(detection)).collect()
    }

    fn read(&mut self, crop: Square) -> Detection {
        let frame = still(&self.picture);
        let centre = middle(frame.picture) + self.flip.apply(crop.centre) * self.shrink.recip();
        let crop = Square { centre, side: crop.side / self.shrink };
        let detection = self.detector.read(frame, crop, Effort::Full);
        self.in_photo(detection)
    }

    fn in_photo(&self, mut detection: Detection) -> Detection {
        for square in [&mut detection.crop, &mut detection.reading.square] {
            let centre = self.flip.undo(square.centre - middle(self.picture.view())) * self.shrink;
            *square = Square { centre, side: square.side * self.shrink };
        }
        detection
    }
}

fn still(picture: &ColourImage) -> Frame<'_> {
    Frame { picture: picture.view(), index: 0, time: Timestamp::ZERO }
}

fn middle(picture: ColourView<'_>) -> Point {
    Point { x: picture.width() as f32 / 2.0, y: picture.height() as f32 / 2.0 }
}

/// The geometric mean of the probabilities lets one doubting view count.
fn consensus(readings: &[Reading]) -> Reading {
    let mean =
        |value: &dyn Fn(&Reading) -> f32| readings.iter().map(value).sum::<f32>() / readings.len() as f32;
    let centre = Point { x: mean(&|one| one.square.centre.x), y: mean(&|one| one.square.centre.y) };
    let odds: [f32; 5] =
        from_fn(|seen| PRIORS[seen] * exp(mean(&|one| ln(one.probabilities[seen].max(1e-6)))));
    Reading {
        square: Square { centre, side: mean(&|one| one.square.side) },
        probabilities: odds.map(|each| each / odds.iter().sum::<f32>()),
        fingers: from_fn(|finger| mean(&|one| one.fingers[finger])),
    }
}

/// The crops that the searches most agree on, with the finder's mean score, the best first.
fn pooled(searches: &[Vec<Detection>]) -> Vec<(Square, f32)> {
    let mut places: Vec<_> = searches.iter().flatten().map(|seed| agreed(searches, seed.crop)).collect();
    places.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut distinct: Vec<(Square, f32)> = Vec::new();
    for place in places {
        if distinct.len() < MOST_STUDIED && distinct.iter().all(|old| !old.0.is_like(place.0, 0.2, 1.4)) {
            distinct.push(place);
        }
    }
    distinct
}

/// The mean of what each search says of the hand near `seed`. One that missed it scores 0.
fn agreed(searches: &[Vec<Detection>], seed: Square) -> (Square, f32) {
    let votes =
        searches.iter().filter_map(|found| found.iter().find(|one| one.crop.is_like(seed, 0.25, 1.8)));
    let total =
        |value: fn(Square) -> f32| -> f32 { votes.clone().map(|vote| vote.score * value(vote.crop)).sum() };
    let score = total(|_| 1.0);
    let centre = Point { x: total(|one| one.centre.x) / score, y: total(|one| one.centre.y) / score };
    (Square { centre, side: total(|one| one.side) / score }, score / searches.len() as f32)
}
