//! The kinds of script.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A kind of script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A throw on the third stroke
    Throw,
    /// A throw on the fourth stroke
    FourStrokes,
    /// Paper that turns into scissors as it lands
    LateSwitch,
    /// A wind-up that is given up, and after a pause a throw
    Abandoned,
    /// Three throws with no pause between them
    BackToBack,
    /// A throw while someone waves in the background
    SecondHand,
    /// A throw with the robot's own hand in view
    RobotInView,
    /// A still fist that opens or stays shut, played in react mode
    Opening,
    /// Waving, and no throw
    Wave,
    /// Pointing, and no throw
    Point,
    /// A grip that picks things up and puts them down, and no throw
    Handle,
    /// A throw on the first stroke
    OneStroke,
    /// A throw on the second stroke
    TwoStrokes,
    /// A pause at the top of the last stroke
    Teasing,
    /// A fist that waits and opens, with no stroke
    JustOpens,
    /// A shape that is brought into view and held
    Shown,
    /// Strokes into the other palm
    IntoPalm,
    /// Short, slow strokes close to the camera
    Gentle,
    /// Strokes from side to side
    Sideways,
    /// Strokes straight at the camera
    AtCamera,
    /// One stroke from outside the picture
    FromOutside,
    /// A second throw as soon as the first has been shown
    Rematch,
    /// Strokes to a held fist before the throw, played with --lead-in
    LeadIn,
    /// Any mix of styles, rounds, company and picture flaws
    Visitor,
    /// Signing, talking, dancing, clapping or fidgeting, with picture flaws and no throw
    Onlooker,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        clap::ValueEnum::to_possible_value(self).map_or(Ok(()), |value| formatter.pad(value.get_name()))
    }
}
