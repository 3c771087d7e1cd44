//! Everything around the game that a booth needs: matches, the fair mode's sealed choice, the round log,
//! attract moves, health in plain words, and the pages.
//!
//! One `State`, on the deciding thread, holds what is true. The disk belongs to the writer's thread and the
//! browsers to the page's; both get copies, through queues that never make the sender wait.

mod control;
mod duel_page;
mod gestures;
mod handle;
mod health;
mod hour;
mod latency_chart;
mod leads;
mod log;
mod log_parser;
mod marks;
mod misses;
mod open_hours;
mod options;
mod page;
mod page_json;
mod page_routes;
mod presence;
mod score;
mod seal;
mod setup;
mod sights;
mod snapshot;
mod staging;
mod state;
mod state_file;
mod stop_file;
mod summary;
mod tally;
mod today;
mod words;
mod writer;

pub(crate) use duel_page::DuelPage;
pub(crate) use gestures::Gesture;
pub(crate) use handle::Booth;
pub(crate) use health::{Health, Monitor, Part};
pub(crate) use hour::Hour;
pub(crate) use log::{Entry, default_log_path, older_half};
pub(crate) use log_parser::read_log;
pub(crate) use misses::Misses;
pub(crate) use options::{BoothArgs, PageArgs, UnattendedArgs};
pub(crate) use setup::Choices;
pub(crate) use sights::{SightSummary, Sights, remedy_for};
pub(crate) use snapshot::{HandReport, VoidReason};
pub(crate) use staging::Staging;
pub(crate) use state::Order;
pub(crate) use summary::Summary;
#[cfg(fuzzing)]
pub(crate) use {control::fuzz as fuzz_request, options::fuzz as fuzz_options, summary::fuzz as fuzz_log};
