//! What is said of a move: its delays, how each is known, and the verdict.

use std::fmt;
use std::ops::Add;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Fingers that finish this late go unnoticed.
const UNNOTICED_MS: f64 = 60.0;

/// How a delay is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Measured,
    PartlyMeasured,
    /// Worked out from the device's rate or settings.
    Modelled,
    /// There is no such device, as a file has no camera. A usual one stands in for it.
    Assumed,
}

impl Basis {
    const ALL: [Self; 4] = [Self::Measured, Self::PartlyMeasured, Self::Modelled, Self::Assumed];
}

impl fmt::Display for Basis {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(["measured", "partly measured", "modelled", "assumed"][*self as usize])
    }
}

/// One delay.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub ms: f64,
    pub basis: Basis,
}

impl Span {
    /// To a tenth of a millisecond, so that the printed parts add up to the printed whole.
    pub fn new(ms: f64, basis: Basis) -> Self {
        Self { ms: tenths(ms), basis }
    }

    pub fn duration(self) -> Duration {
        Duration::try_from_secs_f64(self.ms / 1000.0).unwrap_or_default()
    }
}

impl Add for Span {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let is_mixed = self.basis != other.basis && self.basis.min(other.basis) <= Basis::PartlyMeasured;
        let basis = if is_mixed { Basis::PartlyMeasured } else { self.basis.max(other.basis) };
        Self::new(self.ms + other.ms, basis)
    }
}

/// The delays of one move, in order. Each begins where the one before it ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stages {
    /// The second half of the exposure. `None` if it was measured as part of `transfer`.
    pub exposure: Option<Span>,
    /// Readout and transfer, until the program has the whole frame.
    pub transfer: Span,
    /// Until the serial write.
    pub computing: Span,
    pub wire: Span,
    pub travel: Span,
}

impl Stages {
    /// From the middle of the exposure until the program has the whole frame.
    pub fn camera(&self) -> Span {
        self.exposure.map_or(self.transfer, |exposure| exposure + self.transfer)
    }

    /// For a move that was decided on a frame taken `command_lead_ms` before the human's shape landed.
    pub fn timing(&self, command_lead_ms: f64) -> Timing {
        let camera = self.camera();
        let hand = self.wire + self.travel;
        let lead_ms = tenths(command_lead_ms - camera.ms - self.computing.ms - hand.ms);
        Timing { lead_ms, verdict: Verdict::of(lead_ms), camera, computing: self.computing, hand }
    }
}

/// What a player sees of the robot's fingers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// They land with the human's, or before.
    Early,
    Unnoticed,
    Late,
}

impl Verdict {
    /// By whole milliseconds, as the lead is shown.
    pub fn of(lead_ms: f64) -> Self {
        match -lead_ms.round() {
            ..=0.0 => Self::Early,
            ..=UNNOTICED_MS => Self::Unnoticed,
            _ => Self::Late,
        }
    }
}

/// When the robot's fingers landed. Events, the round log and the pages all carry this.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// How long before the human's shape, after every delay; negative means after.
    pub lead_ms: f64,
    pub verdict: Verdict,
    pub camera: Span,
    pub computing: Span,
    /// The wire, and the fingers' travel.
    pub hand: Span,
}

impl Timing {
    pub fn parts(&self) -> [(&'static str, Span); 3] {
        [("camera", self.camera), ("computing", self.computing), ("hand", self.hand)]
    }
}

/// As in "fingers 20 ms late, unnoticed (measured: computing 0.4 ms; modelled: camera 50.0 ms, hand 70.0 ms)".
impl fmt::Display for Timing {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let remark = ["", ", unnoticed", ", visibly"][self.verdict as usize];
        let group = |basis: Basis| {
            let parts = self.parts().into_iter().filter(|(_, span)| span.basis == basis);
            let parts = Vec::from_iter(parts.map(|(name, span)| format!("{name} {:.1} ms", span.ms)));
            (!parts.is_empty()).then(|| format!("{basis}: {}", parts.join(", ")))
        };
        let groups = Vec::from_iter(Basis::ALL.into_iter().filter_map(group));
        write!(formatter, "fingers {}{remark} ({})", early_or_late(self.lead_ms), groups.join("; "))
    }
}

/// A lead in words, such as "20 ms late".
pub fn early_or_late(lead_ms: f64) -> String {
    match lead_ms.round() as i64 {
        0 => "on time".into(),
        ms => format!("{} ms {}", ms.unsigned_abs(), if ms < 0 { "late" } else { "early" }),
    }
}

pub fn millis(span: Duration) -> f64 {
    span.as_secs_f64() * 1000.0
}

pub fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}
