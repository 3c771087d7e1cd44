//! What a booth knows and shows: matches, the fair mode's sealed choice, advice, attract moves and each move's delays.
//!
//! One [`State`] follows the pipeline's steps and the operator's controls, and its [`Snapshot`] is what the
//! scoreboard draws. It has no file, socket or thread, so the program and the page in `web` both run it.

#![forbid(unsafe_code)]

mod control;
pub mod delays;
mod gestures;
mod json;
mod kept;
mod marks;
mod misses;
mod open_hours;
mod presence;
mod score;
mod seal;
mod setup;
mod sights;
mod snapshot;
mod state;
pub mod stills;

pub use control::Control;
pub use gestures::{Attract, Gesture};
pub use kept::{Kept, end_of_day};
pub use marks::{EARLIEST_MS, Marks};
pub use misses::Misses;
pub use open_hours::OpenHours;
pub use score::Counts;
pub use setup::{Aim, Choices, Setup};
pub use sights::{SightSummary, Sights, remedy_for};
pub use snapshot::{HandReport, Played, Snapshot, Source, VoidReason};
pub use state::{Order, State};
