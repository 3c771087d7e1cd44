//! A track as motion, cut into legs: the stretches in which the hand goes one way.

use roshambot_core::geometry::Point;

use super::track::{Scene, Track};

/// The most crops that a hand can have moved for each unit of its change. A still hand's box jitters, but not its pixels.
const TRAVEL_PER_CHANGE: f32 = 0.45;
/// From this change on, it may have moved any distance.
const SATURATED: f32 = 0.5;
/// A hand that appears with this much change came in at speed, and is taken to have come this many crops.
const ENTERING: f32 = 0.25;
const ENTRY: f32 = 0.35;
const SMOOTHING_MS: f64 = 28.0;
/// A leg lasts while the hand keeps this fraction of its top speed.
const MOVING: f32 = 0.1;
/// Anything slower, in crops a second, or shorter, in crops, is tremor.
const SLOWEST: f32 = 0.3;
const SHORTEST: f32 = 0.06;

#[derive(Clone, Copy, Debug)]
pub(super) struct Leg {
    pub from_ms: f64,
    /// When the hand has come to rest, or turns.
    pub landed_ms: f64,
    /// A unit vector.
    pub heading: Point,
    /// In crops.
    pub length: f32,
    /// In crops a second.
    pub top_speed: f32,
}

impl Leg {
    /// Grows with both length and speed.
    pub fn vigour(&self) -> f32 {
        (self.length * self.top_speed).sqrt()
    }
}

/// In order of time.
pub(super) fn legs(scene: &Scene, track: &Track) -> Vec<Leg> {
    let steps = steps(track);
    let velocities = velocities(scene, &steps);
    let mut fastest_first: Vec<_> =
        (0..steps.len()).filter(|&at| velocities[at].length() > SLOWEST).collect();
    fastest_first.sort_by(|&a, &b| velocities[b].length().total_cmp(&velocities[a].length()));
    let mut is_taken: Vec<_> = track.moments.iter().map(Option::is_none).collect();
    let mut legs = Vec::new();
    for peak in fastest_first {
        if is_taken[peak] {
            continue;
        }
        let top_speed = velocities[peak].length();
        let heading = velocities[peak] * top_speed.recip();
        let belongs = |&at: &usize| !is_taken[at] && velocities[at].dot(heading) > MOVING * top_speed;
        let first = (0..=peak).rev().take_while(belongs).last().unwrap_or(peak);
        let last = (peak..steps.len()).take_while(belongs).last().unwrap_or(peak);
        is_taken[first..=last].fill(true);
        let mut course = vec![(scene.times_ms[first] - scene.frame_ms, 0.0)];
        for at in first..=last {
            course.push((scene.times_ms[at], course[at - first].1 + steps[at].dot(heading)));
        }
        let length = course.iter().map(|&(_, gone)| gone).fold(0.0, f32::max);
        if length > SHORTEST {
            legs.push(Leg {
                from_ms: course[0].0,
                landed_ms: landing(&course, length),
                heading,
                length,
                top_speed,
            });
        }
    }
    legs.sort_by(|a, b| a.from_ms.total_cmp(&b.from_ms));
    legs
}

/// The last inch is lost in jitter, so the landing is extrapolated from how the hand brakes.
fn landing(course: &[(f64, f32)], length: f32) -> f64 {
    let braking = crossing(course, 0.75 * length);
    let nearly = crossing(course, 0.95 * length);
    nearly + 0.6 * (nearly - braking)
}

/// When a rising value first reaches `level`.
pub(super) fn crossing(course: &[(f64, f32)], level: f32) -> f64 {
    match course.iter().position(|&(_, value)| value >= level) {
        Some(0) => course[0].0,
        Some(at) => {
            let (before_ms, before) = course[at - 1];
            let (after_ms, after) = course[at];
            before_ms + (after_ms - before_ms) * f64::from((level - before) / (after - before))
        }
        None => course.last().map_or(0.0, |&(ms, _)| ms),
    }
}

/// How far the hand has moved into each frame, in crops.
fn steps(track: &Track) -> Vec<Point> {
    let moment = |at: usize| *track.moments.get(at)?;
    let step = |at: usize| {
        let now = moment(at)?;
        let crop = now.detection.crop;
        let Some(before) = at.checked_sub(1).and_then(moment) else {
            let onward = moment(at + 1)?.detection.crop.centre - crop.centre;
            return (now.change > ENTERING).then(|| onward * (ENTRY / onward.length().max(1e-3)));
        };
        let earlier = before.detection.crop;
        let step = (crop.centre - earlier.centre) * crop.side.midpoint(earlier.side).recip();
        let limit = if now.change < SATURATED { TRAVEL_PER_CHANGE * now.change } else { f32::MAX };
        Some(step * (limit / step.length().max(1e-6)).min(1.0))
    };
    (0..track.moments.len()).map(|at| step(at).unwrap_or_default()).collect()
}

/// Smoothed, in crops a second.
fn velocities(scene: &Scene, steps: &[Point]) -> Vec<Point> {
    let velocity = |at: usize| {
        let mut travel = Point::default();
        let mut span_ms = 0.0;
        for (near, &step) in steps.iter().enumerate().take(at + 3).skip(at.saturating_sub(2)) {
            let away = (scene.times_ms[near] - scene.times_ms[at]) / SMOOTHING_MS;
            let weight = (-0.5 * away * away).exp();
            let before_ms = near.checked_sub(1).map(|before| scene.times_ms[before]);
            travel = travel + step * weight as f32;
            span_ms += weight * before_ms.map_or(scene.frame_ms, |ms| scene.times_ms[near] - ms);
        }
        travel * (1000.0 / span_ms.max(1.0)) as f32
    };
    (0..steps.len()).map(velocity).collect()
}
