//! Which holds are throws, and how sure that is. The hand's own motion and the forecaster each have a say, so a plain
//! wind-up counts even in a venue that the forecaster has never seen. Evidence is in log odds, and adds up.

use roshambot_core::forecaster::{Forecast, Hints};
use roshambot_core::models::Models;
use roshambot_core::rules::Shape;
use roshambot_core::sample::OVERHANG;

use super::hand::Hand;
use super::holds::Hold;
use super::path::Leg;
use super::strokes::strokes;
use super::throw::{Doubt, Standing, Throw};
use super::track::{Moment, Scene};

/// The evidence from which a hold may be a throw, is one, and needs no checking.
const POSSIBLE: f32 = -1.0;
const THROWN: f32 = 0.7;
const SURE: f32 = 2.3;
/// A shape is read over this much of its hold, since hands slacken.
const READ_MS: f64 = 800.0;
/// Two holds that land closer together than this are one throw.
const APART_MS: f64 = 650.0;
/// A stroke of fewer crops than this, with none before it, is the shift of a hand that opens.
const LEAST_LONE_STROKE: f32 = 0.28;
/// How long before the landing fingers usually start to open, and the least for a stroke.
const USUAL_OPENING_MS: f64 = 150.0;
const LEAST_OPENING_MS: f64 = 100.0;
/// What hands do within this time of a throw says whether they are playing or talking.
const CONTEXT_MS: f64 = 4000.0;

/// In order of time.
pub(super) fn throws(scene: &Scene, models: &Models, hints: Hints) -> Vec<Throw> {
    let hands: Vec<_> =
        (0..scene.tracks.len()).map(|number| Hand::new(scene, number, models, hints)).collect();
    let mut weighed: Vec<(f32, Throw)> = Vec::new();
    for hand in &hands {
        let first = weighed.len();
        for hold in hand.holds() {
            let is_before = |(evidence, throw): &&(f32, Throw)| {
                (stands_alone(*evidence, throw) || throw.standing == Standing::LeadIn)
                    && throw.landed_ms + APART_MS < hold.from_ms
            };
            let since_ms = weighed[first..]
                .iter()
                .rfind(is_before)
                .map_or(f64::MIN, |(_, throw)| throw.landed_ms + 250.0);
            weighed.extend(weigh(hand, &hold, since_ms, &hands, hints));
        }
    }
    weighed.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut throws: Vec<Throw> = Vec::new();
    for (evidence, throw) in weighed {
        let is_rival = |better: &&mut Throw| {
            let is_a_beat = !stands_alone(evidence, &throw)
                && (better.from_ms..better.landed_ms).contains(&throw.landed_ms);
            is_a_beat || (better.landed_ms - throw.landed_ms).abs() < APART_MS
        };
        match throws.iter_mut().find(is_rival) {
            Some(better) if evidence > SURE && throw.hand != better.hand && throw.shape != better.shape => {
                better.doubt.get_or_insert(Doubt::TwoHands);
            }
            Some(_) => {}
            None => throws.push(throw),
        }
    }
    throws.sort_by(|a, b| a.landed_ms.total_cmp(&b.landed_ms));
    throws
}

/// Whether a hold is too plain to be a mere beat of a later throw. A wind-up pauses in a fist.
fn stands_alone(evidence: f32, throw: &Throw) -> bool {
    let is_open =
        throw.shape != Shape::Rock && !matches!(throw.doubt, Some(Doubt::Faint | Doubt::UnclearShape));
    evidence > if is_open { THROWN } else { SURE }
}

