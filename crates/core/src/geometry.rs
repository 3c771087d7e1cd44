//! Places in a picture. All are in pixels, except a [`FractionRect`].

use std::ops::{Add, Mul, Sub};

use serde::{Deserialize, Serialize};

/// A position or a displacement; y points down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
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
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Square {
    pub centre: Point,
    pub side: f32,
}

impl Square {
    pub fn scaled(self, factor: f32) -> Self {
        Self { side: self.side * factor, ..self }
    }

    pub fn rect(self) -> Rect {
        let Point { x, y } = self.centre;
        let half = self.side / 2.0;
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

    /// Whether both are around one hand. Two hands that touch are further apart than this.
    pub fn is_same_hand(self, other: Self) -> bool {
        self.is_like(other, 0.42, 2.2)
    }

    /// How far its centre lies within `area`, in sides; negative outside.
    pub fn margin(self, area: Rect) -> f32 {
        let Point { x, y } = self.centre;
        (x - area.x0).min(area.x1 - x).min(y - area.y0).min(area.y1 - y) / self.side
    }
}

/// A rectangle from `(x0, y0)` to `(x1, y1)`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub x0: f32,
    pub y0: f32,
    pub x1: f32,
    pub y1: f32,
}

impl Rect {
    /// The whole of a picture of this size.
    pub fn of_size(width: usize, height: usize) -> Self {
        FractionRect::WHOLE.in_pixels(width, height)
    }

    pub fn width(self) -> f32 {
        self.x1 - self.x0
    }

    pub fn height(self) -> f32 {
        self.y1 - self.y0
    }

    /// The same part of a picture that is scaled by these factors.
    pub fn scaled(self, across: f32, down: f32) -> Self {
        Self { x0: self.x0 * across, y0: self.y0 * down, x1: self.x1 * across, y1: self.y1 * down }
    }

    pub fn in_fractions(self, width: usize, height: usize) -> FractionRect {
        let width = width as f32;
        let height = height as f32;
        FractionRect {
            left: self.x0 / width,
            top: self.y0 / height,
            right: self.x1 / width,
            bottom: self.y1 / height,
        }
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

/// A rectangle in fractions of a picture's width and height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FractionRect {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl FractionRect {
    pub const WHOLE: Self = Self { left: 0.0, top: 0.0, right: 1.0, bottom: 1.0 };

    pub fn from_edges([left, top, right, bottom]: [f32; 4]) -> Self {
        Self { left, top, right, bottom }
    }

    pub fn edges(self) -> [f32; 4] {
        [self.left, self.top, self.right, self.bottom]
    }

    pub fn in_pixels(self, width: usize, height: usize) -> Rect {
        Rect { x0: self.left, y0: self.top, x1: self.right, y1: self.bottom }
            .scaled(width as f32, height as f32)
    }
}
