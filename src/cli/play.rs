//! `roshambot play`: a live game, from a camera to a hand.

use std::path::Path;

use super::options::GameOptions;
use super::output::{Output, OutputClosed};
use crate::booth::{Booth, BoothArgs, Choices, UnattendedArgs};
use crate::camera::{CameraArgs, Capture};
use crate::console::say;
use crate::delays::{Delays, HandSetup, stored_loops};
use crate::recording::{RecordArgs, Recorder};
use crate::run::{self, Parts, RealtimeArgs, Report, Stop};
use roshambot_hands::Hand;

#[derive(clap::Args)]
pub struct Args {
    /// Also print the forecast for the player's hand, for each frame in which it is seen
    #[arg(long)]
    forecasts: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    game: GameOptions,
    #[command(flatten)]
    record: RecordArgs,
    #[command(flatten)]
    camera: CameraArgs,
    #[command(flatten)]
    realtime: RealtimeArgs,
    #[command(flatten)]
    booth: BoothArgs,
    #[command(flatten)]
    unattended: UnattendedArgs,
}

pub fn run(mut args: Args) -> anyhow::Result<()> {
    let (models, settings) = args.game.load()?;
    let tuning = settings.tuning;
    let output = args.output;
    args.camera.camera = args.camera.camera.or_else(|| settings.camera.clone());
    args.booth.outputs(true, args.game.inputs(args.camera.camera.as_deref().map(Path::new)))?;
    let stop = Stop::on_signals()?;
    let flags = Choices::of_flags(args.game.tuning.mode, args.game.tuning.players.play_area);
    let booth = Booth::start(&args.booth, Some((&args.unattended, flags)), tuning, &settings.hand)?;
    let recorder = Some(Recorder::start(&args.record, &settings)?);
    let calibration = settings.for_opening(&settings.hand)?.reached_by(&settings.hand);
    if !calibration.calibrated && calibration.make.cautious_travel.is_some() {
        say("the hand is not calibrated, so it moves slowly; run `roshambot hand calibrate`");
    }
    let loops = stored_loops(&HandSetup::of(&settings.hand, &calibration));
    let delays = Delays::new(&calibration, loops);
    let hand = Hand::start(&settings.hand, calibration)?;

    let mut has_warned = false;
    let print = move |report: &Report| match output.report(report, tuning.mode) {
        // Output that goes to a full disk is no reason to close a booth.
        Err(error) if !error.is::<OutputClosed>() => {
            if !std::mem::replace(&mut has_warned, true) {
                say(format_args!("{error:#}; play goes on, and events are lost until that is mended"));
            }
            Ok(())
        }
        printed => printed,
    };
    let parts = Parts { models, tuning, hand, delays, booth, recorder, forecasts: args.forecasts };
    let totals = run::play(parts, args.realtime, &stop, || Capture::open(&args.camera), print)?;
    say(totals);
    Ok(())
}
