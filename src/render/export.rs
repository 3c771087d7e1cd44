//! Films as YUV4MPEG2 files, with the rows of their `labels.jsonl`.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::film::Film;
use super::script::Kind;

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
        let throws: Vec<_> = (script.throws().iter())
            .map(|truth| {
                let whole = |ms: f64| ms.round() as i64;
                json!({"shape": truth.shape, "onset_ms": truth.onset_ms.map(whole), "formed_ms": whole(truth.formed_ms)})
            })
            .collect();
        let (kind, mut label) = match &throws[..] {
            [] => ("idle", json!({})),
            [only] => (if script.kind() == Kind::Opening { "opening" } else { "throw" }, only.clone()),
            several => ("series", json!({"throws": several})),
        };
        label["file"] = json!(file);
        label["kind"] = json!(kind);
        label["fps"] = json!(self.optics().fps);
        label["script"] = json!(script.kind());
        label
    }
}
