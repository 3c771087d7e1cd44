//! Finds hands in pictures and reads their shapes. It knows nothing of rounds or of the robot.

mod classifier;
mod detector;
mod finder;
mod flip;
mod input;
mod reader;
mod sighting;

pub use classifier::Classifier;
pub(crate) use detector::Detector;
pub(crate) use finder::Proposal;
pub(crate) use reader::Care;
pub use sighting::Sighting;
