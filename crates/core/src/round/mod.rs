//! Forecasts in, poses and rounds out: idle, wind-up, commit, result. It alone owns the robot's pose.

mod machine;
mod plan;
mod pump;
mod react_mode;
mod state;
#[cfg(test)]
mod tests;
mod throw_mode;

pub(crate) use machine::RoundMachine;
pub use plan::{Phase, Plan, Progress};
pub use pump::WristTiming;
