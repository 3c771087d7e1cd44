//! A depth buffer, and the capsules that are drawn into it, in pixels: x to the right, y down, z towards the camera.

use std::ops::Range;

use crate::paint::Rgb;
use crate::random::mix;
use crate::space::Point;

/// Pixels are filled in runs of this many, without branches, so that the compiler can use vectors.
pub(crate) const RUN: usize = 4;
/// Empty pixels around the picture, so that shading can read its neighbours without checks.
pub(crate) const MARGIN: usize = 32;
const FAR: f32 = -1.0e4;
/// Edges fade over this many pixels, as through a real lens.
const EDGE: f32 = 1.4;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ball {
    pub centre: Point,
    pub radius: f32,
    pub albedo: Rgb,
    /// 1 for cloth, which has a pattern, and 0 for skin.
    pub cloth: f32,
    /// Surfaces nearer to each other than this merge like flesh instead of meeting at a seam.
    pub blend: f32,
}

/// What a ball sweeps out as it changes from one end into the other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Capsule {
    pub ends: [Ball; 2],
}

impl Capsule {
    pub fn new(from: Ball, to: Ball) -> Self {
        Self { ends: [from, to] }
    }
}

/// The columns in use in each row, in whole runs, so that nothing else is read or cleared.
pub(crate) struct Spans(Vec<Range<usize>>);

impl Spans {
    pub fn new(height: usize) -> Self {
        Self(vec![0..0; height])
    }

    pub fn widen(&mut self, y: usize, columns: &Range<usize>) {
        let span = &mut self.0[y];
        *span = if span.end == 0 {
            columns.clone()
        } else {
            span.start.min(columns.start)..span.end.max(columns.end)
        };
    }

    pub fn row(&self, y: usize) -> Range<usize> {
        self.0.get(y).cloned().unwrap_or(0..0)
    }

    pub fn rows(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        self.0.iter().cloned().enumerate().filter(|(_, span)| span.end > 0)
    }

    pub fn clear(&mut self) {
        self.0.fill(0..0);
    }
}

/// The nearest surface at each pixel of a run.
#[derive(Clone, Copy, Default)]
pub(crate) struct Surface {
    pub cover: [f32; RUN],
    pub albedo: [[f32; RUN]; 3],
    pub cloth: [f32; RUN],
    pub normal_x: [f32; RUN],
    pub normal_y: [f32; RUN],
}

pub(crate) struct Canvas {
    pub width: usize,
    pub height: usize,
    /// Of `depth`, in pixels.
    pub stride: usize,
    pub depth: Vec<f32>,
    pub surface: Vec<Surface>,
    pub spans: Spans,
}

impl Canvas {
    pub fn new(width: usize, height: usize) -> Self {
        let stride = width.next_multiple_of(RUN) + 2 * MARGIN;
        let area = stride * (height + 2 * MARGIN);
        let depth = vec![FAR; area];
        let surface = vec![Surface::default(); area / RUN];
        Self { width, height, stride, depth, surface, spans: Spans::new(height) }
    }

    /// The index of a pixel in `depth`; its run is at a `RUN`th of that in `surface`.
    pub fn index(&self, x: usize, y: usize) -> usize {
        (y + MARGIN) * self.stride + x + MARGIN
    }

    pub fn clear(&mut self) {
        for (y, span) in self.spans.rows() {
            let start = self.index(span.start, y);
            let end = self.index(span.end, y);
            self.depth[start..end].fill(FAR);
            self.surface[start / RUN..end / RUN].fill(Surface::default());
        }
        self.spans.clear();
    }

    pub fn draw(&mut self, capsule: &Capsule) {
        let sweep = Sweep::new(capsule);
        let [from, to] = capsule.ends.map(|ball| ball.centre);
        let top = (from.y.min(to.y) - sweep.reach).ceil() as usize;
        let bottom = (from.y.max(to.y) + sweep.reach + 1.0) as usize;
        for y in top..bottom.min(self.height) {
            let (left, right) = sweep.columns(y as f32);
            let left = (left + 1.0) as usize;
            let right = ((right + 1.0) as usize).min(self.width);
            if left >= right {
                continue;
            }
            let columns = left / RUN * RUN..right.next_multiple_of(RUN);
            self.spans.widen(y, &columns);
            let start = self.index(columns.start, y);
            let end = self.index(columns.end, y);
            let (depths, _) = self.depth[start..end].as_chunks_mut();
            let mut x = columns.start as f32;
            for (depth, surface) in depths.iter_mut().zip(&mut self.surface[start / RUN..end / RUN]) {
                sweep.merge(x, y as f32, depth, surface);
                x += RUN as f32;
            }
        }
    }
}

