//! The report of a measurement, as JSON and as text.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::figures::{Bin, Spread, histogram, micros};
use super::machine::Machine;
use super::stages::Measurement;
use super::timed_frame::{Stage, TimedFrame};

const BAR_WIDTH: usize = 40;

/// Which parts of the way a report measured, and which it did not.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Scope {
    pub measured: Vec<&'static str>,
    pub modelled: Vec<&'static str>,
    pub not_measured: Vec<&'static str>,
}

impl fmt::Display for Scope {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lists = [
            ("Measured", &self.measured),
            ("Modelled", &self.modelled),
            ("Not measured", &self.not_measured),
        ];
        let mut lists = lists.into_iter().filter(|(_, parts)| !parts.is_empty());
        lists.try_for_each(|(title, parts)| write!(formatter, "\n{title}: {}.", parts.join("; ")))
    }
}

#[derive(Debug, Serialize)]
#[serde(tag = "event", rename = "latency")]
pub(crate) struct Summary {
    frames: usize,
    dropped: u64,
    frame_to_serial_us: Spread,
    /// The same, over the frames that did not search for the hand, and over those that did.
    tracking_us: Option<Spread>,
    searching_us: Option<Spread>,
    /// The same, over the frames that sent a shape.
    committing_us: Option<Spread>,
    /// In microseconds.
    stages: BTreeMap<Stage, Spread>,
    histogram: Vec<Bin>,
    wire_us: u128,
    travel_ms: u128,
    #[serde(flatten)]
    scope: Scope,
    source: String,
    hand: String,
    realtime: bool,
    pin: Option<u16>,
    spin: bool,
    machine: Machine,
}

impl Summary {
    pub fn new(measurement: &Measurement, is_rendered: bool, spin: bool) -> anyhow::Result<Self> {
        let Measurement { timed, source, hand, wire_time, travel, realtime, machine } = measurement;
        let totals = |wanted: fn(&TimedFrame) -> bool| {
            timed
                .iter()
                .filter(move |frame| wanted(frame))
                .filter_map(TimedFrame::frame_to_serial)
                .map(micros)
        };
        let Some(frame_to_serial_us) = Spread::of(totals(|_| true)) else {
            anyhow::bail!(
                "no timed frame wrote a pose to the {hand} hand; time more frames with a throw in them, \
                 or check it with `roshambot hand test`"
            )
        };
        let spread = |stage| Spread::of(timed.iter().filter_map(|frame| Some(micros(frame.span(stage)?.1))));
        let stages: BTreeMap<_, _> =
            Stage::ALL.into_iter().filter_map(|stage| Some((stage, spread(stage)?))).collect();
        let rate = source.granted_fps.map_or(String::new(), |fps| format!(" at {fps:.0} fps"));
        let is_terminal = stages.contains_key(&Stage::Line);
        Ok(Self {
            frames: timed.len(),
            dropped: timed.windows(2).map(|pair| pair[1].journey.index - pair[0].journey.index - 1).sum(),
            frame_to_serial_us,
            tracking_us: Spread::of(totals(|frame| !frame.turn.step.searched)),
            searching_us: Spread::of(totals(|frame| frame.turn.step.searched)),
            committing_us: Spread::of(totals(|frame| {
                frame.turn.step.command.is_some_and(|command| command.pose.shape().is_some())
            })),
            histogram: histogram(totals(|_| true)),
            wire_us: wire_time.as_micros(),
            travel_ms: travel.as_millis(),
            scope: scope(&stages, is_rendered, is_terminal || hand.kind.make().is_simulated),
            stages,
            source: format!("{}, {} {}x{}{rate}", source.name, source.format, source.width, source.height),
            hand: if is_terminal { format!("{} on a pseudo-terminal", hand.kind) } else { hand.to_string() },
            realtime: realtime.realtime,
            pin: realtime.pin,
            spin,
            machine: machine.clone(),
        })
    }
}

fn scope(stages: &BTreeMap<Stage, Spread>, is_rendered: bool, is_virtual: bool) -> Scope {
    let mut scope = Scope::default();
    let has = |stage| stages.contains_key(&stage);
    scope.measured.push(match (has(Stage::Camera), has(Stage::Line)) {
        (true, true) => "from the camera driver's time stamp to the pose read at the far end of the line",
        (true, false) => "from the camera driver's time stamp to the end of the serial write",
        (false, true) => "from a whole frame in memory to the pose read at the far end of the line",
        (false, false) => "from a whole frame in memory to the end of the serial write",
    });
    scope.modelled.extend(is_rendered.then_some("the camera, by rendered frames"));
    scope.modelled.extend(is_virtual.then_some("the board, by its logic running on this computer"));
    scope.modelled.extend(["wire time, from the baud rate", "finger travel, from the calibration"]);
    scope.not_measured.push(match has(Stage::Camera) {
        true => "exposure and whatever else precedes the driver's stamp (--loop measures it)",
        false => {
            "exposure, readout and transfer, as this source has no driver's stamp (--loop measures them)"
        }
    });
    match has(Stage::Acknowledge) {
        true => scope.measured.push("the board's acknowledgement"),
        false => scope.not_measured.push("an acknowledgement, as this hand gave none"),
    }
    scope
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { frames, dropped, source, hand, machine, wire_us, travel_ms, scope, .. } = self;
        writeln!(formatter, "Source:  {source}\nHand:    {hand}\nMachine: {machine}")?;
        let used = 100.0 * *frames as f64 / (*frames as u64 + dropped) as f64;
        writeln!(formatter, "Frames:  {frames} timed, {dropped} dropped ({used:.1}% used)\n")?;

        writeln!(formatter, "{:16}{:>8}{:>9}{:>9}{:>9}", "microseconds", "frames", "p50", "p99", "max")?;
        let mut row = |name: &str, spread: Option<Spread>, meaning: &str| {
            let Some(Spread { samples, p50, p99, max, .. }) = spread else { return Ok(()) };
            writeln!(formatter, "{name:16}{samples:8}{p50:9.0}{p99:9.0}{max:9.0}  {meaning}")
        };
        for (stage, &spread) in &self.stages {
            let (name, meaning) = stage.words();
            let indent = if stage.is_part_of_compute() { "  " } else { "" };
            row(&format!("{indent}{name}"), Some(spread), meaning)?;
        }
        row("frame to serial", Some(self.frame_to_serial_us), "the whole way, of which:")?;
        row("  tracking", self.tracking_us, "frames that did not search")?;
        row("  searching", self.searching_us, "frames that had to search for the hand")?;
        row("  committing", self.committing_us, "frames that sent a shape, of either kind")?;

        writeln!(formatter, "\nframe to serial")?;
        let tallest = self.histogram.iter().map(|bin| bin.frames).max().unwrap_or(1);
        for Bin { up_to_us, frames } in &self.histogram {
            let bar = "#".repeat((frames * BAR_WIDTH).div_ceil(tallest));
            writeln!(formatter, "{}", format!("up to {up_to_us:7} us{frames:8}  {bar}").trim_end())?;
        }
        write!(
            formatter,
            "\nA real hand then needs {wire_us} us on the wire and up to {travel_ms} ms of travel.{scope}"
        )
    }
}
