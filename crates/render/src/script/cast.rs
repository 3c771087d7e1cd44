//! Who is in a scene, what each of them does, and how it is filmed.

use roshambot_core::rules::Shape;

use super::actor::{Actor, FIST};
use super::framing::{Framing, View};
use super::kind::Kind;
use super::motion::{Motion, Posture};
use super::onlooker::{self, Pastime};
use super::truth::{Thrown, WindUp};
use super::visitor::{Approach, Stroke, Style};
use crate::random::{Random, Topic};
use crate::space::Point;

/// Where someone is in the picture.
#[derive(Clone, Debug)]
pub(crate) enum Seat {
    /// The one whom the camera is aimed at.
    Player(Framing),
    /// Further back, on the side that the player's hand points to.
    Bystander,
    /// The robot's own hand, reaching in opposite the player. The caller moves its fingers.
    Robot,
    /// One of several players. The hand is `size` of the picture's width long, and lands this many of its lengths
    /// right of the middle, and down.
    Table { view: View, points_right: bool, size: f32, right: f32, down: f32 },
}

#[derive(Clone, Debug)]
pub(crate) enum OtherArm {
    Unseen,
    Free(Motion),
    /// Held under the strokes.
    Palm(Motion),
}

/// One person's part.
#[derive(Clone, Debug)]
pub(crate) struct Role {
    pub seat: Seat,
    pub arm: Motion,
    pub wind_ups: Vec<WindUp>,
    pub other_arm: OtherArm,
    /// How the whole person sways, if they do.
    pub sway: Option<Motion>,
}

impl Role {
    pub fn new(seat: Seat, actor: Actor) -> Self {
        Self { seat, arm: actor.motion, wind_ups: actor.wind_ups, other_arm: OtherArm::Unseen, sway: None }
    }

    pub fn lean_at(&self, ms: f64) -> Point {
        self.sway.as_ref().map_or(Point::default(), |sway| sway.at(ms).shift)
    }

    pub fn posture_at(&self, ms: f64) -> Posture {
        Posture { lean: self.lean_at(ms), ..self.arm.at(ms) }
    }

    /// The other arm's motion, and its posture in its own mirrored axes.
    pub fn other_at(&self, ms: f64) -> Option<(&Motion, Posture)> {
        let (OtherArm::Free(motion) | OtherArm::Palm(motion)) = &self.other_arm else { return None };
        let lean = self.lean_at(ms);
        Some((motion, Posture { lean: Point { z: -lean.z, ..lean }, ..motion.at(ms) }))
    }
}

