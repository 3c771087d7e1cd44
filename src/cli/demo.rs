//! `roshambot demo`: built-in throws, in real time, through the same loop as `play`.

use super::options::GameOptions;
use super::output::Output;
use crate::booth::{Booth, BoothArgs};
use crate::camera::Capture;
use crate::console::say;
use crate::delays::Delays;
use crate::run::{self, DemoCamera, GameEvent, Parts, RealtimeArgs, Report, Stop};
use roshambot_core::tuning::Tuning;
use roshambot_hands::{Hand, HandSpec};
use roshambot_render::{Animation, Optics};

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
    args.booth.outputs(false, args.game.inputs(None))?;
    let stop = Stop::on_signals()?;
    let booth = Booth::for_demo(&args.booth, tuning, &spec)?;
    let calibration = settings.for_opening(&spec)?.reached_by(&spec);
    let delays = Delays::new(&calibration, Vec::new());
    let hand = Hand::open(&spec, calibration)?;

    let optics = Optics::new(640, 480, 120.0);
    let animation = Animation::demo(optics);
    let Optics { width, height, fps } = optics;
    let throws = animation.script().throws().len();
    output.summary(format_args!(
        "{throws} rendered throws at {width}x{height} and {fps} fps, against the {} hand. Early and late are \
         measured from the moment that the human's shape lands. A camera at that rate is assumed.",
        spec.kind
    ))?;
    let is_show = booth.has_page() && !output.json;
    if is_show {
        say("the demo repeats until Ctrl-C");
    }
    booth.wait_for_viewer(is_show, || stop.is_set());
    let parts = Parts { models, tuning, hand, delays, booth, recorder: None, forecasts: false };
    let open = || Capture::start(DemoCamera::new(animation, is_show), false);
    let print = move |report: &Report| match report.event {
        GameEvent::Relax { .. } if !output.json => Ok(()),
        _ => output.report(report, tuning.mode),
    };
    output.summary(run::play(parts, RealtimeArgs::default(), &stop, open, print)?)
}
