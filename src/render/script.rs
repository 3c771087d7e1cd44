//! What a simulated person does, and the truth about it. Times are in milliseconds.

use std::fmt;
use std::ops::Range;

use serde::Serialize;

use super::dice::{Dice, Topic};
use super::motion::{Ease, Motion, Posture, Track};
use crate::game::rules::Shape;

const FIST: [f32; 5] = [1.0; 5];
const POINTING: [f32; 5] = [0.9, 0.0, 1.0, 1.0, 1.0];
/// The lift at which the forearm stands nearly upright.
pub(super) const RAISED: f32 = 2.2;

/// A kind of script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    /// A throw on the third stroke
    Throw,
    /// A throw on the fourth stroke
    FourStrokes,
    /// Paper that turns into scissors as it lands
    LateSwitch,
    /// A wind-up that is given up, and after a pause a throw
    Abandoned,
    /// Three throws with no pause between them
    BackToBack,
    /// A throw while someone waves in the background
    SecondHand,
    /// A throw with the robot's own hand in view
    RobotInView,
    /// A still fist that opens or stays shut
    Opening,
    /// Waving, and no throw
    Wave,
    /// Pointing, and no throw
    Point,
    /// A grip that picks things up and puts them down, and no throw
    Handle,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        clap::ValueEnum::to_possible_value(self).map_or(Ok(()), |value| formatter.pad(value.get_name()))
    }
}

/// What was really thrown, and when.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Thrown {
    pub shape: Shape,
    /// When the fingers start to open; `None` for rock.
    pub onset_ms: Option<f64>,
    /// When the final stroke lands, or in an opening when the fingers are straight.
    pub formed_ms: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Script {
    kind: Kind,
    pub(super) player: Motion,
    pub(super) bystander: Option<Motion>,
    throws: Vec<Thrown>,
    length_ms: f64,
}

impl Script {
    /// Consecutive seeds take the shapes in turn.
    pub fn new(kind: Kind, seed: u64) -> Self {
        let shape = Shape::ALL[(seed % 3) as usize];
        let mut actor = Actor::new(seed);
        match kind {
            Kind::Throw | Kind::SecondHand | Kind::RobotInView => actor.throw(shape, 3),
            Kind::FourStrokes => actor.throw(shape, 4),
            Kind::LateSwitch => actor.switch_late(),
            Kind::Abandoned => {
                actor.abandon();
                actor.throw(shape, 3);
            }
            Kind::BackToBack => {
                actor.throw(shape, 3);
                for _ in 0..2 {
                    let next = Shape::ALL[actor.dice.below(3)];
                    actor.throw(next, 3);
                }
            }
            Kind::Opening => actor.open_in_place(shape),
            Kind::Wave => actor.wave(3000.0),
            Kind::Point => actor.point(),
            Kind::Handle => actor.handle(),
        }
        let bystander = (kind == Kind::SecondHand).then(|| {
            let mut other = Actor::new(!seed);
            other.wave(actor.now);
            other.motion
        });
        Self { bystander, ..actor.finish(kind) }
    }

    /// Six throws at an easy pace, two of each shape.
    pub(super) fn demo(seed: u64) -> Self {
        use Shape::{Paper, Rock, Scissors};
        let mut actor = Actor::new(seed);
        (actor.beat, actor.motion.range) = (520.0, [0.0, 1.4]);
        for shape in [Paper, Scissors, Rock, Scissors, Rock, Paper] {
            actor.throw(shape, 3);
            actor.now += 400.0;
        }
        actor.finish(Kind::BackToBack)
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn throws(&self) -> &[Thrown] {
        &self.throws
    }

    pub fn length_ms(&self) -> f64 {
        self.length_ms
    }
}

/// An arm that pumps three strokes a round, for any number of rounds.
pub(crate) struct Count(Actor);

impl Count {
    pub(super) const RANGE: [f32; 2] = [0.0, 1.5];

