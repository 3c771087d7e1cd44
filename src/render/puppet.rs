//! A camera's view of an arm that keeps a count, with fingers that something else moves.

use super::actor::Count;
use super::figure::{Figure, Framing};
use super::motion::Posture;
use super::optics::Optics;
use super::studio::Studio;
use roshambot_core::frame::Frame;

pub(crate) struct Puppet {
    optics: Optics,
    studio: Studio,
    figure: Figure,
    camera: u64,
}

impl Puppet {
    /// Puppets of one seed have the same hand, light and room, so that neither robot has the easier
    /// view. Only their cameras' noise differs, by `camera`.
    pub fn new(optics: Optics, seed: u64, camera: u64) -> Self {
        let count_ends = Count::RANGE.map(|lift| Posture { lift, ..Posture::default() });
        let figure = Figure::player(optics, seed, &Framing::PLAIN, count_ends);
        Self { optics, studio: Studio::new(optics, seed, None, [&figure]), figure, camera }
    }

    /// `curls_at` gives the fingers at a time in milliseconds within the frame's exposure.
    pub fn frame(&mut self, index: u64, count: &Count, curls_at: impl Fn(f64) -> [f32; 5]) -> Frame<'_> {
        let time = self.optics.time_of(index);
        self.studio.open();
        self.studio
            .expose(&self.figure, time.as_millis(), |ms| Posture { curls: curls_at(ms), ..count.at(ms) });
        Frame {
            picture: self.studio.close(index ^ self.camera.reverse_bits(), time.as_millis()).into(),
            index,
            time,
        }
    }
}
