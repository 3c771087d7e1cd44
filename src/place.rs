//! Points and squares in a picture, in pixels.

use std::ops::{Add, Mul, Sub};

use crate::picture::Rect;

/// A position or a displacement; y points down.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Point {
    pub x: f32,
    pub y: f32,
}

impl Point {
    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y
    }

    pub fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    /// The same direction at length 1, or zero if there is none.
    pub fn unit(self) -> Self {
        self * (1.0 / self.length().max(1e-6))
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl Mul<f32> for Point {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

/// The square around a hand. A fist's is about 13 cm across and an open hand's about 20.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Square {
    pub centre: Point,
    pub side: f32,
}

impl Square {
    pub fn scaled(self, factor: f32) -> Self {
        Self { side: self.side * factor, ..self }
    }

    pub fn rect(self) -> Rect {
        let (Point { x, y }, half) = (self.centre, self.side / 2.0);
        Rect { x0: x - half, y0: y - half, x1: x + half, y1: y + half }
    }

    /// How far apart the centres are, in units of the larger side.
    pub fn distance(self, other: Self) -> f32 {
        (self.centre - other.centre).length() / self.side.max(other.side)
    }

    /// How many times larger the larger one is.
    pub fn size_ratio(self, other: Self) -> f32 {
        self.side.max(other.side) / self.side.min(other.side)
    }

    /// Whether both [`Self::distance`] and [`Self::size_ratio`] are below these limits.
    pub fn is_like(self, other: Self, distance: f32, size_ratio: f32) -> bool {
        self.distance(other) < distance && self.size_ratio(other) < size_ratio
    }
}

impl Rect {
    /// This rectangle of shares, in the pixels of a picture.
    pub fn in_pixels(self, width: usize, height: usize) -> Self {
        let (width, height) = (width as f32, height as f32);
        Self { x0: self.x0 * width, y0: self.y0 * height, x1: self.x1 * width, y1: self.y1 * height }
    }

    /// The nearest point that lies within.
    pub fn nearest(self, point: Point) -> Point {
        Point { x: point.x.max(self.x0).min(self.x1), y: point.y.max(self.y0).min(self.y1) }
    }

    /// The part that lies within `bounds`.
    pub fn within(self, bounds: Self) -> Self {
        let low = bounds.nearest(Point { x: self.x0, y: self.y0 });
        let high = bounds.nearest(Point { x: self.x1, y: self.y1 });
        Self { x0: low.x, y0: low.y, x1: high.x, y1: high.y }
    }
}
