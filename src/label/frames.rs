//! The trainer's `frames`: the hands in every frame, and what each may fairly be called.

use serde::Serialize;

use roshambot_core::frame::Frame;
use roshambot_core::geometry::Square;
use roshambot_core::rules::Shape;

use super::follow::between;
use super::throw::Throw;
use super::track::{Moment, Scene};

const UNKNOWN: &str = "unknown";
/// Any hand but a sure thrower's needs this confidence, and this much change within this time. Furniture has none.
const CLEAR: f32 = 0.8;
const MOVED: f32 = 0.5;
const MOVED_MS: f64 = 1500.0;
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
            let label = |(hand, place, shapes): (usize, Place, _)| {
                let edges = place.square.rect().in_fractions(size.0, size.1).edges();
                let edges = edges.map(|edge| (f64::from(edge) * 1e4).round() / 1e4);
                Hand { hand: first_hand + hand, edges, shapes, filled: place.is_filled }
            };
            self.frames.push(hands(scene, throws, ms).map(|hands| hands.into_iter().map(label).collect()));
        }
    }
}

/// The hands at a time, with their numbers and shapes. `None` if they are not known.
fn hands(scene: &Scene, throws: &[Throw], ms: f64) -> Option<Vec<(usize, Place, Vec<&'static str>)>> {
    let throw = throws.iter().rfind(|throw| (throw.from_ms..throw.until_ms).contains(&ms));
    let mut hands = Vec::new();
    if let Some(throw) = throw.filter(|throw| throw.doubt.is_none()) {
        hands.push((throw.hand, place(scene, throw.hand, ms)?, shapes(throw, ms)));
    }
    for (hand, track) in scene.tracks.iter().enumerate() {
        let Some(place) = place(scene, hand, ms) else { continue };
        let mut around = track.moments[scene.frames(ms - MOVED_MS..ms + MOVED_MS)].iter().flatten();
        // A palm's track can share the detections of the hand that is thrown into it.
        let is_new = hands.iter().all(|(_, other, _)| !other.square.is_same_hand(place.square));
        if is_new && place.confidence > CLEAR && around.any(|moment| moment.change > MOVED) {
            hands.push((hand, place, vec![UNKNOWN]));
        }
    }
    let mut around = scene.frames(ms - EMPTY_MS..ms + EMPTY_MS);
    let is_empty =
        throw.is_none() && around.all(|frame| scene.is_empty[frame] && scene.motion_energy[frame] < STILL);
    (is_empty || !hands.is_empty()).then_some(hands)
}

struct Place {
    square: Square,
    confidence: f32,
    /// Whether it is interpolated.
    is_filled: bool,
}

/// A hand's place at any time. An interpolated one counts only if the reader saw a hand there.
fn place(scene: &Scene, hand: usize, ms: f64) -> Option<Place> {
    let moment = |frame: usize| {
        (*scene.tracks[hand].moments.get(frame)?)
            .filter(|one| !one.is_filled || one.detection.reading.is_hand())
    };
    let frame = scene.times_ms.partition_point(|&time| time <= ms).checked_sub(1)?;
    let Moment { detection, is_filled, .. } = moment(frame)?;
    let place = Place { square: detection.reading.square, confidence: detection.confidence(), is_filled };
    if scene.times_ms[frame] == ms {
        return Some(place);
    }
    let next = moment(frame + 1)?.detection.reading.square;
    let fraction = (ms - scene.times_ms[frame]) / (scene.times_ms[frame + 1] - scene.times_ms[frame]);
    Some(Place { square: between(place.square, next, fraction as f32), is_filled: true, ..place })
}

/// The future labels the past: opening fingers are the shape that they end in.
fn shapes(throw: &Throw, ms: f64) -> Vec<&'static str> {
    // A hand may close only as it makes its first stroke, and slacken as it leaves.
    let is_shut = throw.landings_ms.first().is_none_or(|&first_ms| ms > first_ms - 200.0);
    match throw.onset_ms.map(|onset_ms| ms - onset_ms) {
        _ if ms > (throw.until_ms - 100.0).min(throw.landed_ms + 1000.0) => vec![UNKNOWN],
        Some(0.0..) => vec![throw.shape.name()],
        Some(since_ms) if since_ms > -DAWNING_MS => vec![Shape::Rock.name(), throw.shape.name()],
        _ if is_shut => vec![Shape::Rock.name()],
        _ => vec![UNKNOWN],
    }
}
