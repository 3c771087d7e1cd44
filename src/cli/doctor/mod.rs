//! `roshambot doctor`: checks the rig part by part, and adds up its delays.

mod budget;
mod camera;
mod computer;

use std::fmt;
use std::time::Duration;

use serde::Serialize;

use self::budget::{Budget, HandDelays};
use super::options::GameOptions;
use super::output::Output;
use crate::camera::{CameraArgs, list_devices};
use crate::hand::{self, HandKind};
use crate::pipeline::Pipeline;
use crate::run::Stop;
use crate::settings::Settings;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    /// Play works, but could be quicker or surer.
    Warning,
    /// Play cannot work.
    Problem,
}

/// The result of one check.
#[derive(Debug, Serialize)]
#[serde(tag = "event", rename = "check")]
struct Finding {
    check: &'static str,
    status: Status,
    message: String,
}

impl Finding {
    /// All is well, unless there is a `fix` to make.
    fn new(check: &'static str, fact: impl fmt::Display, fix: Option<&str>) -> Self {
        match fix {
            None => Self { check, status: Status::Ok, message: fact.to_string() },
            Some(fix) => Self { check, status: Status::Warning, message: format!("{fact}; {fix}") },
        }
    }

    /// `message` names the remedy.
    fn problem(check: &'static str, message: String) -> Self {
        Self { check, status: Status::Problem, message }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let status = ["ok", "warning", "PROBLEM"][self.status as usize];
        write!(formatter, "{status:8} {:11} {}", self.check, self.message)
    }
}

pub fn run(mut args: Args) -> anyhow::Result<()> {
    let (models, settings) = args.game.load()?;
    args.camera.camera = args.camera.camera.or_else(|| settings.camera.clone());
    let (output, stop) = (args.output, Stop::on_signals()?);
    let mut broken = Vec::new();
    let mut report = |finding: Finding| {
        broken.extend((finding.status == Status::Problem).then_some(finding.check));
        output.print(&finding, &finding)
    };

    for listing in list_devices().iter().map(camera::Listing::of) {
        output.print(&listing, format_args!("{listing}\n"))?;
    }
    let pipeline = Pipeline::new(&models, settings.tuning);
    let watched = match camera::watch(&args.camera, pipeline, Duration::from_secs(args.seconds), &stop) {
        Ok(watched) => watched.findings().into_iter().try_for_each(&mut report).map(|()| Some(watched))?,
        Err(error) if error.is::<crate::usage::UsageError>() => return Err(error),
        Err(error) => report(Finding::problem("camera", format!("{error:#}"))).map(|()| None)?,
    };
    let (findings, delays) = check_hand(&settings);
    findings.into_iter().chain(computer::findings()).try_for_each(&mut report)?;

    let budget = Budget::of(watched.as_ref(), delays);
    output.print(&budget, format_args!("\n{budget}"))?;
    anyhow::ensure!(broken.is_empty(), "play cannot work yet; see to the {} first", broken.join(" and the "));
    Ok(())
}

fn check_hand(settings: &Settings) -> (Vec<Finding>, HandDelays) {
    let spec = &settings.hand;
    let calibration = settings.calibration(spec.kind);
    let mut delays = HandDelays {
        wire: Duration::ZERO,
        travel: calibration.travel,
        starts_half_open: spec.kind != HandKind::Dextra,
        simulated: spec.kind == HandKind::Sim,
    };
    let probe = match hand::probe(spec, calibration) {
        Ok(probe) => probe,
        Err(error) => return (vec![Finding::problem("hand", format!("{error:#}"))], delays),
    };
    (delays.wire, delays.travel) = (probe.wire_time, probe.travel);
    let port = probe.status.port.map(|port| format!(" on {port}")).unwrap_or_default();
    let fact = match probe.status.round_trip {
        _ if delays.simulated => "simulated; name a real one with --hand".to_owned(),
        Some(round_trip) => format!("{}{port} answers in {:.1} ms", spec.kind, millis(round_trip)),
        None => format!("{}{port} is open; it sends no answers, so it has no round trip", spec.kind),
    };
    let mut findings = vec![Finding::new("hand", fact, None)];
    // A slower timer comes with its fix in the advice.
    let prompt_timer = probe.ftdi_timer_ms.filter(|&timer| timer <= 1);
    findings
        .extend(prompt_timer.map(|timer| Finding::new("ftdi", format!("latency timer {timer} ms"), None)));
    let warning = |message| Finding { check: "hand", status: Status::Warning, message };
    findings.extend(probe.advice.into_iter().map(warning));
    (findings, delays)
}

fn millis(span: Duration) -> f64 {
    span.as_secs_f64() * 1000.0
}
