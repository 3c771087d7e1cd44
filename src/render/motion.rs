//! An arm's posture over time, built from eased moves. Times are in milliseconds.

use std::f64::consts::TAU;

use super::dice::mix;

/// How an arm and its hand are held.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Posture {
    /// How far the fist has travelled up its arc about the elbow, in hand lengths.
    pub lift: f32,
    /// The wrist's bend towards the thumb, in radians.
    pub cock: f32,
    /// The forearm's turn towards palm down, in radians, on top of the person's habit.
    pub roll: f32,
    /// Thumb first; 0 is straight and 1 is curled into the fist.
    pub curls: [f32; 5],
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Ease {
    /// Speeds up and slows down evenly.
    Smooth,
    /// Speeds up for most of the way, then brakes hard.
    Strike,
}

impl Ease {
    fn share(self, time: f32) -> f32 {
        const BRAKES_AT: f32 = 0.78;
        match self {
            Self::Smooth => time * time * (3.0 - 2.0 * time),
            Self::Strike if time < BRAKES_AT => time * time / BRAKES_AT,
            Self::Strike => 1.0 - (1.0 - time).powi(2) / (1.0 - BRAKES_AT),
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Move {
    start: f64,
    length: f64,
    from: f32,
    to: f32,
    ease: Ease,
}

/// One value over time.
#[derive(Clone, Debug, Default)]
pub(super) struct Track {
    first: f32,
    moves: Vec<Move>,
}

impl Track {
    pub fn new(first: f32) -> Self {
        Self { first, moves: Vec::new() }
    }

    /// Adds a move that starts no earlier than the last one did, and cuts that one short if need be.
    pub fn go(&mut self, start: f64, length: f64, to: f32, ease: Ease) {
        self.moves.push(Move { start, length, from: self.at(start), to, ease });
    }

    pub fn at(&self, time: f64) -> f32 {
        let started = &self.moves[..self.moves.partition_point(|step| step.start <= time)];
        started.last().map_or(self.first, |step| {
            mix(step.from, step.to, step.ease.share(((time - step.start) / step.length).min(1.0) as f32))
        })
    }
}

#[derive(Clone, Debug)]
pub(super) struct Motion {
    pub lift: Track,
    pub roll: Track,
    pub curls: [Track; 5],
    /// The lifts that a camera should keep in view.
    pub range: [f32; 2],
}

impl Motion {
    /// A hand held still at the bottom of `range`.
    pub fn new(curls: [f32; 5], range: [f32; 2]) -> Self {
        Self { lift: Track::new(range[0]), roll: Track::default(), curls: curls.map(Track::new), range }
    }

    pub fn at(&self, time: f64) -> Posture {
        /// The hand trails the forearm by this long, so the wrist gives in each stroke.
        const TRAIL: f64 = 35.0;
        // Nobody holds a hand quite still. The periods share no beat.
        let sway = |period: f64| (time * TAU / period).sin() as f32;
        let (lift, earlier) = (self.lift.at(time), self.lift.at(time - TRAIL));
        Posture {
            lift: lift + 0.012 * sway(1370.0) + 0.003 * sway(173.0),
            cock: 0.1 * (earlier - self.range[0]) + 0.2 * (earlier - lift) - 0.08,
            roll: self.roll.at(time) + 0.03 * sway(2110.0),
            curls: self.curls.each_ref().map(|curl| curl.at(time)),
        }
    }
}
