//! Detections in, tracks out. Once a hand's path is known, it is read again along that path, in further views.

use roshambot_core::colour::ColourImage;
use roshambot_core::detection::Detection;
use roshambot_core::geometry::{Rect, Square};
use roshambot_core::models::Models;
use roshambot_core::picture::GreyImage;
use roshambot_core::resample::Resampler;

use super::detect::Found;
use super::link::{Linked, link};
use super::reel::Reel;
use super::track::{Moment, Scene, Track};
use super::views::{Examiner, View, blend};
use crate::footage::darkness::is_nearly_black;
use crate::statistics::median;

/// A hand that is lost for longer than this has left the picture, or may have gone anywhere.
const LONGEST_FILLED_MS: f64 = 210.0;
/// A hand that was lost is still there, for up to this long, while its box has changed less than this since.
const LONGEST_KEPT_MS: f64 = 700.0;
const UNCHANGED: f32 = 0.55;
/// A hand is read again only until this long after its box last changed by so much. Whatever stands about is spared.
const STUDIED_MS: f64 = 1000.0;
const STIRRING: f32 = 0.12;
/// One view is of a crop this much smaller, which leaves out a palm or a face beside the hand.
const TIGHTER: f32 = 0.8;
/// Pictures of a hand are compared at this size.
const PATCH: usize = 24;

/// The whole of `reel` has been searched.
pub(super) fn follow(reel: &Reel, area: Rect, models: &Models) -> Scene {
    let Reel { pictures, times_ms, found, .. } = reel;
    let frame_ms = median(times_ms.windows(2).map(|pair| pair[1] - pair[0])).unwrap_or(0.0).max(1.0);
    let mut examiner = Examiner::new(models, pictures);
    let mut tracks = Vec::new();
    for linked in link(found, times_ms, frame_ms as f32) {
        let mut moments = filled(&linked, reel);
        let mut stirred_ms = f64::MIN;
        for (frame, moment) in moments.iter_mut().enumerate() {
            let Some(moment) = moment else { continue };
            moment.change =
                change(&pictures[frame.saturating_sub(1)], &pictures[frame], moment.detection.reading.square);
            if moment.change > STIRRING {
                stirred_ms = times_ms[frame];
            }
            if times_ms[frame] - stirred_ms < STUDIED_MS || moment.is_filled {
                moment.detection = study(&mut examiner, frame, *moment);
            }
        }
        tracks.push(Track { moments });
    }
    let is_empty = |(found, picture): (&Found, &ColourImage)| {
        found.detections.is_empty() && !is_nearly_black(picture.view().luma())
    };
    Scene {
        times_ms: times_ms.clone(),
        frame_ms,
        area,
        tracks,
        motion_energy: found.iter().map(|found| found.motion_energy).collect(),
        is_empty: found.iter().zip(pictures).map(is_empty).collect(),
    }
}

/// A moment for each frame. Short gaps are interpolated, and a hand stays where it was lost until something changes there.
fn filled(linked: &Linked, reel: &Reel) -> Vec<Option<Moment>> {
    let times_ms = &reel.times_ms;
    let moment = |detection, is_filled| Some(Moment { detection, is_filled, change: 0.0 });
    let mut moments = vec![None; times_ms.len()];
    for (at, &(lost, from)) in linked.iter().enumerate() {
        moments[lost] = moment(from, false);
        let next = linked.get(at + 1).copied();
        let soon = next.filter(|&(found, _)| times_ms[found] - times_ms[lost] < LONGEST_FILLED_MS);
        for frame in lost + 1..next.map_or(times_ms.len(), |(found, _)| found) {
            let gone_ms = times_ms[frame] - times_ms[lost];
            let mut detection = Detection { score: 0.0, motion: 0.0, ..from };
            if let Some((found, to)) = soon {
                let fraction = (gone_ms / (times_ms[found] - times_ms[lost])) as f32;
                detection.motion = from.motion.max(to.motion);
                detection.crop = between(from.crop, to.crop, fraction);
                detection.reading.square = between(from.reading.square, to.reading.square, fraction);
            } else if gone_ms > LONGEST_KEPT_MS
                || change(&reel.pictures[lost], &reel.pictures[frame], from.reading.square) > UNCHANGED
            {
                break;
            }
            moments[frame] = moment(detection, true);
        }
    }
    moments
}

pub(super) fn between(from: Square, to: Square, fraction: f32) -> Square {
    Square {
        centre: from.centre + (to.centre - from.centre) * fraction,
        side: from.side + (to.side - from.side) * fraction,
    }
}

/// The flips take turns, so that a held shape is read in all of them.
fn study(examiner: &mut Examiner<'_>, frame: usize, moment: Moment) -> Detection {
    let known = moment.detection;
    let views =
        [(View::Colour, 0, 1.0), (View::Grey, 3, 1.0), ([View::Colour, View::Grey][frame % 2], 5, TIGHTER)];
    let views =
        views.map(|(view, turn, scale)| examiner.read(frame, known.crop.scaled(scale), view, frame + turn));
    let views: Vec<_> = views.into_iter().chain((!moment.is_filled).then_some(known)).collect();
    let mut detection = Detection { score: known.score, motion: known.motion, ..blend(&views) };
    if detection.reading.presence() < 0.35 {
        detection.crop = known.crop;
        detection.reading.square = known.reading.square;
    }
    detection
}

/// The spread of the difference between two pictures of a place, as a fraction of that of the place itself.
fn change(before: &ColourImage, now: &ColourImage, place: Square) -> f32 {
    let [before, now] = [before, now].map(|picture| {
        let mut patch = GreyImage::new(PATCH, PATCH);
        Resampler::default().resample(picture.view().luma(), place.scaled(1.2).rect(), &mut patch);
        patch.view().array().mapv(f32::from)
    });
    (&now - &before).std(0.0) / (now.std(0.0) + 4.0)
}
