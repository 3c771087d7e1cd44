//! `roshambot doctor`: checks the rig part by part, and adds up its delays.

mod aim;
mod budget;
mod camera;
mod comparison;
mod computer;
mod finding;
mod hand;
mod repeats;
mod throws;

use std::time::Duration;

use self::budget::{Answers, Budget};
use self::comparison::Comparison;
use self::finding::{Finding, Status};
use self::hand::CheckedHand;
use self::throws::Throws;
use super::options::GameOptions;
use super::output::{self, Output};
use crate::camera::{CameraArgs, list_devices};
use crate::delays::{Delays, HandSetup, stored_loops};
use crate::run::Stop;
use crate::usage_error::UsageError;
use roshambot_core::pipeline::Pipeline;

#[derive(clap::Args)]
#[command(
    after_help = "For a rig that you lack, give --camera-fps without --camera, and --hand without a port."
)]
pub struct Args {
    #[command(flatten)]
    output: Output,
    /// How long to watch the camera for throws
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u64).range(1..=600))]
    seconds: u64,
    #[command(flatten)]
    game: GameOptions,
    #[command(flatten)]
    camera: CameraArgs,
}

pub fn run(mut args: Args) -> anyhow::Result<()> {
    let (models, settings) = args.game.load()?;
    let CameraArgs { camera_fps: fps, exposure_ms, .. } = args.camera;
    // The flags may describe a rig that the user has yet to buy.
    let may_be_lacking = fps.is_some() && args.camera.camera.is_none();
    args.camera.camera = args.camera.camera.or_else(|| settings.camera.clone());
    let output = args.output;
    let stop = Stop::on_signals()?;
    let mut broken = Vec::new();
    let mut report = |finding: Finding| {
        broken.extend((finding.status == Status::Problem).then_some(finding.check));
        output.print(&finding, &finding)
    };
    let warning = |check, message| Finding { check, status: Status::Warning, message };

    match list_devices() {
        Ok(devices) => {
            for listing in devices.iter().map(camera::Listing::of) {
                output.print(&listing, format_args!("{listing}\n"))?;
            }
        }
        Err(fault) => report(warning("camera", fault.to_string()))?,
    }
    let hand = CheckedHand::of(&settings, args.game.hand.hand.is_some(), may_be_lacking)?;
    let loops = stored_loops(&HandSetup::of(&settings.hand, &hand.calibration));
    let mut throws =
        Throws::new(Pipeline::new(&models, settings.tuning), Delays::new(&hand.calibration, loops));
    let watched = match camera::watch(&args.camera, &mut throws, Duration::from_secs(args.seconds), &stop) {
        Ok(watched) => Some(watched),
        Err(error) if error.is::<UsageError>() => return Err(error),
        Err(error) if may_be_lacking => report(warning("camera", format!("{error:#}"))).map(|()| None)?,
        Err(error) => report(Finding::problem("camera", format!("{error:#}"))).map(|()| None)?,
    };
    if let Some(watched) = &watched {
        let of_throws = throws.tries.finding().into_iter().chain([throws.finding()]);
        watched.findings().into_iter().chain(of_throws).try_for_each(&mut report)?;
    }
    hand.findings.into_iter().chain(computer::findings()).try_for_each(&mut report)?;

    if models.were_trained_together() == Some(false) {
        let message = "the forecaster learned from another finder and reader; train it on these ones' tracks, as \
            docs/training.md shows";
        report(warning("model", message.into()))?;
    }

    let comparison = Comparison::new(fps.zip(exposure_ms));
    output.print(&comparison, format_args!("\n{comparison}\n"))?;
    for throw in &throws.seen {
        output.print(throw, throw)?;
    }
    if output.json {
        throws.tries.events().try_for_each(|event| output::json(&event))?;
    }
    let (answers, camera) =
        match watched.filter(|watched| !(may_be_lacking && watched.is_slower_than_asked())) {
            Some(watched) => (watched.answers(&throws), watched.name()),
            None => {
                let camera = fps.map_or("a webcam at 30 fps".into(), |fps| format!("a camera at {fps} fps"));
                (Answers::modelled(&hand.calibration, fps, exposure_ms), camera)
            }
        };
    let budget = Budget::of(answers, &hand.calibration, &format!("With {camera}, {}", hand.name));
    output.print(&budget, &budget)?;
    anyhow::ensure!(broken.is_empty(), "play cannot work yet; see to the {} first", broken.join(" and the "));
    Ok(())
}