/// What happens in a clip.
#[derive(Clone, Debug)]
pub struct Script {
    /// The player first, or several from left to right.
    pub(crate) roles: Vec<Role>,
    /// Whether people, light and camera go to their extremes.
    pub(crate) rough: bool,
    /// Whether a fist opens with no throw, for react mode.
    pub(crate) is_opening: bool,
    pub(crate) has_lead_in: bool,
    pub(crate) length_ms: f64,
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
                    let next = Shape::ALL[actor.random.below(3)];
                    actor.throw(next, 3);
                }
            }
            Kind::Opening => actor.open_in_place(shape),
            Kind::Wave => actor.wave(3000.0),
            Kind::Point => actor.point(),
            Kind::Handle => actor.handle(),
            Kind::Onlooker => return Self::onlooker(actor, seed),
            _ => return Self::visitor(kind, actor, shape, seed),
        }
        let mut script = Self { is_opening: kind == Kind::Opening, ..Self::of(Framing::SIDE, actor) };
        let mut other = Actor::new(!seed);
        if kind == Kind::SecondHand {
            other.wave(script.length_ms);
            script.roles.push(Role::new(Seat::Bystander, other));
        } else if kind == Kind::RobotInView {
            other.motion = Motion { tremor: 0.0, ..Motion::new(FIST, [0.0; 2]) };
            script.roles.push(Role::new(Seat::Robot, other));
        }
        script
    }

    /// Six throws at an easy pace, two of each shape.
    pub(crate) fn demo(seed: u64) -> Self {
        use Shape::{Paper, Rock, Scissors};
        let mut actor = Actor::new(seed);
        actor.beat = 520.0;
        actor.motion.range = [0.0, 1.4];
        for shape in [Paper, Scissors, Rock, Scissors, Rock, Paper] {
            actor.throw(shape, 3);
            actor.now += 400.0;
        }
        Self::of(Framing::PLAIN, actor)
    }

    fn of(framing: Framing, actor: Actor) -> Self {
        Self::cast(actor.now, vec![Role::new(Seat::Player(framing), actor)])
    }

    pub(super) fn cast(length_ms: f64, roles: Vec<Role>) -> Self {
        Self { roles, rough: false, is_opening: false, has_lead_in: false, length_ms }
    }

    fn visitor(kind: Kind, mut actor: Actor, shape: Shape, seed: u64) -> Self {
        let usual = Style::USUAL;
        let style = match kind {
            Kind::OneStroke => Style { strokes: 1, ..usual },
            Kind::TwoStrokes => Style { strokes: 2, ..usual },
            Kind::Teasing => Style { teases: true, ..usual },
            Kind::JustOpens => Style { strokes: 0, ..usual },
            Kind::Shown => Style { strokes: 0, shows: true, ..usual },
            Kind::IntoPalm => Style { into_palm: true, ..usual },
            Kind::Gentle => Style { stroke: Stroke::Gentle, ..usual },
            Kind::Sideways => Style { stroke: Stroke::Sideways, ..usual },
            Kind::AtCamera => Style { stroke: Stroke::Thrust, view: View::Facing, ..usual },
            Kind::FromOutside => {
                Style { strokes: 1, approach: Approach::FromOutside, lifts_out: true, ..usual }
            }
            Kind::Rematch => Style { rounds: 2, ..usual },
            Kind::LeadIn => Style { lead_in: true, ..usual },
            _ => Style::draw(&mut actor.random),
        };
        style.perform(&mut actor, shape);
        let mut other = Actor::new(!seed);
        let length_ms = actor.now;
        let has_company = style.rough && other.random.chance(0.15);
        let other_arm = if style.into_palm {
            OtherArm::Palm(other.hold_palm_under(&actor))
        } else if style.view == View::Front || style.view == View::Facing && style.rough {
            other.idle(length_ms);
            OtherArm::Free(other.motion)
        } else {
            OtherArm::Unseen
        };
        let sway = style.rough.then(|| onlooker::sway(seed, length_ms, 0.15));
        let mut roles = vec![Role { other_arm, sway, ..Role::new(Seat::Player(style.framing()), actor) }];
        if has_company {
            let mut bystander = Actor::new(seed.reverse_bits());
            bystander.gesture(length_ms);
            roles.push(Role::new(Seat::Bystander, bystander));
        }
        Self { rough: style.rough, has_lead_in: style.lead_in, ..Self::cast(length_ms, roles) }
    }

    fn onlooker(mut actor: Actor, seed: u64) -> Self {
        const LENGTH_MS: f64 = 6000.0;
        let mut random = Random::new(seed, Topic::Companion);
        let pastime = Pastime::draw(&mut random);
        pastime.perform(&mut actor, LENGTH_MS);
        let (reach, size) = match pastime {
            Pastime::Dancing => (1.5, 0.08..0.2),
            Pastime::Passing => (7.0, 0.06..0.45),
            Pastime::Fidgeting => (0.2, 0.16..0.65),
            Pastime::Gesturing | Pastime::Clapping => (0.3, 0.12..0.36),
        };
        let (view, other_arm) = match pastime {
            Pastime::Fidgeting => {
                (random.pick([(View::Side, 2.0), (View::Facing, 2.0), (View::Above, 0.5)]), OtherArm::Unseen)
            }
            _ => (
                random.pick([(View::Front, 4.0), (View::Side, 1.0)]),
                OtherArm::Free(pastime.other_arm(&actor, !seed)),
            ),
        };
        let length_ms = actor.now;
        let seat = Seat::Player(Framing { view, size, from_outside: false });
        let role =
            Role { other_arm, sway: Some(onlooker::sway(seed, length_ms, reach)), ..Role::new(seat, actor) };
        Self { rough: true, ..Self::cast(length_ms, vec![role]) }
    }

    /// Everyone's, person by person.
    pub fn wind_ups(&self) -> impl Iterator<Item = &WindUp> {
        self.roles.iter().flat_map(|role| &role.wind_ups)
    }

    /// In the same order.
    pub fn throws(&self) -> Vec<Thrown> {
        self.wind_ups().filter_map(|wind_up| wind_up.thrown).collect()
    }

    /// Whether it is meant to be played with `--lead-in`.
    pub fn has_lead_in(&self) -> bool {
        self.has_lead_in
    }
}
