//! Tracks as text: for each clip a header, then a sample a line. docs/training.md specifies them.
//!
//! The header of a rendered clip is its label, with the `clip`. That of a recording's stretch says how it was played.

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::Path;

use anyhow::Context;
use roshambot_core::event::Event;
use roshambot_core::fair::FairChoice;
use roshambot_core::forecaster::Forecast;
use roshambot_core::models::Models;
use roshambot_core::pipeline::Pipeline;
use roshambot_core::round::{Plan, WristTiming};
use roshambot_core::rules::Mode;
use roshambot_core::sample::Sample;
use roshambot_core::tuning::Tuning;
use serde_json::{Value, json};

use crate::recording::{PLANS, StoredTuning};
use crate::usage_error::UsageError;

/// Version 1 differs only in the header of a rendered clip, and in having no neighbours.
const VERSION: u64 = 2;
/// The header of a rendered clip holds a box for each frame, so this is minutes at the highest rate.
const LONGEST_LINE: u64 = 16 << 20;

/// A header with the fields of `about`, and the samples that `models` gave, with no final newline.
pub(crate) fn text(mut about: Value, models: &Models, samples: &[Sample]) -> String {
    about["tracks"] = json!(VERSION);
    about["detector"] = json!(models.detector_id());
    let lines = samples.iter().map(|sample| serde_json::to_string(sample).expect("a sample is plain data"));
    std::iter::once(about.to_string()).chain(lines).collect::<Vec<_>>().join("\n")
}

/// Gives `each` the header and the samples of each clip in a file, or in standard input for `-`.
pub(crate) fn read(
    path: &Path,
    each: impl FnMut(Value, &[Sample]) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    if path == Path::new("-") {
        return parse(io::stdin(), each).context("standard input");
    }
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    parse(file, each).with_context(|| path.display().to_string())
}

fn parse(
    input: impl Read,
    mut each: impl FnMut(Value, &[Sample]) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut input = crate::text::stream(input);
    let mut header = None;
    let mut samples = Vec::new();
    let mut line = Vec::new();
    for number in 1_u64.. {
        let bad =
            |cause: &str| UsageError(format!("line {number} {cause}; write tracks with `roshambot tracks`"));
        line.clear();
        match input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? as u64 {
            0 => break,
            LONGEST_LINE => return Err(bad("is longer than 16 MiB").into()),
            _ if line.trim_ascii().is_empty() => continue,
            _ => {}
        }
        match serde_json::from_slice::<Sample>(&line) {
            Ok(_) if header.is_none() => return Err(bad("is a sample with no header before it").into()),
            Ok(sample) if samples.last().is_some_and(|last: &Sample| sample.time < last.time) => {
                return Err(bad("goes back in time, with no header to start a new clip").into());
            }
            Ok(sample) => samples.push(sample),
            Err(error) => {
                let next: Value = serde_json::from_slice(&line).unwrap_or_default();
                match next["tracks"].as_u64() {
                    Some(1..=VERSION) => {}
                    Some(other) => anyhow::bail!(
                        "it is of version {other}, and this roshambot reads {VERSION}; update it"
                    ),
                    None => {
                        return Err(
                            bad(&format!("is no header or sample, from column {}", error.column())).into()
                        );
                    }
                }
                header.replace(next).map(|header| each(header, &samples)).transpose()?;
                samples.clear();
            }
        }
    }
    each(
        header.ok_or_else(|| UsageError("it is empty; write tracks with `roshambot tracks`".into()))?,
        &samples,
    )
}

/// How a stretch of a recording was played.
pub(crate) struct Recorded {
    pub tuning: Tuning,
    /// Each plan, with the frame from which it held.
    pub plans: Vec<(u64, Plan)>,
}

impl Recorded {
    /// The fields of a header.
    pub fn about(&self) -> Value {
        let numbered =
            |&(frame, plan): &(u64, Plan)| json!([frame, PLANS.iter().position(|&known| known == plan)]);
        json!({"tuning": StoredTuning::of(self.tuning), "plans": Value::from_iter(self.plans.iter().map(numbered))})
    }

    /// `None` for the header of any other clip.
    pub fn of(header: &Value) -> Result<Option<Self>, UsageError> {
        let read = || {
            let tuning = serde_json::from_value::<StoredTuning>(header["tuning"].clone()).ok()?.checked()?;
            let plans: Vec<(u64, usize)> = serde_json::from_value(header["plans"].clone()).ok()?;
            let plans = plans.into_iter().map(|(frame, plan)| Some((frame, *PLANS.get(plan)?)));
            Some(Self { tuning, plans: plans.collect::<Option<_>>()? })
        };
        let wrong = || {
            UsageError("a header's tuning or plans are wrong; write tracks with `roshambot tracks`".into())
        };
        header.get("plans").map(|_| read().ok_or_else(wrong)).transpose()
    }
}

/// The events of one clip's samples, as a pipeline would have given them. With no `plans`, the robot
/// tries to win, or in fair mode chooses as a replay does. `on_forecast` gets every forecast.
pub(crate) fn play(
    samples: &[Sample],
    models: &Models,
    tuning: Tuning,
    plans: &[(u64, Plan)],
    mut on_forecast: impl FnMut(&Sample, &Forecast),
) -> Vec<Event> {
    let mut pipeline = Pipeline::new(models, tuning);
    pipeline.set_wrist(Some(WristTiming::USUAL));
    let mut events = Vec::new();
    let mut fair = (tuning.mode == Mode::Fair && plans.is_empty()).then(|| FairChoice::new(0));
    for frame in samples.chunk_by(|a, b| a.frame == b.frame) {
        let recorded = plans.iter().rfind(|(from, _)| *from <= frame[0].frame).map(|&(_, plan)| plan);
        if let Some(plan) = fair.as_ref().map(|fair| Plan::Show(fair.shape())).or(recorded) {
            pipeline.set_plan(plan);
        }
        let step = pipeline.step_samples(frame, &mut on_forecast);
        if let Some(fair) = &mut fair {
            fair.follow(step.round, step.command, step.progress.phase);
        }
        events.extend(step.events().chain(step.wrist.map(Event::Wrist)));
    }
    events.extend(pipeline.finish().events());
    events
}

/// Parses and plays arbitrary bytes.
#[cfg(fuzzing)]
pub(crate) fn fuzz(data: &[u8]) {
    static MODELS: std::sync::LazyLock<Models> =
        std::sync::LazyLock::new(|| crate::models::load(None).unwrap());
    let _ = parse(data, |header, samples| {
        let recorded =
            Recorded::of(&header)?.unwrap_or(Recorded { tuning: Tuning::default(), plans: Vec::new() });
        Ok(drop(play(samples, &MODELS, recorded.tuning, &recorded.plans, |_, _| {})))
    });
}
