//! The stages of delay between a scene and the robot's fingers, and the model of the camera's.

mod cadence;
mod camera;
mod timing;

pub use cadence::Cadence;
pub use camera::{Camera, CameraDelay, CameraMode, Passage, Receipt};
pub use timing::{Basis, Span, Stages, Timing, Verdict, early_or_late, millis, tenths};
