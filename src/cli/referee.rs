//! `roshambot referee`: says who won each round between two or three people, and who was late.

use std::path::{Path, PathBuf};

use roshambot_core::referee::{Call, Referee};

use super::options::{ModelOptions, PlayerOptions, SettingsOptions, frame_rate, milliseconds};
use super::output::{Output, OutputClosed};
use crate::booth::PageArgs;
use crate::console::say;
use crate::eval::Annotator;
use crate::outfile::{Force, Outputs};
use crate::referee::{Announcement, LATE_MS, Page, Source, Video, miscount};
use crate::run::Stop;

#[derive(clap::Args)]
pub struct Args {
    /// A video file, a folder of frames, a recording, - for YUV4MPEG2 on standard input, or a camera: an
    /// index, a device path or a stream URL
    source: String,
    /// A shape that lands more than this long after the first is late
    #[arg(long, value_name = "MS", default_value_t = LATE_MS, value_parser = milliseconds)]
    late_ms: f64,
    /// The frame rate of a folder of frames [default: 30], the true rate of a slowed video, or the rate to ask a camera for
    #[arg(long, value_parser = frame_rate)]
    fps: Option<f64>,
    /// Also write a video with each player's shape, landing and score drawn in
    #[arg(long, value_name = "OUT.mp4")]
    annotate: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    players: PlayerOptions,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    settings: SettingsOptions,
    #[command(flatten)]
    page: PageArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let tuning = args.players.over(args.settings.load()?.tuning);
    let mut referee = Referee::new(&args.model.load()?, tuning);
    let input = Path::new(if args.source == "-" { "/dev/stdin" } else { &args.source });
    let mut outputs = Outputs::new(
        args.force,
        args.settings.files().paths().chain([input.into()]).chain(args.model.model.clone()),
    );
    let annotator = args.annotate.as_deref().map(|out| Annotator::create(out, &mut outputs)).transpose()?;
    let mut source = Source::open(&args.source, args.fps)?;
    let stop = Stop::on_signals()?;
    let page = Page::start(&args.page, tuning.strokes)?;
    let video = annotator.map(Video::new);
    if let Some(page) = page.as_ref().filter(|_| matches!(source, Source::Stored(_))) {
        page.server.wait_for_viewer(false, || stop.is_set());
    }
    let mut audience = Audience { args: &args, page, video, calls: 0 };
    let played = source.play(audience.page.is_some(), &stop, |frame, after_break| {
        if after_break {
            referee.reset();
        }
        if audience.page.as_ref().is_some_and(Page::wants_new_game) {
            referee.new_game();
        }
        let call = referee.step(frame);
        audience.page.iter_mut().for_each(|page| page.show(frame, after_break));
        audience.video.iter_mut().try_for_each(|video| video.add(frame, referee.samples()))?;
        audience.tell(call)
    });
    let told = audience.tell(referee.finish());
    if played.is_ok() && audience.calls == 0 {
        say("no round was seen; players pump their fists to a beat, with every hand in the picture");
    }
    played.and(told).and(audience.video.map_or(Ok(()), Video::finish))
}

/// Everyone who hears of a call.
struct Audience<'a> {
    args: &'a Args,
    page: Option<Page>,
    video: Option<Video>,
    calls: u64,
}

impl Audience<'_> {
    fn tell(&mut self, call: Option<Call>) -> anyhow::Result<()> {
        self.calls += u64::from(call.is_some());
        match call {
            Some(Call::Verdict(verdict)) => {
                let announcement = Announcement::of(&verdict, self.args.late_ms);
                self.page.iter().for_each(|page| page.announce(&announcement));
                self.video.iter_mut().for_each(|video| video.announce(&verdict, &announcement));
                match self.args.output.print(&announcement, &announcement) {
                    // The video has to wait for the end.
                    Err(error) if error.is::<OutputClosed>() && self.video.is_some() => {}
                    printed => printed?,
                }
            }
            Some(Call::Miscounted { time, players }) => {
                self.page.iter().for_each(|page| page.miscount(players));
                say(miscount(time, players));
            }
            None => {}
        }
        Ok(())
    }
}
