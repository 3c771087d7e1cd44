//! The many ways in which people throw. Times are in milliseconds, and lengths in hand lengths.

use roshambot_core::rules::Shape;

use super::actor::{Actor, FIST, RAISED};
use super::framing::{Framing, View};
use super::motion::{Curve, Ease, Manner, Motion};
use crate::random::Random;
use crate::space::{Point, point};

/// What makes a stroke.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stroke {
    Elbow,
    /// The whole arm rises and falls, with the forearm level.
    Shoulder,
    Gentle,
    /// The forearm hardly moves.
    Wrist,
    Sideways,
    /// Along the forearm.
    Thrust,
}

/// Where the hand is before its first stroke.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Approach {
    /// A fist where the strokes will land.
    Waiting,
    /// A fist at the top of the first stroke.
    Raised,
    /// A slack hand, which closes as it lifts.
    Slack,
    /// Brought into view at leisure.
    Arriving,
    /// Brought into view by the first lift.
    Rising,
    /// The first stroke itself brings it into view.
    FromOutside,
}

/// One person's way of playing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    /// None for a fist that just opens.
    pub strokes: u32,
    /// With no strokes: whether the shape is brought into view and held, with no fist before it.
    pub shows: bool,
    /// The time between strokes, if it is kept with other players.
    pub beat: Option<f64>,
    /// How far forwards the last stroke carries the hand.
    pub reach: f32,
    pub stroke: Stroke,
    pub approach: Approach,
    pub view: View,
    pub rounds: u32,
    /// Whether every lift takes the hand out of the picture.
    pub lifts_out: bool,
    pub teases: bool,
    pub into_palm: bool,
    pub lead_in: bool,
    /// Whether tempo, fingers, size and picture go to their extremes.
    pub rough: bool,
}

impl Style {
    pub const USUAL: Self = Self {
        strokes: 3,
        shows: false,
        beat: None,
        reach: 0.0,
        stroke: Stroke::Elbow,
        approach: Approach::Waiting,
        view: View::Side,
        rounds: 1,
        lifts_out: false,
        teases: false,
        into_palm: false,
        lead_in: false,
        rough: false,
    };

    pub fn draw(random: &mut Random) -> Self {
        use Approach::{Arriving, FromOutside, Raised, Rising, Slack, Waiting};
        use Stroke::{Elbow, Gentle, Shoulder, Sideways, Thrust, Wrist};
        let strokes = random.pick([(0, 17.0), (1, 19.0), (2, 7.0), (3, 47.0), (4, 9.0), (5, 1.0)]);
        let outside = [0.0, 7.0].get(strokes as usize).copied().unwrap_or(1.0);
        let approach = random.pick([
            (Waiting, 3.0),
            (Raised, 2.0),
            (Slack, 1.0),
            (Arriving, 1.5),
            (Rising, if strokes > 1 { 1.5 } else { 0.0 }),
            (FromOutside, outside),
        ]);
        let lifts_out = approach == FromOutside || strokes > 0 && random.chance(0.15);
        let small = if lifts_out { 0.0 } else { 1.0 };
        let views = [
            (View::Side, 8.0),
            (View::Facing, 5.0),
            (View::Above, 2.5),
            (View::Own, 1.5),
            (View::Front, 2.5 * small),
        ];
        let into_palm = strokes > 1 && random.chance(0.17);
        let reaches = !into_palm && random.chance(0.45);
        Self {
            strokes,
            shows: strokes == 0 && random.chance(0.45),
            beat: None,
            reach: if reaches { random.between(0.1..0.9) } else { 0.0 },
            stroke: random.pick([
                (Elbow, 5.0),
                (Shoulder, 1.6),
                (Gentle, 2.6 * small),
                (Wrist, 0.7 * small),
                (Sideways, 0.7),
                (Thrust, 0.9),
            ]),
            approach,
            view: random.pick(views),
            rounds: random.pick([(1, 7.0), (2, 3.0)]),
            lifts_out,
            teases: strokes > 1 && random.chance(0.08),
            into_palm,
            lead_in: strokes > 1 && random.chance(0.08),
            rough: true,
        }
    }

