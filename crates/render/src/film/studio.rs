//! The simulated camera: backdrop, exposure and sensor noise.

use roshambot_core::colour::{ColourImage, ColourView};

use super::exposure::Exposure;
use super::face::FacePhoto;
use super::flaws::Flaws;
use super::light::Light;
use super::room;
use super::shadow::Shadow;
use super::texture::{Anchor, Texture};
use crate::canvas::Canvas;
use crate::optics::Optics;
use crate::person::Figure;
use crate::random::{Random, Topic};
use crate::script::Posture;
use crate::space::{Point, point};
use crate::triangles::Vertex;
use crate::venue::Venue;

/// A blurred frame averages poses this far apart, in pixels and at least in millimetres, a third of a finger.
const BLUR_STEP: f32 = 2.0;
const BLUR_STEP_MM: f32 = 6.0;
const MOST_POSES: f32 = 16.0;
/// Offsets within a pixel, which take turns to soften a mesh's edges. A large hand needs none.
const NUDGES: [Point; 3] = [point(0.0, -0.33, 0.0), point(0.33, 0.33, 0.0), point(-0.33, 0.0, 0.0)];
const LARGE_HAND: f32 = 90.0;
/// Each frame reads its noise from a table of this many grains, starting anywhere in it.
const GRAINS: usize = 16_381;

/// An arm, and its posture at each time in milliseconds.
pub(crate) type Limb<'a> = (&'a Figure, &'a dyn Fn(f64) -> Posture);

pub(crate) struct Studio {
    seed: u64,
    optics: Optics,
    exposure_ms: f64,
    light: Light,
    texture: Texture,
    shadow: Option<Shadow>,
    flaws: Option<Flaws>,
    noise: Vec<i8>,
    backdrop: ColourImage,
    picture: ColourImage,
    canvas: Canvas,
    exposure: Exposure,
    vertices: Vec<Vertex>,
    spare_luma: Vec<u8>,
}

impl Studio {
    /// A generated room, or the photo of one. A `rough` one has the light and the flaws that its seed draws.
    pub fn new(optics: Optics, seed: u64, photo: Option<ColourView<'_>>, rough: bool) -> Self {
        let Optics { width, height, fps } = optics;
        let mut random = Random::new(seed, Topic::Camera);
        let light = Light::draw(&mut random, rough);
        let flaws = rough.then(|| Flaws::draw(seed));
        let wanted_ms = flaws.map_or(random.millis(6.0..24.0), |flaws| flaws.exposure_ms);
        let exposure_ms = wanted_ms.min(950.0 / (fps * flaws.map_or(1.0, |flaws| flaws.fresh)));
        // A shorter exposure needs more gain. Compression wipes the grain from many real streams.
        let grain = random.scale(if rough { 0.25..3.0 } else { 0.8..2.2 });
        let grain = grain * (wanted_ms / exposure_ms).powf(0.3).min(2.5) as f32;
        let picture = match photo {
            Some(photo) => room::from_photo(width, height, seed, photo),
            None => room::paint(width, height, seed, [1.0; 3]),
        };
        Self {
            seed,
            optics,
            exposure_ms,
            light,
            texture: Texture::draw(seed),
            shadow: (rough && random.chance(0.3))
                .then(|| Shadow::draw(&mut random, light.away(), width, height)),
            flaws,
            noise: (0..GRAINS + width).map(|_| (random.normal() * grain).round() as i8).collect(),
            backdrop: picture.clone(),
            picture,
            canvas: Canvas::new(width, height),
            exposure: Exposure::new(width, height),
            vertices: Vec::new(),
            spare_luma: vec![0; width * height],
        }
    }

    /// Takes the venue's room and lamp in place of its own.
    pub fn move_to(&mut self, venue: &Venue) {
        self.light = Light::draw(&mut Random::new(venue.seed, Topic::Camera), false).through(venue.light);
        self.shadow = None;
        self.backdrop = room::paint(self.optics.width, self.optics.height, venue.seed, venue.light);
        self.open();
    }

