//! A throw as hindsight sees it.

use roshambot_core::rules::Shape;

/// Why a label needs checking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Doubt {
    Faint,
    CutOff,
    UnclearShape,
    UnclearLanding,
    BriefHold,
    Gesture,
    TwoHands,
    MaybeMore,
    MaybeOne,
    Dark,
    Tried,
}

impl Doubt {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Faint => "the hand is hard to make out",
            Self::CutOff => "the hand is partly out of the picture",
            Self::UnclearShape => "the shape is unclear",
            Self::UnclearLanding => "the landing is unclear",
            Self::BriefHold => "the shape is hardly held",
            Self::Gesture => "it may be a gesture, and no throw",
            Self::TwoHands => "another hand threw at the same time",
            Self::MaybeMore => "a further throw may be missing",
            Self::MaybeOne => "there may be a throw",
            Self::Dark => "it is too dark to tell",
            Self::Tried => "live play kept it as a try, but no throw was found",
        }
    }
}

/// What a hand that stopped in a shape was doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    Thrown,
    /// Too doubtful to be labelled a throw, or to be called none.
    Possible,
    LeadIn,
}

#[derive(Clone, Debug)]
pub(super) struct Throw {
    pub standing: Standing,
    pub doubt: Option<Doubt>,
    /// The number of its track.
    pub hand: usize,
    pub shape: Shape,
    /// When the wind-up starts.
    pub from_ms: f64,
    /// Of its strokes. The last is `landed_ms`.
    pub landings_ms: Vec<f64>,
    /// When the fingers start to open; `None` for rock.
    pub onset_ms: Option<f64>,
    pub landed_ms: f64,
    /// When the shape stops being shown.
    pub until_ms: f64,
}