    pub fn framing(&self) -> Framing {
        let size = match (self.view, self.stroke, self.rough) {
            (View::Front, ..) => 0.13..0.42,
            (_, Stroke::Gentle | Stroke::Wrist, true) => 0.25..0.75,
            (_, Stroke::Gentle, _) => 0.35..0.65,
            (.., true) if self.strokes == 0 => 0.2..0.7,
            (.., true) => 0.13..0.6,
            (.., false) => Framing::SIDE.size,
        };
        Framing { view: self.view, size, from_outside: self.lifts_out }
    }

    /// Writes the whole visit. The first round throws `shape`.
    pub fn perform(&self, actor: &mut Actor, mut shape: Shape) {
        self.take_up_habits(actor);
        if !self.shows {
            self.approach(actor);
        }
        if self.rough && self.strokes > 2 && actor.random.chance(0.04) {
            self.give_up(actor);
        }
        for round in 1..=self.rounds {
            if self.lead_in && (round == 1 || actor.random.chance(0.5)) {
                let strokes = actor.random.pick([(1, 1.0), (2, 5.0), (3, 3.0)]);
                self.pump(actor, strokes, false);
                actor.now += actor.random.millis(250.0..900.0);
            }
            let again = round < self.rounds;
            let shown = actor.random.millis(if again { 380.0..800.0 } else { 650.0..1100.0 });
            if self.shows {
                bring(actor, shape, round == 1, shown + 400.0);
            } else if self.strokes == 0 {
                self.open(actor, shape, shown);
            } else {
                self.throw(actor, shape, shown);
            }
            shape = Shape::ALL[actor.random.below(3)];
        }
        if self.rough && actor.random.chance(0.35) {
            leave(actor);
        }
    }

    fn take_up_habits(&self, actor: &mut Actor) {
        let random = &mut actor.random;
        let plain = Manner { wrist: random.between(0.0..0.2), ..Manner::ELBOW };
        let along = |shift: Point| Manner { elbow: 0.2, shift, ..plain };
        let (manner, height) = match self.stroke {
            Stroke::Elbow => {
                (Manner { shift: point(-0.15, 0.2, 0.0) * random.between(0.0..1.0), ..plain }, 0.7..2.6)
            }
            Stroke::Shoulder => (along(point(0.2 * random.normal(), 0.9, 0.0)), 0.5..1.8),
            Stroke::Gentle => {
                let shift = point(-0.5, 0.3, 0.0) * random.between(0.0..1.0);
                (Manner { elbow: 0.6, wrist: random.between(0.0..0.8), shift, ..plain }, 0.18..0.7)
            }
            Stroke::Wrist => (Manner { elbow: 0.35, wrist: random.between(0.8..1.3), ..plain }, 0.4..0.85),
            Stroke::Sideways => {
                (Manner { turn: 0.3 * random.sign(), ..along(point(-0.7, -0.1, 0.0)) }, 0.7..1.6)
            }
            Stroke::Thrust => (along(point(-0.95, 0.0, 0.0)), 0.7..1.6),
        };
        let mut height = random.between(height);
        if self.lifts_out {
            height = random.between(1.7..3.0);
        }
        // People who face a webcam hold their hand up to it, often before their chest or their face.
        let faces = matches!(self.view, View::Facing | View::Front) && self.rough;
        let upright = if self.strokes == 0 || faces { 0.5 } else { 0.07 };
        let is_upright = (self.rough || self.strokes == 0) && !self.into_palm && random.chance(upright);
        let highest = (RAISED + 0.9 - manner.elbow * height).clamp(0.0, 2.7);
        let base = match (is_upright, self.rough) {
            (true, _) => random.between(0.5..1.0) * if self.strokes == 0 { 2.7 } else { highest },
            (false, true) => random.between(-0.3..0.7),
            (false, false) => 0.0,
        };
        let shows_palm = is_upright && faces && random.chance(0.6);
        let roll = if shows_palm { random.angle(45.0..95.0) } else { 0.0 };
        let raised = if faces { random.between(0.0..1.0) } else { 0.0 };
        let home = point(0.3, 0.9, random.between(-0.8..0.1)) * raised;
        actor.motion = Motion::new(FIST, [0.0, if self.strokes == 0 { 0.0 } else { height }]);
        actor.motion.manner = Manner { base, roll, home, ..manner };
        if faces {
            actor.motion.turn = Curve::new(random.angle(-5.0..75.0));
        }
        if self.stroke == Stroke::Gentle {
            actor.beat = random.millis(450.0..750.0);
        }
        if self.rough {
            actor.beat = f64::from(random.scale(280.0..720.0) + if random.chance(0.1) { 400.0 } else { 0.0 });
            actor.rest = f64::from(0.34 * random.between(0.0..1.0).powi(2));
            actor.fall = (1.0 - actor.rest) * random.millis(0.38..0.6);
            actor.motion.tremor = random.scale(0.4..3.5);
            for (thumb, unusual) in actor.thumbs.iter_mut().zip([0.0, 0.1, 0.25]) {
                if random.chance(unusual) {
                    *thumb = random.between(0.0..0.7);
                }
            }
        }
        actor.beat = self.beat.unwrap_or(actor.beat);
    }

