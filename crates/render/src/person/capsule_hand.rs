//! A right hand of tapered capsules, in its own axes. It needs no file.

use arrayvec::ArrayVec;

use super::build::{Build, Joints};
use crate::canvas::{Ball, Capsule};
use crate::paint;
use crate::space::{Point, Turn, point};

/// Room for the palm, and every finger with its nail.
pub(super) type Capsules = ArrayVec<Capsule, 32>;

struct Finger {
    knuckle: Point,
    /// The last ends at the centre of the fingertip's ball.
    bones: [f32; 3],
    girth: f32,
    /// Curled fingers lean towards the base of the thumb by this many degrees.
    lean: f32,
}

const FINGERS: [Finger; 4] = [
    Finger { knuckle: point(87.0, 27.0, 0.0), bones: [44.0, 25.0, 16.0], girth: 1.0, lean: -4.0 },
    Finger { knuckle: point(90.0, 6.0, 3.0), bones: [48.0, 28.0, 16.0], girth: 1.02, lean: 0.0 },
    Finger { knuckle: point(85.0, -13.5, 0.5), bones: [45.0, 27.0, 16.0], girth: 0.96, lean: 3.0 },
    Finger { knuckle: point(76.0, -31.0, -5.0), bones: [36.0, 20.0, 15.0], girth: 0.86, lean: 7.0 },
];
/// At the knuckle, the two joints and the tip.
const FINGER_RADII: [f32; 4] = [12.0, 10.5, 9.1, 8.0];

const THUMB_ROOT: Point = point(20.0, 19.0, -8.0);
const THUMB_BONES: [f32; 3] = [44.0, 33.0, 22.0];
const THUMB_RADII: [f32; 4] = [18.0, 13.5, 11.3, 9.3];
/// Where each of the thumb's bones points in each hold of [`Joints::thumb`].
const THUMB_HOLDS: [[Point; 3]; 5] = [
    [point(37.0, 22.0, -8.0), point(31.0, 9.0, -2.0), point(22.0, 6.0, 2.0)],
    [point(25.0, 35.0, -10.0), point(19.0, 27.0, -3.0), point(7.0, 21.0, 1.0)],
    [point(33.0, 19.0, -21.0), point(22.0, -6.0, -24.0), point(6.0, -22.0, -6.0)],
    [point(35.0, 22.0, -16.0), point(27.0, 4.0, -18.0), point(16.0, -11.0, -12.0)],
    [point(30.0, 9.0, -29.0), point(17.0, -18.0, -21.0), point(7.0, -22.0, -2.0)],
];

/// The hand's surface, and its 21 landmarks in MediaPipe's order.
pub(super) struct CapsuleHand {
    pub parts: Capsules,
    pub landmarks: [Point; 21],
}

impl CapsuleHand {
    pub fn new(build: &Build, joints: &Joints) -> Self {
        let mut hand = Self { parts: Capsules::new(), landmarks: [Point::default(); 21] };
        hand.add_palm(build);
        hand.add_thumb(build, joints);
        hand.add_fingers(build, joints);
        hand
    }

    fn add_palm(&mut self, build: &Build) {
        for finger in &FINGERS {
            let root = build.flesh(point(10.0, finger.knuckle.y * 0.44, 0.0), 17.0, build.hand, 22.0);
            self.parts
                .push(Capsule::new(root, build.flesh(finger.knuckle, 13.0 * finger.girth, build.hand, 11.0)));
        }
        let pad = |x, y, z, radius| build.flesh(point(x, y, z), radius, build.palm, 18.0);
        // The heel of the hand, and the flesh of the palm under each pair of knuckles.
        self.parts.push(Capsule::new(pad(24.0, -19.0, -4.0, 17.5), pad(72.0, -26.0, -6.0, 13.0)));
        self.parts.push(Capsule::new(pad(25.0, -4.0, -2.0, 17.0), pad(90.0, -5.0, -2.0, 13.0)));
        self.parts.push(Capsule::new(pad(25.0, 9.0, -3.0, 17.0), pad(91.0, 17.0, -2.0, 13.0)));
    }

    fn add_thumb(&mut self, build: &Build, joints: &Joints) {
        let mut from = build.flesh(THUMB_ROOT, THUMB_RADII[0], build.palm, 20.0);
        self.landmarks[1] = THUMB_ROOT;
        for bone in 0..3 {
            let holds = THUMB_HOLDS.iter().zip(joints.thumb);
            let direction =
                holds.fold(Point::default(), |sum, (hold, fraction)| sum + hold[bone] * fraction).unit();
            let centre = from.centre + direction * THUMB_BONES[bone];
            let to =
                build.flesh(centre, THUMB_RADII[bone + 1], build.hand, if bone == 0 { 11.0 } else { 2.0 });
            self.parts.push(Capsule::new(from, to));
            self.landmarks[2 + bone] = centre;
            if bone == 0 {
                // The ball of the thumb, and the web from it to the index finger.
                let ball = from.centre.towards(centre, 0.45) - point(0.0, 9.0, 0.0);
                let web = build.flesh(point(68.0, 30.0, -3.0), 12.0, build.hand, 18.0);
                self.parts.push(Capsule::new(build.flesh(ball, 17.0, build.palm, 20.0), web));
            } else if bone == 2 {
                let curl = 1.0 - joints.thumb[0] - joints.thumb[1];
                self.add_nail(build, from, to, point(-0.2, 0.9, 0.4).towards(point(0.1, 0.4, -0.9), curl));
            }
            from = to;
        }
    }

    fn add_fingers(&mut self, build: &Build, joints: &Joints) {
        // The skin gathers and darkens over the middle joint.
        let tip = paint::times(paint::blend(build.hand, build.palm, 0.6), build.flush);
        let albedos = [paint::times(build.hand, build.flush).map(|fraction| 0.9 * fraction), build.hand, tip];
        let mut last_web = None;
        for (number, finger) in FINGERS.iter().enumerate() {
            let bends = joints.bends[number];
            let lean = finger.lean.to_radians() * bends[0] / 1.4;
            let mut joint = Turn::about_x(lean) * Turn::about_z(joints.spreads[number]);
            let mut from = build.flesh(finger.knuckle, FINGER_RADII[0] * finger.girth, build.hand, 10.0);
            self.landmarks[5 + 4 * number] = finger.knuckle;
            for bone in 0..3 {
                joint = joint * Turn::about_y(bends[bone]);
                let centre = from.centre + joint.x * (finger.bones[bone] * build.finger_length);
                let to = build.flesh(centre, FINGER_RADII[bone + 1] * finger.girth, albedos[bone], 2.0);
                self.parts.push(Capsule::new(from, to));
                self.landmarks[6 + 4 * number + bone] = centre;
                if bone == 0 {
                    let web = build.flesh(from.centre.towards(centre, 0.22), 8.0, build.hand, 12.0);
                    self.parts.extend(last_web.replace(web).map(|last| Capsule::new(last, web)));
                } else if bone == 2 {
                    self.add_nail(build, from, to, joint.z);
                }
                from = to;
            }
        }
    }

    /// A small capsule that just breaks the skin on the `back` side of a fingertip.
    fn add_nail(&mut self, build: &Build, joint: Ball, tip: Ball, back: Point) {
        let ball = |fraction| Ball {
            centre: joint.centre.towards(tip.centre, fraction) + back.unit() * (tip.radius * 0.42),
            radius: tip.radius * 0.68,
            albedo: build.palm.map(|fraction| fraction * 1.1),
            cloth: 0.0,
            blend: 0.5,
        };
        self.parts.push(Capsule::new(ball(0.75), ball(1.08)));
    }
}
