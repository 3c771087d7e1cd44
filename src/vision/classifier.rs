//! Reads single photos. With no deadline, it looks at two sizes and reads each find several ways.

use super::finder::{Finder, Proposal, VIDEO_PIXELS};
use super::reader::Reader;
use super::{Models, Sighting, StageTimes};
use crate::game::observation::Reading;
use crate::game::rules::Seen;
use crate::picture::{GreyView, Rect};
use crate::time::Timestamp;

/// The finder's sizes, in units of its size for video.
const SEARCH_SIZES: [f32; 2] = [0.55, 1.5];
const CROP_SIZES: [f32; 3] = [0.88, 1.0, 1.15];
/// The least [`credibility`] of a hand.
const CREDIBLE: f32 = 0.3;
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
        let mut finds = Vec::new();
        for size in SEARCH_SIZES {
            let mut finder = Finder::new(&self.models, whole, VIDEO_PIXELS * size);
            for proposal in finder.find(picture, Timestamp::ZERO, &mut StageTimes::default()) {
                let reading = self.study(picture, proposal);
                if std::env::var_os("TRACE").is_some() {
                    eprintln!(
                        "F {} {} {} {} {:?}",
                        proposal.score,
                        reading.square.centre.x,
                        reading.square.centre.y,
                        reading.square.side,
                        reading.chances
                    );
                }
                finds.push((credibility(proposal, &reading), reading));
            }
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

    /// Centres the crop on the hand, then averages readings over sizes and mirror images.
    fn study(&mut self, picture: GreyView<'_>, proposal: Proposal) -> Reading {
        let times = &mut StageTimes::default();
        let first = self.reader.read(picture, proposal.square, times);
        if first.presence() < 0.1 {
            return first;
        }
        let mut chances = [0.0; 5];
        for (size, mirror) in CROP_SIZES.into_iter().flat_map(|size| [(size, false), (size, true)]) {
            let reading = self.reader.read_once(picture, first.square.scaled(size), mirror, times);
            chances.iter_mut().zip(reading.chances).for_each(|(sum, chance)| *sum += chance);
        }
        chances[Seen::Other as usize] *= OTHER_PRIOR;
        let total: f32 = chances.iter().sum();
        Reading { chances: chances.map(|sum| sum / total), ..first }
    }
}

/// How far both networks agree that this is a hand, from 0 to 1.
fn credibility(proposal: Proposal, reading: &Reading) -> f32 {
    proposal.score.sqrt() * reading.presence().powi(4)
}