    fn approach(&self, actor: &mut Actor) {
        let slack = [actor.random.between(0.1..0.6); 5];
        actor.now = actor.random.millis(if self.rough { 50.0..800.0 } else { 300.0..700.0 });
        match self.approach {
            Approach::Waiting if self.rough && self.beat.is_none() && actor.random.chance(0.3) => {
                // A waiting fist is shifted about, and that is no stroke.
                for _ in 0..1 + actor.random.below(2) {
                    let length = actor.random.millis(300.0..800.0);
                    let [x, y, z] = [(); 3].map(|()| 0.15 * actor.random.normal());
                    actor.motion.shift_to(actor.now, length, point(x, y, z));
                    actor.now += length + actor.random.millis(0.0..500.0);
                }
            }
            Approach::Waiting => {}
            Approach::Raised | Approach::FromOutside => actor.motion.lift = Curve::new(actor.motion.range[1]),
            Approach::Slack => actor.motion.curls = slack.map(Curve::new),
            Approach::Rising => {
                let Point { x, y, z } = away(&mut actor.random) * 0.6;
                actor.motion.shift = [x, y, z].map(Curve::new);
            }
            Approach::Arriving => {
                let Point { x, y, z } = away(&mut actor.random);
                actor.motion.shift = [x, y, z].map(Curve::new);
                let length = actor.random.millis(600.0..1300.0);
                actor.motion.shift_to(0.0, length, Point::default());
                if actor.random.chance(0.5) {
                    actor.motion.curls = slack.map(Curve::new);
                    let closes = length * actor.random.millis(0.3..1.0);
                    actor.shape_hand(closes, 250.0, FIST);
                }
                actor.now += length + 100.0;
            }
        }
    }

