//! What the tracker says of one hand at one moment. Stored tracks are these, as JSON.

use serde::{Deserialize, Serialize};

use crate::detection::Reading;
use crate::geometry::Point;
use crate::time::Timestamp;

/// The stages look at everything once in this time, which is every frame up to 41 fps. Frame differences are taken
/// over it too, so that motion looks the same to the networks at 30 and at 1,000 fps.
pub const STEP_MS: f32 = 24.0;
/// The [`Observation::margin`] of a hand whose box just touches the edge.
pub const WHOLE_MARGIN: f32 = 0.5;
/// A box is square and a hand is not, so down to this margin all of the hand may still be inside.
pub const OVERHANG: f32 = 0.36;
/// How many hands are tracked at once, counting those that are out of sight for the moment.
pub const MOST_TRACKS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TrackId(pub u32);

impl TrackId {
    /// The track of a hand that has yet to appear. It is never seen, and every new track continues it.
    pub const UNSEEN: Self = Self(0);
}

/// One moment of one track. Its samples hold all that later stages know of a hand.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub frame: u64,
    #[serde(rename = "t_us", with = "crate::time::micros")]
    pub time: Timestamp,
    #[serde(rename = "hand")]
    pub track: TrackId,
    /// Whether this is the most salient track.
    pub leading: bool,
    /// The fraction of the play area that has just changed.
    #[serde(rename = "stir")]
    pub motion_energy: f32,
    /// The speed of the fastest other hand in view, in its own sizes a second, times its track's confidence.
    #[serde(rename = "others")]
    pub others_speed: f32,
    /// `None` while the hand is out of sight.
    pub seen: Option<Observation>,
}

/// The detection that a track took, and how it lies in the play area.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub reading: Reading,
    /// The finder's score.
    pub score: f32,
    /// The fraction of its box that has just changed.
    #[serde(rename = "movement")]
    pub motion: f32,
    /// The hand's size, as a fraction of the side of a square as large as the play area.
    pub size: f32,
    /// From its centre to the nearest edge, in its own sizes.
    pub margin: f32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub near: Option<Neighbour>,
}

/// The nearest other hand in view, such as the palm that a fist lands in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Neighbour {
    /// In sizes of the hand that it is near.
    pub offset: Point,
    /// The mean of its fingers.
    pub open: f32,
    /// Of late, in its own crops a second.
    #[serde(rename = "pace")]
    pub peak_speed: f32,
}
