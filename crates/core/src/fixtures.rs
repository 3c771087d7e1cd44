//! What the stages' tests share: the shipped networks, a rendered throw, and scripted samples.

use std::sync::LazyLock;

use crate::detection::Reading;
use crate::frame::Frame;
use crate::geometry::{Point, Square};
use crate::models::{Models, Role};
use crate::picture::GreyView;
use crate::rules::Seen;
use crate::sample::{Observation, Sample, TrackId};
use crate::time::Timestamp;

/// When the paper of [`frames`] lands, by its label.
pub const LANDING_MS: f64 = 2166.0;

fn read(path: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub static MODELS: LazyLock<Models> = LazyLock::new(|| {
    let files = [Role::Finder, Role::Reader, Role::Forecaster]
        .map(|role| read(&format!("models/{}.onnx", role.name())));
    Models::from_onnx(|role| &files[role as usize]).unwrap()
});

/// The time of a frame at 30 fps.
pub fn time(frame: u64) -> Timestamp {
    Timestamp::from_millis(frame as f64 * 1000.0 / 30.0)
}

/// Three strokes and paper, in grey at 160x120.
pub fn frames() -> impl Iterator<Item = Frame<'static>> {
    const MARK: usize = b"FRAME\n".len();
    static CLIP: LazyLock<Vec<u8>> = LazyLock::new(|| read("fixtures/paper-small.y4m"));
    let body = CLIP.splitn(2, |&byte| byte == b'\n').last().unwrap();
    (0..).zip(body.chunks(MARK + 160 * 120)).map(|(index, bytes)| Frame {
        picture: GreyView::new(&bytes[MARK..], 160, 120).unwrap().into(),
        index,
        time: time(index),
    })
}

/// A clear view of a still hand, 80 pixels across.
pub fn observation(seen: Seen, centre: Point) -> Observation {
    let probabilities = Seen::ALL.map(|other| if other == seen { 0.96 } else { 0.01 });
    let front = f32::from(seen != Seen::Rock);
    let back = f32::from(seen == Seen::Paper);
    let reading =
        Reading { square: Square { centre, side: 80.0 }, probabilities, fingers: [front, front, back, back] };
    Observation { reading, score: 0.8, motion: 0.0, size: 0.2, margin: 2.0, near: None }
}

/// Track 1 leads.
pub fn sample(track: TrackId, frame: u64, ms: f64, seen: Option<Observation>) -> Sample {
    let time = Timestamp::from_millis(ms);
    Sample { frame, time, track, leading: track.0 == 1, motion_energy: 0.0, others_speed: 0.0, seen }
}