    /// Closes the hand and pumps it. Gives the time of the last landing, and how long that stroke fell.
    fn pump(&self, actor: &mut Actor, strokes: u32, is_throw: bool) -> (f64, f64) {
        actor.begin_wind_up();
        let unevenness = if self.rough { 0.11 } else { 0.03 };
        let height = actor.motion.range[1];
        let closing = actor.random.millis(120.0..280.0).min(actor.beat * 0.6);
        let fist = self.fist(actor, 0.25, 0.74);
        actor.shape_hand(actor.now, closing, fist);
        actor.motion.roll.go(actor.now, 250.0, 0.0, Ease::Smooth);
        let is_hard = self.into_palm || self.stroke != Stroke::Gentle && actor.random.chance(0.2);
        let ease = Ease::BrakeAt(actor.random.between(if is_hard { 0.75..0.9 } else { 0.48..0.72 }));
        let mut last = (actor.now, 0.0);
        for stroke in 1..=strokes {
            let is_last = is_throw && stroke == strokes;
            let flourish =
                if is_last && actor.random.chance(0.5) { actor.random.between(1.0..1.35) } else { 1.0 };
            let beat = actor.beat * f64::from(flourish.sqrt() * (unevenness * actor.random.normal()).exp());
            if stroke > 1 {
                actor.now += beat * actor.rest;
            }
            let top = (height * flourish * (1.5 * unevenness * actor.random.normal()).exp()).min(3.0);
            if actor.motion.lift.at(actor.now) < 0.7 * height {
                let length = beat * (1.0 - actor.rest - actor.fall);
                self.stray(actor, length, 0.14 * height, 0.0);
                actor.lift(length, top, Ease::Smooth);
            }
            if is_last && (self.teases || strokes == 1 && actor.random.chance(0.3)) {
                actor.now += actor.random.millis(250.0..1100.0);
            }
            let fall = (beat * actor.fall).min(if strokes == 1 { 380.0 } else { 600.0 });
            let bottom = height * unevenness * actor.random.normal();
            self.stray(actor, fall, 0.07 * height, if is_last { self.reach } else { 0.0 });
            last = (actor.now + fall, fall);
            actor.lift(fall, bottom, ease);
            actor.land(last.0);
        }
        last
    }

    /// With this `chance`, a fist whose fingers are curled no further than they must be, down to `loosest`.
    fn fist(&self, actor: &mut Actor, chance: f32, loosest: f32) -> [f32; 5] {
        if !(self.rough && actor.random.chance(chance)) {
            return FIST;
        }
        let looseness = actor.random.between(0.0..1.0 - loosest);
        [1.5, 1.0, 0.9, 0.8, 0.8].map(|fraction| 1.0 - fraction * looseness * actor.random.between(0.6..1.0))
    }

    /// No two strokes follow quite the same path.
    fn stray(&self, actor: &mut Actor, length: f64, spread: f32, forwards: f32) {
        if self.rough {
            let to =
                point(actor.random.normal(), 0.0, actor.random.normal()) * spread + point(forwards, 0.0, 0.0);
            actor.motion.shift_to(actor.now, length, to);
        }
    }

    fn throw(&self, actor: &mut Actor, shape: Shape, shown: f64) {
        let (landing, fall) = self.pump(actor, self.strokes, true);
        let random = &mut actor.random;
        let usual = random.millis(100.0..240.0);
        let (early, length) = match self.rough {
            true => {
                let from_the_top = (fall * random.millis(0.9..1.6), if self.into_palm { 5.0 } else { 1.5 });
                let choices = [(usual + 25.0, 8.0), (random.millis(0.0..120.0), 0.7), from_the_top];
                let early = random.pick(choices);
                (early, (early * random.millis(0.5..1.15)).clamp(80.0, 280.0))
            }
            false => (usual, random.millis(80.0..150.0)),
        };
        let flat = if shape == Shape::Paper { 0.35 } else { 0.08 };
        let turns_flat = self.rough && random.chance(if self.into_palm { 2.0 * flat } else { flat });
        let roll = random.angle(if turns_flat { 40.0..95.0 } else { -15.0..20.0 });
        // A palm that is already turned down, or to the camera, turns no further.
        let roll = roll * (1.0 - actor.motion.manner.roll).max(0.2);
        let onset = landing - early;
        if shape == Shape::Rock {
            // A fist may slacken on its way down, and clench as it lands.
            let slack = self.fist(actor, 0.3, 0.55);
            actor.shape_hand(onset - 100.0, 120.0, slack);
        }
        actor.shape_hand(if shape == Shape::Rock { onset + 40.0 } else { onset }, length, actor.own(shape));
        actor.motion.roll.go(onset, early.max(100.0), roll, Ease::Smooth);
        if self.rough && actor.random.chance(0.65) {
            // The arm springs back a little, or drifts.
            let rebound = actor.random.between(-0.06..0.35);
            let length = actor.random.millis(150.0..500.0);
            let to = actor.motion.lift.at(actor.now) + rebound * actor.motion.range[1].min(1.8);
            actor.motion.lift.go(actor.now, length, to, Ease::Smooth);
        }
        actor.show(shape, onset, landing.max(onset + 0.6 * length), shown);
    }

