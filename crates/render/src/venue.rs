//! One booth that many people visit, unlike any that the shipped networks learned from.

use std::f32::consts::TAU;

use crate::paint::Rgb;
use crate::random::{Random, Topic};
use crate::space::Turn;

/// A room in coloured light, where everyone is handed the same gloves, and a tilted camera looks up at them.
#[derive(Clone, Copy, Debug)]
pub struct Venue {
    /// Of its room and its lamp.
    pub(crate) seed: u64,
    /// From a person's axes to the camera's.
    pub(crate) turn: Turn,
    pub(crate) gloves: Rgb,
    /// The fraction of white light that its lamps give.
    pub(crate) light: Rgb,
}

impl Venue {
    pub fn new(seed: u64) -> Self {
        let mut random = Random::new(seed, Topic::Venue);
        let tip = Turn::about_z(random.sign() * random.angle(20.0..55.0));
        let pitch = Turn::about_x(random.angle(-55.0..-35.0));
        let yaw = Turn::about_y(random.angle(-40.0..40.0));
        let mut colour = |level: f32, saturation: f32| {
            let hue = random.between(0.0..TAU);
            let lack = |third: f32| 0.5 + 0.5 * (hue + third * TAU / 3.0).cos();
            [0.0, 1.0, 2.0].map(|third| (level * (1.0 - saturation * lack(third))).powi(2))
        };
        Self { seed, turn: tip * pitch * yaw, gloves: colour(0.75, 0.7), light: colour(1.0, 0.6) }
    }
}
