//! The film strips on which labels are checked.

use std::fmt::{self, Write};

use ndarray::s;
use roshambot_core::colour::ColourImage;
use roshambot_core::detector::Classification;
use roshambot_core::geometry::{Point, Rect, Square};
use roshambot_core::picture::GreyView;

use super::throw::Throw;
use super::track::{Moment, Scene};
use crate::eval::{Still, figure};

/// A strip shows these times after the landing. Its neighbours are as far off as a landing may be.
const TIMES_MS: [f64; 7] = [-250.0, -133.0, -67.0, 0.0, 67.0, 133.0, 400.0];
/// How many of the hand's crops it shows each way.
const FIELD: f32 = 2.2;

/// As HTML, since encoded stills take a tenth of the memory.
pub(super) struct Strip(pub String);

pub(super) fn of_throw(pictures: &[ColourImage], scene: &Scene, throw: &Throw) -> Strip {
    let moments = &scene.tracks[throw.hand].moments;
    let landing = nearest(scene, throw.landed_ms);
    let mut frames = TIMES_MS.map(|ms| nearest(scene, throw.landed_ms + ms)).to_vec();
    frames.dedup();
    let crops: Vec<_> = frames.iter().filter_map(|&frame| Some(moments[frame]?.detection.crop)).collect();
    let whole = Rect::of_size(pictures[0].view().width(), pictures[0].view().height());
    let field = crops.last().map_or(whole, |last| {
        let centre =
            crops.iter().fold(Point::default(), |sum, crop| sum + crop.centre) * (crops.len() as f32).recip();
        slid_within(Square { centre, side: FIELD * last.side }, whole)
    });
    let still = |frame: usize| {
        let classification = classification(moments[frame], Point { x: field.x0, y: field.y0 });
        let rows = pictures[frame].view().luma().array();
        let part = rows.slice(s![
            field.y0 as usize..field.y1.ceil() as usize,
            field.x0 as usize..field.x1.ceil() as usize
        ]);
        let part = part.as_standard_layout();
        let still = Still::of(GreyView::from_array(part.view())?, classification);
        Some((Still { t_ms: Some(scene.times_ms[frame]), ..still }, frame == landing))
    };
    Strip::of(frames.into_iter().filter_map(still))
}

/// Evenly spaced frames.
pub(super) fn overview(pictures: &[ColourImage], scene: &Scene) -> Strip {
    let count = TIMES_MS.len().min(pictures.len());
    let still = |at: usize| {
        let frame = (2 * at + 1) * pictures.len() / (2 * count);
        let moment = scene
            .tracks
            .iter()
            .filter_map(|track| track.moments[frame])
            .find(|one| one.detection.confidence() > 0.5);
        let classification = classification(moment, Point::default());
        let still = Still::of(pictures[frame].view().luma(), classification);
        (Still { t_ms: Some(scene.times_ms[frame]), ..still }, false)
    };
    Strip::of((0..count).map(still))
}

impl Strip {
    /// With whether each still is the landing.
    fn of(stills: impl Iterator<Item = (Still, bool)>) -> Self {
        let mut html = String::from("<div class=strip>");
        for (still, is_landing) in stills {
            let class = if is_landing { " class=landed" } else { "" };
            let _ = write!(html, "<div{class}>{}</div>", fmt::from_fn(|page| figure(page, &still, None)));
        }
        Self(html + "</div>")
    }
}

/// With its box in a still whose top left corner is at `origin`.
fn classification(moment: Option<Moment>, origin: Point) -> Classification {
    moment.map_or(Classification::default(), |moment| {
        let reading = moment.detection.reading;
        let seen = reading.likeliest();
        let hand = Square { centre: reading.square.centre - origin, ..reading.square }.rect();
        Classification { seen, confidence: reading.probabilities[seen as usize], hand: Some(hand) }
    })
}

fn nearest(scene: &Scene, ms: f64) -> usize {
    let away = |frame: &usize| (scene.times_ms[*frame] - ms).abs();
    (0..scene.times_ms.len()).min_by(|a, b| away(a).total_cmp(&away(b))).unwrap_or(0)
}

/// As much of a square as fits, moved into the picture.
fn slid_within(square: Square, whole: Rect) -> Rect {
    let side = square.side.min(whole.width()).min(whole.height());
    let half = side / 2.0;
    let centres = Rect { x0: half, y0: half, x1: whole.x1 - half, y1: whole.y1 - half };
    Square { centre: centres.nearest(square.centre), side }.rect().within(whole)
}
