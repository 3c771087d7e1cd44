//! Animations as YUV4MPEG2 files, with the rows of their `labels.jsonl`.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::animation::Animation;
use super::gathering::Gathering;
use super::optics::Optics;
use super::script::Kind;
use roshambot_core::frame::Frame;
use roshambot_core::picture::Rect;

/// Writes the first `frames` frames of `source` as grey YUV4MPEG2.
fn write_y4m<T>(
    source: &mut T,
    frame: fn(&mut T, u64) -> Frame<'_>,
    (optics, frames): (Optics, u64),
    mut out: impl Write,
) -> io::Result<()> {
    let Optics { width, height, fps } = optics;
    writeln!(
        out,
        "YUV4MPEG2 W{width} H{height} F{}:1000 Ip A1:1 Cmono XCOLORRANGE=FULL",
        (fps * 1000.0).round()
    )?;
    for index in 0..frames {
        let picture = frame(source, index).picture.luma();
        out.write_all(b"FRAME\n")?;
        (0..picture.height()).try_for_each(|y| out.write_all(picture.row(y)))?;
    }
    out.flush()
}

impl Gathering {
    pub fn write_y4m(&mut self, out: impl Write) -> io::Result<()> {
        write_y4m(self, Self::frame, (self.optics, self.frames()), out)
    }
}

impl Animation {
    pub fn write_y4m(&mut self, out: impl Write) -> io::Result<()> {
        write_y4m(self, Self::frame, (self.optics(), self.frames()), out)
    }

    /// The animation's label. A row holds one throw, so an animation of several lists them under `throws`.
    pub fn label(&self, file: &str) -> Value {
        let script = self.script();
        let (kind, mut label) = match &script.throws()[..] {
            [] => ("idle", json!({})),
            [only] => (if script.kind() == Kind::Opening { "opening" } else { "throw" }, json!(only)),
            several => ("series", json!({"throws": several})),
        };
        label["file"] = json!(file);
        label["kind"] = json!(kind);
        label["fps"] = json!(self.optics().fps);
        label["script"] = json!(script.kind());
        label
    }

    /// The box of the player's hand, in whole pixels.
    pub fn box_in(&self, index: u64) -> [i32; 4] {
        let (Rect { x0, y0, x1, y1 }, _) = self.hand_in(index);
        [x0, y0, x1, y1].map(|edge| edge.round() as i32)
    }

    /// For each frame, the box of the player's hand and its curls.
    pub fn hands(&self) -> Value {
        let describe = |index| {
            let curls = self.hand_in(index).1.map(|curl| (f64::from(curl) * 100.0).round() / 100.0);
            json!({"box": self.box_in(index), "curls": curls})
        };
        (0..self.frames()).map(describe).collect()
    }
}
