//! Shading: one soft lamp, light from the room, and darkness in creases.

use crate::canvas::{Canvas, MARGIN, RUN, greater, lesser, unit_range};
use crate::paint::{self, Rgb};
use crate::random::Random;
use crate::space::{Point, point};

/// How far a crease darkens the skin beside it, and how far a finger's shadow falls.
const CREASE_MM: f32 = 3.5;
const SHADOW_MM: f32 = 10.0;
/// Red light travels furthest under skin, so creases and shaded sides glow with it.
const SCATTER: Rgb = [0.3, 0.05, 0.0];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Light {
    /// Towards the lamp, in the canvas's axes.
    lamp: Point,
    direct: Rgb,
    ambient: Rgb,
    gloss: f32,
    /// How much a hollow darkens.
    creases: f32,
}

impl Light {
    /// In a `rough` room the lamp may be behind the hand, too bright, or of another colour than the daylight.
    pub fn draw(random: &mut Random, rough: bool) -> Self {
        let nearness = random.between(if rough { -0.5..1.0 } else { 0.35..1.0 });
        let lamp = point(random.between(-0.9..0.9), random.between(-1.0..0.15), nearness).unit();
        let level = random.scale(if rough { 0.6..2.2 } else { 0.75..1.2 });
        let ambient = random.between(if rough { 0.15..0.9 } else { 0.25..0.55 });
        let warmth = random.between(if rough { -0.25..0.25 } else { 0.0..0.1 });
        let tinted =
            |level: f32, warmth: f32| [1.0 + warmth, 1.0, 1.0 - warmth].map(|fraction| fraction * level);
        Self {
            lamp,
            direct: tinted(level * (1.0 - ambient), warmth),
            ambient: tinted(level * ambient, -0.5 * warmth),
            gloss: level * 0.16 * random.between(0.0..1.0).powi(2),
            creases: random.scale(0.25..0.9),
        }
    }

    pub fn through(self, filter: Rgb) -> Self {
        Self {
            direct: paint::times(self.direct, filter),
            ambient: paint::times(self.ambient, filter),
            ..self
        }
    }

    /// Which way shadows fall on the picture.
    pub fn away(&self) -> Point {
        point(-self.lamp.x, -self.lamp.y, 0.0)
    }

    /// Sizes the neighbourhood that shading reads for a hand drawn at this scale.
    pub fn shader(self, canvas: &Canvas, pixels_per_mm: f32) -> Shader {
        let pixels = |mm: f32| (mm * pixels_per_mm).round().clamp(1.0, (MARGIN - RUN) as f32);
        let crease = pixels(CREASE_MM);
        let shadow = pixels(SHADOW_MM);
        let slant = self.lamp.x.hypot(self.lamp.y).max(0.05);
        let step = |towards: f32| (towards / slant * shadow).round() as isize;
        Shader {
            light: self,
            halfway: (self.lamp + point(0.0, 0.0, 1.0)).unit(),
            crease_step: crease as usize,
            per_crease: crease.recip(),
            shadow_step: step(self.lamp.y) * canvas.stride as isize + step(self.lamp.x),
            shadow_rise: shadow * self.lamp.z / slant,
            per_shadow: shadow.recip(),
        }
    }
}

pub(crate) struct Shader {
    light: Light,
    halfway: Point,
    crease_step: usize,
    per_crease: f32,
    /// The index step towards the lamp, and how much a ray to the lamp rises over it.
    shadow_step: isize,
    shadow_rise: f32,
    per_shadow: f32,
}

impl Shader {
    /// The light that leaves each pixel of the run at `index`, by channel. `texture` scales each albedo.
    #[inline(always)]
    pub fn shade(&self, canvas: &Canvas, index: usize, texture: [f32; RUN]) -> [[f32; RUN]; 3] {
        let depths = |at: usize| canvas.depth[at..].first_chunk::<RUN>().copied().unwrap_or_default();
        let sideways = self.crease_step;
        let upwards = self.crease_step * canvas.stride;
        let depth = depths(index);
        let blocker = depths(index.wrapping_add_signed(self.shadow_step));
        let left = depths(index - sideways);
        let right = depths(index + sideways);
        let above = depths(index - upwards);
        let below = depths(index + upwards);
        let surface = &canvas.surface[index / RUN];
        let Light { lamp, direct, ambient, gloss, creases } = self.light;

        let mut shades = [[0.0; RUN]; 3];
        for lane in 0..RUN {
            let x = surface.normal_x[lane];
            let y = surface.normal_y[lane];
            let z = greater(1.0 - x * x - y * y, 0.0).sqrt();

            // Opposite neighbours cancel on a slope, and add up in a hollow.
            let rise = |other: f32| lesser(greater((other - depth[lane]) * self.per_crease, -2.5), 2.5);
            let hollow = greater(rise(left[lane]) + rise(right[lane]) - 0.15, 0.0)
                + greater(rise(above[lane]) + rise(below[lane]) - 0.15, 0.0);
            let open = 1.0 / (1.0 + creases * hollow);
            let shadow = unit_range((blocker[lane] - depth[lane] - self.shadow_rise) * self.per_shadow + 0.3);

            // Light spreads under skin, so it wraps a little past where the lamp reaches.
            let facing = unit_range((x * lamp.x + y * lamp.y + z * lamp.z + 0.25) * 0.8);
            let lit = facing * (1.0 - 0.65 * shadow);
            let glint = unit_range(x * self.halfway.x + y * self.halfway.y + z * self.halfway.z);
            let glint = (glint * glint) * (glint * glint);
            let glint = (glint * glint) * (glint * glint);
            let skin = 1.0 - surface.cloth[lane];
            let sky = 0.55 + 0.45 * z - 0.25 * y;
            for (channel, shades) in shades.iter_mut().enumerate() {
                let open = open + SCATTER[channel] * skin * open * (1.0 - open);
                let diffuse = direct[channel] * lit + ambient[channel] * sky;
                let albedo = surface.albedo[channel][lane] * texture[lane];
                shades[lane] = (albedo * diffuse + gloss * skin * glint * lit) * open;
            }
        }
        shades
    }
}