    pub fn new(seed: u64) -> Self {
        Self(Actor::new(seed))
    }

    /// Starts a round with a tempo of its own, and gives the time of its last landing. Earlier rounds
    /// are forgotten.
    pub fn start_round(&mut self, now: f64) -> f64 {
        /// Time for slow fingers to close before the arm rises.
        const PAUSE: f64 = 300.0;
        let actor = &mut self.0;
        let lift = Track::new(actor.motion.lift.at(now));
        actor.motion = Motion { lift, ..Motion::new(FIST, Self::RANGE) };
        (actor.now, actor.beat) = (now + PAUSE, actor.dice.millis(450.0..600.0));
        actor.pump(3);
        actor.now
    }

    pub(super) fn at(&self, time: f64) -> Posture {
        self.0.motion.at(time)
    }
}

/// Writes a script from start to end, with one person's tempo.
struct Actor {
    dice: Dice,
    motion: Motion,
    throws: Vec<Thrown>,
    now: f64,
    beat: f64,
    /// The shares of a beat that the fist spends resting and coming down.
    rest: f64,
    fall: f64,
}

impl Actor {
    fn new(seed: u64) -> Self {
        let mut dice = Dice::new(seed, Topic::Script);
        Self {
            motion: Motion::new(FIST, [0.0, dice.between(1.0..2.5)]),
            throws: Vec::new(),
            now: dice.millis(200.0..450.0),
            beat: dice.millis(380.0..650.0),
            rest: dice.millis(0.04..0.22),
            fall: dice.millis(0.36..0.42),
            dice,
        }
    }

    fn finish(self, kind: Kind) -> Script {
        Script { kind, player: self.motion, bystander: None, throws: self.throws, length_ms: self.now }
    }

    fn lift(&mut self, length: f64, to: f32, ease: Ease) {
        self.motion.lift.go(self.now, length, to, ease);
        self.now += length;
    }

    /// Starts the fingers at `start`, give or take a little, and has them all there after `length`.
    fn shape_hand(&mut self, start: f64, length: f64, curls: [f32; 5]) {
        for (finger, (track, curl)) in self.motion.curls.iter_mut().zip(curls).enumerate() {
            // The index finger leads, so an opening paper looks like scissors for a moment.
            let lag = length * self.dice.millis(0.0..[0.25, 0.0, 0.08, 0.2, 0.25][finger]);
            track.go(start + lag, length - lag, curl, Ease::Smooth);
        }
    }

    /// Closes the hand and pumps it. `now` is then the last landing.
    fn pump(&mut self, strokes: u32) {
        self.shape_hand(self.now, 170.0, FIST);
        self.motion.roll.go(self.now, 250.0, 0.0, Ease::Smooth);
        for stroke in 0..strokes {
            let beat = self.beat * self.dice.millis(0.96..1.04);
            if stroke > 0 {
                self.now += beat * self.rest;
            }
            let top = (self.motion.range[1] * self.dice.between(0.88..1.08)).clamp(1.0, 2.5);
            self.lift(beat * (1.0 - self.rest - self.fall), top, Ease::Smooth);
            let bottom = self.dice.between(-0.06..0.08);
            self.lift(beat * self.fall, bottom, Ease::Strike);
        }
    }

    fn throw(&mut self, shape: Shape, strokes: u32) {
        self.pump(strokes);
        let onset = self.open_before_landing(shape, 100.0..200.0, 80.0..140.0);
        self.hold(shape, onset);
    }

    fn switch_late(&mut self) {
        self.pump(3);
        let onset = self.open_before_landing(Shape::Paper, 175.0..200.0, 80.0..100.0);
        let (start, length) = (self.now - self.dice.millis(45.0..75.0), self.dice.millis(80.0..100.0));
        self.shape_hand(start, length, curls_of(Shape::Scissors));
        self.hold(Shape::Scissors, onset);
    }

