//! What a game tells its user, as JSON events and as sentences.

use std::fmt;
use std::time::Duration;

use serde::Serialize;

use crate::booth::{Gesture, HandReport, VoidReason};
use crate::delays::{Stages, Timing, early_or_late, millis, tenths};
use roshambot_core::event::{Advice, Command, Missed, PlayerForecast, Round, Winner, WristCommand};
use roshambot_core::rules::Seen;
use roshambot_hands::Relaxing;

/// One line of output.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Report {
    #[serde(flatten)]
    pub event: GameEvent,
    /// When the newest frame was captured, by the wall clock. A replay has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unix_ms: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub(crate) enum GameEvent {
    Command(Command),
    Wrist(WristCommand),
    Forecast(PlayerForecast),
    Round(RoundEvent),
    Missed(Missed),
    Advice(Advice),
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
    /// From the write until the fingers arrive, by the hand's settings.
    pub arrival: Duration,
    pub stages: Stages,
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
    /// `lead_ms` less `arrival_ms` and `latency_us`, which leaves out the camera before its stamp.
    finger_lead_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    latency_us: Option<u64>,
    timing: Option<Timing>,
}

impl RoundEvent {
    pub(super) fn new(round: Round, report: HandReport, dispatch: Option<Dispatch>) -> Self {
        let HandReport { void_reason, timing } = report;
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
            timing,
        }
    }
}

impl fmt::Display for GameEvent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Command(Command { t_ms, seen, pose, .. }) => {
                write!(formatter, "{:7.2} s  saw {seen}, sent {pose}", t_ms / 1000.0)
            }
            Self::Wrist(WristCommand { t_ms, to, .. }) => {
                write!(formatter, "{:7.2} s  sent the wrist {}", t_ms / 1000.0, to.name())
            }
            Self::Forecast(PlayerForecast {
                t_ms,
                rock,
                paper,
                scissors,
                wind_up,
                strokes,
                lands_in_ms,
                ..
            }) => {
                write!(
                    formatter,
                    "{:7.2} s  rock {rock:.2}  paper {paper:.2}  scissors {scissors:.2}  wind-up {wind_up:.2}  \
                     strokes {strokes:.1}  a throw would land in {lands_in_ms:.0} ms",
                    t_ms / 1000.0
                )
            }
            Self::Round(report) => report.fmt(formatter),
            Self::Missed(Missed { t_ms, why, .. }) => {
                let cause = why.name().replace('_', " ");
                write!(formatter, "{:7.2} s  missed a throw, {cause}: {}", t_ms / 1000.0, why.remedy())
            }
            Self::Advice(Advice { t_ms, why, .. }) => {
                write!(formatter, "{:7.2} s  a hand is held up: {}", t_ms / 1000.0, why.remedy())
            }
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
        if let Some(lead_ms) = lead_ms {
            write!(formatter, ": decided {}", early_or_late(lead_ms))?;
        }
        self.timing.map_or(Ok(()), |timing| write!(formatter, ", {timing}"))
    }
}

/// How the rounds of a run ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Totals {
    rounds: [u64; 4],
    pub(super) missed: u64,
}

impl Totals {
    pub(super) fn add(&mut self, winner: Winner) {
        self.rounds[winner as usize] += 1;
    }
}

impl fmt::Display for Totals {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [robot, human, tie, void] = self.rounds;
        let results = format_args!("robot {robot}, human {human}, tie {tie}, void {void}");
        match self.rounds.iter().sum::<u64>() {
            0 => write!(formatter, "no round was played")?,
            1 => write!(formatter, "1 round: {results}")?,
            rounds => write!(formatter, "{rounds} rounds: {results}")?,
        }
        match self.missed {
            0 => Ok(()),
            missed => write!(formatter, "; {missed} missed"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::delays::{Basis, Span};

    #[test]
    fn a_round_says_when_the_fingers_arrive_after_the_cameras_delay() {
        let round = Round::new(1800.0, Seen::Paper, Seen::Scissors).timed(Some(1400.0), Some(100.0));
        let modelled = |ms| Span { ms, basis: Basis::Modelled };
        let stages = Stages {
            exposure: Some(modelled(16.7)),
            transfer: modelled(33.3),
            computing: Span { ms: 0.4, basis: Basis::Measured },
            wire: modelled(1.0),
            travel: modelled(69.0),
        };
        let latency = Some(Duration::from_micros(400));
        let dispatch = Dispatch { latency, arrival: Duration::from_millis(70), stages };
        let report = HandReport { void_reason: None, timing: Some(stages.timing(100.0)) };
        let event = GameEvent::Round(RoundEvent::new(round, report, Some(dispatch)));
        assert_eq!(
            event.to_string(),
            "   1.80 s  human paper     robot scissors  robot wins: decided 100 ms early, fingers 20 ms late, \
             unnoticed (measured: computing 0.4 ms; modelled: camera 50.0 ms, hand 70.0 ms)"
        );
        let json = serde_json::to_value(event).unwrap();
        assert_eq!([&json["finger_lead_ms"], &json["timing"]["lead_ms"]], [29.6, -20.4]);
    }
}
