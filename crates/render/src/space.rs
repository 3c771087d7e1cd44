//! Points and rotations in three dimensions.

use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Point {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

pub(crate) const fn point(x: f32, y: f32, z: f32) -> Point {
    Point { x, y, z }
}

impl Point {
    pub fn length(self) -> f32 {
        (self.x * self.x + self.y * self.y + self.z * self.z).sqrt()
    }

    pub fn unit(self) -> Self {
        self * self.length().max(f32::EPSILON).recip()
    }

    pub fn towards(self, other: Self, fraction: f32) -> Self {
        self + (other - self) * fraction
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        point(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f32> for Point {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        point(self.x * factor, self.y * factor, self.z * factor)
    }
}

/// A right-handed rotation, stored as where it takes each axis. Angles are in radians.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Turn {
    pub x: Point,
    pub y: Point,
    pub z: Point,
}

impl Turn {
    pub const NONE: Self = Self { x: point(1.0, 0.0, 0.0), y: point(0.0, 1.0, 0.0), z: point(0.0, 0.0, 1.0) };

    pub fn inverse(self) -> Self {
        let Self { x, y, z } = self;
        Self { x: point(x.x, y.x, z.x), y: point(x.y, y.y, z.y), z: point(x.z, y.z, z.z) }
    }

    pub fn about_x(angle: f32) -> Self {
        let (sin, cos) = angle.sin_cos();
        Self { x: point(1.0, 0.0, 0.0), y: point(0.0, cos, sin), z: point(0.0, -sin, cos) }
    }

    pub fn about_y(angle: f32) -> Self {
        let (sin, cos) = angle.sin_cos();
        Self { x: point(cos, 0.0, -sin), y: point(0.0, 1.0, 0.0), z: point(sin, 0.0, cos) }
    }

    pub fn about_z(angle: f32) -> Self {
        let (sin, cos) = angle.sin_cos();
        Self { x: point(cos, sin, 0.0), y: point(-sin, cos, 0.0), z: point(0.0, 0.0, 1.0) }
    }
}

impl Mul<Point> for Turn {
    type Output = Point;

    fn mul(self, point: Point) -> Point {
        self.x * point.x + self.y * point.y + self.z * point.z
    }
}

impl Mul for Turn {
    type Output = Self;

    /// `inner` first, then `self`.
    fn mul(self, inner: Self) -> Self {
        Self { x: self * inner.x, y: self * inner.y, z: self * inner.z }
    }
}

/// A rigid transform: where a part's own origin and axes lie.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    pub turn: Turn,
    pub origin: Point,
}

impl Placement {
    pub fn inverse(self) -> Self {
        let turn = self.turn.inverse();
        Self { turn, origin: turn * self.origin * -1.0 }
    }
}

impl Mul<Point> for Placement {
    type Output = Point;

    fn mul(self, point: Point) -> Point {
        self.origin + self.turn * point
    }
}

impl Mul for Placement {
    type Output = Self;

    /// `inner` first, then `self`.
    fn mul(self, inner: Self) -> Self {
        Self { turn: self.turn * inner.turn, origin: self * inner.origin }
    }
}
