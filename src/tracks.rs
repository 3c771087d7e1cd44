//! Tracks as text: for each clip a header, then a sample a line. docs/training.md specifies them.
//!
//! The header of a rendered clip is its label, with the `clip`.

use std::fs::File;
use std::io::{BufRead, Read};
use std::path::Path;

use anyhow::Context;
use roshambot_core::event::Event;
use roshambot_core::forecaster::Forecast;
use roshambot_core::models::Models;
use roshambot_core::responder::Responder;
use roshambot_core::track::Sample;
use roshambot_core::tuning::Tuning;
use serde_json::{Value, json};

use crate::usage_error::UsageError;

/// Version 1 differs only in the header of a rendered clip, and in having no neighbours.
const VERSION: u64 = 2;
/// The header of a rendered clip holds a box for each frame, so this is minutes at the highest rate.
const LONGEST_LINE: u64 = 16 << 20;

/// A header with the fields of `about`, and the samples that `models` gave, with no final newline.
pub(crate) fn text(mut about: Value, models: &Models, samples: &[Sample]) -> String {
    (about["tracks"], about["detector"]) = (json!(VERSION), json!(models.detector_id()));
    let lines = samples.iter().map(|sample| serde_json::to_string(sample).expect("a sample is plain data"));
    std::iter::once(about.to_string()).chain(lines).collect::<Vec<_>>().join("\n")
}

/// Gives `each` the header and the samples of each clip in a file.
pub(crate) fn read(
    path: &Path,
    each: impl FnMut(Value, &[Sample]) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    parse(file, each).with_context(|| path.display().to_string())
}

fn parse(
    input: impl Read,
    mut each: impl FnMut(Value, &[Sample]) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut input = crate::text::stream(input);
    let (mut header, mut samples, mut line) = (None, Vec::new(), Vec::new());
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

/// The events of one clip's samples, as a pipeline would have given them. `heard` gets every forecast.
pub(crate) fn play(
    samples: &[Sample],
    models: &Models,
    tuning: Tuning,
    mut heard: impl FnMut(&Sample, &Forecast),
) -> Vec<Event> {
    let (mut responder, mut events) = (Responder::new(models, tuning), Vec::new());
    for frame in samples.chunk_by(|a, b| a.frame == b.frame) {
        let (mut round, mut command) = (None, None);
        for sample in frame {
            let (forecast, outputs) = responder.hear(sample);
            heard(sample, &forecast);
            (round, command) = (round.or(outputs.0), command.or(outputs.1));
        }
        events.extend(round.map(Event::Round).into_iter().chain(command.map(Event::Command)));
    }
    events.extend(responder.decider.finish().map(Event::Round));
    events
}

/// Parses and plays arbitrary bytes.
#[cfg(fuzzing)]
pub(crate) fn fuzz(data: &[u8]) {
    static MODELS: std::sync::LazyLock<Models> =
        std::sync::LazyLock::new(|| crate::models::load(None).unwrap());
    let _ = parse(data, |_, samples| Ok(drop(play(samples, &MODELS, Tuning::default(), |_, _| {}))));
}
