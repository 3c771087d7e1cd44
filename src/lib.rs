//! A controller for a robot hand that wins rock-paper-scissors: it reads the human's throw in mid-air, and
//! answers before it lands.
//!
//! The `roshambot` program brings cameras, serial hands and a scoreboard. This library is for when you
//! bring your own:
//!
//! - [`resolve`] says who wins a round.
//! - A [`Robot`] takes grey [`Frame`]s, and gives [`Command`]s and [`Round`]s.
//! - A [`RobotHand`] of yours gets each pose the moment that it is decided.
//!
//! ```
//! use roshambot::{Outcome, Shape, resolve};
//!
//! assert_eq!(resolve(Shape::Paper, Shape::Rock), Outcome::Win);
//! assert_eq!(Shape::Paper.counter(), Shape::Scissors);
//! ```

#![warn(missing_docs)]

#[cfg(test)]
mod allocations;
mod api;
mod booth;
mod camera;
#[doc(hidden)]
pub mod cli;
mod console;
mod duel;
mod eval;
mod event;
#[cfg(fuzzing)]
pub mod fuzzing;
mod game;
mod hand;
mod latency;
mod network;
mod picture;
mod pipeline;
mod place;
mod recording;
mod render;
mod run;
mod settings;
mod text;
mod time;
mod usage;
mod vision;

pub use api::{Error, Options, Robot, Update};
pub use event::{Command, Round, Winner};
pub use game::rules::{Mode, Outcome, Pose, Seen, Shape, resolve};
pub use hand::RobotHand;
pub use picture::{Frame, GreyView};
pub use time::Timestamp;
