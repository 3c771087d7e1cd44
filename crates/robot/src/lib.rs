//! The robot that roshambot's Rust library and its bindings all run, without the program's dependencies.
//!
//! The `roshambot` crate re-exports this one, and is the stable way in. Without the feature `hands` it uses no
//! thread or clock, and no file unless [`Options::models`] names a folder, so it builds for WebAssembly. There is
//! no entropy there either, so set [`Options::seed`].

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod error;
mod frame;
#[doc(hidden)]
pub mod models;
mod options;
mod robot;
#[cfg(feature = "hands")]
mod serial_hand;
mod update;
mod vision;

pub use error::Error;
pub use frame::Frame;
pub use options::Options;
pub use robot::Robot;
pub use roshambot_core::colour::{ColourImage, ColourView};
pub use roshambot_core::event::{Cause, Command, Missed, PlayerForecast as Forecast, Round, Winner};
pub use roshambot_core::frame::Frame as ColourFrame;
pub use roshambot_core::picture::GreyView;
pub use roshambot_core::rules::{Mode, Outcome, Pose, Seen, Shape, Wrist, resolve};
pub use roshambot_core::time::Timestamp;
#[cfg(feature = "hands")]
pub use roshambot_hands::RobotHand;
#[cfg(feature = "hands")]
pub use serial_hand::SerialHand;
pub use update::Update;
pub use vision::{Sighting, Vision};
