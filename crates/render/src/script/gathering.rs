//! Several players in one picture.

use std::fmt;

use roshambot_core::rules::Shape;
use serde::{Deserialize, Serialize};

use super::actor::{Actor, curls_of};
use super::cast::{Role, Script, Seat};
use super::framing::View;
use super::motion::Motion;
use super::visitor::{Approach, Stroke, Style};
use crate::random::{Random, Topic};
use crate::space::point;

/// Who plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Party {
    /// Two people who face each other
    Facing,
    /// Two whose hands pass each other in the last stroke
    Crossing,
    /// Two who face each other, and one between them who faces the camera
    Three,
    /// A person on the left, and on the right a hand that does not pump and moves only its fingers
    Robot,
    /// Any of those, in any style and with picture flaws
    Mixed,
}

impl fmt::Display for Party {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        clap::ValueEnum::to_possible_value(self).map_or(Ok(()), |value| formatter.pad(value.get_name()))
    }
}

impl Script {
    /// One round between the players of a party. In one round of five, a player is about a third of a second late.
    pub fn gathering(party: Party, seed: u64) -> Self {
        let mut random = Random::new(seed, Topic::Companion);
        let rough = party == Party::Mixed;
        let party = match party {
            Party::Mixed => random.pick([
                (Party::Facing, 3.0),
                (Party::Crossing, 3.0),
                (Party::Three, 2.0),
                (Party::Robot, 1.0),
            ]),
            party => party,
        };
        let size = random.between(if rough { 0.12..0.24 } else { 0.14..0.19 });
        // Each seat is a view, whether the hand points right, and how far right and down it lands in lengths.
        let apart = random.between(0.75..1.1);
        let tiers = random.sign() * random.between(0.3..0.45);
        let seats: &[_] = match party {
            Party::Crossing => &[(View::Side, true, -0.9, tiers), (View::Side, false, 0.9, -tiers)],
            Party::Three => &[
                (View::Side, true, -1.4, 0.2),
                (View::Facing, true, 0.0, -0.2),
                (View::Side, false, 1.4, 0.2),
            ],
            Party::Robot => &[(View::Side, true, -apart, 0.0), (View::Plain, false, apart, 0.0)],
            Party::Facing | Party::Mixed => {
                &[(View::Side, true, -apart, 0.0), (View::Side, false, apart, 0.0)]
            }
        };
        let beat = random.millis(400.0..620.0);
        let late = random.below(5 * seats.len());
        let strokes = random.pick([(2, 1.0), (3, 7.0), (4, 1.5)]);
        let reach = if party == Party::Crossing { 1.1 } else { 0.0 };
        let mut roles: Vec<Role> = Vec::new();
        for (seat, &(view, points_right, right, down)) in seats.iter().enumerate() {
            let mut actor = Actor::new(seed.rotate_left(8) ^ seat as u64);
            let shape = Shape::ALL[random.below(3)];
            let delay = if seat == late { random.millis(320.0..420.0) } else { 0.0 };
            actor.beat = beat;
            actor.now = 400.0 + random.millis(0.0..50.0) + delay;
            actor.motion.range[1] = random.between(1.0..1.7);
            match roles.first().and_then(|first| first.wind_ups.last()?.thrown) {
                Some(thrown) if party == Party::Robot => {
                    answer(&mut actor, shape, thrown.landed_ms + random.millis(-60.0..120.0) + delay);
                }
                _ if rough => {
                    let stroke =
                        random.pick([(Stroke::Elbow, 3.0), (Stroke::Shoulder, 1.0), (Stroke::Gentle, 1.0)]);
                    let approach = random.pick([(Approach::Waiting, 2.0), (Approach::Slack, 1.0)]);
                    let beat = Some(beat);
                    Style { strokes, stroke, approach, beat, reach, rough, ..Style::USUAL }
                        .perform(&mut actor, shape);
                }
                _ => throw(&mut actor, shape, reach),
            }
            roles.push(Role::new(Seat::Table { view, points_right, size, right, down }, actor));
        }
        let landings = roles.iter().flat_map(|role| &role.wind_ups).filter_map(|wind_up| wind_up.thrown);
        let last_ms = landings.fold(0.0, |last, thrown| thrown.landed_ms.max(last));
        Self { rough, ..Self::cast(last_ms + 900.0, roles) }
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

/// Fingers that go from the ready pose to `shape`, and arrive at `landed`.
fn answer(actor: &mut Actor, shape: Shape, landed: f64) {
    let length = actor.random.millis(80.0..200.0);
    actor.motion = Motion { tremor: 0.0, ..Motion::new([0.5; 5], [0.0, 0.0]) };
    actor.shape_hand(landed - length, length, curls_of(shape));
    actor.begin_wind_up();
    actor.show(shape, landed - length, landed, 0.0);
}