    /// A fist that waits, and opens. Rock cannot be thrown so, and becomes one of the others.
    fn open(&self, actor: &mut Actor, shape: Shape, shown: f64) {
        let shape = if shape == Shape::Rock { Shape::ALL[1 + actor.random.below(2)] } else { shape };
        actor.shape_hand(actor.now, 200.0, FIST);
        actor.now += actor.random.millis(500.0..1400.0);
        actor.begin_wind_up();
        let length = f64::from(actor.random.scale(if self.rough { 90.0..800.0 } else { 120.0..350.0 }));
        actor.shape_hand(actor.now, length, actor.own(shape));
        actor.show(shape, actor.now, actor.now + length, shown);
    }

    /// A stroke or two that peter out.
    fn give_up(&self, actor: &mut Actor) {
        let strokes = 1 + actor.random.below(2) as u32;
        self.pump(actor, strokes, false);
        actor.peter_out();
    }
}

/// Holds up paper or scissors. The `first` is brought into view, and a later one is made from what the hand shows.
fn bring(actor: &mut Actor, shape: Shape, first: bool, shown: f64) {
    let held = actor.wind_ups.last().and_then(|wind_up| wind_up.thrown).map(|thrown| thrown.shape);
    let shape = match (held, shape) {
        (Some(Shape::Paper), _) => Shape::Scissors,
        (Some(_), _) => Shape::Paper,
        (None, Shape::Rock) => Shape::ALL[1 + actor.random.below(2)],
        (None, shape) => shape,
    };
    let mut travel = 0.0;
    if first {
        actor.now = actor.random.millis(100.0..700.0);
        actor.motion.curls = [actor.random.between(0.2..1.0); 5].map(Curve::new);
        let Point { x, y, z } = away(&mut actor.random);
        actor.motion.shift = [x, y, z].map(Curve::new);
        travel = f64::from(actor.random.scale(350.0..1100.0));
        actor.motion.shift_to(actor.now, travel, Point::default());
    }
    actor.begin_wind_up();
    let start = actor.now + travel * actor.random.millis(0.0..0.9);
    let length = actor.random.millis(150.0..400.0);
    actor.shape_hand(start, length, actor.own(shape));
    let landed = (start + length).max(actor.now + 0.9 * travel);
    actor.show(shape, start.max(landed - 200.0), landed, shown);
}

/// A place for the elbow from which the hand is out of view, or nearly.
fn away(random: &mut Random) -> Point {
    point(random.between(-2.5..0.0), random.between(-2.5..0.5), random.normal()).unit()
        * random.between(2.0..4.0)
}

/// The hand slackens or closes, and is taken away or left there.
fn leave(actor: &mut Actor) {
    let length = actor.random.millis(400.0..900.0);
    let curl = actor.random.between(0.2..1.4).min(1.0);
    if actor.random.chance(0.7) {
        actor.shape_hand(actor.now, length * 0.5, [curl; 5]);
    }
    if actor.random.chance(0.7) {
        let to = away(&mut actor.random);
        actor.motion.shift_to(actor.now, length, to);
    }
    actor.now += length + actor.random.millis(100.0..500.0);
}

impl Actor {
    /// An open hand that comes and goes with the `player`'s, and gives a little under each stroke.
    pub fn hold_palm_under(mut self, player: &Self) -> Motion {
        let wind_ups = &player.wind_ups;
        self.motion = Motion::new([self.random.between(0.0..0.35); 5], [0.0, 0.0]);
        self.motion.shift = player.motion.shift.clone();
        let give = self.random.between(-0.2..0.0);
        for &landing in wind_ups.iter().flat_map(|wind_up| &wind_up.landings_ms) {
            self.motion.lift.go(landing - 20.0, 70.0, give, Ease::Smooth);
            self.motion.lift.go(landing + 50.0, 150.0, 0.0, Ease::Smooth);
        }
        self.motion
    }
}
