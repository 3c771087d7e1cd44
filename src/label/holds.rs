//! Where a hand stops and keeps its shape: after a last stroke, or after its fingers have opened.

use std::ops::Range;

use super::path::{Leg, crossing};
use super::track::{Moment, Scene, Track};

/// A shorter stop is a beat of a wind-up, or a gesture in passing.
const SHORTEST_MS: f64 = 200.0;
/// A leg with less than this fraction of a stroke's vigour is its rebound, or drift.
const REBOUND: f32 = 0.5;
/// No hold outlasts a leg of this vigour, however its stroke came down; and any hold outlasts a weaker one than that.
const DEPARTURE: f32 = 2.5;
const DRIFT: f32 = 0.25;
/// A change between a fist and an open hand must last about this long, if it is clear.
const SWITCH_MS: f32 = 110.0;
/// Fingers open from this long before their stroke lands, until this long after.
const OPENS_EARLY_MS: f64 = 750.0;
const OPENS_LATE_MS: f64 = 160.0;

#[derive(Clone, Debug)]
pub(super) struct Hold {
    /// The leg that brought the hand here.
    pub stroke: Option<Leg>,
    /// If it opened from a fist: from when the fingers start until they are straight.
    pub opening: Option<Range<f64>>,
    pub from_ms: f64,
    pub until_ms: f64,
}

/// In order of time.
pub(super) fn holds(scene: &Scene, track: &Track, legs: &[Leg]) -> Vec<Hold> {
    let spells = spells(scene, track);
    let until = |from_ms: f64, vigour: f32, spell: &Spell| {
        let least = (REBOUND * vigour).clamp(DRIFT, DEPARTURE);
        let leaves = legs.iter().find(|leg| leg.landed_ms > from_ms + 1.0 && leg.vigour() > least);
        leaves.map_or(f64::MAX, |leg| leg.from_ms + scene.frame_ms).min(spell.ms.end)
    };
    let mut holds = Vec::new();
    for spell in &spells {
        let mut last: Option<Hold> = None;
        let opening = spell.opened.then(|| opening(scene, track, spell));
        for &leg in legs {
            let is_timely = match spell.opened {
                true => (-OPENS_LATE_MS..OPENS_EARLY_MS).contains(&(leg.landed_ms - spell.ms.start)),
                false => spell.ms.contains(&(leg.landed_ms + OPENS_LATE_MS)),
            };
            let until_ms = until(leg.landed_ms, leg.vigour(), spell);
            let is_free = last.as_ref().is_none_or(|hold| leg.landed_ms > hold.until_ms && !spell.opened);
            if is_timely && is_free && until_ms - leg.landed_ms >= SHORTEST_MS {
                let hold =
                    Hold { stroke: Some(leg), opening: opening.clone(), from_ms: leg.landed_ms, until_ms };
                holds.push(last.insert(hold).clone());
            }
        }
        if let Some(opening) = opening.filter(|_| last.is_none()) {
            let from_ms = opening.end;
            let until_ms = until(from_ms + SHORTEST_MS, 1.5, spell);
            if until_ms - from_ms >= SHORTEST_MS {
                holds.push(Hold { stroke: None, opening: Some(opening), from_ms, until_ms });
            }
        }
    }
    holds
}

/// A time in which a hand stays in sight, and either shut or open.
struct Spell {
    frames: Range<usize>,
    ms: Range<f64>,
    /// Whether it is open, and was shut just before.
    opened: bool,
}

/// The likeliest sequence of shut and open, by Viterbi's algorithm.
fn spells(scene: &Scene, track: &Track) -> Vec<Spell> {
    let switch = SWITCH_MS / scene.frame_ms as f32;
    let mut costs = [0.0_f32; 2];
    let mut came_from = Vec::new();
    for moment in &track.moments {
        let openness = moment.map_or(0.0, |moment| moment.weight() * (2.0 * moment.openness() - 1.0));
        let from =
            [0, 1].map(|state| if costs[state] <= costs[1 - state] + switch { state } else { 1 - state });
        let step = |state: usize| if from[state] == state { 0.0 } else { switch };
        costs = [0, 1].map(|state| costs[from[state]] + step(state) + [openness, -openness][state]);
        came_from.push(from);
    }
    let mut state = usize::from(costs[1] < costs[0]);
    let mut states = vec![None; came_from.len()];
    for (frame, from) in came_from.iter().enumerate().rev() {
        states[frame] = track.moments[frame].map(|_| state == 1);
        state = from[state];
    }
    let mut spells = Vec::new();
    let mut start = 0;
    for run in states.chunk_by(|a, b| a == b) {
        let frames = start..start + run.len();
        if let Some(is_open) = run[0] {
            let ms = scene.times_ms[start]..scene.times_ms[frames.end - 1] + scene.frame_ms;
            let opened = is_open && start > 0 && states[start - 1] == Some(false);
            spells.push(Spell { frames, ms, opened });
        }
        start += run.len();
    }
    spells
}

/// From when the fingers leave the fist until they are straight.
fn opening(scene: &Scene, track: &Track, spell: &Spell) -> Range<f64> {
    const SPAN_MS: f64 = 450.0;
    let straightness = |moment: Moment| moment.detection.reading.fingers[..2].iter().sum::<f32>();
    let course = |frames: &mut dyn Iterator<Item = usize>| -> Vec<(f64, f32)> {
        let seen =
            frames.filter_map(|frame| Some((scene.times_ms[frame], straightness(track.moments[frame]?))));
        seen.take_while(|(ms, _)| (ms - spell.ms.start).abs() < SPAN_MS).collect()
    };
    let after = course(&mut (spell.frames.start - 1..spell.frames.end));
    let before = course(&mut (0..=spell.frames.start).rev());
    let straight = after.iter().map(|&(_, value)| value).fold(0.0, f32::max);
    let curled = before.iter().map(|&(_, value)| value).fold(straight, f32::min);
    let curling: Vec<_> = before.iter().map(|&(ms, value)| (ms, straight - value)).collect();
    let travel = straight - curled;
    crossing(&curling, 0.8 * travel)..crossing(&after, curled + 0.9 * travel)
}
