//! Which holds are throws, of what, and how sure that is. The hand's own motion and the forecaster each have a say, so
//! a plain wind-up counts even in a venue that the forecaster has never seen.

use std::ops::Range;

use roshambot_core::forecaster::{Forecast, Hints};
use roshambot_core::models::Models;
use roshambot_core::rules::{Seen, Shape};

use super::holds::{Hold, holds};
use super::opinion::forecasts;
use super::path::{Leg, legs};
use super::strokes::strokes;
use super::throw::{Doubt, Standing, Throw};
use super::track::{Scene, Track};

/// The evidence, in log odds, from which a hold may be a throw, is one, and needs no checking.
const POSSIBLE: f32 = -1.0;
const THROWN: f32 = 1.0;
const SURE: f32 = 2.5;
/// A shape is read over this much of its hold, since hands slacken.
const READ_MS: f64 = 800.0;
/// Two holds that land closer together than this are one throw.
const APART_MS: f64 = 650.0;
/// A stroke of fewer crops than this, with none before it, is the shift of a hand that opens.
const LEAST_LONE_STROKE: f32 = 0.28;
/// How long before they are straight fingers usually start, for an opening that was not seen.
const USUAL_OPENING_MS: f64 = 150.0;

/// One hand, with all that has been worked out about it.
struct Hand<'a> {
    number: usize,
    scene: &'a Scene,
    track: &'a Track,
    legs: Vec<Leg>,
    forecasts: Vec<Forecast>,
    lead_in: bool,
}

/// In order of time.
pub(super) fn throws(scene: &Scene, models: &Models, hints: Hints) -> Vec<Throw> {
    let mut weighed = Vec::new();
    for (number, track) in scene.tracks.iter().enumerate() {
        let legs = legs(scene, track);
        let forecasts = forecasts(scene, number, models, hints);
        let hand = Hand { number, scene, track, legs, forecasts, lead_in: hints.lead_in };
        let mut since_ms = f64::MIN;
        for hold in holds(scene, track, &hand.legs) {
            let Some((evidence, throw)) = hand.weigh(&hold, since_ms) else { continue };
            if throw.standing != Standing::Possible {
                since_ms = throw.until_ms.min(throw.landed_ms + 400.0) - 100.0;
            }
            weighed.push((evidence, throw));
        }
    }
    weighed.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut throws: Vec<Throw> = Vec::new();
    for (_, throw) in weighed {
        let is_rival = |other: &&mut Throw| {
            let is_a_beat = (other.from_ms..other.landed_ms).contains(&throw.landed_ms);
            (other.landed_ms - throw.landed_ms).abs() < APART_MS
                || is_a_beat && throw.standing == Standing::Possible
        };
        match throws.iter_mut().find(is_rival) {
            Some(better)
                if throw.doubt.is_none() && throw.hand != better.hand && throw.shape != better.shape =>
            {
                better.doubt.get_or_insert(Doubt::TwoHands);
            }
            Some(_) => {}
            None => throws.push(throw),
        }
    }
    throws.sort_by(|a, b| a.landed_ms.total_cmp(&b.landed_ms));
    throws
}

