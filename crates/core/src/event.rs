//! What a step of the game reports. These serialise to the JSON events of the command line.

use serde::{Deserialize, Serialize};

use crate::rules::{Outcome, Pose, Seen, Shape, Wrist, resolve};

/// A pose for the hand.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Command {
    /// The time of `frame`, in milliseconds since the first frame.
    pub t_ms: f64,
    /// The newest frame that the decision used.
    pub frame: u64,
    /// What the human was taken to show.
    pub seen: Seen,
    /// The pose to take.
    #[serde(rename = "move")]
    pub pose: Pose,
}

impl Command {
    #[doc(hidden)]
    pub const fn new(t_ms: f64, frame: u64, seen: Seen, pose: Pose) -> Self {
        Self { t_ms, frame, seen, pose }
    }
}

/// A turn of the wrist.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WristCommand {
    /// The time of `frame`, in milliseconds since the first frame.
    pub t_ms: f64,
    /// The newest frame that the decision used.
    pub frame: u64,
    /// Where to send it. It must turn at once, even if it has not got to where it was last sent.
    pub to: Wrist,
}

impl WristCommand {
    #[doc(hidden)]
    pub const fn new(t_ms: f64, frame: u64, to: Wrist) -> Self {
        Self { t_ms, frame, to }
    }
}

/// What the player's hand is about to do, as of one frame.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlayerForecast {
    /// The time of `frame`, in milliseconds since the first frame.
    pub t_ms: f64,
    /// The newest frame that the forecast used.
    pub frame: u64,
    /// The probability that the hand is throwing rock: it is in its last stroke, or still shows what it threw.
    /// What the three shapes leave is the probability that it is throwing nothing.
    pub rock: f32,
    /// The same for paper.
    pub paper: f32,
    /// The same for scissors.
    pub scissors: f32,
    /// The probability that it is winding up.
    pub wind_up: f32,
    /// How many strokes of this wind-up have landed.
    pub strokes: f32,
    /// If it is throwing, how long until it lands in its shape; negative once it has.
    pub lands_in_ms: f32,
}

/// Who won a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Winner {
    /// The robot's shape beat the human's.
    Robot,
    /// The human's shape beat the robot's.
    Human,
    /// Both showed the same shape.
    Tie,
    /// One side showed no shape.
    Void,
}

impl Winner {
    fn between(robot: Option<Shape>, human: Option<Shape>) -> Self {
        match robot.zip(human).map(|(robot, human)| resolve(robot, human)) {
            Some(Outcome::Win) => Self::Robot,
            Some(Outcome::Lose) => Self::Human,
            Some(Outcome::Tie) => Self::Tie,
            None => Self::Void,
        }
    }
}

/// A finished round.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Round {
    /// When it was judged, in milliseconds since the first frame.
    pub t_ms: f64,
    /// The shape that the human's hand landed in, or `None`.
    pub human: Seen,
    /// The robot's last shape, or `None`.
    pub robot: Seen,
    /// Who won.
    pub result: Winner,
    /// How long before the human's hand landed the last command went out; negative means after.
    pub lead_ms: Option<f64>,
    /// When the last command of the round went out.
    pub commit_ms: Option<f64>,
}

impl Round {
    /// A round between these shapes, with nothing known of its timing.
    #[doc(hidden)]
    pub fn new(t_ms: f64, human: Seen, robot: Seen) -> Self {
        let result = Winner::between(robot.shape(), human.shape());
        Self { t_ms, human, robot, result, lead_ms: None, commit_ms: None }
    }

    #[doc(hidden)]
    pub fn timed(self, commit_ms: Option<f64>, lead_ms: Option<f64>) -> Self {
        Self { commit_ms, lead_ms, ..self }
    }
}

/// Why a throw cannot be judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// The hand is too far away.
    TooSmall,
    /// There is too little light on it.
    TooDark,
    /// It is partly outside the play area.
    CutOff,
    /// It could be seen, but held no shape.
    Unclear,
}

impl Cause {
    /// Every cause.
    pub const ALL: [Self; 4] = [Self::TooSmall, Self::TooDark, Self::CutOff, Self::Unclear];

    /// As in JSON.
    pub const fn name(self) -> &'static str {
        match self {
            Self::TooSmall => "too_small",
            Self::TooDark => "too_dark",
            Self::CutOff => "cut_off",
            Self::Unclear => "unclear",
        }
    }

    /// What the player should do about it, in English.
    pub const fn remedy(self) -> &'static str {
        match self {
            Self::TooSmall => "come closer",
            Self::TooDark => "more light",
            Self::CutOff => "move into the picture",
            Self::Unclear => "hold your shape",
        }
    }
}

/// Someone tried to throw, and got no judged round.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Missed {
    /// When the try was over, in milliseconds since the first frame.
    pub t_ms: f64,
    /// What stood in the way.
    pub why: Cause,
}

impl Missed {
    #[doc(hidden)]
    pub const fn new(t_ms: f64, why: Cause) -> Self {
        Self { t_ms, why }
    }
}

/// A hand has been held up where a throw would be missed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Advice {
    /// When that was noticed, in milliseconds since the first frame.
    pub t_ms: f64,
    /// What stands in the way.
    pub why: Cause,
}

/// One line of `--json` output.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum Event {
    Command(Command),
    Wrist(WristCommand),
    Round(Round),
    Missed(Missed),
}
