//! What the rest of the program can learn about the hand.

use std::time::{Duration, Instant};

/// Why a hand cannot be named, opened or reached, with the remedy.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct HandError(pub String);

/// Whether poses reach the hand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum HandState {
    /// The port is being opened, or the device is starting.
    #[default]
    Connecting,
    Ready,
    /// The port is missing, busy or forbidden, or the device on it is not fit to play.
    Unavailable,
    /// The port is open, but the device does not answer or takes no bytes.
    Unresponsive,
    /// The operator's stop has gone out, and the message says what it was. No poses are sent.
    Stopped,
}

/// The last thing that a hand is sent when play ends or stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relaxing {
    /// Its command for switching the servos off.
    Relax,
    /// The rest pose, as it has no such command.
    Open,
    /// Paper, as it has no rest pose either.
    Paper,
}

/// A board's answer to a pose. Only `native` and `sim` give one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Acknowledgement {
    /// When the pose was written.
    pub sent: Instant,
    /// From that write to the answer's arrival.
    pub round_trip: Duration,
    /// When the board acted, on its own wrapping clock.
    pub board_micros: u32,
}

/// A snapshot of the link to the hand.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HandStatus {
    pub state: HandState,
    /// The state in plain words, with the remedy if it is a fault.
    pub message: String,
    /// Something to see to while play goes on, such as a hot servo or a weak supply.
    pub warning: Option<String>,
    /// The port that is open, or was last.
    pub port: Option<String>,
    /// What the device said it is.
    pub device: Option<String>,
    /// How often the device restarted by itself, as in a brown-out.
    pub restarts: u32,
    /// How often the link came back after a fault.
    pub reconnects: u32,
    /// The median of the last questions and answers. `None` for a device that never answers.
    pub round_trip: Option<Duration>,
    /// How many poses have been acknowledged.
    pub acknowledged: u64,
    pub last_acknowledgement: Option<Acknowledgement>,
}