    fn open_before_landing(&mut self, shape: Shape, early: Range<f32>, length: Range<f32>) -> f64 {
        let (onset, length) = (self.now - self.dice.millis(early), self.dice.millis(length));
        self.shape_hand(onset, length, curls_of(shape));
        let roll = self.dice.angle(-8.0..if shape == Shape::Paper { 22.0 } else { 8.0 });
        self.motion.roll.go(onset, self.now - onset, roll, Ease::Smooth);
        onset
    }

    /// Records that `shape` is formed now, and shows it.
    fn hold(&mut self, shape: Shape, onset: f64) {
        self.throws.push(Thrown {
            shape,
            onset_ms: (shape != Shape::Rock).then_some(onset.round()),
            formed_ms: self.now.round(),
        });
        self.now += self.dice.millis(600.0..800.0);
    }

    /// One or two strokes, and then a half-hearted lift that sinks back.
    fn abandon(&mut self) {
        let strokes = 1 + self.dice.below(2) as u32;
        self.pump(strokes);
        self.now += self.beat * self.rest;
        let (height, sinking) = (self.dice.between(0.15..0.5), self.dice.millis(700.0..1000.0));
        self.lift(self.beat * 0.6, height, Ease::Smooth);
        self.lift(sinking, 0.0, Ease::Smooth);
        self.now += self.dice.millis(700.0..1100.0);
    }

    fn open_in_place(&mut self, shape: Shape) {
        let lift = self.dice.between(0.0..RAISED);
        self.motion = Motion::new(FIST, [lift, lift]);
        let (onset, length) = (self.now + 400.0, self.dice.millis(120.0..350.0));
        self.shape_hand(onset, length, curls_of(shape));
        self.now = onset + length;
        self.hold(shape, onset);
    }

    fn wave(&mut self, until: f64) {
        let (reach, half_period) = (self.dice.between(0.25..0.6), self.dice.millis(170.0..330.0));
        self.motion = Motion::new([self.dice.between(0.0..0.15); 5], [RAISED, RAISED]);
        let mut side = reach;
        while self.now < until {
            self.lift(half_period, RAISED + side, Ease::Smooth);
            side = -side;
        }
    }

    /// Points here and there, and jabs at what it points to.
    fn point(&mut self) {
        self.motion = Motion::new(POINTING, [0.0, 1.2]);
        while self.now < 3000.0 {
            let (aim, length) = (self.dice.between(0.0..1.2), self.dice.millis(300.0..600.0));
            self.lift(length, aim, Ease::Smooth);
            for _ in 0..self.dice.below(3) {
                self.lift(170.0, aim + 0.3, Ease::Smooth);
                self.lift(130.0, aim, Ease::Strike);
            }
            self.now += self.dice.millis(150.0..500.0);
        }
    }

    /// Grips something, lifts it, looks at it, puts it down and lets go. The thing itself is not drawn.
    fn handle(&mut self) {
        const LOOSE: [f32; 5] = [0.2; 5];
        self.motion = Motion::new(LOOSE, [0.0, 1.8]);
        while self.now < 3000.0 {
            let (grip, height) = (self.dice.between(0.5..1.0), self.dice.between(0.5..1.8));
            for (curls, to) in [([grip; 5], height), (LOOSE, 0.0)] {
                let (length, pause) = (self.dice.millis(300.0..700.0), self.dice.millis(200.0..700.0));
                let fingers = if to > 0.0 { self.now - 200.0 } else { self.now + length };
                self.shape_hand(fingers, 180.0, curls);
                self.lift(length, to, Ease::Smooth);
                self.now += pause + 200.0;
            }
        }
    }
}

fn curls_of(shape: Shape) -> [f32; 5] {
    match shape {
        Shape::Rock => FIST,
        Shape::Paper => [0.0; 5],
        Shape::Scissors => [1.0, 0.0, 0.0, 0.96, 0.96],
    }
}
