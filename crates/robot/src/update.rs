//! What a robot makes of one frame.

use roshambot_core::event::{Cause, Command, Missed, PlayerForecast as Forecast, Round};
use roshambot_core::pipeline::Step;
use roshambot_core::rules::Wrist;

/// What a frame led to. If it has a round and a command, the round ended first.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Update {
    /// A round that has just been judged.
    pub round: Option<Round>,
    /// A try that has just ended with no judged round. It may come with a void one.
    pub missed: Option<Missed>,
    /// What is wrong with the hand that is being held up, for as long as it is.
    pub advice: Option<Cause>,
    /// A pose that the hand should take now.
    pub command: Option<Command>,
    /// Where a wrist should go now, after any command.
    pub wrist: Option<Wrist>,
    /// What the player's hand is about to do, if it was seen in this frame.
    pub forecast: Option<Forecast>,
}

impl Update {
    pub(crate) fn of(step: &Step, wrist: Option<Wrist>) -> Self {
        Self {
            round: step.round,
            missed: step.missed,
            advice: step.progress.advice,
            command: step.command,
            wrist,
            forecast: step.forecast,
        }
    }
}
