//! Camera sources, `doctor` and recording, through the whole binary.

mod doctor;
mod record;
mod sources;

use crate::common::Finished;
use serde_json::Value;

/// A frame of the same size as `like`, all of one grey.
fn blank(like: &[u8], grey: u8) -> Vec<u8> {
    [&like[..6], &vec![grey; like.len() - 6]].concat()
}

/// Commands and rounds, without the figures that only a live run has.
fn decisions(run: &Finished) -> Vec<Value> {
    let essence = |round: Value| {
        ["t_ms", "human", "robot", "lead_ms"].map(|field| round[field].clone()).to_vec().into()
    };
    let timeless = |mut command: Value| {
        command.as_object_mut().unwrap().remove("unix_ms");
        command
    };
    run.events("command")
        .into_iter()
        .map(timeless)
        .chain(run.events("round").into_iter().map(essence))
        .collect()
}
