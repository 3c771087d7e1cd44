//! Pictures that are stored or encoded: photos, video files, folders of frames and recordings.
//!
//! A [`Clip`] lends every frame in order. Live cameras borrow the decoders.

pub(crate) mod buffer;
mod clip;
#[cfg(any(feature = "opencv", fuzzing))]
mod container;
#[cfg(feature = "opencv")]
#[allow(unsafe_code)]
pub(crate) mod decoder;
mod folder;
pub(crate) mod frames;
pub(crate) mod layout;
pub(crate) mod photo;
#[cfg(test)]
pub(crate) mod tests;
#[cfg(feature = "opencv")]
mod upright;
#[cfg(feature = "opencv")]
mod video;
pub(crate) mod y4m;

pub(crate) use clip::{Clip, StoredFrame};
#[cfg(fuzzing)]
pub(crate) use container::fuzz as fuzz_container;
pub(crate) use photo::load_photo;
