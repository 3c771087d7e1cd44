//! Seeded grey renders of a moving hand, for the demo, the fixtures, `simulate` and the duel.
//!
//! A [`Script`] says how a hand moves and what it truly threw. A `Figure` turns each posture into
//! capsules on the picture, the `Studio` exposes them over a generated room, and a [`Film`] joins
//! the three. The same seed always gives the same pixels, and no frame allocates.

mod anatomy;
mod canvas;
mod dice;
mod export;
mod figure;
mod film;
mod light;
mod motion;
mod puppet;
mod room;
mod script;
mod space;
mod studio;
#[cfg(test)]
mod tests;

pub(crate) use film::{Film, Portrait};
pub(crate) use puppet::Puppet;
pub(crate) use script::{Count, Kind, Script, Thrown};
pub(crate) use studio::Optics;
