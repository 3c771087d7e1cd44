//! Camera sources, `doctor` and recording, through the whole binary.

mod doctor;
mod record;
mod sources;

use crate::common::{Finished, fixture};
use serde_json::Value;

/// A throw of paper as YUV4MPEG2 at 30 fps: the header, and each frame with its marker.
fn paper() -> (Vec<u8>, Vec<Vec<u8>>) {
    let mut header = std::fs::read(fixture("paper-small.y4m")).unwrap();
    let body = header.split_off(header.iter().position(|&byte| byte == b'\n').unwrap() + 1);
    let size = body.windows(6).skip(1).position(|marker| marker == b"FRAME\n").unwrap() + 1;
    (header, body.chunks(size).map(<[u8]>::to_vec).collect())
}

/// A frame of the same size as `like`, all of one grey.
fn blank(like: &[u8], grey: u8) -> Vec<u8> {
    [&like[..6], &vec![grey; like.len() - 6]].concat()
}

/// Commands whole, and rounds without the figures that only a live run has.
fn decisions(run: &Finished) -> Vec<Value> {
    let essence = |round: Value| {
        ["t_ms", "human", "robot", "lead_ms"].map(|field| round[field].clone()).to_vec().into()
    };
    run.events("command").into_iter().chain(run.events("round").into_iter().map(essence)).collect()
}
