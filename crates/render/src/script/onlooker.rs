//! What people do with their hands when they are not playing. Times are in milliseconds.

use roshambot_core::rules::Shape;

use super::actor::{Actor, FIST, POINTING, curls_of};
use super::motion::{Curve, Ease, Motion};
use crate::random::{Random, Topic};
use crate::space::point;

/// The lift of an arm that hangs down.
const HANGING: f32 = -2.4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pastime {
    /// Signing or talking with the hands.
    Gesturing,
    /// Also exercise.
    Dancing,
    Clapping,
    /// Walking past with the arms down, near or far.
    Passing,
    /// One hand, as close to the camera as a player's.
    Fidgeting,
}

impl Pastime {
    pub fn draw(random: &mut Random) -> Self {
        random.pick([
            (Self::Gesturing, 6.0),
            (Self::Dancing, 2.0),
            (Self::Clapping, 0.6),
            (Self::Passing, 1.5),
            (Self::Fidgeting, 2.5),
        ])
    }

    pub fn perform(self, actor: &mut Actor, until: f64) {
        actor.now = 0.0;
        actor.motion = Motion::new([0.4; 5], [0.6, 0.6]);
        actor.motion.tremor = actor.random.scale(1.0..5.0);
        match self {
            Self::Gesturing => actor.gesture(until),
            Self::Dancing => actor.dance(until),
            Self::Clapping => actor.clap(until),
            Self::Passing => actor.idle(until),
            Self::Fidgeting => match actor.random.below(5) {
                0 => actor.wave(until / 2.0),
                1 => actor.point(),
                2 => actor.handle(),
                _ => actor.fidget(until),
            },
        }
    }

    /// The other arm does the same, does something of its own, or rests.
    pub fn other_arm(self, first: &Actor, seed: u64) -> Motion {
        let mut other = Actor::new(seed);
        if self == Self::Clapping || other.random.chance(0.4) {
            return first.motion.clone();
        }
        if self == Self::Gesturing && other.random.chance(0.5) {
            other.idle(first.now);
        } else {
            self.perform(&mut other, first.now);
        }
        other.motion
    }
}

/// A trunk that leans by up to `reach` hand lengths.
pub(crate) fn sway(seed: u64, until: f64, reach: f32) -> Motion {
    let mut random = Random::new(!seed, Topic::Companion);
    let mut trunk = Motion::new(FIST, [0.0; 2]);
    let mut now = 0.0;
    let reach = reach * random.between(0.1..1.0);
    while now < until {
        let length = random.millis(300.0..1200.0);
        trunk.shift_to(now, length, point(0.0, 0.25 * random.normal(), 0.6 * random.normal()) * reach);
        now += length;
    }
    trunk
}

impl Actor {
    /// A slack hand that hangs, or lies across the body, and shifts now and then.
    pub fn idle(&mut self, until: f64) {
        let lift = self.random.pick([(HANGING, 2.0), (-0.7, 1.0)]);
        self.motion = Motion::new([self.random.between(0.2..0.9); 5], [lift, lift]);
        self.motion.turn = Curve::new(self.random.angle(30.0..80.0));
        while self.now < until {
            let length = self.random.millis(600.0..2000.0);
            let to = lift + 0.1 * self.random.normal();
            self.lift(length, to, Ease::Smooth);
        }
    }

    /// Phrases of signs, with the arm lowered between them.
    pub fn gesture(&mut self, until: f64) {
        let pace = f64::from(self.random.scale(0.6..1.7));
        let rest = self.random.between(HANGING..-0.3);
        self.motion.lift = Curve::new(rest);
        while self.now < until {
            self.now += self.random.millis(100.0..1000.0);
            for _ in 0..1 + self.random.below(4) {
                let length = pace * self.random.millis(220.0..520.0);
                let lift = self.random.between(-0.4..2.8);
                let curls = self.any_fingers();
                self.move_arm(length, lift, curls);
                if self.random.chance(0.4) {
                    self.wag(pace, lift);
                }
                if self.random.chance(0.3) {
                    let length = self.random.millis(100.0..300.0);
                    let curls = self.any_fingers();
                    self.shape_hand(self.now, length, curls);
                    self.now += length;
                }
                let pause = pace * f64::from(self.random.scale(30.0..650.0));
                let drift = self.random.normal();
                self.lift(pause, lift + 0.08 * drift, Ease::Smooth);
            }
            let length = pace * self.random.millis(300.0..600.0);
            let slack = self.random.between(0.1..0.9);
            self.move_arm(length, rest, [slack; 5]);
        }
    }

