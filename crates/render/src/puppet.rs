//! A camera's view of a hand whose fingers something else moves.

use roshambot_core::colour::ColourView;
use roshambot_core::frame::Frame;

use crate::animation::SHOWCASE_SEED;
use crate::film::Studio;
use crate::optics::Optics;
use crate::person::Figure;
use crate::random::{Random, Topic};
use crate::script::{Count, Framing, Posture};
use crate::space::Point;

fn plainly_framed(optics: Optics, seed: u64, ends: [Posture; 2]) -> Figure {
    let mut random = Random::new(seed, Topic::Player);
    let mut figure = Figure::draw(&mut random, Framing::PLAIN.view, false, None, None, None);
    figure.frame(&mut random, optics, &Framing::PLAIN, ends, 0.0);
    figure
}

/// An arm that keeps a count.
pub struct Puppet {
    optics: Optics,
    studio: Studio,
    figure: Figure,
    camera: u64,
}

impl Puppet {
    /// Puppets of one seed have the same hand, light and room, so that neither robot has the easier
    /// view. Only their cameras' noise differs, by `camera`.
    pub fn new(optics: Optics, seed: u64, camera: u64) -> Self {
        let figure =
            plainly_framed(optics, seed, Count::RANGE.map(|lift| Posture { lift, ..Posture::default() }));
        let mut studio = Studio::new(optics, seed, None, false);
        studio.add_trunk(&figure, Point::default(), None);
        studio.fix();
        Self { optics, studio, figure, camera }
    }

    /// `curls_at` gives the fingers at a time in milliseconds within the frame's exposure.
    pub fn frame(&mut self, index: u64, count: &Count, curls_at: impl Fn(f64) -> [f32; 5]) -> Frame<'_> {
        let time = self.optics.time_of(index);
        self.studio.open();
        self.studio.expose(
            &[(&self.figure, &|ms| Posture { curls: curls_at(ms), ..count.at(ms) })],
            time.as_millis(),
        );
        Frame {
            picture: self.studio.close(index ^ self.camera.reverse_bits(), time.as_millis()),
            index,
            time,
        }
    }
}

/// An arm that keeps still.
pub struct Portrait {
    studio: Studio,
    figure: Figure,
    drawn: u64,
}

impl Portrait {
    pub fn new(width: usize, height: usize) -> Self {
        let optics = Optics::new(width, height, 120.0);
        let figure = plainly_framed(optics, SHOWCASE_SEED, [Posture::default(); 2]);
        Self { studio: Studio::new(optics, SHOWCASE_SEED, None, false), figure, drawn: 0 }
    }

    /// Draws these curls (thumb first, 0 open to 1 closed), with fresh sensor noise.
    pub fn draw(&mut self, curls: [f32; 5]) -> ColourView<'_> {
        self.drawn += 1;
        self.studio.open();
        self.studio.expose(&[(&self.figure, &|_| Posture { curls, ..Posture::default() })], 0.0);
        self.studio.close(self.drawn, 0.0)
    }
}