    /// The frame whose picture frame `index` shows: itself, or an earlier one if the camera repeats pictures.
    pub fn taken_at(&self, index: u64) -> u64 {
        let fresh = self.flaws.map_or(1.0, |flaws| flaws.fresh);
        ((index as f64 * fresh).floor() / fresh).ceil().min(index as f64) as u64
    }

    /// The middle of the exposure that frame `index` shows, and how far the camera has shaken its picture.
    pub fn moment_of(&self, index: u64) -> (f64, Point) {
        let end_ms = self.optics.time_of(self.taken_at(index)).as_millis();
        let [right, down] = self.flaws.map_or([0; 2], |flaws| flaws.shift(self.optics.height, end_ms));
        (end_ms - self.exposure_ms / 2.0, point(right as f32, down as f32, 0.0))
    }

    /// Starts a frame.
    pub fn open(&mut self) {
        self.picture.copy_from(self.backdrop.view());
    }

    /// Makes all that has been added so far a part of the room.
    pub fn fix(&mut self) {
        self.backdrop.copy_from(self.picture.view());
    }

    /// Adds a trunk and a head in front of all so far, with no blur.
    pub fn add_trunk(&mut self, figure: &Figure, lean: Point, photo: Option<&FacePhoto>) {
        let Some(face) = figure.draw_trunk(lean, &mut self.canvas) else { return };
        self.gather(figure, Anchor::new(face.centre, face.up, figure.pixels_per_mm()));
        self.exposure.develop(&mut self.picture);
        photo.inspect(|photo| photo.paste(&face, &mut self.picture));
    }

    /// Adds arms that may hide each other in front of all so far, averaged over the exposure that ends at `end_ms`.
    pub fn expose(&mut self, limbs: &[Limb<'_>], end_ms: f64) {
        let &[(first, first_posture_at), ..] = limbs else { return };
        let [opening, closing] =
            [end_ms - self.exposure_ms, end_ms].map(|ms| first.landmarks(&first_posture_at(ms)));
        let travels = opening.iter().zip(&closing).map(|(from, to)| (to.x - from.x).hypot(to.y - from.y));
        let step = BLUR_STEP.max(BLUR_STEP_MM * first.pixels_per_mm());
        let least = if first.has_mesh() && first.hand_length() < LARGE_HAND { NUDGES.len() } else { 1 };
        let poses = (travels.fold(0.0, f32::max) / step).ceil().clamp(least as f32, MOST_POSES) as usize;
        for pose in 0..poses {
            let fraction = (pose as f64 + 0.5) / poses as f64;
            let ms = end_ms - self.exposure_ms * (1.0 - fraction);
            for (figure, posture_at) in limbs {
                let nudge = if least > 1 { NUDGES[pose % NUDGES.len()] } else { Point::default() };
                figure.draw_arm(&posture_at(ms), nudge, &mut self.canvas, &mut self.vertices);
            }
            let [wrist, knuckle] = [0, 9].map(|mark| opening[mark].towards(closing[mark], fraction as f32));
            self.gather(first, Anchor::new(wrist, knuckle - wrist, first.pixels_per_mm()));
        }
        if let Some(shadow) = &mut self.shadow {
            shadow.cast(&self.exposure, self.picture.luma_mut());
        }
        self.exposure.develop(&mut self.picture);
    }

    /// Ends a frame whose exposure ended at `end_ms`, by adding the camera's flaws and the noise of this `index`.
    pub fn close(&mut self, index: u64, end_ms: f64) -> ColourView<'_> {
        if let Some(flaws) = &self.flaws {
            flaws.apply(&mut self.picture, &mut self.spare_luma, index, end_ms);
        }
        let mut random = Random::new(self.seed.rotate_left(24) ^ index, Topic::Noise);
        for row in self.picture.luma_mut().pixels_mut().chunks_exact_mut(self.optics.width) {
            for (pixel, &noise) in row.iter_mut().zip(&self.noise[random.below(GRAINS)..]) {
                *pixel = pixel.saturating_add_signed(noise);
            }
        }
        self.picture.view()
    }

    fn gather(&mut self, figure: &Figure, anchor: Anchor) {
        let shader = self.light.shader(&self.canvas, figure.pixels_per_mm());
        self.exposure.gather(&mut self.canvas, &shader, &self.texture, anchor);
    }
}
