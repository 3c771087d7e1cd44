//! Scripted people in, labelled clips out. All three networks learn from them, and the demo and the duel show them.
//!
//! A [`Script`] says how people move and what they truly threw. A `Figure` turns each posture into surfaces on
//! the picture, the `Studio` exposes them over a room, and an [`Animation`] joins the three. The same seed
//! always gives the same pixels, and no frame allocates.
//!
//! Bodies are tapered capsules, blended where flesh joins, in a depth buffer with soft edges, shadows and
//! darkened creases. [`Props`] may lend a rigged hand, a photo of a face and one of a room. Motion blur averages
//! poses over the exposure in linear light, while the fingers open and the wrist turns. An exposure ends at its
//! frame's time.

#![deny(unsafe_code)]

mod animation;
mod canvas;
mod export;
mod film;
mod label;
mod optics;
mod paint;
mod person;
mod puppet;
mod random;
mod script;
mod space;
#[cfg(test)]
mod tests;
mod triangles;
mod venue;

pub use animation::{Animation, Props};
pub use label::Detail;
pub use optics::Optics;
pub use person::{Mesh, MeshError};
pub use puppet::{Portrait, Puppet};
pub use script::{Count, Kind, Party, Script, Thrown, WindUp};
pub use venue::Venue;
