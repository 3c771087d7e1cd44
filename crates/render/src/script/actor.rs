//! The moves that scripts are written in, and the plain throws that are made of them.

use std::ops::Range;

use roshambot_core::rules::Shape;

use super::motion::{Curve, Ease, Gesture, Motion, Posture};
use super::truth::{Thrown, WindUp};
use crate::random::{Random, Topic};

pub(crate) const FIST: [f32; 5] = [1.0; 5];
pub(crate) const POINTING: [f32; 5] = [0.9, 0.0, 1.0, 1.0, 1.0];
/// The lift at which the forearm stands nearly upright.
pub(crate) const RAISED: f32 = 2.2;

/// An arm that pumps three strokes a round, for any number of rounds.
pub struct Count(Actor);

impl Count {
    pub(crate) const RANGE: [f32; 2] = [0.0, 1.5];

    pub fn new(seed: u64) -> Self {
        Self(Actor::new(seed))
    }

    /// Starts a round with a tempo of its own, and gives the time of its last landing. Earlier rounds
    /// are forgotten.
    pub fn start_round(&mut self, now: f64) -> f64 {
        /// Time for slow fingers to close before the arm rises.
        const PAUSE: f64 = 300.0;
        let actor = &mut self.0;
        let lift = Curve::new(actor.motion.lift.at(now));
        actor.motion = Motion { lift, ..Motion::new(FIST, Self::RANGE) };
        actor.now = now + PAUSE;
        actor.beat = actor.random.millis(450.0..600.0);
        actor.wind_ups.clear();
        actor.pump(3);
        actor.now
    }

    /// Whether the arm is in the upper half of its stroke.
    pub fn is_raised(&self, time: f64) -> bool {
        self.0.motion.lift.at(time) > Self::RANGE[1] / 2.0
    }

    pub(crate) fn at(&self, time: f64) -> Posture {
        self.0.motion.at(time)
    }
}

/// Writes a script from start to end, with one person's tempo.
pub(crate) struct Actor {
    pub random: Random,
    pub motion: Motion,
    pub wind_ups: Vec<WindUp>,
    pub now: f64,
    pub beat: f64,
    /// The fractions of a beat that the fist spends resting and coming down.
    pub rest: f64,
    pub fall: f64,
    /// The thumb's curl in each shape.
    pub thumbs: [f32; 3],
}

impl Actor {
    pub fn new(seed: u64) -> Self {
        let mut random = Random::new(seed, Topic::Script);
        Self {
            motion: Motion::new(FIST, [0.0, random.between(1.0..2.5)]),
            wind_ups: Vec::new(),
            now: random.millis(200.0..450.0),
            beat: random.millis(380.0..650.0),
            rest: random.millis(0.04..0.22),
            fall: random.millis(0.36..0.42),
            thumbs: Shape::ALL.map(|shape| curls_of(shape)[0]),
            random,
        }
    }

    pub fn lift(&mut self, length: f64, to: f32, ease: Ease) {
        self.motion.lift.go(self.now, length, to, ease);
        self.now += length;
    }

    /// Starts the fingers at `start`, give or take a little, and has them all there after `length`.
    pub fn shape_hand(&mut self, start: f64, length: f64, curls: [f32; 5]) {
        self.motion.gestures.push(Gesture { start, from: self.motion.at(start).curls, to: curls });
        // The index finger tends to lead, so an opening paper may look like scissors for a moment.
        let lags = [0.2, 0.08, 0.12, 0.22, 0.25].map(|most| self.random.millis(0.0..most));
        let first = lags[1..].iter().copied().fold(1.0, f64::min);
        for ((curve, curl), lag) in self.motion.curls.iter_mut().zip(curls).zip(lags) {
            let lag = length * (lag - first).max(0.0);
            curve.go(start + lag, length - lag, curl, Ease::Smooth);
        }
    }

    /// A shape with this person's thumb.
    pub fn own(&self, shape: Shape) -> [f32; 5] {
        let [_, index, middle, ring, little] = curls_of(shape);
        [self.thumbs[shape as usize], index, middle, ring, little]
    }

    pub fn begin_wind_up(&mut self) {
        self.wind_ups.push(WindUp {
            from_ms: self.now,
            until_ms: self.now,
            landings_ms: Vec::new(),
            thrown: None,
        });
    }

    /// Records that a stroke of the latest wind-up lands at `time`.
    pub fn land(&mut self, time: f64) {
        if let Some(wind_up) = self.wind_ups.last_mut() {
            wind_up.landings_ms.push(time);
            wind_up.until_ms = time;
        }
    }

    /// Records that the latest wind-up ends in `shape` at the time `landed`, and shows it for `length`.
    pub fn show(&mut self, shape: Shape, onset: f64, landed: f64, length: f64) {
        self.now = self.now.max(landed + length);
        if let Some(wind_up) = self.wind_ups.last_mut() {
            let onset_ms = (shape != Shape::Rock).then_some(onset.round());
            wind_up.thrown = Some(Thrown { shape, onset_ms, landed_ms: landed.round() });
            wind_up.until_ms = self.now;
        }
    }

