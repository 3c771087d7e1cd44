//! Every timed frame, for other tools.

use std::io::Write;
use std::time::{Duration, Instant};

use serde_json::json;

use super::figures::micros;
use super::timed_frame::{Stage, TimedFrame};
use crate::outfile::{Kind, start_of};

/// The CSV of frames, or of round trips.
pub(crate) const TABLE: Kind = Kind {
    name: "a table from `latency`",
    is_in: |path| {
        let start = start_of(path);
        ["frame,t_us,searched,", "trial,round_trip_ms,"].iter().any(|header| start.starts_with(header))
    },
};

pub(crate) const TRACE: Kind = Kind {
    name: "a trace from `latency`",
    is_in: |path| {
        let start = start_of(path);
        start.starts_with("{\"traceEvents\":[") && start.contains("\"deciding thread\"")
    },
};

/// A row a frame, and a column a stage; a stage that the frame did not have is empty.
pub(crate) fn write_csv(timed: &[TimedFrame], out: impl Write) -> anyhow::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    let leading = ["frame", "t_us", "searched", "command", "frame_to_serial_us"].map(String::from);
    table
        .write_record(leading.into_iter().chain(Stage::ALL.map(|stage| format!("{}_us", stage.words().0))))?;
    let cell = |span: Option<Duration>| span.map_or(String::new(), |span| format!("{:.1}", micros(span)));
    for frame in timed {
        let step = frame.turn.step;
        let leading = [
            frame.journey.index.to_string(),
            cell(Some(frame.journey.captured - timed[0].journey.captured)),
            step.searched.to_string(),
            step.command.map_or(String::new(), |command| command.pose.to_string()),
            cell(frame.frame_to_serial()),
        ];
        let stages = Stage::ALL.map(|stage| cell(frame.span(stage).map(|(_, length)| length)));
        table.write_record(leading.into_iter().chain(stages))?;
    }
    Ok(table.flush()?)
}

/// The Trace Event format, which Perfetto and Chrome open.
pub(crate) fn write_trace(timed: &[TimedFrame], mut out: impl Write) -> anyhow::Result<()> {
    let name =
        |kind, tid, name| json!({"name": kind, "ph": "M", "pid": 1, "tid": tid, "args": {"name": name}});
    write!(out, "{{\"traceEvents\":[\n{}", name("process_name", 1, "roshambot"))?;
    write!(out, ",\n{}", name("thread_name", 1, "deciding thread"))?;
    write!(out, ",\n{}", name("thread_name", 2, "parts of compute (totals)"))?;
    for frame in timed {
        let clock = |moment: Instant| micros(moment - timed[0].journey.captured);
        let index = frame.journey.index;
        for stage in Stage::ALL {
            let Some((start, length)) = frame.span(stage) else { continue };
            let name = stage.words().0;
            let args = json!({"frame": index});
            if matches!(stage, Stage::Camera | Stage::Handover | Stage::Line | Stage::Acknowledge) {
                // These can overlap the same stage of the next frame, which slices of a thread may not.
                for (phase, at) in [("b", start), ("e", start + length)] {
                    let event = json!({"name": name, "cat": name, "ph": phase, "id": index, "pid": 1, "tid": 1,
                        "ts": clock(at), "args": args});
                    write!(out, ",\n{event}")?;
                }
            } else {
                let thread = 1 + u8::from(stage.is_part_of_compute());
                let event = json!({"name": name, "ph": "X", "pid": 1, "tid": thread, "ts": clock(start),
                    "dur": micros(length), "args": args});
                write!(out, ",\n{event}")?;
            }
        }
    }
    writeln!(out, "\n]}}")?;
    Ok(out.flush()?)
}
