//! Lists the cameras, and watches one of them for a few seconds.

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use serde::Serialize;

use super::budget::Answers;
use super::finding::Finding;
use super::repeats::Repeats;
use super::throws::Throws;
use crate::camera::{Arrival, CameraArgs, Capture, Description, Device, Mode, Role};
use crate::console::say;
use crate::delays::{Passage, millis};
use crate::run::{POLL, Stop};
use crate::statistics::median;
use roshambot_core::picture::GreyView;
use roshambot_core::time::Timestamp;

/// A stream can take this long to connect.
const FIRST_FRAME: Duration = Duration::from_secs(15);

/// A camera, with the mode that play would use.
#[derive(Serialize)]
#[serde(tag = "event", rename = "camera")]
pub(super) struct Listing<'a> {
    #[serde(flatten)]
    device: &'a Device,
    best_mode: Option<Mode>,
}

impl<'a> Listing<'a> {
    pub fn of(device: &'a Device) -> Self {
        Self { device, best_mode: device.best_mode() }
    }
}

impl fmt::Display for Listing<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Device { index, name, stable_path, role, modes, error, .. } = self.device;
        let remark = match role {
            Role::Camera => "",
            Role::Infrared => " (infrared)",
            Role::Other => " (gives no pictures that can be read)",
            Role::Forbidden => " (no permission)",
        };
        write!(formatter, "camera {index}: {name}{remark}")?;
        if let Some(error) = error {
            write!(formatter, "\n  {error}")?;
        }
        if let Some(path) = stable_path {
            write!(formatter, "\n  lasting name: {}", path.display())?;
        }
        for format in modes.chunk_by(|a, b| a.format == b.format) {
            write!(formatter, "\n  {:6}", format[0].format)?;
            for size in format.chunk_by(|a, b| (a.width, a.height) == (b.width, b.height)) {
                let fastest = size.iter().map(|mode| mode.fps).fold(0.0, f64::max);
                write!(formatter, " {}x{}@{fastest:.0}", size[0].width, size[0].height)?;
            }
        }
        self.best_mode.map_or(Ok(()), |mode| write!(formatter, "\n  least delay: {mode}"))
    }
}

/// What a few seconds of frames showed.
pub(super) struct Watched {
    source: Description,
    /// Of new pictures.
    fps: f64,
    /// How many times each is sent, if more than once.
    frames_a_picture: Option<f64>,
    /// From the driver's stamp until the frame is ready. `None` without such stamps.
    transfer_ms: Option<f64>,
    /// From then until the decision.
    compute_ms: f64,
    light: Light,
    /// The change of brightness from one frame to the next, in grey levels.
    flicker: f64,
    dropped_fraction: f64,
}

#[derive(Clone, Copy)]
struct Light {
    /// From 0 to 255.
    mean: f64,
    white_fraction: f64,
}

impl Light {
    fn of(picture: GreyView<'_>) -> Self {
        // YUV's white is 235.
        const WHITE: u8 = 233;
        let mut sum = 0.0;
        let mut white = 0.0;
        let mut count = 0.0;
        for y in (0..picture.height()).step_by(8) {
            for &grey in picture.row(y).iter().step_by(8 * picture.step()) {
                sum += f64::from(grey);
                white += f64::from(grey >= WHITE);
                count += 1.0;
            }
        }
        Self { mean: sum / count, white_fraction: white / count }
    }
}

struct Measurement {
    /// Frames that had reached the computer by then.
    delivered: u64,
    captured: Instant,
    time: Timestamp,
    transfer_ms: Option<f64>,
    compute_ms: f64,
    light: Light,
}

/// Gives the camera's frames to `throws` for `span`. The error names the remedy.
pub(super) fn watch(
    args: &CameraArgs,
    throws: &mut Throws,
    span: Duration,
    stop: &Stop,
) -> anyhow::Result<Watched> {
    let mut capture = Capture::open(args)?;
    let mut measurements = Vec::new();
    let mut deadline = Instant::now() + FIRST_FRAME;
    let mut repeats = Repeats::default();
    while Instant::now() < deadline && !stop.is_set() {
        match capture.next(POLL)? {
            Arrival::Frame(live) => {
                let frame = live.frame;
                let captured = live.captured;
                if measurements.is_empty() {
                    deadline = live.arrived + span;
                    say(format_args!(
                        "throw rock, paper and scissors at the camera, a few times; it watches for {} s, or until \
                         Ctrl-C",
                        span.as_secs()
                    ));
                }
                let started = Instant::now();
                throws.play(&live);
                let compute_ms = millis(started.elapsed());
                let light = Light::of(frame.picture.luma());
                let transfer_ms = live.driver_stamped.then(|| millis(live.arrived - captured));
                repeats.add(frame.index, frame.picture.luma());
                measurements.push(Measurement {
                    time: frame.time,
                    delivered: capture.delivered(),
                    captured,
                    transfer_ms,
                    compute_ms,
                    light,
                });
            }
            Arrival::Status(status) if !status.condition.is_working() => bail!(status.message),
            Arrival::Status(_) | Arrival::Quiet => {}
            Arrival::End => break,
        }
    }
    throws.finish();
    const SILENT: &str = "the camera sent too few frames to measure; check its cable or its address";
    ensure!(measurements.len() >= 2, SILENT);
    let source = capture.description().context(SILENT)?.clone();
    // A camera takes a moment to set its exposure, and a pipe may start with a burst.
    let steady = &measurements[(measurements.len() - 2) / 4..];
    let first = &steady[0];
    let last = &steady[steady.len() - 1];
    let frames = (last.delivered - first.delivered) as f64;
    let median_of = |value: fn(&Measurement) -> Option<f64>| median(steady.iter().filter_map(value));
    let changes = steady.windows(2).map(|pair| (pair[1].light.mean - pair[0].light.mean).abs());
    let frames_a_picture = repeats.frames_a_picture();
    let seconds = match frames_a_picture {
        // The camera behind a pipe is no faster for the pipe being read faster than its own clock.
        Some(times) => times * (last.time - first.time).as_secs_f64(),
        None => (last.captured - first.captured).as_secs_f64(),
    };
    Ok(Watched {
        source,
        fps: frames / seconds.max(1e-6),
        frames_a_picture,
        transfer_ms: median_of(|measurement| measurement.transfer_ms),
        compute_ms: median_of(|measurement| Some(measurement.compute_ms)).unwrap_or_default(),
        light: last.light,
        flicker: median(changes).unwrap_or_default(),
        dropped_fraction: 1.0 - (steady.len() - 1) as f64 / frames,
    })
}