impl Hand<'_> {
    /// The evidence that `hold` is a throw, unless it plainly is none. Its strokes start after `since_ms`.
    fn weigh(&self, hold: &Hold, since_ms: f64) -> Option<(f32, Throw)> {
        let mut strokes = hold.stroke.map_or(Vec::new(), |last| strokes(&self.legs, last, since_ms));
        if hold.opening.is_some() && matches!(&strokes[..], [only] if only.length < LEAST_LONE_STROKE) {
            strokes.clear();
        }
        let (landed_ms, is_landing_clear) = self.landing(hold);
        let until_ms = hold.until_ms.max(landed_ms + self.scene.frame_ms);
        let held =
            self.scene.frames(landed_ms - self.scene.frame_ms / 2.0..until_ms.min(landed_ms + READ_MS));
        let presence = self.track.mean(held.clone(), |moment| moment.detection.confidence())?;
        let (shape, clarity) = self.shape(held)?;
        let opinion = self.opinion(landed_ms + 100.0..until_ms.min(landed_ms + 500.0));
        let held_ms = until_ms - landed_ms;
        let pumping = self.pumping(&strokes, shape, held_ms);
        let goes_on = self.legs.iter().any(|leg| {
            leg.from_ms > landed_ms
                && leg.from_ms < landed_ms + 1500.0
                && hold.stroke.is_some_and(|last| leg.vigour() > 0.5 * last.vigour())
        });
        let is_lead_in = self.lead_in && shape == Shape::Rock && opinion < 0.5 && goes_on;
        let evidence = 0.7 * log_odds(opinion).clamp(-3.0, 4.0)
            + pumping
            + (2.0 * (held_ms as f32 / 500.0).ln()).min(0.5)
            + 4.0 * (presence - 0.6).min(0.0);
        let doubts = [
            (presence < 0.4, Doubt::Faint),
            (clarity < 0.8, Doubt::UnclearShape),
            (evidence < SURE && held_ms < 400.0, Doubt::BriefHold),
            (evidence < SURE, Doubt::Gesture),
            (!is_landing_clear, Doubt::UnclearLanding),
        ];
        let standing = match evidence {
            POSSIBLE.. if is_lead_in => Standing::LeadIn,
            THROWN.. => Standing::Thrown,
            POSSIBLE.. => Standing::Possible,
            _ => return None,
        };
        let onset_ms = hold.opening.as_ref().map_or(landed_ms - USUAL_OPENING_MS, |opening| opening.start);
        let onset_ms = onset_ms.min(landed_ms - self.scene.frame_ms).max(self.scene.times_ms[0]);
        let mut landings_ms: Vec<_> = strokes.iter().map(|stroke| stroke.landed_ms).collect();
        if let Some(last) = landings_ms.last_mut() {
            *last = landed_ms;
        }
        let throw = Throw {
            standing,
            doubt: doubts.into_iter().find_map(|(applies, doubt)| applies.then_some(doubt)),
            hand: self.number,
            shape,
            from_ms: strokes.first().map_or(onset_ms, |first| self.lift_before(first)).min(onset_ms),
            landings_ms,
            onset_ms: (shape != Shape::Rock).then_some(onset_ms),
            landed_ms,
            until_ms,
        };
        Some((evidence, throw))
    }

    /// When the hold began, and whether motion and forecaster agree on that.
    fn landing(&self, hold: &Hold) -> (f64, bool) {
        /// Only a frame that was exposed after the landing shows it.
        const EXPOSURE_MS: f64 = 25.0;
        const AGREED_MS: f64 = 60.0;
        let mut total_ms = 0.0;
        let mut total = 0.0;
        for frame in self.scene.frames(hold.from_ms - 300.0..hold.until_ms.min(hold.from_ms + 700.0)) {
            let forecast = self.forecasts[frame];
            // Those from just afterwards know best.
            let weight =
                f64::from(forecast.throwing() * (-(forecast.landing_in_ms / 130.0 + 0.5).powi(2)).exp());
            total_ms += weight * (self.scene.times_ms[frame] + f64::from(forecast.landing_in_ms));
            total += weight;
        }
        let (ms, is_clear) = if total * self.scene.frame_ms < 70.0 {
            (hold.from_ms, true)
        } else {
            let forecast_ms = total_ms / total + EXPOSURE_MS;
            let apart_ms = hold.from_ms - forecast_ms;
            (forecast_ms + apart_ms.clamp(-AGREED_MS, AGREED_MS) / 2.0, apart_ms.abs() < 4.0 * AGREED_MS)
        };
        let times_ms = &self.scene.times_ms;
        (ms.clamp(times_ms[0], times_ms[times_ms.len() - 1]), is_clear)
    }

    /// The shape in these frames, and its probability.
    fn shape(&self, held: Range<usize>) -> Option<(Shape, f32)> {
        let read =
            |seen: Seen| self.track.mean(held.clone(), |moment| moment.detection.reading.given_hand(seen));
        let forecasts = &self.forecasts[held.clone()];
        let mut odds = [0.0; 3];
        for shape in Shape::ALL {
            let forecast: f32 = forecasts.iter().map(|forecast| forecast.probability(shape)).sum();
            odds[shape as usize] = (read(shape.into())? + 0.01) * (forecast / forecasts.len() as f32 + 0.1);
        }
        let shape = Shape::ALL.into_iter().max_by(|&a, &b| odds[a as usize].total_cmp(&odds[b as usize]))?;
        let clarity = odds[shape as usize] / odds.iter().sum::<f32>();
        Some((shape, clarity.min(0.4 + read(shape.into())?)))
    }

    /// The forecaster's mean probability of a throw in this time.
    fn opinion(&self, ms: Range<f64>) -> f32 {
        let forecasts = &self.forecasts[self.scene.frames(ms)];
        forecasts.iter().map(Forecast::throwing).sum::<f32>() / forecasts.len().max(1) as f32
    }

    /// The evidence of the strokes: a fist that keeps a beat, and then breaks it.
    fn pumping(&self, strokes: &[Leg], shape: Shape, held_ms: f64) -> f32 {
        let [first, .., last] = strokes else { return 0.0 };
        let wind_up = self.scene.frames(first.from_ms..last.from_ms - 100.0);
        let shut = 1.0 - self.track.mean(wind_up, |moment| moment.openness()).unwrap_or(1.0);
        let beat_ms = (last.landed_ms - first.landed_ms) / (strokes.len() - 1) as f64;
        // A fist also stops between two beats, and at the top of a teased stroke.
        let stops = (held_ms / beat_ms - 0.4).clamp(0.0, 0.5) as f32 / 0.5;
        let ends = if shape != Shape::Rock {
            1.0
        } else if last.heading.y < -0.3 {
            0.0
        } else {
            stops
        };
        let beats = if strokes.len() == 2 { 1.5 } else { 3.5 };
        beats * ends * ((shut - 0.3) / 0.4).clamp(0.0, 1.0)
    }

    /// When the hand started to rise for a stroke.
    fn lift_before(&self, stroke: &Leg) -> f64 {
        let before = self.legs.iter().rfind(|leg| leg.from_ms < stroke.from_ms);
        let lift = before
            .filter(|leg| leg.heading.dot(stroke.heading) < 0.0 && stroke.from_ms - leg.landed_ms < 400.0);
        lift.unwrap_or(stroke).from_ms.max(self.scene.times_ms[0])
    }
}

fn log_odds(probability: f32) -> f32 {
    let probability = probability.clamp(1e-4, 1.0 - 1e-4);
    (probability / (1.0 - probability)).ln()
}
