//! A person as one camera sees them: their build, the viewpoint, and their place on the picture.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use super::body::MIDLINE;
use super::build::{Build, HAND_LENGTH};
use super::capsule_hand::CapsuleHand;
use super::mesh::Mesh;
use super::viewpoint::Viewpoint;
use crate::canvas::{Canvas, Capsule};
use crate::optics::Optics;
use crate::paint::Rgb;
use crate::random::Random;
use crate::script::{Framing, Posture, View};
use crate::space::{Point, Turn, point};
use crate::triangles::Vertex;
use crate::venue::Venue;

/// A hand's 21 points in MediaPipe's order, in the canvas's axes.
pub(crate) type Landmarks = [Point; 21];

/// Where a face lies on the picture.
pub(crate) struct Face {
    pub centre: Point,
    /// From there to the top of the head.
    pub up: Point,
}

#[derive(Clone, Debug)]
pub(crate) struct Figure {
    build: Build,
    viewpoint: Viewpoint,
    /// The hand, with its vertices' colours, unless it is of capsules.
    mesh: Option<(Arc<Mesh>, Arc<[Rgb]>)>,
    /// The point that the camera aims at, and where it lies on the canvas.
    target: Point,
    centre: Point,
    pixels_per_mm: f32,
    /// -1 for a left-handed person.
    mirror: f32,
    /// Whether this is the other arm of the person, across their body.
    across: bool,
}

impl Figure {
    /// Someone who has yet to be placed.
    pub fn draw(
        random: &mut Random,
        view: View,
        rough: bool,
        complexion: Option<Rgb>,
        mesh: Option<&Arc<Mesh>>,
        venue: Option<Venue>,
    ) -> Self {
        let mut viewpoint = Viewpoint::draw(random, view, rough);
        let mirror = random.sign();
        let mut build = Build::draw(random, rough, complexion);
        if let Some(venue) = venue {
            viewpoint = Viewpoint::at(&venue, random);
            build.hand = venue.gloves;
            build.palm = venue.gloves;
        }
        Self {
            build,
            viewpoint,
            mesh: mesh.map(|mesh| (mesh.clone(), mesh.albedos(&build, random).into())),
            target: Point::default(),
            centre: Point::default(),
            pixels_per_mm: 1.0,
            mirror,
            across: false,
        }
    }

    /// Aims the camera at a hand that moves between two postures. It is in full view in the first, and may leave
    /// the picture on the way to the second. `scatter` says how carelessly, in fractions of the picture.
    pub fn frame(
        &mut self,
        random: &mut Random,
        optics: Optics,
        framing: &Framing,
        ends: [Posture; 2],
        scatter: f32,
    ) {
        let width = optics.width as f32;
        let height = optics.height as f32;
        let length = width.min(height) * random.scale(framing.size.clone());
        let x = width * (random.between(0.35..0.65) + scatter * random.normal());
        let y = height * (random.between(0.45..0.6) + scatter * random.normal());
        self.place(&ends[0], length, Point::default());
        let top = self.project(self.knuckle(&ends[1]));
        let margin = length * 0.75;
        let keep_in = |at: f32, side: f32| at.min(side - margin).max(margin.min(side / 2.0));
        self.centre = point(keep_in(x - top.x / 2.0, width), keep_in(y - top.y / 2.0, height), 0.0);
        if framing.from_outside {
            let (centre, travel, side) = match top.x.abs() > top.y.abs() {
                true => (&mut self.centre.x, top.x, width),
                false => (&mut self.centre.y, top.y, height),
            };
            let inside = (travel.abs() - margin).min(random.between(0.3..0.7) * side).max(0.7 * length);
            *centre = if travel < 0.0 { inside } else { side - inside };
        }
    }

    /// Puts the middle knuckle of this posture at `centre`, in a hand that is `length` pixels long.
    pub fn place(&mut self, posture: &Posture, length: f32, centre: Point) {
        self.target = self.knuckle(posture);
        self.centre = centre;
        self.pixels_per_mm = length / HAND_LENGTH;
    }

    /// Moves the hand to the given fraction of the width from the edge behind it.
    pub fn step_back(&mut self, optics: Optics, fraction: f32) {
        self.centre.x = self.far_side(optics, 1.0 - fraction);
    }

    /// The column at `fraction` of the width from the edge that this hand points to.
    pub fn far_side(&self, optics: Optics, fraction: f32) -> f32 {
        optics.width as f32 * if self.points_right() { 1.0 - fraction } else { fraction }
    }

    pub fn points_right(&self) -> bool {
        self.viewpoint.turn.x.x * self.mirror > 0.0
    }

    pub fn turn_to(&mut self, points_right: bool) {
        if self.points_right() != points_right {
            self.mirror = -self.mirror;
        }
    }

    /// The same person's other arm.
    pub fn other_arm(&self) -> Self {
        Self { across: true, ..self.clone() }
    }

