//! The game itself: no I/O, and time is an argument.

pub mod decision;
pub mod fair;
pub mod observation;
pub mod puzzles;
pub mod rules;