/// A capsule with what every pixel needs worked out once.
struct Sweep {
    from: Ball,
    to: Ball,
    axis: Point,
    /// The axis's length and direction on the picture.
    length: f32,
    direction: (f32, f32),
    /// The sine of its angle out of the picture.
    tilt: f32,
    reach: f32,
}

impl Sweep {
    fn new(&Capsule { ends: [from, to] }: &Capsule) -> Self {
        let mut axis = to.centre - from.centre;
        // Seen exactly end-on, an axis has no direction on the picture.
        if axis.x.abs() + axis.y.abs() < 0.01 {
            axis.x = 0.01;
        }
        let length = axis.x.hypot(axis.y);
        let direction = (axis.x / length, axis.y / length);
        let reach = from.radius.max(to.radius) + EDGE / 2.0;
        Self { from, to, axis, length, direction, tilt: axis.z / axis.length(), reach }
    }

    /// Bounds on the columns that it touches in row `y`.
    #[inline]
    fn columns(&self, y: f32) -> (f32, f32) {
        let start = self.from.centre.x;
        let end = self.from.centre.x + self.axis.x;
        let left = lesser(start, end) - self.reach;
        let right = greater(start, end) + self.reach;
        if self.direction.1.abs() < 0.05 {
            return (left, right);
        }
        let middle = start + (y - self.from.centre.y) * self.direction.0 / self.direction.1;
        let half = self.reach / self.direction.1.abs();
        (greater(left, middle - half), lesser(right, middle + half))
    }

    #[inline(always)]
    fn merge(&self, x: f32, y: f32, depth: &mut [f32; RUN], surface: &mut Surface) {
        let Self { from, to, axis, length, direction, tilt, .. } = *self;
        let per_length = length.recip();
        let down = y - from.centre.y;
        let mut depths = *depth;
        let mut merged = *surface;
        for (lane, depth) in depths.iter_mut().enumerate() {
            let right = x + lane as f32 - from.centre.x;
            let along = right * direction.0 + down * direction.1;
            let across = right * direction.1 - down * direction.0;

            // The ball nearest on the picture gives the outline.
            let nearest = unit_range(along * per_length);
            let radius = mix(from.radius, to.radius, nearest);
            let beyond = along - nearest * length;
            let chord = radius * radius - across * across;
            let per_radius = 1.0 / radius;
            let cover = unit_range((chord - beyond * beyond) * per_radius * (0.5 / EDGE) + 0.5);

            // The ball that shows lies further along the axis, towards the camera.
            let fraction = unit_range((along + greater(chord, 0.0).sqrt() * tilt) * per_length);
            let normal_x = (right - axis.x * fraction) * per_radius;
            let normal_y = (down - axis.y * fraction) * per_radius;
            let normal_z = greater(1.0 - normal_x * normal_x - normal_y * normal_y, 0.0).sqrt();
            let z = from.centre.z + axis.z * fraction + normal_z * radius;

            // A ball's rim does not show through what covers it.
            let blend = mix(from.blend, to.blend, fraction);
            let in_front = unit_range((z - *depth) / blend + lesser(normal_z, 0.5));
            let covered = merged.cover[lane];
            let weight =
                cover * (1.0 - covered * (1.0 - in_front)) / greater(covered + cover * (1.0 - covered), 1e-6);
            let fillet = 0.5 * blend * in_front * (1.0 - in_front) * covered * cover;
            *depth = mix(*depth, z, weight) + fillet;
            merged.cover[lane] = lesser(greater(covered, cover) + 0.5 * covered * cover, 1.0);
            for (channel, albedo) in merged.albedo.iter_mut().enumerate() {
                albedo[lane] =
                    mix(albedo[lane], mix(from.albedo[channel], to.albedo[channel], fraction), weight);
            }
            merged.cloth[lane] = mix(merged.cloth[lane], from.cloth, weight);
            merged.normal_x[lane] = mix(merged.normal_x[lane], normal_x, weight);
            merged.normal_y[lane] = mix(merged.normal_y[lane], normal_y, weight);
        }
        *depth = depths;
        *surface = merged;
    }
}

// Unlike `f32::min` and `f32::max`, which must look out for NaN, these are one instruction each.

#[inline(always)]
pub(crate) fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(crate) fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub(crate) fn unit_range(value: f32) -> f32 {
    lesser(greater(value, 0.0), 1.0)
}
