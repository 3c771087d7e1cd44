//! Films as YUV4MPEG2 files, with the rows of their `labels.jsonl`.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::film::Film;
use super::script::Kind;
use crate::picture::Rect;

impl Film {
    /// Writes every frame as grey YUV4MPEG2.
    pub fn write_y4m(&mut self, mut out: impl Write) -> io::Result<()> {
        let optics = self.optics();
        let rate = (optics.fps * 1000.0).round();
        writeln!(
            out,
            "YUV4MPEG2 W{} H{} F{rate}:1000 Ip A1:1 Cmono XCOLORRANGE=FULL",
            optics.width, optics.height
        )?;
        for index in 0..self.frames() {
            let picture = self.frame(index).picture;
            out.write_all(b"FRAME\n")?;
            (0..picture.height()).try_for_each(|y| out.write_all(picture.row(y)))?;
        }
        out.flush()
    }

    /// The film's label. A row holds one throw, so a film of several lists them under `throws`.
    pub fn label(&self, file: &str) -> Value {
        let script = self.script();
        let (kind, mut label) = match script.throws() {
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

    /// For each frame, the box of the player's hand in pixels, and its curls.
    pub fn hands(&self) -> Value {
        let describe = |(area, curls): (Rect, [f32; 5])| {
            let corners = [area.x0, area.y0, area.x1, area.y1].map(|edge| edge.round() as i32);
            json!({"box": corners, "curls": curls.map(|curl| (f64::from(curl) * 100.0).round() / 100.0)})
        };
        (0..self.frames()).map(|index| describe(self.hand_in(index))).collect()
    }
}
