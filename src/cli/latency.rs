//! `roshambot latency`: where the time goes between a frame and a move.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;

use super::options::GameOptions;
use super::output::Output;
use crate::booth::Booth;
use crate::camera::{CameraArgs, Capture, PixelFormat};
use crate::console::say;
use crate::delays::{HandSetup, Loop, LoopFile, Signal};
use crate::latency::{self, Bench, RealRig, Scene, SimulatedRig, Subject, Summary, Target};
use crate::outfile::{Force, OutFile, Outputs};
use crate::run::{RealtimeArgs, Stop};
use crate::usage_error::UsageError;
use crate::web::WebArgs;
use roshambot_core::tuning::Tuning;
use roshambot_hands::{Hand, HandKind};
use roshambot_render::Optics;

#[derive(clap::Args)]
#[command(
    after_help = "Without --camera the frames are rendered: 640x480, grey, at 120 fps (500 for a hand or an empty scene), \
    unless --camera-size, --camera-format (grey or yuyv) or --camera-fps say otherwise. Without --hand the \
    native driver writes to a pseudo-terminal, and the pose is read back at its far end."
)]
pub struct Args {
    /// How many frames to time
    #[arg(long, value_name = "N", default_value_t = 2000, conflicts_with = "signal")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: u32,
    /// What the rendered frames show
    #[arg(long, value_enum, default_value_t, conflicts_with_all = ["camera", "signal"])]
    scene: Subject,
    /// Write every frame's stages, or with --loop every trial, as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write a trace that Perfetto opens
    #[arg(long, value_name = "FILE", conflicts_with = "signal")]
    trace: Option<PathBuf>,
    /// Command the hand, watch for the change through the camera, time the whole round trip, and store it
    #[arg(long = "loop", value_name = "SIGNAL", num_args = 0..=1, default_missing_value = "fingers")]
    #[arg(conflicts_with_all = ["web", "realtime", "pin"], help_heading = "Loop")]
    signal: Option<Signal>,
    /// How many round trips to time
    #[arg(long, value_name = "N", default_value_t = 20, requires = "signal", help_heading = "Loop")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=10_000))]
    trials: u32,
    /// The delay of the simulated rig that --loop measures when it has no --camera
    #[arg(long, value_name = "MS", default_value_t = 40, requires = "signal", help_heading = "Loop")]
    #[arg(value_parser = clap::value_parser!(u64).range(..=latency::LONGEST_DELAY.as_millis() as u64))]
    #[arg(conflicts_with_all = ["camera", "hand"])]
    rig_delay_ms: u64,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    game: GameOptions,
    #[command(flatten)]
    camera: CameraArgs,
    #[command(flatten)]
    realtime: RealtimeArgs,
    #[command(flatten)]
    web: WebArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let CameraArgs { camera, exposure_ms, camera_backend, camera_format, .. } = &args.camera;
    let for_a_camera = [
        (exposure_ms.is_some(), "--exposure-ms"),
        (camera_backend.is_some(), "--camera-backend"),
        (camera_format.is_some() && args.signal.is_some(), "--camera-format"),
    ];
    for (_, flag) in for_a_camera.into_iter().filter(|(is_given, _)| *is_given && camera.is_none()) {
        say(format_args!("{flag} has no effect on rendered frames; name a camera with --camera"));
    }
    match args.signal {
        Some(signal) => time_loop(&args, signal),
        None => time_stages(args),
    }
}

