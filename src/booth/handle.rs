//! The booth as the deciding thread holds it. Whatever a command depends on is settled on that thread, so a
//! replay cannot be swayed by thread timing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::health::{Health, Monitor, Part};
use super::log::RoundLog;
use super::options::{BoothArgs, UnattendedArgs};
use super::page::Page;
use super::state_file;
use super::stop_file::StopFile;
use super::today::Today;
use super::writer::Writer;
use crate::console::say;
use crate::folders;
use roshambot_booth::{Attract, Choices, Control, HandReport, Kept, Order, Snapshot, Source, State};
use roshambot_core::frame::Frame;
use roshambot_core::pipeline::Step;
use roshambot_core::round::Progress;
use roshambot_core::rules::Pose;
use roshambot_core::tuning::Tuning;
use roshambot_hands::HandSpec;

const HOW_TO_RESUME: &str = "press Resume in the operator's view of `play --web`, or start with --resume";

/// Between `start` and `close` no call blocks or allocates, apart from `wait_for_viewer`.
pub(crate) struct Booth {
    state: State,
    /// What the writer was last given to keep.
    kept: Kept,
    source: Source,
    writer: Writer,
    page: Option<Page>,
    monitor: Monitor,
    started: Instant,
    demonstration_signal: Arc<AtomicBool>,
}

impl Booth {
    /// Opens the log and the page, as far as `args` ask for them. `live` is given for real play, with what
    /// the tuning's flags chose. It alone logs by default, keeps the operator's choices, has a heartbeat,
    /// and draws the fair player's seed at random. A stop is kept for it, and for any real `hand`.
    pub fn start(
        args: &BoothArgs,
        live: Option<(&UnattendedArgs, Choices)>,
        tuning: Tuning,
        hand: &HandSpec,
    ) -> anyhow::Result<Self> {
        Self::open(if live.is_some() { Source::Live } else { Source::Replay }, args, live, tuning, hand)
    }

    /// As for a replay, but the page says that it is a demo.
    pub fn for_demo(args: &BoothArgs, tuning: Tuning, hand: &HandSpec) -> anyhow::Result<Self> {
        Self::open(Source::Demo, args, None, tuning, hand)
    }

    fn open(
        source: Source,
        args: &BoothArgs,
        live: Option<(&UnattendedArgs, Choices)>,
        tuning: Tuning,
        hand: &HandSpec,
    ) -> anyhow::Result<Self> {
        let usual = args.setup(tuning)?;
        let log = args.log(live.is_some());
        let monitor = Monitor::default();
        let stop_file = (live.is_some() || !hand.kind.make().is_simulated)
            .then(|| StopFile::new(folders::state().join("stops"), hand.clone(), monitor.clone()));
        // A log that is a device, such as /dev/null, has no past and no state file.
        let stored_log = log.as_ref().map(RoundLog::path).filter(|log| log.is_file() || !log.exists());
        let log_file = live.and(stored_log);
        let stored =
            log_file.zip(stop_file.as_ref()).map(|(log, stop)| state_file::load(log, stop)).transpose()?;
        let (mut kept, was_stopped) = stored.unwrap_or_default();
        let demonstration_signal = Arc::new(AtomicBool::new(false));
        if let Some((_, flags)) = live {
            kept.choices = kept.choices.yielding_to(args.and(flags));
            let waiting = "no frame has come yet; check the camera, or whatever writes to its pipe";
            monitor.report(Part::Camera, Health::starting(waiting));
            #[cfg(unix)]
            signal_hook::flag::register(signal_hook::consts::SIGUSR1, Arc::clone(&demonstration_signal))?;
        }
        let attract = live.and_then(|(live, _)| Some(Attract::new(live.attract?, live.open_hours)));
        let mut state = State::new(source, usual, kept, args.seed(live.is_some()), attract);
        state.check_date(jiff::Timestamp::now);
        let is_stopped = !args.resume && (was_stopped || stop_file.as_ref().is_some_and(StopFile::holds));
        if is_stopped {
            anyhow::ensure!(live.is_some(), "the operator stopped the hand; {HOW_TO_RESUME}");
            state.control(Control::Stop, Duration::ZERO);
        }
        stop_file.iter().filter(|_| args.resume).for_each(StopFile::lift_when_playing);

        let first = state.snapshot(Pose::Rest, Progress::default());
        let today = Today::default();
        let page = Page::start(&args.page, first, None, monitor.clone(), stop_file.clone(), today.clone())?;
        page.as_ref().and(stored_log).map(|log| today.recall(log)).transpose()?;
        let kept = state.kept();
        let state_file = log_file.map(|log| (state_file::beside(log), kept));
        if let Some(log) = log_file {
            say(format_args!("rounds go to {}", log.display()));
        }
        if let Some((path, _)) = state_file.as_ref().filter(|_| kept.choices != Choices::default()) {
            say(format_args!("the operator's choices in {} apply: {}", path.display(), kept.choices));
        }
        if let Some(hours) = live.and_then(|(live, _)| live.open_hours) {
            say(format_args!("attract moves play {hours}, local time"));
        }
        if is_stopped {
            say(format_args!("the operator stopped the hand, and it stays stopped; {HOW_TO_RESUME}"));
        }
        let heartbeat = live.map(|(live, _)| live.heartbeat());
        let writer = Writer::start(log, state_file, stop_file, heartbeat, monitor.clone(), today)?;
        Ok(Self { state, kept, source, writer, page, monitor, started: Instant::now(), demonstration_signal })
    }

