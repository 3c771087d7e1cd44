//! A controller for a robot hand that wins rock-paper-scissors.

#[cfg(test)]
mod allocations;
mod booth;
mod camera;
#[doc(hidden)]
pub mod cli;
mod console;
mod duel;
mod eval;
mod event;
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
