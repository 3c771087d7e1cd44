//! The wind-up before a hold, found backward from its last stroke.

use super::path::Leg;

/// An earlier stroke heads within about 70 degrees of the one after it, and has this fraction of the last one's vigour.
const ALIGNED: f32 = 0.35;
const ALIKE: f32 = 0.3;
/// The longest time from one landing to the next, and to the last, which may be teased.
const LONGEST_BEAT_MS: f64 = 1400.0;
const LONGEST_LAST_BEAT_MS: f64 = 2000.0;
const SHORTEST_BEAT_MS: f64 = 200.0;
/// Earlier beats differ from each other by less than this factor.
const UNEVEN: f64 = 1.6;

/// The strokes that end in `last` and start after `since_ms`, in order.
pub(super) fn strokes(legs: &[Leg], last: Leg, since_ms: f64) -> Vec<Leg> {
    let mut strokes = vec![last];
    let mut heading = last.heading;
    let mut beat_ms = None;
    for leg in legs.iter().rev().filter(|leg| (since_ms..last.from_ms).contains(&leg.from_ms)) {
        let gap_ms = strokes[strokes.len() - 1].landed_ms - leg.landed_ms;
        let longest_ms = if strokes.len() == 1 { LONGEST_LAST_BEAT_MS } else { LONGEST_BEAT_MS };
        if gap_ms > beat_ms.map_or(longest_ms, |beat_ms: f64| UNEVEN * beat_ms) {
            break;
        }
        let is_alike = leg.heading.dot(heading) > ALIGNED && leg.vigour() > ALIKE * last.vigour();
        if is_alike && gap_ms > SHORTEST_BEAT_MS {
            beat_ms = (strokes.len() > 1).then_some(gap_ms);
            heading = leg.heading;
            strokes.push(*leg);
        }
    }
    strokes.reverse();
    strokes
}
