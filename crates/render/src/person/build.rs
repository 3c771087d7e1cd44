//! One person's proportions, colouring and habits, and the joint angles that they give a posture.
//!
//! Lengths are in millimetres. The right elbow is the origin, x points at the opponent, y up and z to the
//! player's right. The hand's own axes start at the wrist: x to the fingers, y to the thumb's side, z out of
//! its back.

use std::array::from_fn;

use crate::canvas::Ball;
use crate::paint::{self, Rgb};
use crate::random::{Random, mix};
use crate::script::Posture;
use crate::space::{Placement, Point, Turn, point};

/// From the wrist to the tip of the middle finger.
pub(super) const HAND_LENGTH: f32 = 188.0;
pub(super) const FOREARM_LENGTH: f32 = 255.0;
/// From the elbow to the middle of the fist.
const SWING_RADIUS: f32 = FOREARM_LENGTH + 75.0;
/// Each finger's part of the fan when the hand is flat, and when it makes a V.
const FANS: [[f32; 2]; 4] = [[1.0, 1.0], [0.0, -0.8], [-0.9, 0.0], [-2.1, 0.0]];

/// The angles of a hand's joints, in radians.
pub(super) struct Joints {
    /// For index to little finger, from the knuckle outwards.
    pub bends: [[f32; 3]; 4],
    /// Towards the thumb.
    pub spreads: [f32; 4],
    /// How far the thumb is in each of its holds: flat, out, across a fist, beside a fist, on the ring finger.
    pub thumb: [f32; 5],
}

/// How someone's fingers lie and move. Angles are in radians, from the knuckle outwards.
#[derive(Clone, Copy, Debug)]
struct Habits {
    fist: [f32; 3],
    flat: [f32; 3],
    /// The fraction of a fist's bends that the curled fingers keep beside straight ones.
    beside_straight: [f32; 3],
    /// A joint's bend is the finger's curl to this power, so some open from the knuckle and some from the tip.
    pace: [f32; 3],
    /// Added to each straight finger's knuckle.
    unevenness: [f32; 4],
    /// The angle between the fingers of a flat hand, and half that of a V.
    fan: [f32; 2],
    /// How far the middle finger of a V drops below the index finger.
    cross: f32,
    /// From 0 to 1: how far the thumb stands out from a flat hand, and lies beside a fist.
    thumb_out: f32,
    thumb_beside: f32,
}

impl Habits {
    /// At a `variety` of 0 the hand is a tidy one.
    fn draw(random: &mut Random, variety: f32) -> Self {
        let relaxed = variety * random.between(0.0..1.0).powi(3);
        let stretched = variety * random.angle(-12.0..6.0);
        let bent_at_knuckles = if random.chance(0.12 * variety) { random.angle(10.0..45.0) } else { 0.0 };
        let together = random.chance(0.35 * variety);
        let narrow_vee = random.chance(0.12 * variety);
        Self {
            fist: [random.angle(68.0..90.0), random.angle(90.0..106.0), random.angle(42.0..68.0)],
            flat: [0.4 * relaxed + stretched + bent_at_knuckles, 0.4 * relaxed, 0.2 * relaxed],
            beside_straight: [0.6, 0.3, 0.6]
                .map(|most| 1.0 - variety * most * random.between(0.0..1.0).powi(2)),
            pace: [random.scale(0.5..1.8), random.scale(0.7..1.7), random.scale(0.7..1.7)],
            unevenness: [(); 4].map(|()| variety * random.angle(-6.0..6.0)),
            fan: [
                random.angle(if together { -3.0..0.5 } else { 1.0..12.0 }),
                random.angle(if narrow_vee { 0.0..6.0 } else { 7.0..22.0 }),
            ],
            cross: 0.5 * variety * random.between(0.0..1.0).powi(2),
            thumb_out: random.between(if together { 0.0..0.7 } else { 0.3..1.0 }),
            thumb_beside: random.between(0.0..1.0).powi(2),
        }
    }
}

/// What someone wears.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dress {
    pub top: Rgb,
    pub trousers: Rgb,
    /// The fraction of the forearm that the sleeve covers; negative up the upper arm.
    pub sleeve: f32,
    /// How far the cloth stands off the arm at four places along it.
    pub folds: [f32; 4],
    /// A watch, a bracelet or a cuff.
    pub band: Option<Rgb>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Build {
    pub finger_length: f32,
    pub breadth: f32,
    pub girth: f32,
    /// Of the face and arms, the back of the hand, and the palm and nails.
    pub skin: Rgb,
    pub hand: Rgb,
    pub palm: Rgb,
    /// What the blood under knuckles and fingertips does to their colour.
    pub flush: Rgb,
    pub hair: Rgb,
    /// How far the hair hangs below the crown.
    pub hair_length: f32,
    pub dress: Dress,
    pub shoulder: Point,
    habits: Habits,
    /// The forearm's angle above level when a stroke lands.
    rest_angle: f32,
    /// Towards the palm, and towards the thumb.
    wrist_bend: [f32; 2],
}

