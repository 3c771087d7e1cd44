//! A person as one camera sees them: their build, the viewpoint, and their place on the picture.

use std::f32::consts::PI;

use super::anatomy::{Build, Capsules, HAND_LENGTH};
use super::canvas::Ball;
use super::dice::{Dice, Topic};
use super::motion::Posture;
use super::space::{Point, Turn, point};
use super::studio::Optics;
use crate::picture::Rect;

/// How far the camera stands from the hand.
const DISTANCE_MM: f32 = 1000.0;

/// Which viewpoints to draw from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum View {
    /// Either side, from below to well above, with the thumb up or the palm down. Never end-on.
    Any,
    /// Square to the palm or the back of the hand, as when someone sets up a camera with care.
    Plain,
}

#[derive(Clone, Debug)]
pub(super) struct Figure {
    build: Build,
    /// The forearm's turn from thumb up towards palm down.
    roll: f32,
    view: Turn,
    /// The point that the camera aims at, and where it lies on the picture.
    target: Point,
    centre: (f32, f32),
    pixels_per_mm: f32,
    /// -1 for a left hand.
    mirror: f32,
}

impl Figure {
    /// Someone whose hand moves between two lifts. It is in full view at the lower one, and may
    /// leave the picture on the way up.
    pub fn player(optics: Optics, seed: u64, view: View, [low, high]: [f32; 2]) -> Self {
        let mut dice = Dice::new(seed, Topic::Player);
        let mut figure = Self::draw(&mut dice, view);
        let (width, height) = (optics.width as f32, optics.height as f32);
        let length = width.min(height) * dice.between(if view == View::Any { 0.2..0.42 } else { 0.3..0.36 });
        let place = (width * dice.between(0.35..0.65), height * dice.between(0.45..0.6));
        figure.place(low, length, (0.0, 0.0));
        let top = figure.project(figure.palm(high));
        let margin = length * 0.75;
        let keep_in = |at: f32, side: f32| at.min(side - margin).max(margin);
        figure.centre = (keep_in(place.0 - top.x / 2.0, width), keep_in(place.1 - top.y / 2.0, height));
        figure
    }

    /// Someone further back with a raised hand, on the side that the player's hand points to.
    pub fn bystander(optics: Optics, seed: u64, player: &Self, lift: f32) -> Self {
        let mut dice = Dice::new(seed, Topic::Bystander);
        let mut figure = Self::facing(player, &mut dice);
        let place = (
            player.far_side(optics, dice.between(0.1..0.25)),
            optics.height as f32 * dice.between(0.2..0.45),
        );
        figure.place(lift, HAND_LENGTH * player.pixels_per_mm * dice.between(0.5..0.8), place);
        figure
    }

    /// The robot's own hand, reaching in from the edge opposite the player.
    pub fn robot(optics: Optics, seed: u64, player: &Self) -> Self {
        let mut dice = Dice::new(seed, Topic::Robot);
        let mut figure = Self::facing(player, &mut dice);
        let place = (
            player.far_side(optics, dice.between(0.13..0.18)),
            optics.height as f32 * dice.between(0.6..0.8),
        );
        figure.place(0.0, HAND_LENGTH * player.pixels_per_mm * dice.between(0.75..1.0), place);
        figure
    }

    /// Moves the hand at lift zero to the given share of the width from the edge behind it.
    pub fn step_back(&mut self, optics: Optics, share: f32) {
        self.centre.0 = self.far_side(optics, 1.0 - share);
    }

    pub fn pixels_per_mm(&self) -> f32 {
        self.pixels_per_mm
    }

    pub fn limb(&self, posture: &Posture) -> Capsules {
        self.onto_picture(self.build.limb(posture, self.roll))
    }

    /// The box around the hand, in pixels. It may reach outside the picture.
    pub fn hand_box(&self, posture: &Posture) -> Rect {
        let empty = Rect { x0: f32::MAX, y0: f32::MAX, x1: f32::MIN, y1: f32::MIN };
        let parts = self.onto_picture(self.build.hand(posture, self.roll));
        parts.iter().flat_map(|part| part.ends).fold(empty, |area, Ball { centre, radius, .. }| Rect {
            x0: area.x0.min(centre.x - radius),
            y0: area.y0.min(centre.y - radius),
            x1: area.x1.max(centre.x + radius),
            y1: area.y1.max(centre.y + radius),
        })
    }

    pub fn body(&self) -> Capsules {
        self.onto_picture(self.build.body())
    }

    fn draw(dice: &mut Dice, view: View) -> Self {
        let build = Build::draw(dice);
        let variety = if view == View::Any { 1.0 } else { 0.3 };
        let side = if dice.chance(0.5) { PI } else { 0.0 };
        let (yaw, pitch) = (dice.angle(-38.0..38.0) * variety, dice.angle(-18.0..48.0) * variety);
        let tip = dice.angle(-10.0..10.0) * variety;
        // The palm turns down only where the camera is high enough to see more than its edge.
        let roll = if side > 0.0 && pitch > 0.55 { dice.angle(75.0..105.0) } else { dice.angle(-12.0..30.0) };
        let roll =
            if side > 0.0 && pitch <= 0.55 { roll - pitch.max(0.0) } else { roll + pitch.max(0.0) * 0.5 };
        Self {
            build,
            roll: roll * variety,
            view: Turn::about_z(tip) * Turn::about_x(pitch) * Turn::about_y(yaw + side),
            target: Point::default(),
            centre: (0.0, 0.0),
            pixels_per_mm: 1.0,
            mirror: if dice.chance(0.5) { -1.0 } else { 1.0 },
        }
    }

    fn facing(other: &Self, dice: &mut Dice) -> Self {
        let mut figure = Self::draw(dice, View::Plain);
        if figure.points_right() == other.points_right() {
            figure.mirror = -figure.mirror;
        }
        figure
    }

    fn points_right(&self) -> bool {
        self.view.x.x * self.mirror > 0.0
    }

    /// The column at `share` of the width from the edge that this hand points to.
    fn far_side(&self, optics: Optics, share: f32) -> f32 {
        optics.width as f32 * if self.points_right() { 1.0 - share } else { share }
    }

    fn place(&mut self, lift: f32, hand_length: f32, centre: (f32, f32)) {
        (self.target, self.centre) = (self.palm(lift), centre);
        self.pixels_per_mm = hand_length / HAND_LENGTH;
    }

    /// The middle of the open hand: its middle knuckle.
    fn palm(&self, lift: f32) -> Point {
        self.build.hand(&Posture { lift, ..Posture::default() }, self.roll)[1].ends[1].centre
    }

    fn project(&self, place: Point) -> Point {
        let seen = self.view * (place - self.target);
        let scale = self.scale_at(seen.z * self.pixels_per_mm);
        point(
            self.centre.0 + seen.x * scale * self.mirror,
            self.centre.1 - seen.y * scale,
            seen.z * self.pixels_per_mm,
        )
    }

    /// Pixels per millimetre for something `z` pixels nearer than the hand.
    fn scale_at(&self, z: f32) -> f32 {
        self.pixels_per_mm / (1.0 - z / (self.pixels_per_mm * DISTANCE_MM)).max(0.4)
    }

    fn onto_picture(&self, mut parts: Capsules) -> Capsules {
        for ball in parts.iter_mut().flat_map(|part| &mut part.ends) {
            ball.centre = self.project(ball.centre);
            ball.radius *= self.scale_at(ball.centre.z);
            ball.blend = (ball.blend * self.pixels_per_mm).max(0.5);
        }
        parts
    }
}
