//! Detections in, samples of tracks out: a Kalman filter for each hand, and one association cost that says which
//! detection is whose. It knows no pixels and no strokes.

mod association;
mod filter;
#[cfg(test)]
mod tests;
mod track;

pub use association::{Samples, Tracker};
