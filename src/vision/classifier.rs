//! Reads single photos. With no deadline, it looks at three sizes and reads each find several ways.

use std::array::from_fn;

use super::finder::{Finder, Proposal, VIDEO_PIXELS};
use super::reader::{Flip, Reader};
use super::{Models, Sighting, StageTimes};
use crate::game::observation::Reading;
use crate::game::rules::Seen;
use crate::picture::{GreyView, Rect};
use crate::place::{Point, Square};
use crate::time::Timestamp;

/// The finder's sizes, in units of its size for video.
const SEARCH_SIZES: [f32; 3] = [0.4, 0.8, 1.5];
const MOST_STUDIED: usize = 3;
const CROP_SIZES: [f32; 2] = [0.92, 1.1];
/// The least credibility of a hand: the finder's mean score times the reader's belief, sharpened.
const CREDIBLE: f32 = 0.44;
/// Most hands shown to a rock-paper-scissors robot are in a game shape.
const OTHER_PRIOR: f32 = 0.3;

pub(crate) struct Classifier {
    models: Models,
    reader: Reader,
}

impl Classifier {
    pub fn new(models: &Models) -> Self {
        Self { models: models.clone(), reader: Reader::new(models) }
    }

    pub fn classify(&mut self, picture: GreyView<'_>) -> Sighting {
        let whole = Rect::WHOLE.in_pixels(picture.width(), picture.height());
        let searches = SEARCH_SIZES.map(|size| {
            let mut finder = Finder::new(&self.models, whole, VIDEO_PIXELS * size);
            finder.find(picture, Timestamp::ZERO, &mut StageTimes::default())
        });
        let mut finds = Vec::new();
        for &proposal in searches.iter().flat_map(|proposals| proposals.iter().take(MOST_STUDIED)) {
            let reading = self.study(picture, proposal);
            let score = searches.iter().map(|proposals| support(proposals, reading.square)).sum::<f32>()
                / searches.len() as f32;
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
        let seen = reading.likeliest();
        Sighting {
            seen,
            confidence: reading.chances[seen as usize],
            hand: Some(reading.square.rect().within(whole)),
        }
    }

    /// Centres the crop on the hand, then averages readings over several sizes.
    fn study(&mut self, picture: GreyView<'_>, proposal: Proposal) -> Reading {
        let first = self.reader.read(picture, proposal.square, &mut StageTimes::default());
        if first.presence() < 0.3 {
            return first;
        }
        let centred = self.consensus(picture, &[first.square]).square;
        let mut reading = self.consensus(picture, &CROP_SIZES.map(|size| centred.scaled(size)));
        reading.chances[Seen::Other as usize] *= OTHER_PRIOR;
        Reading { chances: normalised(reading.chances), ..reading }
    }

    /// Reads each square in all eight flips. The geometric mean lets one doubting view count.
    fn consensus(&mut self, picture: GreyView<'_>, squares: &[Square]) -> Reading {
        let views = squares.iter().flat_map(|&square| Flip::all().map(move |flip| (square, flip)));
        let times = &mut StageTimes::default();
        let readings: Vec<_> =
            views.map(|(square, flip)| self.reader.read_once(picture, square, flip, times)).collect();
        let mean =
            |value: &dyn Fn(&Reading) -> f32| readings.iter().map(value).sum::<f32>() / readings.len() as f32;
        let centre = Point { x: mean(&|one| one.square.centre.x), y: mean(&|one| one.square.centre.y) };
        Reading {
            square: Square { centre, side: mean(&|one| one.square.side) },
            chances: normalised(from_fn(|seen| mean(&|one| one.chances[seen].max(1e-6).ln()).exp())),
            fingers: from_fn(|finger| mean(&|one| one.fingers[finger])),
        }
    }
}

fn normalised(odds: [f32; 5]) -> [f32; 5] {
    let total: f32 = odds.iter().sum();
    odds.map(|odds| odds / total)
}

/// The best score that one search gave to the hand in `square`.
fn support(proposals: &[Proposal], square: Square) -> f32 {
    let same = |proposal: &&Proposal| {
        proposal.square.distance(square) < 0.35 && proposal.square.size_ratio(square) < 1.8
    };
    proposals.iter().filter(same).fold(0.0, |best, proposal| proposal.score.max(best))
}
