//! Shapes, poses, and the one table of what beats what.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A shape of the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    /// A fist.
    Rock,
    /// An open hand.
    Paper,
    /// Index and middle finger out.
    Scissors,
}

/// How a round ends for the first of two players.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// The first player wins.
    Win,
    /// The second player wins.
    Lose,
    /// Both showed the same shape.
    Tie,
}

/// Indexed by the first player's shape, then the second's.
const BEATS: [[Outcome; 3]; 3] = {
    use Outcome::{Lose, Tie, Win};
    [[Tie, Lose, Win], [Win, Tie, Lose], [Lose, Win, Tie]]
};

/// The outcome for `first` against `second`.
pub const fn resolve(first: Shape, second: Shape) -> Outcome {
    BEATS[first as usize][second as usize]
}

impl Shape {
    /// Rock, paper, scissors: the order of every table of scores.
    pub const ALL: [Self; 3] = [Self::Rock, Self::Paper, Self::Scissors];

    /// The shape that beats this one.
    pub fn counter(self) -> Self {
        self.answer(Outcome::Win)
    }

    /// The shape that gets `outcome` against this one.
    pub fn answer(self, outcome: Outcome) -> Self {
        Self::ALL.into_iter().find(|&answer| resolve(answer, self) == outcome).unwrap_or(self)
    }

    /// Its name in lower case, as in JSON.
    pub const fn name(self) -> &'static str {
        ["rock", "paper", "scissors"][self as usize]
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// What the robot's hand can be told to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pose {
    /// A fist.
    Rock,
    /// An open hand.
    Paper,
    /// Index and middle finger out.
    Scissors,
    /// Half open, so that every shape is a short way off.
    Ready,
    /// Relaxed, between games.
    Rest,
}

impl Pose {
    /// Every pose, in the order of their discriminants.
    pub const ALL: [Self; 5] = [Self::Rock, Self::Paper, Self::Scissors, Self::Ready, Self::Rest];

    /// The game shape, if this pose is one.
    pub fn shape(self) -> Option<Shape> {
        Shape::ALL.get(self as usize).copied()
    }

    /// Its name in lower case, as in JSON.
    pub const fn name(self) -> &'static str {
        ["rock", "paper", "scissors", "ready", "rest"][self as usize]
    }
}

/// Where a wrist can be sent. It rests down, where a stroke lands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Wrist {
    /// The top of a stroke.
    Up,
    /// The bottom of a stroke.
    #[default]
    Down,
}

impl Wrist {
    /// Its name in lower case, as in JSON.
    pub const fn name(self) -> &'static str {
        ["up", "down"][self as usize]
    }
}

impl From<Shape> for Pose {
    fn from(shape: Shape) -> Self {
        Self::ALL[shape as usize]
    }
}

impl fmt::Display for Pose {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// What the camera shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Seen {
    /// A fist.
    Rock,
    /// An open hand.
    Paper,
    /// Index and middle finger out.
    Scissors,
    /// A hand in no game shape.
    Other,
    /// No hand.
    None,
}

impl Seen {
    /// Every reading, in the order of the reader's scores.
    pub const ALL: [Self; 5] = [Self::Rock, Self::Paper, Self::Scissors, Self::Other, Self::None];

    /// The game shape, if this reading is one.
    pub fn shape(self) -> Option<Shape> {
        Shape::ALL.get(self as usize).copied()
    }

    /// Its name in lower case, as in JSON.
    pub const fn name(self) -> &'static str {
        ["rock", "paper", "scissors", "other", "none"][self as usize]
    }
}

impl From<Shape> for Seen {
    fn from(shape: Shape) -> Self {
        Self::ALL[shape as usize]
    }
}

impl From<Option<Shape>> for Seen {
    fn from(shape: Option<Shape>) -> Self {
        shape.map_or(Self::None, Self::from)
    }
}

impl fmt::Display for Seen {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// How the robot plays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Mode {
    /// Wait through the wind-up and commit on the final stroke.
    #[default]
    Throw,
    /// Answer whatever shape is shown, continuously.
    React,
    /// Choose from past rounds alone, and watch the hand only to keep time and score.
    Fair,
}

impl Mode {
    /// The mode of this name, in any case.
    pub fn named(name: &str) -> Option<Self> {
        [Self::Throw, Self::React, Self::Fair].into_iter().find(|mode| mode.name().eq_ignore_ascii_case(name))
    }

    /// Its name in lower case, as in JSON.
    pub const fn name(self) -> &'static str {
        ["throw", "react", "fair"][self as usize]
    }
}