    /// The same person's other hand, held palm up just under where this one lands.
    pub fn palm_below(&self, random: &mut Random) -> Self {
        let aside =
            point(random.between(-35.0..25.0), -random.between(55.0..80.0), random.between(-35.0..0.0));
        let turn = self.viewpoint.turn * Turn::about_y(random.angle(-85.0..-20.0));
        let roll = random.angle(-15.0..20.0) - FRAC_PI_2;
        let mut palm = Self { viewpoint: Viewpoint { turn, roll, ..self.viewpoint }, ..self.other_arm() };
        palm.place(&Posture::default(), self.hand_length(), self.project(self.target + aside));
        palm
    }

    pub fn pixels_per_mm(&self) -> f32 {
        self.pixels_per_mm
    }

    /// In pixels.
    pub fn hand_length(&self) -> f32 {
        HAND_LENGTH * self.pixels_per_mm
    }

    pub fn has_mesh(&self) -> bool {
        self.mesh.is_some()
    }

    pub fn landmarks(&self, posture: &Posture) -> Landmarks {
        let joints = self.build.joints(posture.curls);
        let landmarks = match &self.mesh {
            Some((mesh, _)) => mesh.pose(&self.build, &joints).landmarks(),
            None => CapsuleHand::new(&self.build, &joints).landmarks,
        };
        let in_body = self.hand_to_body(posture);
        landmarks.map(|landmark| self.project(in_body(landmark)))
    }

    /// Draws the hand and the arm, moved by `nudge`. `vertices` is room to work in.
    pub fn draw_arm(&self, posture: &Posture, nudge: Point, canvas: &mut Canvas, vertices: &mut Vec<Vertex>) {
        let joints = self.build.joints(posture.curls);
        let in_body = self.hand_to_body(posture);
        if let Some((mesh, albedos)) = &self.mesh {
            let skeleton = mesh.pose(&self.build, &joints);
            let wrist = self.build.wrist(posture, self.viewpoint.roll);
            vertices.clear();
            vertices.extend(mesh.skin(&self.build, &skeleton).zip(albedos.iter()).map(
                |((place, normal), &albedo)| Vertex {
                    place: self.project(in_body(place)) + nudge,
                    normal: self.direct(wrist.turn * normal),
                    albedo,
                },
            ));
            canvas.draw_triangles(vertices, &mesh.triangles);
        } else {
            for mut part in CapsuleHand::new(&self.build, &joints).parts {
                part.ends.iter_mut().for_each(|ball| ball.centre = in_body(ball.centre));
                canvas.draw(&self.onto_picture(part));
            }
        }
        for part in self.build.arm(self.build.forearm(posture, self.viewpoint.roll), posture.lean) {
            canvas.draw(&self.onto_picture(part));
        }
    }

    /// Draws the trunk and the head, which have moved by `lean`, unless they would hide the hand.
    pub fn draw_trunk(&self, lean: Point, canvas: &mut Canvas) -> Option<Face> {
        self.viewpoint.shows_trunk.then(|| {
            self.build.trunk(lean).into_iter().for_each(|part| canvas.draw(&self.onto_picture(part)));
            let head = self.build.head(lean) + point(20.0, -5.0, 0.0);
            let centre = self.project(head);
            Face { centre, up: self.project(head + point(0.0, 115.0, 0.0)) - centre }
        })
    }

    fn hand_to_body(&self, posture: &Posture) -> impl Fn(Point) -> Point + use<> {
        let wrist = self.build.wrist(posture, self.viewpoint.roll);
        let breadth = self.build.breadth;
        move |Point { x, y, z }| wrist * point(x, y * breadth, z)
    }

    /// The middle of the open hand.
    fn knuckle(&self, posture: &Posture) -> Point {
        self.on_own_side(self.hand_to_body(posture)(point(90.0, 0.0, 0.0)))
    }

    fn on_own_side(&self, place: Point) -> Point {
        if self.across { Point { z: 2.0 * MIDLINE - place.z, ..place } } else { place }
    }

    fn project(&self, place: Point) -> Point {
        let seen = self.viewpoint.turn * (self.on_own_side(place) - self.target);
        let scale = self.scale_at(seen.z);
        self.centre + point(seen.x * scale * self.mirror, -seen.y * scale, seen.z * self.pixels_per_mm)
    }

    /// A direction in the canvas's axes.
    fn direct(&self, direction: Point) -> Point {
        let seen = self.viewpoint.turn
            * Point { z: if self.across { -direction.z } else { direction.z }, ..direction };
        point(seen.x * self.mirror, -seen.y, seen.z)
    }

    /// Pixels per millimetre for something this much nearer than the hand.
    fn scale_at(&self, nearer_mm: f32) -> f32 {
        self.pixels_per_mm / (1.0 - nearer_mm / self.viewpoint.distance_mm).max(0.45)
    }

    fn onto_picture(&self, mut part: Capsule) -> Capsule {
        for ball in &mut part.ends {
            ball.centre = self.project(ball.centre);
            ball.radius *= self.scale_at((ball.centre.z - self.centre.z) / self.pixels_per_mm);
            ball.blend = (ball.blend * self.pixels_per_mm).max(0.5);
        }
        part
    }
}
