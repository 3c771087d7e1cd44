//! A controller for a robot hand that wins rock-paper-scissors: it reads the human's throw in mid-air, and
//! answers before it lands.
//!
//! Each part works alone:
//!
//! - [`resolve`] says who wins a round.
//! - A [`Robot`] takes [`ColourFrame`]s or grey [`Frame`]s, and gives [`Command`]s, [`Round`]s and [`Forecast`]s.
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
mod delays;
mod eval;
mod footage;
#[cfg(fuzzing)]
pub mod fuzzing;
mod label;
mod latency;
mod outfile;
mod recording;
mod referee;
mod run;
mod simulation;
mod tracks;
mod web;

use roshambot_core::statistics;
use roshambot_host::{console, folders, settings, text, usage_error};
use roshambot_robot::models;

pub use api::camera::{Camera, CameraEvent};
pub use roshambot_robot::{
    Cause, ColourFrame, ColourImage, ColourView, Command, Error, Forecast, Frame, GreyView, Missed, Mode,
    Options, Outcome, Pose, Robot, RobotHand, Round, Seen, SerialHand, Shape, Sighting, Timestamp, Update,
    Vision, Winner, Wrist, resolve,
};