    /// Swings in time, with whatever the hand happens to be.
    fn dance(&mut self, until: f64) {
        let beat = f64::from(self.random.scale(220.0..1000.0));
        while self.now < until {
            let ends = [(); 2].map(|()| self.random.between(HANGING..3.0));
            let curls = self.any_fingers();
            for swing in 0..2 + self.random.below(6) {
                self.move_arm(beat, ends[swing % 2], curls);
                self.now += beat * f64::from(self.random.between(0.0..0.7).powi(2));
            }
        }
    }

    fn clap(&mut self, until: f64) {
        let beat = self.random.millis(130.0..380.0);
        let apart = self.random.angle(-15.0..25.0);
        self.motion = Motion::new([0.1; 5], [self.random.between(0.3..1.8); 2]);
        while self.now < until {
            for (turn, ease) in [(apart, Ease::Smooth), (0.75, Ease::Strike)] {
                self.motion.turn.go(self.now, beat, turn, ease);
                self.now += beat;
            }
        }
    }

    /// Wanders, turns and flexes, and never stops on a game shape.
    fn fidget(&mut self, until: f64) {
        while self.now < until {
            let length = self.random.millis(300.0..1100.0);
            let lift = self.random.between(0.0..1.6);
            let curls = self.any_fingers();
            self.move_arm(length, lift, curls);
            if curls != FIST && self.random.chance(0.4) {
                self.wag(1.0, lift);
            }
        }
    }

    fn any_fingers(&mut self) -> [f32; 5] {
        let random = &mut self.random;
        let odd = [(); 5].map(|()| random.between(-0.5..1.5).clamp(0.0, 1.0));
        let slack = [random.between(0.1..0.7); 5];
        let [paper, scissors] = [Shape::Paper, Shape::Scissors].map(curls_of);
        random.pick([(FIST, 2.5), (paper, 2.5), (scissors, 0.6), (POINTING, 1.5), (odd, 2.0), (slack, 2.5)])
    }

    fn move_arm(&mut self, length: f64, lift: f32, curls: [f32; 5]) {
        let now = self.now;
        let random = &mut self.random;
        self.motion.turn.go(now, length, random.angle(-25.0..85.0), Ease::Smooth);
        self.motion.roll.go(now, length, random.angle(-70.0..100.0), Ease::Smooth);
        let shift = point(random.normal(), random.normal() + lift.max(0.0) * 0.6, random.normal()) * 0.2;
        self.motion.shift_to(now, length, shift);
        let start = now + length * random.millis(0.0..0.5);
        self.shape_hand(start, length * 0.5, curls);
        self.lift(length, lift, Ease::Smooth);
    }

    /// Knocks, waves or circles a few times around `lift`.
    fn wag(&mut self, pace: f64, lift: f32) {
        let half = pace * self.random.millis(100.0..260.0);
        let reach = self.random.between(0.08..0.6);
        let (up, across) = self.random.pick([((1.0, 0.0), 2.0), ((0.0, 1.0), 1.5), ((0.8, 0.8), 1.5)]);
        let turn = self.motion.turn.at(self.now);
        for swing in 0..2 + self.random.below(6) {
            let side = if swing % 2 == 0 { reach } else { 0.0 };
            self.motion.turn.go(self.now + half / 2.0, half, turn + 0.6 * across * side, Ease::Smooth);
            self.lift(half, lift + up * side, Ease::Smooth);
        }
        self.now += half / 2.0;
    }
}
