//! A controller for a robot hand that wins rock-paper-scissors: it reads the human's throw in mid-air, and
//! answers before it lands.
//!
//! Each part works alone:
//!
//! - [`resolve`] says who wins a round.
//! - A [`Robot`] takes [`ColourFrame`]s or grey [`Frame`]s, and gives [`Command`]s and [`Round`]s.
//! - [`Vision`] gives the box and the shape of the hand in a picture.
//! - A [`Camera`] gives the newest frame.
//! - A [`SerialHand`], or a [`RobotHand`] of yours, gets each pose the moment that it is decided.
//!
//! ```
//! use roshambot::{Outcome, Shape, resolve};
//!
//! assert_eq!(resolve(Shape::Paper, Shape::Rock), Outcome::Win);
//! assert_eq!(Shape::Paper.counter(), Shape::Scissors);
//! ```

#![deny(unsafe_code)]
#![warn(missing_docs)]

mod api;
mod booth;
mod camera;
#[doc(hidden)]
pub mod cli;
mod console;
mod delays;
mod eval;
mod folders;
mod footage;
#[cfg(fuzzing)]
pub mod fuzzing;
mod latency;
mod models;
mod outfile;
mod recording;
mod referee;
mod run;
mod settings;
mod simulation;
mod statistics;
mod text;
mod tracks;
mod usage_error;
mod web;

pub use api::camera::{Camera, CameraEvent};
pub use api::frame::Frame;
pub use api::serial_hand::SerialHand;
pub use api::vision::{Sighting, Vision};
pub use api::{Error, Options, Robot, Update};
pub use roshambot_core::colour::{ColourImage, ColourView};
pub use roshambot_core::event::{Command, Round, Winner};
pub use roshambot_core::frame::Frame as ColourFrame;
pub use roshambot_core::picture::GreyView;
pub use roshambot_core::rules::{Mode, Outcome, Pose, Seen, Shape, resolve};
pub use roshambot_core::time::Timestamp;
pub use roshambot_hands::RobotHand;
