//! Several players in one picture, for the referee.

use std::fmt;

use roshambot_core::frame::Frame;
use roshambot_core::rules::Shape;

use super::actor::{Actor, curls_of};
use super::figure::{Figure, View};
use super::motion::Motion;
use super::optics::Optics;
use super::random::{Random, Topic};
use super::space::point;
use super::studio::Studio;
use super::truth::Thrown;

/// Who plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Party {
    /// Two people who face each other
    Facing,
    /// Two whose hands pass each other in the last stroke
    Crossing,
    /// Two who face each other, and one between them who faces the camera
    Three,
    /// A person on the left, and on the right a hand that does not pump and moves only its fingers
    Robot,
}

impl fmt::Display for Party {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        clap::ValueEnum::to_possible_value(self).map_or(Ok(()), |value| formatter.pad(value.get_name()))
    }
}

/// One round between the players of a [`Party`].
pub(crate) struct Gathering {
    pub(super) optics: Optics,
    studio: Studio,
    /// From left to right.
    players: Vec<(Figure, Motion, Thrown)>,
}

impl Gathering {
    /// In one round of five, a player is about a third of a second late.
    pub fn new(party: Party, seed: u64, optics: Optics) -> Self {
        let mut random = Random::new(seed, Topic::Companion);
        let (width, height) = (optics.width as f32, optics.height as f32);
        let length = width.min(height * 4.0 / 3.0) * random.between(0.14..0.19);
        // Each seat is a view, whether the hand points right, and how far right and down it lands in lengths.
        let (apart, tiers) = (random.between(0.75..1.1), random.sign() * random.between(0.3..0.45));
        let seats: &[_] = match party {
            Party::Facing | Party::Robot => &[(View::Any, true, -apart, 0.0), (View::Any, false, apart, 0.0)],
            Party::Crossing => &[(View::Any, true, -0.9, tiers), (View::Any, false, 0.9, -tiers)],
            Party::Three => {
                &[(View::Any, true, -1.4, 0.2), (View::Facing, true, 0.0, -0.2), (View::Any, false, 1.4, 0.2)]
            }
        };
        let (beat, late) = (random.millis(400.0..620.0), random.below(5 * seats.len()));
        let mut players: Vec<(Figure, Motion, Thrown)> = Vec::new();
        for (seat, &(view, points_right, right, down)) in seats.iter().enumerate() {
            let own_seed = seed.rotate_left(8) ^ seat as u64;
            let (mut actor, shape) = (Actor::new(own_seed), Shape::ALL[random.below(3)]);
            let delay = if seat == late { random.millis(320.0..420.0) } else { 0.0 };
            (actor.beat, actor.now) = (beat, 400.0 + random.millis(0.0..50.0) + delay);
            actor.motion.range[1] = random.between(1.0..1.7);
            let view = match players.first() {
                Some((.., Thrown { formed_ms, .. })) if party == Party::Robot => {
                    answer(&mut actor, shape, formed_ms + random.millis(-60.0..120.0) + delay);
                    View::Plain
                }
                _ => {
                    throw(&mut actor, shape, if party == Party::Crossing { 1.1 } else { 0.0 });
                    view
                }
            };
            let place = (width / 2.0 + right * length, height * 0.64 + down * length);
            let figure = Figure::seated(own_seed, view, points_right, length, place);
            players.extend(actor.wind_ups[0].thrown.map(|thrown| (figure, actor.motion, thrown)));
        }
        Self { optics, studio: Studio::new(optics, seed, None, []), players }
    }

    /// From left to right.
    pub fn throws(&self) -> Vec<Thrown> {
        self.players.iter().map(|&(.., thrown)| thrown).collect()
    }

    pub fn frames(&self) -> u64 {
        let last_ms = self.throws().iter().fold(0.0, |last, thrown| thrown.formed_ms.max(last));
        ((last_ms + 900.0) * self.optics.fps / 1000.0) as u64
    }

    pub fn frame(&mut self, index: u64) -> Frame<'_> {
        let time = self.optics.time_of(index);
        self.studio.open();
        // The middle one of three stands furthest back.
        let players = [1, 0, 2].into_iter().filter_map(|seat| self.players.get(seat));
        for (figure, motion, _) in players.clone() {
            self.studio.add_sharp(&figure.behind(&motion.at(time.as_millis())), figure.pixels_per_mm());
        }
        for (figure, motion, _) in players {
            self.studio.expose(figure, time.as_millis(), |ms| motion.at(ms));
        }
        Frame { picture: self.studio.close(index, time.as_millis()).into(), index, time }
    }
}

/// A throw on three, whose last stroke carries the hand `reach` lengths forwards.
fn throw(actor: &mut Actor, shape: Shape, reach: f32) {
    actor.pump(3);
    let fall = actor.beat * actor.fall;
    actor.motion.shift_to(actor.now - fall, fall, point(reach, 0.0, 0.0));
    let onset = actor.open_before_landing(shape, 100.0..200.0, 80.0..140.0);
    actor.hold(shape, onset);
}

/// Fingers that go from the ready pose to `shape`, and arrive at `formed`.
fn answer(actor: &mut Actor, shape: Shape, formed: f64) {
    let length = actor.random.millis(80.0..200.0);
    actor.motion = Motion { tremor: 0.0, ..Motion::new([0.5; 5], [0.0, 0.0]) };
    actor.shape_hand(formed - length, length, curls_of(shape));
    actor.begin_wind_up();
    actor.show(shape, formed - length, formed, 0.0);
}
