//! The room, its light and the camera.

mod exposure;
mod face;
mod flaws;
mod light;
mod room;
mod shadow;
mod studio;
mod texture;

pub(crate) use face::FacePhoto;
pub(crate) use studio::{Limb, Studio};
