//! How people look, and where one camera sees them.

mod body;
mod build;
mod capsule_hand;
mod figure;
mod mesh;
mod viewpoint;

pub(crate) use figure::{Face, Figure, Landmarks};
pub use mesh::{Mesh, MeshError};
