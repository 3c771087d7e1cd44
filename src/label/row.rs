//! A draft as a line of `labels.jsonl`. docs/eval.md and docs/training.md specify the format.

use serde::Serialize;

use roshambot_core::rules::Shape;

use super::draft::Draft;
use super::frames::PerFrame;
use super::throw::{Doubt, Standing, Throw};

#[derive(Serialize)]
pub(crate) struct Row<'a> {
    file: &'a str,
    kind: &'static str,
    #[serde(flatten)]
    only: Option<Thrown>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    throws: Vec<Listed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fps: Option<f64>,
    labelled_by: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    doubt: Option<&'static str>,
    #[serde(flatten)]
    training: Option<Training<'a>>,
}

#[derive(Serialize)]
struct Thrown {
    shape: Shape,
    onset_ms: Option<f64>,
    formed_ms: f64,
    strokes: usize,
}

/// One throw of a series.
#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    thrown: Thrown,
    #[serde(skip_serializing_if = "Option::is_none")]
    doubt: Option<&'static str>,
}

#[derive(Serialize)]
struct Training<'a> {
    lead_in: bool,
    wind_ups: Vec<WindUp>,
    #[serde(flatten)]
    per_frame: &'a PerFrame,
}

#[derive(Serialize)]
struct WindUp {
    hand: usize,
    from_ms: f64,
    landings_ms: Vec<f64>,
    thrown: Option<Thrown>,
    until_ms: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    doubt: Option<&'static str>,
}

impl<'a> Row<'a> {
    pub fn new(file: &'a str, draft: &'a Draft) -> Self {
        let mut throws: Vec<_> = draft
            .thrown()
            .map(|throw| Listed { thrown: Thrown::of(throw), doubt: throw.doubt.map(Doubt::reason) })
            .collect();
        let only = (throws.len() == 1).then(|| throws.remove(0).thrown);
        let training = draft.per_frame.as_ref().map(|per_frame| Training {
            lead_in: draft.lead_in,
            wind_ups: draft.throws.iter().map(|(throw, _)| WindUp::of(throw)).collect(),
            per_frame,
        });
        Self {
            file,
            kind: draft.kind(),
            only,
            throws,
            fps: draft.fps,
            labelled_by: "model",
            doubt: draft.doubt().map(Doubt::reason),
            training,
        }
    }
}

impl Thrown {
    fn of(throw: &Throw) -> Self {
        Self {
            shape: throw.shape,
            onset_ms: throw.onset_ms.map(f64::round),
            formed_ms: throw.landed_ms.round(),
            strokes: throw.landings_ms.len(),
        }
    }
}

impl WindUp {
    fn of(throw: &Throw) -> Self {
        let is_lead_in = throw.standing == Standing::LeadIn;
        Self {
            hand: throw.hand,
            from_ms: throw.from_ms.round(),
            landings_ms: throw.landings_ms.iter().map(|ms| ms.round()).collect(),
            thrown: (!is_lead_in).then(|| Thrown::of(throw)),
            until_ms: if is_lead_in { throw.landed_ms } else { throw.until_ms }.round(),
            doubt: throw.doubt.map(Doubt::reason),
        }
    }
}