    /// The next thing to do. Drain it before every frame, and every 100 ms or so while no frame comes.
    pub fn next_order(&mut self) -> Option<Order> {
        let now = self.started.elapsed();
        if self.demonstration_signal.swap(false, Ordering::Relaxed) {
            self.state.control(Control::Demonstrate, now);
        }
        while !self.state.owes_orders()
            && let Some(control) = self.page.as_ref().and_then(Page::next_control)
        {
            self.state.control(control, now);
        }
        let order = self.state.next_order(now, jiff::Timestamp::now);
        if self.kept != self.state.kept() {
            self.kept = self.state.kept();
            self.writer.keep(self.kept);
        }
        order
    }

    /// Says whether the camera would show a visitor. Until it would, there are no attract moves.
    pub fn set_can_see(&mut self, can_see: bool) {
        self.state.set_can_see(can_see);
    }

    /// Whether play is stopped or a demonstration is running. Frames then skip the pipeline and go to
    /// [`Self::observe_paused`].
    pub fn is_paused(&self) -> bool {
        self.state.is_paused()
    }

    /// Takes note of a step, after its command has been written. `latency` is the time from the frame's
    /// capture to the write, or to the end of the step if it had no command.
    pub fn observe(&mut self, frame: &Frame<'_>, step: &Step, latency: Duration, report: HandReport) {
        self.writer.count_frame();
        if let Some(page) = &mut self.page {
            page.show(0, frame, Some(step));
            page.time(latency);
        }
        if let Some(played) = self.state.follow(frame.time, step, report) {
            self.writer.log(played);
        }
    }

    /// Keeps the live picture going while play is paused.
    pub fn observe_paused(&mut self, frame: &Frame<'_>) {
        self.writer.count_frame();
        if let Some(page) = &mut self.page {
            page.show(0, frame, None);
        }
    }

    /// Scores and logs the step of `Pipeline::finish`.
    pub fn end_try(&mut self, step: &Step, report: HandReport) {
        if let Some(played) = self.state.score(step, report) {
            self.writer.log(played);
        }
    }

    /// Notes that the round in progress has been dropped.
    pub fn abandoned(&mut self) {
        self.state.abandoned();
    }

    /// Brings the page up to date, with the round's pose and progress.
    pub fn publish(&mut self, pose: Pose, progress: Progress) {
        if let Some(page) = &mut self.page {
            page.publish(self.state.snapshot(pose, progress));
        }
    }

    /// A handle through which any thread says how the devices are doing.
    pub fn monitor(&self) -> Monitor {
        self.monitor.clone()
    }

    /// Whether `--web` was given.
    pub fn has_page(&self) -> bool {
        self.page.is_some()
    }

    /// See `Server::wait_for_viewer`.
    pub fn wait_for_viewer(&self, always: bool, give_up: impl Fn() -> bool) {
        self.page.iter().for_each(|page| page.server.wait_for_viewer(always, &give_up));
    }

    /// Writes out the log and closes the page, on which a demo or a replay leaves its result.
    pub fn close(mut self) -> anyhow::Result<()> {
        let last = self.state.snapshot(Pose::Rest, Progress::default());
        if let Some(page) = &mut self.page {
            page.publish(Snapshot { over: self.source != Source::Live, ..last });
        }
        self.writer.finish()
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use roshambot_core::detector::Classification;
    use roshambot_core::event::{Cause, Command, Missed, Round};
    use roshambot_core::picture::GreyImage;
    use roshambot_core::round::Phase;
    use roshambot_core::rules::{Mode, Seen};
    use roshambot_core::time::Timestamp;

    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        booth: BoothArgs,
    }

    #[test]
    fn a_watched_fair_game_allocates_nothing_on_the_deciding_thread() {
        let args = Flags::parse_from(["play", "--web", "0"]).booth;
        let mut booth =
            Booth::start(&args, None, Tuning { mode: Mode::Fair, ..Tuning::default() }, &HandSpec::default())
                .unwrap();
        let address = booth.page.as_ref().unwrap().server.address;
        let _viewer = ureq::Agent::from(ureq::Agent::config_builder().proxy(None).build())
            .get(format!("http://{address}/api/live"))
            .call()
            .unwrap();
        let picture = GreyImage::new(640, 480);
        let human = Seen::Rock;
        let robot = Seen::Paper;
        let round = Round::new(0.0, human, robot);
        let allocations = allocation_counter::measure(|| {
            for index in 0..2000 {
                let step = Step {
                    command: (index % 20 == 5).then_some(Command::new(0.0, index, human, Pose::Paper)),
                    round: (index % 20 == 10).then_some(round),
                    missed: (index % 100 == 15).then_some(Missed::new(0.0, Cause::TooDark)),
                    classification: Classification { seen: human, confidence: 1.0, hand: None },
                    progress: Progress { phase: Phase::Commit, ..Progress::default() },
                    ..Step::default()
                };
                let time = Timestamp::from_micros(index * 8000);
                booth.observe(
                    &Frame { picture: picture.view().into(), index, time },
                    &step,
                    Duration::ZERO,
                    HandReport::default(),
                );
                while booth.next_order().is_some() {}
                booth.publish(Pose::Paper, step.progress);
            }
        });
        assert_eq!(allocations.count_total, 0);
    }
}
