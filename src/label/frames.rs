//! The trainer's `frames`: the hands in every frame, and what each may fairly be called.

use serde::Serialize;

use roshambot_core::frame::Frame;
use roshambot_core::geometry::Square;
use roshambot_core::rules::Shape;

use super::follow::between;
use super::throw::Throw;
use super::track::Scene;

/// A hand that throws nothing is labelled only where it is detected with this confidence.
const CLEAR: f32 = 0.8;
/// A frame has no hand if nothing was detected within this time of it, and less than this much of it has changed.
const EMPTY_MS: f64 = 300.0;
const STILL: f32 = 0.002;
/// Fingers start to open up to this long before the reader notices, and may meanwhile be taken for either shape.
const DAWNING_MS: f64 = 200.0;

#[derive(Serialize)]
pub(super) struct PerFrame {
    width: usize,
    height: usize,
    pub times_ms: Vec<f64>,
    /// `None` where nothing is known.
    frames: Vec<Option<Vec<Hand>>>,
}

#[derive(Serialize)]
struct Hand {
    hand: usize,
    #[serde(rename = "box")]
    edges: [f64; 4],
    shapes: Vec<&'static str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    filled: bool,
}

impl PerFrame {
    pub fn new(first: Frame<'_>) -> Self {
        let width = first.picture.width();
        let height = first.picture.height();
        Self { width, height, times_ms: Vec::new(), frames: Vec::new() }
    }

    /// Labels the frames before `until_ms`. The scene has pictures of this `size`, and its hands count from `first_hand`.
    pub fn extend(
        &mut self,
        scene: &Scene,
        size: (usize, usize),
        throws: &[Throw],
        first_hand: usize,
        until_ms: f64,
    ) {
        for &ms in self.times_ms[self.frames.len()..].iter().take_while(|&&ms| ms < until_ms) {
            let under_way = || throws.iter().filter(|throw| (throw.from_ms..throw.until_ms).contains(&ms));
            let sure = under_way().filter(|throw| throw.doubt.is_none());
            let throwing: Vec<_> = sure.filter_map(|throw| Some(place(scene, throw.hand, ms)?.0)).collect();
            let mut hands = Vec::new();
            for hand in 0..scene.tracks.len() {
                let Some((square, confidence, filled)) = place(scene, hand, ms) else { continue };
                let throw = under_way().rfind(|throw| throw.hand == hand);
                let is_sure = throw.is_some_and(|throw| throw.doubt.is_none());
                // A palm's track can share the detections of the hand that is thrown into it.
                let is_shared = !is_sure && throwing.iter().any(|&other| other.is_same_hand(square));
                if (is_sure || confidence > CLEAR) && !is_shared {
                    let edges = square.rect().in_fractions(size.0, size.1).edges();
                    let edges = edges.map(|edge| (f64::from(edge) * 1e4).round() / 1e4);
                    hands.push(Hand { hand: first_hand + hand, edges, shapes: shapes(throw, ms), filled });
                }
            }
            let mut around = scene.frames(ms - EMPTY_MS..ms + EMPTY_MS);
            let is_empty = under_way().next().is_none()
                && around.all(|frame| scene.is_empty[frame] && scene.motion_energy[frame] < STILL);
            self.frames.push((is_empty || !hands.is_empty()).then_some(hands));
        }
    }
}

/// A hand's box at any time, its confidence, and whether it is interpolated.
fn place(scene: &Scene, hand: usize, ms: f64) -> Option<(Square, f32, bool)> {
    let moments = &scene.tracks[hand].moments;
    let frame = scene.times_ms.partition_point(|&time| time <= ms).checked_sub(1)?;
    let moment = moments[frame]?;
    let square = moment.detection.reading.square;
    if scene.times_ms[frame] == ms {
        return Some((square, moment.detection.confidence(), moment.is_filled));
    }
    let next = (*moments.get(frame + 1)?)?.detection;
    let fraction = (ms - scene.times_ms[frame]) / (scene.times_ms[frame + 1] - scene.times_ms[frame]);
    Some((between(square, next.reading.square, fraction as f32), moment.detection.confidence(), true))
}

/// The future labels the past: opening fingers are the shape that they end in.
fn shapes(throw: Option<&Throw>, ms: f64) -> Vec<&'static str> {
    let Some(throw) = throw.filter(|throw| throw.doubt.is_none()) else { return vec!["unknown"] };
    // A hand may close only as it makes its first stroke, and slacken as it leaves.
    let is_shut = throw.landings_ms.first().is_none_or(|&first_ms| ms > first_ms - 200.0);
    match throw.onset_ms.map(|onset_ms| ms - onset_ms) {
        _ if ms > (throw.until_ms - 100.0).min(throw.landed_ms + 1000.0) => vec!["unknown"],
        Some(0.0..) => vec![throw.shape.name()],
        Some(since_ms) if since_ms > -DAWNING_MS => vec![Shape::Rock.name(), throw.shape.name()],
        _ if is_shut => vec![Shape::Rock.name()],
        _ => vec!["unknown"],
    }
}