fn time_stages(args: Args) -> anyhow::Result<()> {
    let (models, settings) = args.game.load()?;
    let [csv, trace] = claim_exports(&args)?;
    let is_rendered = args.camera.camera.is_none();
    let spin = args.camera.spin;
    // A stored play area describes the real camera's view.
    let tuning = if is_rendered { args.game.tuning.over(Tuning::default()) } else { settings.tuning };
    let format = args.camera.camera_format.unwrap_or(PixelFormat::Grey);
    let optics = optics(&args.camera, if args.scene == Subject::Throws { 120.0 } else { 500.0 });
    let scene = is_rendered.then(|| Scene::render(args.scene, optics, format)).transpose()?;
    let target = match args.game.hand.hand {
        Some(_) => Target::Hand(settings.hand.clone(), settings.for_opening(&settings.hand)?.into()),
        None => Target::Terminal,
    };
    let spec = args.game.hand.hand.as_ref().map(|_| settings.hand.clone()).unwrap_or_default();
    let booth = Booth::start(&args.web.into(), None, tuning, &spec)?;

    say(format_args!("timing {} frames; Ctrl-C reports those so far", args.frames));
    let bench = Bench { models, tuning, target, booth, realtime: args.realtime };
    let measurement = bench.run(args.frames as usize, &Stop::on_signals()?, || match scene {
        Some(scene) => Capture::start(scene, spin),
        None => Capture::open(&args.camera),
    })?;
    let exports = [
        csv.map(|csv| csv.write(|out| latency::write_csv(&measurement.timed, out))),
        trace.map(|trace| trace.write(|out| latency::write_trace(&measurement.timed, out))),
    ];
    let summary = Summary::new(&measurement, is_rendered, spin)?;
    args.output.print(&summary, &summary)?;
    exports.into_iter().flatten().collect()
}

fn time_loop(args: &Args, signal: Signal) -> anyhow::Result<()> {
    let (_, settings) = args.game.load()?;
    let kind = if args.game.hand.hand.is_some() { settings.hand.kind } else { HandKind::default() };
    let calibration = settings.calibration(kind);
    let travel = if signal == Signal::Led { Duration::ZERO } else { calibration.travel };
    let refuse = |message: &str| Err(UsageError(message.into()).into());
    let [csv, _] = claim_exports(args)?;
    let mut camera = None;
    let trips = match (&args.camera.camera, kind.make().is_simulated) {
        (None, true) => {
            let delay = Duration::from_millis(args.rig_delay_ms);
            let mut rig = SimulatedRig::new(signal, optics(&args.camera, 120.0), delay, travel);
            latency::measure_round_trips(&mut rig, args.trials, travel)?
        }
        (None, false) | (Some(_), true) => {
            return refuse("--loop needs both --camera and a real --hand, or neither for a simulated rig");
        }
        _ if signal == Signal::Led && kind.make().led.is_none() => {
            return refuse("only a native board has an LED to switch; use `--loop fingers`");
        }
        (Some(_), false) => {
            let stop = Stop::on_signals()?;
            let hand = Hand::open(&settings.hand, settings.for_opening(&settings.hand)?)?;
            say("learning how the change looks, then timing it; keep everything else in view still");
            let mut rig = RealRig::new(signal, hand, Capture::open(&args.camera)?, stop);
            let trips = latency::measure_round_trips(&mut rig, args.trials, travel)?;
            camera = rig.camera;
            trips
        }
    };
    let exported = csv.map(|csv| csv.write(|out| trips.write_csv(out)));
    let stored =
        camera.map(|camera| store(trips.to_loop(camera, HandSetup::of(&settings.hand, &calibration))));
    args.output.print(&trips, &trips)?;
    exported.into_iter().chain(stored).collect()
}

fn store(measured: Option<Loop>) -> anyhow::Result<()> {
    let Some(measured) = measured else {
        say("too few trials were seen, so nothing is stored; give more --trials, and keep the scene still");
        return Ok(());
    };
    let file =
        LoopFile::find().context("there is no configuration folder to store the measurement in; set HOME")?;
    file.store(measured)?;
    say(format_args!(
        "stored in {}; `play` and `doctor` use it for this camera, mode and hand",
        file.path.display()
    ));
    Ok(())
}

fn optics(camera: &CameraArgs, default_fps: f64) -> Optics {
    let (width, height) = camera.camera_size.unwrap_or((640, 480));
    Optics::new(width as usize, height as usize, camera.camera_fps.unwrap_or(default_fps))
}

/// The files for `--csv` and `--trace`.
fn claim_exports(args: &Args) -> anyhow::Result<[Option<OutFile>; 2]> {
    let mut guard = Outputs::new(args.force, args.game.inputs(args.camera.camera.as_deref().map(Path::new)));
    let mut claim =
        |path: &Option<PathBuf>, kind| path.as_deref().map(|path| guard.claim(path, kind)).transpose();
    Ok([claim(&args.csv, latency::TABLE)?, claim(&args.trace, latency::TRACE)?])
}
