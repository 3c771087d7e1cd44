//! Reads single photos with the detector that plays. Having no deadline, it averages the photo's eight flips.

use std::array::from_fn;

use super::detector::Detector;
use super::flip::Flip;
use super::input::Patch;
use super::reader::Care;
use super::sighting::Sighting;
use crate::colour::{ColourImage, ColourView};
use crate::frame::Frame;
use crate::geometry::{Point, Square};
use crate::models::Models;
use crate::picture::Rect;
use crate::resample::Resampler;
use crate::rules::Seen;
use crate::stopwatch::Stopwatch;
use crate::time::Timestamp;
use crate::track::{Detection, Find, Reading};

/// A larger photo is shrunk to this before it is flipped.
const LONGEST_SIDE: f32 = 640.0;
const MOST_STUDIED: usize = 4;
/// The least [`Find::strength`] of a hand. Under 1% of the held-out backdrops have anything as strong.
const CREDIBLE: f32 = 0.45;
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

    pub fn classify(&mut self, photo: ColourView<'_>) -> Sighting {
        let whole = Rect::WHOLE.in_pixels(photo.width(), photo.height());
        let shrink = (whole.x1.max(whole.y1) / LONGEST_SIDE).max(1.0);
        let mut small = Patch::new((whole.x1 / shrink) as usize, (whole.y1 / shrink) as usize);
        small.cut(photo, whole, &mut Resampler::default());
        let mut views: Vec<_> =
            Flip::all().map(|flip| View::new(&self.models, flip, small.view(), shrink)).collect();

        let searches: Vec<_> = views.iter_mut().map(View::search).collect();
        let study = |(crop, score)| {
            let readings: Vec<_> = views.iter_mut().map(|view| view.read(crop).find.reading).collect();
            Find { reading: consensus(&readings), score, movement: 0.0 }
        };
        let finds: Vec<_> = pooled(&searches).into_iter().map(study).collect();
        // Of several hands, the large one in a game shape is the one being shown.
        let appeal = |find: &Find| {
            find.score * find.reading.square.side.sqrt() * (1.0 - 0.5 * find.reading.share(Seen::Other))
        };
        let credible = finds.iter().filter(|find| find.strength() >= CREDIBLE);
        let Some(&Find { mut reading, .. }) = credible.max_by(|a, b| appeal(a).total_cmp(&appeal(b))) else {
            let confidence = 1.0 - finds.iter().map(Find::strength).fold(0.0, f32::max);
            return Sighting { confidence, ..Sighting::NOTHING };
        };
        reading.square.centre = reading.square.centre + middle(photo);
        Sighting::of(&reading, photo.luma())
    }
}

impl View {
    fn new(models: &Models, flip: Flip, picture: ColourView<'_>, shrink: f32) -> Self {
        let picture = flip.picture(picture);
        let (width, height) = (picture.view().width(), picture.view().height());
        let detector = Detector::new(models, width, height, Rect::WHOLE.in_pixels(width, height), 1.0);
        Self { flip, picture, shrink, detector }
    }

    fn search(&mut self) -> Vec<Detection> {
        let frame = Frame { picture: self.picture.view(), index: 0, time: Timestamp::ZERO };
        let detections = self.detector.search(frame, &[], &mut Stopwatch::default());
        detections.into_iter().map(|detection| self.in_photo(detection)).collect()
    }

    fn read(&mut self, crop: Square) -> Detection {
        let frame = Frame { picture: self.picture.view(), index: 0, time: Timestamp::ZERO };
        let centre = middle(frame.picture) + self.flip.apply(crop.centre) * self.shrink.recip();
        let crop = Square { centre, side: crop.side / self.shrink };
        let detection = self.detector.read(frame, crop, Care::Full, &mut Stopwatch::default());
        self.in_photo(detection)
    }

    fn in_photo(&self, mut detection: Detection) -> Detection {
        for square in [&mut detection.crop, &mut detection.find.reading.square] {
            let centre = self.flip.undo(square.centre - middle(self.picture.view())) * self.shrink;
            *square = Square { centre, side: square.side * self.shrink };
        }
        detection
    }
}

fn middle(picture: ColourView<'_>) -> Point {
    Point { x: picture.width() as f32 / 2.0, y: picture.height() as f32 / 2.0 }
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
    let total = |value: fn(Square) -> f32| -> f32 {
        votes.clone().map(|vote| vote.find.score * value(vote.crop)).sum()
    };
    let score = total(|_| 1.0);
    let centre = Point { x: total(|one| one.centre.x) / score, y: total(|one| one.centre.y) / score };
    (Square { centre, side: total(|one| one.side) / score }, score / searches.len() as f32)
}
