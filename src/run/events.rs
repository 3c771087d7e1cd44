//! What a game tells its user, as JSON events and as sentences.

use std::fmt;
use std::time::Duration;

use serde::Serialize;

use crate::booth::{Gesture, VoidReason};
use roshambot_core::event::{Command, Round, Winner};
use roshambot_core::rules::Seen;
use roshambot_hands::Relaxing;

/// One line of output.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub(crate) enum GameEvent {
    Command(Command),
    Round(RoundEvent),
    /// Play was interrupted or has ended, and the hand is told to relax.
    Relax {
        t_ms: f64,
        /// `None` if the hand takes no poses.
        #[serde(skip)]
        sent: Option<Relaxing>,
    },
    #[serde(untagged)]
    Gesture(Gesture),
}

/// How the round's last move went out.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dispatch {
    /// From the frame's capture to the serial write. A replay has none, as its output never varies.
    pub latency: Option<Duration>,
    /// From the write until the fingers arrive.
    pub arrival: Duration,
}

/// A round, with what the hand made of it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct RoundEvent {
    #[serde(flatten)]
    pub round: Round,
    #[serde(skip_serializing_if = "Option::is_none")]
    void_reason: Option<VoidReason>,
    /// Modelled: wire time plus finger travel for the last move.
    arrival_ms: Option<f64>,
    /// Modelled: how long before the human's shape landed the fingers arrived; negative means after.
    finger_lead_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    latency_us: Option<u64>,
}

impl RoundEvent {
    pub(super) fn new(round: Round, void_reason: Option<VoidReason>, dispatch: Option<Dispatch>) -> Self {
        let dispatch = dispatch.filter(|_| round.robot.shape().is_some());
        let finger_lead_ms = round.lead_ms.zip(dispatch).map(|(lead_ms, dispatch)| {
            tenths(lead_ms - millis(dispatch.arrival + dispatch.latency.unwrap_or_default()))
        });
        Self {
            round,
            void_reason,
            arrival_ms: dispatch.map(|dispatch| tenths(millis(dispatch.arrival))),
            finger_lead_ms,
            latency_us: dispatch.and_then(|dispatch| Some(dispatch.latency?.as_micros() as u64)),
        }
    }
}

fn millis(span: Duration) -> f64 {
    span.as_secs_f64() * 1000.0
}

fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

impl fmt::Display for GameEvent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Command(Command { t_ms, seen, pose, .. }) => {
                write!(formatter, "{:7.2} s  saw {seen}, sent {pose}", t_ms / 1000.0)
            }
            Self::Round(report) => report.fmt(formatter),
            Self::Relax { t_ms, sent } => {
                let words = match sent {
                    Some(Relaxing::Relax) => "the hand is told to relax",
                    Some(Relaxing::Open) => "the hand is told to open",
                    Some(Relaxing::Paper) => "the hand is left on paper",
                    None => "play breaks off; the hand is stopped, or out of reach",
                };
                write!(formatter, "{:7.2} s  {words}", t_ms / 1000.0)
            }
            Self::Gesture(gesture) => write!(formatter, "{:7.2} s  {gesture}", gesture.t_ms / 1000.0),
        }
    }
}

impl fmt::Display for RoundEvent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Round { t_ms, human, robot, result, lead_ms, .. } = self.round;
        let shown = |seen: Seen| if seen.shape().is_some() { seen.name() } else { "nothing" };
        let verdict = match result {
            Winner::Robot => "robot wins",
            Winner::Human => "human wins",
            Winner::Tie => "tie",
            Winner::Void if self.void_reason.is_some() => "void: the move never reached the hand",
            Winner::Void => "void",
        };
        let human = shown(human);
        let robot = shown(robot);
        write!(formatter, "{:7.2} s  human {human:8}  robot {robot:8}  {verdict}", t_ms / 1000.0)?;
        for (what, lead_ms) in [(": sent", lead_ms), (", fingers", self.finger_lead_ms)] {
            let Some(lead_ms) = lead_ms else { continue };
            match lead_ms.round() as i64 {
                0 => write!(formatter, "{what} on time")?,
                ms => write!(formatter, "{what} {} ms {}", ms.abs(), if ms < 0 { "late" } else { "early" })?,
            }
        }
        self.latency_us.map_or(Ok(()), |us| write!(formatter, ", latency {:.2} ms", us as f64 / 1000.0))
    }
}

/// How the rounds of a run ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Totals([u64; 4]);

impl Totals {
    pub(super) fn add(&mut self, winner: Winner) {
        self.0[winner as usize] += 1;
    }
}

impl fmt::Display for Totals {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [robot, human, tie, void] = self.0;
        match self.0.iter().sum::<u64>() {
            0 => return write!(formatter, "no round was played"),
            1 => write!(formatter, "1 round")?,
            rounds => write!(formatter, "{rounds} rounds")?,
        }
        write!(formatter, ": robot {robot}, human {human}, tie {tie}, void {void}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_round_says_when_the_fingers_arrive() {
        let round = Round::new(1800.0, Seen::Paper, Seen::Scissors).timed(Some(1400.0), Some(50.0));
        let dispatch =
            Dispatch { latency: Some(Duration::from_micros(400)), arrival: Duration::from_millis(70) };
        let report = GameEvent::Round(RoundEvent::new(round, None, Some(dispatch)));
        assert_eq!(
            report.to_string(),
            "   1.80 s  human paper     robot scissors  robot wins: sent 50 ms early, fingers 20 ms late, \
             latency 0.40 ms"
        );
        let json = serde_json::to_value(report).unwrap();
        assert_eq!((&json["event"], &json["finger_lead_ms"]), (&"round".into(), &(-20.4).into()));
    }
}
