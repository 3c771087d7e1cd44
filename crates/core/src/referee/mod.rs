//! Judges rounds between two or three people, with the detector, tracker and forecaster that the robot plays by.

mod history;
mod lineup;
mod round;
mod step;
#[cfg(test)]
mod tests;
mod verdict;

pub use lineup::GAME_LAPSES_MS;
pub use step::Referee;
pub use verdict::{Call, MOST_PLAYERS, Play, Seat, Verdict};
