//! Pictures that are stored or encoded: photos, video files, folders of frames and recordings.
//!
//! A [`Clip`] lends every frame in order. Live cameras borrow the decoders.

pub(crate) mod buffer;
mod clip;
pub(crate) mod darkness;
#[cfg(feature = "opencv")]
#[allow(unsafe_code)]
pub(crate) mod decoder;
#[cfg(feature = "opencv")]
#[allow(unsafe_code)]
pub(crate) mod ffmpeg;
mod folder;
pub(crate) mod frames;
pub(crate) mod layout;
mod names;
pub(crate) mod photo;
mod slowness;
#[cfg(test)]
pub(crate) mod tests;
#[cfg(feature = "opencv")]
#[allow(unsafe_code)]
mod upright;
#[cfg(feature = "opencv")]
mod video;
pub(crate) mod y4m;

pub(crate) use clip::{Clip, StoredFrame};
pub(crate) use folder::is_picture;
#[cfg(fuzzing)]
pub(crate) use names::fuzz as fuzz_names;
pub(crate) use photo::load_photo;
pub(crate) use slowness::Slowness;
