//! `roshambot doctor`: checks the rig part by part, and adds up its delays.

mod camera;
mod comparison;
mod computer;
mod finding;
mod repeats;

use std::time::Duration;

use self::comparison::Comparison;
use self::finding::{Finding, Status, millis};
use super::options::GameOptions;
use super::output::Output;
use crate::camera::{CameraArgs, list_devices};
use crate::delays::{Budget, CameraDelays};
use crate::run::Stop;
use roshambot_core::pipeline::Pipeline;
use roshambot_hands::{Calibration, Hand, HandSpec, Probe};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: Output,
    /// How long to watch the camera
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u64).range(1..=600))]
    seconds: u64,
    #[command(flatten)]
    game: GameOptions,
    #[command(flatten)]
    camera: CameraArgs,
}

pub fn run(mut args: Args) -> anyhow::Result<()> {
    let (models, settings) = args.game.load()?;
    args.camera.camera = args.camera.camera.or_else(|| settings.camera.clone());
    let output = args.output;
    let stop = Stop::on_signals()?;
    let mut broken = Vec::new();
    let mut report = |finding: Finding| {
        broken.extend((finding.status == Status::Problem).then_some(finding.check));
        output.print(&finding, &finding)
    };

    match list_devices() {
        Ok(devices) => {
            for listing in devices.iter().map(camera::Listing::of) {
                output.print(&listing, format_args!("{listing}\n"))?;
            }
        }
        Err(fault) => {
            report(Finding { check: "camera", status: Status::Warning, message: fault.to_string() })?
        }
    }
    let pipeline = Pipeline::new(&models, settings.tuning);
    let watched = match camera::watch(&args.camera, pipeline, Duration::from_secs(args.seconds), &stop) {
        Ok(watched) => watched.findings().into_iter().try_for_each(&mut report).map(|()| Some(watched))?,
        Err(error) if error.is::<crate::usage_error::UsageError>() => return Err(error),
        Err(error) => report(Finding::problem("camera", format!("{error:#}"))).map(|()| None)?,
    };
    let hand = settings.calibration(settings.hand.kind).reached_by(&settings.hand);
    check_hand(&settings.hand, &hand).into_iter().chain(computer::findings()).try_for_each(&mut report)?;

    if models.were_trained_together() == Some(false) {
        let message = "the forecaster learned from another finder and reader; train it on these ones' tracks, as \
            docs/training.md shows";
        report(Finding { check: "model", status: Status::Warning, message: message.into() })?;
    }

    let comparison = Comparison::new();
    output.print(&comparison, format_args!("\n{comparison}"))?;
    let CameraArgs { camera_fps: fps, exposure_ms, .. } = args.camera;
    let assumed = CameraDelays { fps, exposure_ms, ..CameraDelays::default() };
    let budget = Budget::of(watched.map_or(assumed, |watched| watched.delays()), &hand);
    output.print(&budget, format_args!("\n{budget}"))?;
    anyhow::ensure!(broken.is_empty(), "play cannot work yet; see to the {} first", broken.join(" and the "));
    Ok(())
}

fn check_hand(spec: &HandSpec, calibration: &Calibration) -> Vec<Finding> {
    let warning = |message| Finding { check: "hand", status: Status::Warning, message };
    let risks = calibration.warnings().into_iter().map(warning);
    let probe = match Hand::open(spec, calibration.clone()) {
        Ok(hand) => Probe::of(&hand),
        Err(error) => {
            return [Finding::problem("hand", error.to_string())].into_iter().chain(risks).collect();
        }
    };
    let port = probe.status.port.map(|port| format!(" on {port}")).unwrap_or_default();
    let fact = match probe.status.round_trip {
        _ if calibration.make.is_simulated => "simulated; name a real one with --hand".to_owned(),
        Some(round_trip) => format!("{}{port} answers in {:.1} ms", spec.kind, millis(round_trip)),
        None => format!("{}{port} is open; it sends no answers, so it has no round trip", spec.kind),
    };
    let mut findings = vec![Finding::new("hand", fact, None)];
    // A slower timer comes with its fix in the advice.
    let prompt_timer = probe.ftdi_timer_ms.filter(|&timer| timer <= 1);
    findings
        .extend(prompt_timer.map(|timer| Finding::new("ftdi", format!("latency timer {timer} ms"), None)));
    findings.extend(risks.chain(probe.advice.into_iter().map(warning)));
    findings
}
