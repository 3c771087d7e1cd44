//! Lossless coding of one plane of a video, given that plane of the frame before.
//!
//! A plane is cut into blocks. Each has the best of four predictors, and its residuals are range coded with the fixed
//! distribution that suits their size. There is no motion search, as the camera stands still.
//!
//! Recordings hold these bytes, so any change to them needs a new version of that format.

mod distributions;
mod padded;
mod plane;
mod predictor;

pub use plane::{decode, encode};