impl Watched {
    pub fn answers(&self, throws: &Throws) -> Answers {
        let duration = |ms: f64| Duration::from_secs_f64(ms / 1000.0);
        let passage =
            Passage { stamp_age: self.transfer_ms.map(duration), computing: Some(duration(self.compute_ms)) };
        Answers::watched(throws, passage, self.frames_a_picture.unwrap_or(1.0))
    }

    /// What the verdict calls it.
    pub fn name(&self) -> String {
        if self.source.is_footage { "a camera assumed at the clip's rate" } else { "this camera" }.into()
    }

    pub fn is_slower_than_asked(&self) -> bool {
        let Description { requested_fps, granted_fps, .. } = self.source;
        requested_fps.zip(granted_fps).is_some_and(|(asked, granted)| granted < 0.95 * asked)
    }

    pub fn findings(&self) -> Vec<Finding> {
        let Description { name, format, width, height, notes, .. } = &self.source;
        let notes = (!notes.is_empty()).then(|| notes.join("; "));
        let dropping = self.dropped_fraction > 0.01;
        let compute = format!(
            "{:.2} ms a frame; {:.0}% of frames dropped",
            self.compute_ms,
            self.dropped_fraction * 100.0
        );
        vec![
            Finding::new("camera", format!("{name}: {format} {width}x{height}"), notes.as_deref()),
            self.rate(),
            self.stamps(),
            self.lighting(),
            Finding::new(
                "computing",
                compute,
                dropping.then_some("close other programs, or lower --camera-fps"),
            ),
        ]
    }

    fn rate(&self) -> Finding {
        if let Some(times) = self.frames_a_picture {
            let cause = format!(
                "{}, because each picture is sent {} times",
                self.source.rates(Some(self.fps)),
                (10.0 * times).round() / 10.0
            );
            let fix = "the camera is slower than its stream, and than is modelled for one: add light, choose a \
                       faster mode, or take out whatever converts the rate";
            return Finding::new("rate", cause, Some(fix));
        }
        let fix = if self.source.granted_fps.is_some_and(|granted| self.fps < 0.8 * granted) {
            Some("add light, fix the exposure with --exposure-ms, or give the camera a USB port of its own")
        } else if self.is_slower_than_asked() {
            Some("a smaller --camera-size may allow the rate")
        } else if self.fps < 24.0 {
            Some("fingers open within three frames at 30 fps, so use a faster camera")
        } else {
            None
        };
        Finding::new("rate", self.source.rates(Some(self.fps)), fix)
    }

    fn stamps(&self) -> Finding {
        let fact = match self.transfer_ms {
            Some(_) if !self.source.stamps_frame_start => {
                "from the driver, but not known to mark a frame's start, so they miss readout and transfer"
                    .into()
            }
            Some(age) => format!("from the driver; a frame is {age:.1} ms old when it is ready"),
            None if self.source.is_footage => "a clip has no camera, so one at its rate is assumed".into(),
            None => {
                "taken on arrival, so they miss any earlier delay; `roshambot latency --loop` measures it"
                    .into()
            }
        };
        Finding::new("time stamps", fact, None)
    }

    fn lighting(&self) -> Finding {
        let Light { mean, white_fraction } = self.light;
        let fix = if mean < 50.0 {
            Some("it is dark: put a lamp beside the camera, and check the lens cover")
        } else if white_fraction > 0.25 {
            Some("much of it is burnt out: turn the camera away from windows and lamps")
        } else if self.flicker > 3.0 {
            Some("the light flickers: use a flicker-free lamp, or --exposure-ms 10 (8.33 on 60 Hz mains)")
        } else {
            None
        };
        Finding::new(
            "light",
            format!("mean grey {mean:.0} of 255, {:.0}% white", white_fraction * 100.0),
            fix,
        )
    }
}