/// The evidence that `hold` is a throw, unless it plainly is none. Its strokes start after `since_ms`.
fn weigh(
    hand: &Hand<'_>,
    hold: &Hold,
    since_ms: f64,
    hands: &[Hand<'_>],
    hints: Hints,
) -> Option<(f32, Throw)> {
    let frame_ms = hand.scene.frame_ms;
    let mut hold = hold.clone();
    let mut strokes = hold.stroke.map_or(Vec::new(), |last| strokes(&hand.legs, last, since_ms));
    if let (Some(opening), [only]) = (&hold.opening, &strokes[..])
        && only.length < LEAST_LONE_STROKE
    {
        hold.from_ms = hold.from_ms.midpoint(opening.end);
        strokes.clear();
    }
    let (landed_ms, is_landing_clear) = hand.landing(&hold);
    let until_ms = hold.until_ms.max(landed_ms + frame_ms);
    let held_ms = until_ms - landed_ms;
    let read = landed_ms - frame_ms / 2.0..until_ms.min(landed_ms + READ_MS);
    let (shape, clarity) = hand.shape(read.clone())?;
    let margin = hand.mean(read.clone(), |moment| moment.detection.reading.square.margin(hand.scene.area))?;
    let presence = hand.mean(read, |moment| moment.detection.confidence())?;
    let opinion = hand.forecast(landed_ms + 100.0..until_ms.min(landed_ms + 500.0), Forecast::throwing);

    let latest_ms = landed_ms - if strokes.is_empty() { frame_ms } else { LEAST_OPENING_MS };
    let onset_ms = hold.opening.as_ref().map_or(landed_ms - USUAL_OPENING_MS, |opening| opening.start);
    let onset_ms = onset_ms.min(latest_ms).max(hand.scene.times_ms[0]);
    let from_ms = strokes.first().map_or(onset_ms, |first| hand.lift_before(first)).min(onset_ms);
    let context = [from_ms - CONTEXT_MS..from_ms, landed_ms + 300.0..landed_ms + CONTEXT_MS];
    let gesturing_ms: f64 = hands.iter().flat_map(|any| context.clone().map(|ms| any.gesturing_ms(ms))).sum();

    // With a tilted camera, the top of a stroke looks like its bottom until the throw follows.
    let is_teasing =
        opinion < 0.5 && hand.forecast(until_ms + 400.0..until_ms + 800.0, Forecast::throwing) > 0.5;
    // The forecaster's "no" counts for more, the better it saw the hand.
    let sight = hand.mean(from_ms..landed_ms + 300.0, |moment| moment.detection.confidence()).unwrap_or(0.0);
    let evidence = 0.7 * log_odds(opinion).clamp(-2.0 - 5.0 * sight, 4.0)
        + if is_teasing { 0.0 } else { pumping(hand, &strokes, shape, held_ms) }
        + (2.0 * (held_ms as f32 / 500.0).ln()).min(1.3)
        + 4.0 * (presence - 0.6).min(0.0)
        + 2.0 * (clarity - 0.8).min(0.0)
        - ((gesturing_ms as f32 - 300.0) / 400.0).clamp(0.0, 3.0);
    let is_lead_in = hints.lead_in && shape == Shape::Rock && opinion < 0.5 && goes_on(hand, &hold);
    let standing = match evidence {
        _ if is_lead_in && !strokes.is_empty() => Standing::LeadIn,
        THROWN.. => Standing::Thrown,
        POSSIBLE.. => Standing::Possible,
        _ => return None,
    };
    let doubts = [
        (presence < 0.4 && evidence < 2.0 * SURE, Doubt::Faint),
        (margin < OVERHANG, Doubt::CutOff),
        (clarity < 0.8, Doubt::UnclearShape),
        (evidence < SURE && held_ms < 400.0, Doubt::BriefHold),
        (evidence < SURE, Doubt::Gesture),
        (!is_landing_clear, Doubt::UnclearLanding),
    ];
    let mut landings_ms: Vec<_> = strokes.iter().map(|stroke| stroke.landed_ms.min(landed_ms)).collect();
    if let Some(last) = landings_ms.last_mut() {
        *last = landed_ms;
    }
    let throw = Throw {
        standing,
        doubt: doubts.into_iter().find_map(|(applies, doubt)| applies.then_some(doubt)),
        hand: hand.number,
        shape,
        from_ms,
        landings_ms,
        onset_ms: (shape != Shape::Rock).then_some(onset_ms),
        landed_ms,
        until_ms,
    };
    Some((evidence, throw))
}

/// The evidence of the strokes: a fist that keeps a beat, and then breaks it.
fn pumping(hand: &Hand<'_>, strokes: &[Leg], shape: Shape, held_ms: f64) -> f32 {
    let [first, .., last] = strokes else { return 0.0 };
    let shut = 1.0 - hand.mean(first.from_ms..last.from_ms - 100.0, Moment::openness).unwrap_or(1.0);
    let beat_ms = (last.landed_ms - first.landed_ms) / (strokes.len() - 1) as f64;
    let breaks = match shape {
        // A fist also stops at the top of a teased stroke, and between two beats.
        Shape::Rock if last.heading.y < -0.3 => 0.0,
        Shape::Rock => ramp((held_ms / beat_ms) as f32, 0.4, 0.9),
        _ => 1.0,
    };
    breaks * ramp(shut, 0.3, 0.7) * if strokes.len() == 2 { 1.5 } else { 3.5 }
}

/// Whether the hand soon strokes again.
fn goes_on(hand: &Hand<'_>, hold: &Hold) -> bool {
    let soon = hand.legs.iter().filter(|leg| (hold.from_ms..hold.from_ms + 2000.0).contains(&leg.from_ms));
    let is_like =
        |leg: &Leg, last: Leg| leg.vigour() > 0.5 * last.vigour() && leg.heading.dot(last.heading) > 0.5;
    hold.stroke.is_some_and(|last| soon.into_iter().any(|leg| is_like(leg, last)))
}

/// 0 up to `low`, and 1 from `high`.
fn ramp(value: f32, low: f32, high: f32) -> f32 {
    ((value - low) / (high - low)).clamp(0.0, 1.0)
}

fn log_odds(probability: f32) -> f32 {
    let probability = probability.clamp(1e-4, 1.0 - 1e-4);
    (probability / (1.0 - probability)).ln()
}