impl Build {
    /// A `rough` person may have any skin from the darkest to the lightest, gloves, and slack fingers. Their skin
    /// is like `complexion`, if that is given.
    pub fn draw(random: &mut Random, rough: bool, complexion: Option<Rgb>) -> Self {
        let variety = if rough { 1.0 } else { 0.3 };
        let level = random.between(if rough { 0.27..0.97 } else { 0.45..0.92 });
        let drawn = paint::skin(random, level);
        let skin = complexion.map_or(drawn, |face| paint::blend(face, drawn, random.between(0.0..0.4)));
        // Palms and nails vary much less between people than the back of the hand does.
        let palm = paint::blend(skin, [0.8, 0.45, 0.36], random.between(0.03..0.25));
        let mut cloth = || {
            let level = random.between(0.1..0.92);
            paint::dye(random, level)
        };
        let [top, trousers, band, glove] = [(); 4].map(|()| cloth());
        let glove = (rough && random.chance(0.03)).then_some(glove);
        let is_bare = random.chance(0.5);
        let reach = random.between(20.0..240.0);
        let blood = random.between(0.0..0.25);
        let hair =
            random.between(0.07..0.3) + if random.chance(0.2) { random.between(0.0..0.5) } else { 0.0 };
        Self {
            finger_length: random.between(0.86..1.08),
            breadth: random.between(0.92..1.1),
            girth: random.between(0.88..1.14),
            skin,
            hand: glove.unwrap_or(skin),
            palm: glove.unwrap_or(palm),
            flush: [1.0 - 0.2 * blood, 1.0 - blood, 1.0 - 0.8 * blood],
            hair: [1.0, 0.8, 0.65].map(|fraction: f32| (hair * fraction).powi(2)),
            hair_length: random.scale(15.0..260.0),
            dress: Dress {
                top,
                trousers,
                sleeve: random.between(if is_bare { -0.7..-0.2 } else { 0.3..1.0 }),
                folds: [(); 4].map(|()| random.between(2.0..15.0)),
                band: random.chance(0.3).then_some(band),
            },
            shoulder: point(-reach, (290.0_f32.powi(2) - reach * reach).sqrt(), random.between(-50.0..0.0)),
            habits: Habits::draw(random, variety),
            rest_angle: random.angle(-14.0..14.0),
            wrist_bend: [random.angle(-24.0..8.0), variety * random.angle(-16.0..10.0)],
        }
    }

    pub fn joints(&self, [thumb, curls @ ..]: [f32; 5]) -> Joints {
        let habits = &self.habits;
        // Index and middle finger part as the ring finger stays behind.
        let vee = (curls[2] - curls[1]).clamp(0.0, 1.0);
        let bend = |finger: usize, joint: usize| {
            let dropped = if finger == 1 { vee * habits.cross } else { 0.0 };
            let flat =
                habits.flat[joint] + if joint == 0 { habits.unevenness[finger] + dropped } else { 0.0 };
            let curled = habits.fist[joint] * mix(1.0, habits.beside_straight[joint], vee);
            mix(flat, curled, curls[finger].max(0.0).powf(habits.pace[joint]))
        };
        let fan = |finger: usize| mix(FANS[finger][0] * habits.fan[0], FANS[finger][1] * habits.fan[1], vee);
        let open = 1.0 - thumb;
        let on_fist = thumb * curls[0];
        Joints {
            bends: from_fn(|finger| from_fn(|joint| bend(finger, joint))),
            spreads: from_fn(|finger| fan(finger) * (1.0 - curls[finger])),
            thumb: [
                open * (1.0 - habits.thumb_out),
                open * habits.thumb_out,
                on_fist * (1.0 - habits.thumb_beside),
                on_fist * habits.thumb_beside,
                thumb - on_fist,
            ],
        }
    }

    /// The forearm's axes, from the elbow. `roll` is the person's habit, from thumb up towards palm down.
    pub fn forearm(&self, posture: &Posture, roll: f32) -> Placement {
        let turn = self.swing(posture) * Turn::about_x(-roll - posture.roll);
        Placement { turn, origin: (posture.shift + posture.lean) * HAND_LENGTH }
    }

    /// The hand's axes. The wrist gives in the plane of the stroke, however the forearm is turned.
    pub fn wrist(&self, posture: &Posture, roll: f32) -> Placement {
        let turn = self.swing(posture)
            * Turn::about_z(posture.cock)
            * Turn::about_x(-roll - posture.roll)
            * Turn::about_z(self.wrist_bend[1])
            * Turn::about_y(self.wrist_bend[0]);
        Placement { turn, origin: self.forearm(posture, roll) * point(FOREARM_LENGTH, 0.0, 0.0) }
    }

    pub fn flesh(&self, centre: Point, radius: f32, albedo: Rgb, blend: f32) -> Ball {
        Ball { centre, radius: radius * self.girth, albedo, cloth: 0.0, blend }
    }

    fn swing(&self, posture: &Posture) -> Turn {
        Turn::about_y(posture.turn)
            * Turn::about_z(self.rest_angle + posture.lift * HAND_LENGTH / SWING_RADIUS)
    }
}
