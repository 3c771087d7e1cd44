//! The arm, the trunk and the head as capsules, in the axes of the right elbow.

use arrayvec::ArrayVec;

use super::build::{Build, FOREARM_LENGTH, HAND_LENGTH};
use crate::canvas::{Ball, Capsule};
use crate::paint::{self, Rgb};
use crate::random::mix;
use crate::space::{Placement, Point, point};

/// Where the middle of the body lies, beside the right elbow.
pub(super) const MIDLINE: f32 = -205.0;

fn cloth(centre: Point, radius: f32, albedo: Rgb, blend: f32) -> Ball {
    Ball { centre, radius, albedo, cloth: 1.0, blend }
}

impl Build {
    /// From the shoulder to the wrist, with what is worn on it. The trunk has moved by `lean` hand lengths.
    pub(super) fn arm(&self, forearm: Placement, lean: Point) -> ArrayVec<Capsule, 12> {
        let dress = &self.dress;
        let elbow = forearm.origin;
        let shoulder = self.shoulder + lean * HAND_LENGTH;
        let along = |fraction: f32, side: f32| forearm * point(FOREARM_LENGTH * fraction, side, -3.0);
        let bare = |centre, radius| self.flesh(centre, radius, self.skin, 22.0);
        let radius_at = |fraction: f32| self.girth * mix(42.0, 25.0, fraction);
        let mut parts = ArrayVec::new();
        // Two bones side by side make the wrist wider than it is thick.
        for side in [-9.0, 9.0] {
            parts.push(Capsule::new(bare(along(0.72, side * 0.6), 23.0), bare(along(1.02, side), 18.5)));
        }
        let start = (dress.sleeve * 0.9).clamp(0.2, 0.8);
        parts.push(Capsule::new(
            bare(along(start, 0.0), mix(43.0, 24.0, start)),
            bare(along(0.85, 0.0), 23.5),
        ));
        if dress.sleeve < 0.0 {
            let hem = elbow.towards(shoulder, -dress.sleeve);
            parts.push(Capsule::new(bare(elbow, 36.0), bare(along(start, 0.0), mix(43.0, 24.0, start))));
            parts.push(Capsule::new(bare(hem, 43.0), bare(elbow, 36.0)));
            parts.push(Capsule::new(cloth(shoulder, 58.0, dress.top, 2.0), cloth(hem, 55.0, dress.top, 2.0)));
        } else {
            let mut from = cloth(shoulder, 58.0, dress.top, 12.0);
            for (fold, stand_off) in dress.folds.into_iter().enumerate() {
                let fraction = (dress.sleeve - 0.1) * fold as f32 / 3.0;
                let to =
                    cloth(along(fraction, stand_off - 8.0), radius_at(fraction) + stand_off, dress.top, 3.0);
                parts.push(Capsule::new(from, to));
                from = to;
            }
        }
        if let Some(band) = dress.band {
            let radius = 23.0 * self.girth + (dress.folds[0] / 5.0).powi(2);
            let ball = |side| cloth(along(0.91, side), radius, band, 1.0);
            parts.push(Capsule::new(ball(-8.0), ball(8.0)));
        }
        parts
    }

    /// The middle of the head.
    pub(super) fn head(&self, lean: Point) -> Point {
        point(self.shoulder.x + 20.0, self.shoulder.y + 205.0, MIDLINE) + lean * HAND_LENGTH
    }

    /// The legs, the chest, the neck and the head with its face.
    pub(super) fn trunk(&self, lean: Point) -> ArrayVec<Capsule, 20> {
        let at = |x, y, z| self.head(lean) + point(x, y, z);
        let skin = |x, y, z, radius| Ball { radius, ..self.flesh(at(x, y, z), radius, self.skin, 18.0) };
        let painted = |x, y, z, radius, albedo| Ball { albedo, blend: 2.0, ..skin(x, y, z, radius) };
        let top = |x, y, z, radius| cloth(at(x, y, z), radius, self.dress.top, 40.0);
        let lips = paint::times(self.skin, [0.75, 0.45, 0.5]);
        let mut parts = ArrayVec::new();
        parts.push(Capsule::new(skin(-20.0, -170.0, 0.0, 54.0), skin(-10.0, -60.0, 0.0, 50.0)));
        parts.push(Capsule::new(skin(28.0, -62.0, 0.0, 50.0), skin(0.0, 22.0, 0.0, 76.0)));
        parts.push(Capsule::new(skin(70.0, 5.0, 0.0, 7.0), skin(82.0, -28.0, 0.0, 13.0)));
        parts.push(Capsule::new(
            painted(74.0, -62.0, -17.0, 7.0, lips),
            painted(74.0, -62.0, 17.0, 7.0, lips),
        ));
        let hair = |x, y, radius| painted(x, y, 0.0, radius, self.hair);
        parts.push(Capsule::new(hair(-12.0, 42.0, 80.0), hair(-42.0, 42.0 - self.hair_length, 76.0)));
        for side in [-1.0, 1.0] {
            let dark = |x, y, z, radius| {
                painted(x, y, side * z, radius, self.hair.map(|fraction| fraction.min(0.04)))
            };
            parts.push(Capsule::new(dark(66.0, 8.0, 26.0, 7.0), dark(62.0, 8.0, 36.0, 7.0)));
            parts.push(Capsule::new(dark(72.0, 27.0, 17.0, 4.5), dark(60.0, 29.0, 46.0, 4.0)));
            parts.push(Capsule::new(skin(0.0, 5.0, side * 76.0, 13.0), skin(6.0, -20.0, side * 70.0, 9.0)));
            let leg = |y, radius| cloth(at(-25.0, y, side * 85.0), radius, self.dress.trousers, 10.0);
            parts.push(Capsule::new(leg(-720.0, 95.0), leg(-1550.0, 55.0)));
            parts.push(Capsule::new(
                top(-25.0, -255.0, side * 72.0, 108.0),
                top(-25.0, -640.0, side * 62.0, 104.0),
            ));
            parts.push(Capsule::new(
                top(-30.0, -185.0, side * 70.0, 50.0),
                top(-20.0, -210.0, side * 175.0, 56.0),
            ));
        }
        parts
    }
}
