//! What comes of one frame.

use crate::detector::Classification;
use crate::event::{Advice, Command, Event, Missed, PlayerForecast, Round, WristCommand};
use crate::round::Progress;
use crate::sight::Sight;
use crate::stopwatch::StageTimes;

/// The result of one frame. A `round` is reported before a `command` of the same step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Step {
    pub command: Option<Command>,
    /// To be sent after the `command`.
    pub wrist: Option<WristCommand>,
    pub round: Option<Round>,
    /// It may come with a void `round`, and never with another.
    pub missed: Option<Missed>,
    /// Of the try that the `round` or `missed` ends.
    pub sight: Option<Sight>,
    /// Given once; [`Progress::advice`] says for how long it holds.
    pub advice: Option<Advice>,
    /// Whether there is a hand that is too small or too dark to have a `classification`.
    pub glimpsed: bool,
    /// Of the player's hand, or else of the leading one.
    pub classification: Classification,
    /// Of the same hand, if it was seen in this frame.
    pub forecast: Option<PlayerForecast>,
    pub progress: Progress,
    /// Whether the finder ran before the decision.
    pub searched: bool,
    pub times: StageTimes,
}

impl Step {
    /// The round, the miss and the command, in the order in which they are reported.
    pub fn events(&self) -> impl Iterator<Item = Event> + use<> {
        let events =
            [self.round.map(Event::Round), self.missed.map(Event::Missed), self.command.map(Event::Command)];
        events.into_iter().flatten()
    }
}
