//! Judges rounds between two or three people, with the tracker and the forecaster that the robot plays by.

mod entrant;
mod lineup;
mod table;
#[cfg(test)]
mod tests;
mod verdict;
mod watcher;

pub use lineup::GAME_LAPSES_MS;
pub use verdict::{Call, MOST_PLAYERS, Play, Seat, Verdict};
pub use watcher::Referee;
