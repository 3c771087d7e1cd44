//! What the endurance runs share.

mod resources;
mod run;

pub use resources::Resources;
pub use run::{Run, setting};
