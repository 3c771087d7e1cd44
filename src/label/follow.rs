//! Pictures in, tracks out. Once a hand's path is known, it is read again along that path, in further views.

use roshambot_core::colour::ColourImage;
use roshambot_core::detection::Detection;
use roshambot_core::geometry::{Rect, Square};
use roshambot_core::models::Models;
use roshambot_core::picture::GreyImage;
use roshambot_core::resample::Resampler;

use super::detect::{Examiner, Found, blend};
use super::link::{Linked, link};
use super::track::{Moment, Scene, Track};
use crate::statistics::median;

/// A hand that is lost for longer than this has left the picture, or may have gone anywhere.
const LONGEST_FILLED_MS: f64 = 210.0;
/// How many further views a frame gets. They take turns, so four frames of a held shape have all sixteen.
const VIEWS: usize = 4;
/// A hand is compared with the frame before at this size.
const PATCH: usize = 24;

pub(super) fn follow(
    pictures: &[ColourImage],
    times_ms: &[f64],
    frames: &[Found],
    area: Rect,
    models: &Models,
) -> Scene {
    let frame_ms = median(times_ms.windows(2).map(|pair| pair[1] - pair[0])).unwrap_or(0.0).max(1.0);
    let mut examiner = Examiner::new(models, pictures);
    let mut study = |linked: Linked| {
        let mut moments = vec![None; pictures.len()];
        for (frame, moment) in filled(&linked, times_ms) {
            moments[frame] = Some(study(&mut examiner, pictures, frame, moment));
        }
        Track { moments }
    };
    let tracks = link(frames, times_ms, frame_ms as f32).into_iter().map(&mut study).collect();
    Scene {
        times_ms: times_ms.to_vec(),
        frame_ms,
        area,
        tracks,
        motion_energy: frames.iter().map(|found| found.motion_energy).collect(),
        is_empty: frames.iter().map(|Found { detections, .. }| detections.is_empty()).collect(),
    }
}

/// A track's detections, with its short gaps interpolated.
fn filled(linked: &Linked, times_ms: &[f64]) -> Vec<(usize, Moment)> {
    let moment = |detection, is_filled| Moment { detection, is_filled, change: 0.0 };
    let mut moments: Vec<_> =
        linked.iter().map(|&(frame, detection)| (frame, moment(detection, false))).collect();
    for (&(lost, from), &(found, to)) in linked.iter().zip(&linked[1..]) {
        let gap_ms = times_ms[found] - times_ms[lost];
        for frame in (lost + 1..found).filter(|_| gap_ms < LONGEST_FILLED_MS) {
            let fraction = ((times_ms[frame] - times_ms[lost]) / gap_ms) as f32;
            let mut detection = Detection { score: 0.0, motion: from.motion.max(to.motion), ..from };
            detection.crop = between(from.crop, to.crop, fraction);
            detection.reading.square = between(from.reading.square, to.reading.square, fraction);
            moments.push((frame, moment(detection, true)));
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

fn study(examiner: &mut Examiner<'_>, pictures: &[ColourImage], frame: usize, moment: Moment) -> Moment {
    let known = moment.detection;
    let views = (0..VIEWS).map(|turn| examiner.view(frame, known.crop, VIEWS * frame + turn));
    let views: Vec<_> = views.chain((!moment.is_filled).then_some(known)).collect();
    let mut detection = Detection { score: known.score, motion: known.motion, ..blend(&views) };
    if detection.reading.presence() < 0.35 {
        detection.crop = known.crop;
        detection.reading.square = known.reading.square;
    }
    let change = change(&pictures[frame.saturating_sub(1)], &pictures[frame], detection.reading.square);
    Moment { detection, change, ..moment }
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
