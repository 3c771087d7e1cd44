//! Where a camera stands, and how the player turns their forearm to it.

use std::f32::consts::{FRAC_PI_2, PI};

use crate::random::Random;
use crate::script::View;
use crate::space::Turn;
use crate::venue::Venue;

#[derive(Clone, Copy, Debug)]
pub(super) struct Viewpoint {
    /// From the person's axes to the camera's: x right, y up, z towards it.
    pub turn: Turn,
    /// From the hand.
    pub distance_mm: f32,
    /// The forearm's turn from thumb up towards palm down.
    pub roll: f32,
    /// Whether the trunk lies beyond the hand, and not between it and the camera.
    pub shows_trunk: bool,
}

impl Viewpoint {
    /// In a `rough` scene nobody minds the camera, so a flat hand is often edge-on.
    pub fn draw(random: &mut Random, view: View, rough: bool) -> Self {
        let side = if random.chance(0.5) { PI } else { 0.0 };
        let (yaw, pitch, distance) = match view {
            View::Plain => (side + random.angle(-11.0..11.0), random.angle(-5.0..14.0), 1000.0..1000.0),
            View::Side if rough => {
                (side + random.angle(-45.0..45.0), random.angle(-35.0..50.0), 450.0..1500.0)
            }
            View::Side => (side + random.angle(-38.0..38.0), random.angle(-18.0..48.0), 1000.0..1000.0),
            View::Facing => {
                let aside = random.sign() * random.angle(if rough { 0.0..50.0 } else { 25.0..50.0 });
                (aside - FRAC_PI_2, random.angle(if rough { -30.0..30.0 } else { 0.0..30.0 }), 330.0..900.0)
            }
            View::Above => (random.angle(-180.0..180.0), random.angle(50.0..88.0), 600.0..1500.0),
            View::Own => (FRAC_PI_2 + random.angle(-10.0..70.0), random.angle(20.0..70.0), 350.0..600.0),
            View::Front => (random.angle(-25.0..25.0) - FRAC_PI_2, random.angle(-15.0..15.0), 900.0..2500.0),
        };
        let roll = match view {
            View::Front => 0.0,
            View::Plain => random.angle(-4.0..9.0),
            View::Above if random.chance(0.75) => random.angle(55.0..105.0),
            _ if rough && random.chance(0.35) => random.angle(-35.0..110.0),
            // Seen from above, the thumb is turned away so that it does not hide the hand.
            View::Side if side > 0.0 => random.angle(-12.0..30.0) - 0.5 * pitch.max(0.0),
            _ => random.angle(-12.0..30.0) + 0.5 * pitch.max(0.0),
        };
        let quarters =
            if rough { random.pick([(0.0, 0.85), (1.0, 0.05), (2.0, 0.05), (3.0, 0.05)]) } else { 0.0 };
        let tip =
            random.angle(if view == View::Plain { -3.0..3.0 } else { -10.0..10.0 }) + quarters * FRAC_PI_2;
        Self {
            turn: Turn::about_z(tip) * Turn::about_x(pitch) * Turn::about_y(yaw),
            distance_mm: random.between(distance),
            roll,
            shows_trunk: !matches!(view, View::Above | View::Own),
        }
    }

    /// The camera is fixed, but no two visitors stand to it or hold their arm quite alike.
    pub fn at(venue: &Venue, random: &mut Random) -> Self {
        Self {
            turn: venue.turn * Turn::about_y(random.angle(-15.0..15.0)),
            distance_mm: 900.0,
            roll: random.angle(-12.0..30.0),
            shows_trunk: true,
        }
    }
}
