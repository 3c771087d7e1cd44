//! The pure logic of roshambot: no I/O, no clock and no thread. Time and random seeds are arguments.
//!
//! [`pipeline::Pipeline::step`] takes a frame through the four stages: [`detector`], [`tracker`], [`forecaster`] and
//! [`round`]. The [`referee`] replaces the last. The `roshambot` crate is the stable way in; this one serves that
//! program, and changes with it.

#![deny(unsafe_code)]

pub mod colour;
pub mod detection;
pub mod detector;
pub mod event;
pub mod fair;
#[cfg(test)]
mod fixtures;
pub mod forecaster;
pub mod frame;
pub mod geometry;
mod maths;
pub mod models;
pub mod network;
pub mod picture;
pub mod pipeline;
pub mod puzzles;
pub mod referee;
pub mod resample;
pub mod round;
pub mod rules;
pub mod sample;
pub mod sight;
pub mod statistics;
pub mod stopwatch;
pub mod time;
pub mod tracker;
pub mod tuning;
mod witness;
