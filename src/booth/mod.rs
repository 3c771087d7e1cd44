//! The booth of `crates/booth`, joined to the world: its flags, the round log, health in plain words, and the pages.
//!
//! One `State`, on the deciding thread, holds what is true. The disk belongs to the writer's thread and the
//! browsers to the page's; both get copies, through queues that never make the sender wait.

mod duel_page;
mod handle;
mod health;
mod hour;
mod latency_chart;
mod leads;
mod log;
mod log_parser;
mod options;
mod page;
mod page_json;
mod page_routes;
mod staging;
mod state_file;
mod stop_file;
mod summary;
mod tally;
mod today;
mod words;
mod writer;

pub(crate) use duel_page::DuelPage;
pub(crate) use handle::Booth;
pub(crate) use health::{Health, Monitor, Part};
pub(crate) use hour::Hour;
pub(crate) use log::{Entry, default_log_path, older_half};
pub(crate) use log_parser::read_log;
pub(crate) use options::{BoothArgs, PageArgs, UnattendedArgs};
pub(crate) use roshambot_booth::{
    Choices, Gesture, HandReport, Misses, Order, SightSummary, Sights, VoidReason, remedy_for,
};
pub(crate) use staging::Staging;
pub(crate) use summary::Summary;
#[cfg(fuzzing)]
pub(crate) use {
    options::fuzz as fuzz_options, page_routes::fuzz as fuzz_request, summary::fuzz as fuzz_log,
};
