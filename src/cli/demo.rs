//! `roshambot demo`: built-in throws, in real time, through the same loop as `play`.

use std::thread;

use super::options::GameOptions;
use super::output::Output;
use crate::booth::{Booth, BoothArgs};
use crate::camera::Capture;
use crate::console::say;
use crate::hand::{Hand, HandSpec};
use crate::pipeline::Tuning;
use crate::render::{Film, Optics};
use crate::run::{self, POLL, Parts, RealtimeArgs, Reel, Report, Stop};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    game: GameOptions,
    #[command(flatten)]
    booth: BoothArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (models, settings) = args.game.load()?;
    // The stored hand and play area describe a real rig. The demo moves a real hand only if told to.
    let tuning = args.game.tuning.over(Tuning::default());
    let spec = if args.game.hand.hand.is_some() { settings.hand.clone() } else { HandSpec::default() };
    let output = args.output;
    let stop = Stop::on_signals()?;
    let booth = Booth::start(&args.booth, None, tuning)?;
    let hand = Hand::open(&spec, settings.calibration(spec.kind))?;

    let optics = Optics::new(640, 480, 120.0);
    let film = Film::demo(optics);
    let Optics { width, height, fps } = optics;
    let throws = film.script().throws().len();
    output.summary(format_args!(
        "{throws} rendered throws at {width}x{height} and {fps} fps, against the {} hand. Early and late are \
         measured from the moment that the human's shape settles; finger travel is modelled.",
        spec.kind
    ))?;
    let is_show = booth.has_page() && !output.json;
    if is_show {
        say("the demo starts when the page is opened, and repeats until Ctrl-C");
        while !booth.has_viewers() && !stop.is_set() {
            thread::sleep(POLL);
        }
    }
    let parts = Parts { models, tuning, hand, booth, recorder: None };
    let open = || Capture::start(Reel::new(film, is_show), false);
    let print = move |report: &Report| output.report(report, tuning.mode);
    output.summary(run::play(parts, RealtimeArgs::default(), &stop, open, print)?)
}
