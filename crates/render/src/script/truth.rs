//! What a simulated person really did. Times are in milliseconds.

use roshambot_core::rules::Shape;
use serde::{Deserialize, Serialize};

/// What was really thrown, and when.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thrown {
    pub shape: Shape,
    /// When the fingers start to open; `None` for rock.
    pub onset_ms: Option<f64>,
    /// When the final stroke lands, or in an opening when the fingers are straight.
    #[serde(rename = "formed_ms")]
    pub landed_ms: f64,
}

/// Any number of strokes, and the throw that they end in unless they are given up or are a lead-in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WindUp {
    pub from_ms: f64,
    pub landings_ms: Vec<f64>,
    pub thrown: Option<Thrown>,
    /// When the thrown shape stops being shown, or else the last landing.
    pub until_ms: f64,
}
