//! Draws a mesh into the depth buffer. Its edges are hard, so an exposure draws it at several small offsets.

use crate::canvas::{Canvas, RUN, greater, lesser};
use crate::paint::Rgb;
use crate::space::Point;

/// A corner of a triangle, in the canvas's axes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Vertex {
    pub place: Point,
    pub normal: Point,
    pub albedo: Rgb,
}

impl Canvas {
    pub fn draw_triangles(&mut self, vertices: &[Vertex], triangles: &[[u32; 3]]) {
        for corners in triangles {
            let corners = corners.map(|corner| &vertices[corner as usize]);
            if corners.iter().any(|corner| corner.normal.z > -0.2) {
                self.draw_triangle(corners);
            }
        }
    }

    fn draw_triangle(&mut self, corners: [&Vertex; 3]) {
        let [a, b, c] = corners.map(|corner| corner.place);
        let pixels = |[a, b, c]: [f32; 3], length: usize| {
            (lesser(lesser(a, b), c) + 1.0) as usize..((greater(greater(a, b), c) + 1.0) as usize).min(length)
        };
        let columns = pixels([a.x, b.x, c.x], self.width);
        let area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
        if columns.is_empty() || area.abs() < 1e-6 {
            return;
        }
        let per_area = area.recip();
        for y in pixels([a.y, b.y, c.y], self.height) {
            self.spans.widen(y, &(columns.start / RUN * RUN..columns.end.next_multiple_of(RUN)));
            let down = y as f32 - a.y;
            for x in columns.clone() {
                let right = x as f32 - a.x;
                let of_b = (right * (c.y - a.y) - down * (c.x - a.x)) * per_area;
                let of_c = (down * (b.x - a.x) - right * (b.y - a.y)) * per_area;
                let of_a = 1.0 - of_b - of_c;
                let between = |[a, b, c]: [f32; 3]| a * of_a + b * of_b + c * of_c;
                let index = self.index(x, y);
                let depth = between([a.z, b.z, c.z]);
                if lesser(lesser(of_a, of_b), of_c) < -1e-4 || depth <= self.depth[index] {
                    continue;
                }
                self.depth[index] = depth;
                let surface = &mut self.surface[index / RUN];
                let lane = index % RUN;
                surface.cover[lane] = 1.0;
                surface.cloth[lane] = 0.0;
                surface.normal_x[lane] = between(corners.map(|corner| corner.normal.x));
                surface.normal_y[lane] = between(corners.map(|corner| corner.normal.y));
                for (channel, albedo) in surface.albedo.iter_mut().enumerate() {
                    albedo[lane] = between(corners.map(|corner| corner.albedo[channel]));
                }
            }
        }
    }
}
