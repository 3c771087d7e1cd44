//! An arm's posture over time, built from eased moves. Times are in milliseconds.

use std::f64::consts::TAU;

use crate::random::mix;
use crate::space::{Point, point};

/// How an arm and its hand are held.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Posture {
    /// How far the fist has travelled up its arc about the elbow, in hand lengths.
    pub lift: f32,
    /// The wrist's bend towards the thumb, in radians.
    pub cock: f32,
    /// The forearm's turn towards palm down, in radians, on top of the person's habit.
    pub roll: f32,
    /// The forearm's swing across the body, in radians.
    pub turn: f32,
    /// How far the elbow is from its place, in hand lengths: forwards, up and outwards.
    pub shift: Point,
    /// How far the whole person has moved, in the same way.
    pub lean: Point,
    /// Thumb first; 0 is straight and 1 is curled into the fist.
    pub curls: [f32; 5],
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Ease {
    /// Speeds up and slows down evenly.
    Smooth,
    /// Speeds up for most of the way, then brakes hard.
    Strike,
    /// Speeds up until this fraction of the time, then brakes.
    BrakeAt(f32),
}

impl Ease {
    fn fraction(self, time: f32) -> f32 {
        match self {
            Self::Smooth => time * time * (3.0 - 2.0 * time),
            Self::Strike => Self::BrakeAt(0.78).fraction(time),
            Self::BrakeAt(turn) if time < turn => time * time / turn,
            Self::BrakeAt(turn) => 1.0 - (1.0 - time).powi(2) / (1.0 - turn),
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
pub(crate) struct Curve {
    first: f32,
    moves: Vec<Move>,
}

impl Curve {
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
            mix(step.from, step.to, step.ease.fraction(((time - step.start) / step.length).min(1.0) as f32))
        })
    }
}

/// Which joints make a stroke: what each adds for one hand length of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Manner {
    /// The lift, the forearm's roll and the elbow's place at which strokes land.
    pub base: f32,
    pub roll: f32,
    pub home: Point,
    pub elbow: f32,
    pub wrist: f32,
    pub turn: f32,
    pub shift: Point,
}

impl Manner {
    pub const ELBOW: Self = Self {
        base: 0.0,
        roll: 0.0,
        home: point(0.0, 0.0, 0.0),
        elbow: 1.0,
        wrist: 0.1,
        turn: 0.0,
        shift: point(0.0, 0.0, 0.0),
    };
}

/// Fingers that set out at `start` from some curls to others.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gesture {
    pub start: f64,
    pub from: [f32; 5],
    pub to: [f32; 5],
}

#[derive(Clone, Debug)]
pub(crate) struct Motion {
    pub manner: Manner,
    /// How far along its stroke the hand is, in hand lengths from the landing.
    pub lift: Curve,
    pub roll: Curve,
    pub turn: Curve,
    pub shift: [Curve; 3],
    pub curls: [Curve; 5],
    /// What the curls are doing, in order.
    pub gestures: Vec<Gesture>,
    /// The bottom and the top of a stroke, which a camera is aimed by.
    pub range: [f32; 2],
    /// How much the hand wavers, where 1 is a steady person.
    pub tremor: f32,
}

impl Motion {
    /// A hand held still at the bottom of `range`.
    pub fn new(curls: [f32; 5], range: [f32; 2]) -> Self {
        Self {
            manner: Manner::ELBOW,
            lift: Curve::new(range[0]),
            roll: Curve::default(),
            turn: Curve::default(),
            shift: Default::default(),
            curls: curls.map(Curve::new),
            gestures: Vec::new(),
            range,
            tremor: 1.0,
        }
    }

    /// Moves the elbow.
    pub fn shift_to(&mut self, start: f64, length: f64, Point { x, y, z }: Point) {
        for (curve, to) in self.shift.iter_mut().zip([x, y, z]) {
            curve.go(start, length, to, Ease::Smooth);
        }
    }

    /// An open hand at the bottom of a stroke, and at the top.
    pub fn ends(&self) -> [Posture; 2] {
        self.range.map(|lift| {
            let stroke = self.along_stroke(lift);
            Posture { turn: stroke.turn + self.turn.first, ..stroke }
        })
    }

    fn along_stroke(&self, lift: f32) -> Posture {
        let Manner { base, roll, home, elbow, turn, shift, .. } = self.manner;
        Posture {
            lift: base + elbow * lift,
            roll,
            turn: turn * lift,
            shift: home + shift * lift,
            ..Posture::default()
        }
    }

    pub fn gesture_at(&self, time: f64) -> Option<&Gesture> {
        self.gestures.iter().rfind(|gesture| gesture.start <= time)
    }

    pub fn at(&self, time: f64) -> Posture {
        /// The hand trails the forearm by this long, so the wrist gives in each stroke.
        const TRAIL: f64 = 35.0;
        // Nobody holds a hand quite still. The periods share no beat.
        let sway = |period: f64| self.tremor * (time * TAU / period).sin() as f32;
        let lift = self.lift.at(time);
        let earlier = self.lift.at(time - TRAIL);
        let stroke = self.along_stroke(lift);
        let [x, y, z] = self.shift.each_ref().map(|axis| axis.at(time));
        Posture {
            lift: stroke.lift + 0.012 * sway(1370.0) + 0.003 * sway(173.0),
            cock: self.manner.wrist * (earlier - self.range[0]) + 0.2 * (earlier - lift) - 0.08,
            roll: stroke.roll + self.roll.at(time) + 0.03 * sway(2110.0),
            turn: stroke.turn + self.turn.at(time),
            shift: stroke.shift + point(x, y, z),
            lean: Point::default(),
            curls: self.curls.each_ref().map(|curl| curl.at(time)),
        }
    }
}