    /// Closes the hand and pumps it. `now` is then the last landing.
    pub fn pump(&mut self, strokes: u32) {
        self.begin_wind_up();
        self.shape_hand(self.now, 170.0, FIST);
        self.motion.roll.go(self.now, 250.0, 0.0, Ease::Smooth);
        for stroke in 0..strokes {
            let beat = self.beat * self.random.millis(0.96..1.04);
            if stroke > 0 {
                self.now += beat * self.rest;
            }
            let top = (self.motion.range[1] * self.random.between(0.88..1.08)).clamp(1.0, 2.5);
            self.lift(beat * (1.0 - self.rest - self.fall), top, Ease::Smooth);
            let bottom = self.random.between(-0.06..0.08);
            self.lift(beat * self.fall, bottom, Ease::Strike);
            self.land(self.now);
        }
    }

    pub fn throw(&mut self, shape: Shape, strokes: u32) {
        self.pump(strokes);
        let onset = self.open_before_landing(shape, 100.0..200.0, 80.0..140.0);
        self.hold(shape, onset);
    }

    pub fn switch_late(&mut self) {
        self.pump(3);
        let onset = self.open_before_landing(Shape::Paper, 175.0..200.0, 80.0..100.0);
        let start = self.now - self.random.millis(45.0..75.0);
        let length = self.random.millis(80.0..100.0);
        self.shape_hand(start, length, curls_of(Shape::Scissors));
        self.hold(Shape::Scissors, onset);
    }

    pub fn open_before_landing(&mut self, shape: Shape, early: Range<f32>, length: Range<f32>) -> f64 {
        let onset = self.now - self.random.millis(early);
        let length = self.random.millis(length);
        self.shape_hand(onset, length, curls_of(shape));
        let roll = self.random.angle(-8.0..if shape == Shape::Paper { 22.0 } else { 8.0 });
        self.motion.roll.go(onset, self.now - onset, roll, Ease::Smooth);
        onset
    }

    /// Records that `shape` lands now, and shows it.
    pub fn hold(&mut self, shape: Shape, onset: f64) {
        let length = self.random.millis(600.0..800.0);
        self.show(shape, onset, self.now, length);
    }

    /// One or two strokes, and then a half-hearted lift that sinks back.
    pub fn abandon(&mut self) {
        let strokes = 1 + self.random.below(2) as u32;
        self.pump(strokes);
        self.peter_out();
    }

    pub fn peter_out(&mut self) {
        self.now += self.beat * self.rest;
        let height = self.random.between(0.15..0.5);
        let sinking = self.random.millis(700.0..1000.0);
        self.lift(self.beat * 0.6, height, Ease::Smooth);
        self.lift(sinking, 0.0, Ease::Smooth);
        self.now += self.random.millis(700.0..1100.0);
    }

    pub fn open_in_place(&mut self, shape: Shape) {
        let lift = self.random.between(0.0..RAISED);
        self.motion = Motion::new(FIST, [lift, lift]);
        let onset = self.now + 400.0;
        let length = self.random.millis(120.0..350.0);
        self.shape_hand(onset, length, curls_of(shape));
        self.now = onset + length;
        self.begin_wind_up();
        self.hold(shape, onset);
    }

    pub fn wave(&mut self, until: f64) {
        let reach = self.random.between(0.25..0.6);
        let half_period = self.random.millis(170.0..330.0);
        self.motion = Motion::new([self.random.between(0.0..0.15); 5], [RAISED, RAISED]);
        let mut side = reach;
        while self.now < until {
            self.lift(half_period, RAISED + side, Ease::Smooth);
            side = -side;
        }
    }

    /// Points here and there, and jabs at what it points to.
    pub fn point(&mut self) {
        self.motion = Motion::new(POINTING, [0.0, 1.2]);
        while self.now < 3000.0 {
            let aim = self.random.between(0.0..1.2);
            let length = self.random.millis(300.0..600.0);
            self.lift(length, aim, Ease::Smooth);
            for _ in 0..self.random.below(3) {
                self.lift(170.0, aim + 0.3, Ease::Smooth);
                self.lift(130.0, aim, Ease::Strike);
            }
            self.now += self.random.millis(150.0..500.0);
        }
    }

    /// Grips something, lifts it, looks at it, puts it down and lets go. The thing itself is not drawn.
    pub fn handle(&mut self) {
        const LOOSE: [f32; 5] = [0.2; 5];
        self.motion = Motion::new(LOOSE, [0.0, 1.8]);
        while self.now < 3000.0 {
            let grip = self.random.between(0.5..1.0);
            let height = self.random.between(0.5..1.8);
            for (curls, to) in [([grip; 5], height), (LOOSE, 0.0)] {
                let length = self.random.millis(300.0..700.0);
                let pause = self.random.millis(200.0..700.0);
                let fingers = if to > 0.0 { self.now - 200.0 } else { self.now + length };
                self.shape_hand(fingers, 180.0, curls);
                self.lift(length, to, Ease::Smooth);
                self.now += pause + 200.0;
            }
        }
    }
}

pub(crate) fn curls_of(shape: Shape) -> [f32; 5] {
    match shape {
        Shape::Rock => FIST,
        Shape::Paper => [0.0; 5],
        Shape::Scissors => [1.0, 0.0, 0.0, 0.96, 0.96],
    }
}
