//! Pixels in, detections out. The finder proposes hands in a frame, and the reader reads one crop. Neither knows of
//! tracks or rounds.

mod classification;
mod classifier;
mod finder;
mod flip;
mod hindsight;
mod input;
mod reader;
mod search;
#[cfg(test)]
mod tests;

pub use classification::Classification;
pub use classifier::Classifier;
pub use finder::Proposal;
pub(crate) use finder::VIDEO_PIXELS;
pub use hindsight::{FlippedReader, Search};
pub(crate) use input::Patch;
pub(crate) use reader::Effort;
pub(crate) use search::Detector;
