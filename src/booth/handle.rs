//! The booth as the deciding thread holds it. Whatever a command depends on is settled on that thread, so a
//! replay cannot be swayed by thread timing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::control::Control;
use super::gestures::Attract;
use super::health::{Health, Monitor, Part};
use super::options::{BoothArgs, UnattendedArgs};
use super::page::Page;
use super::setup::Choices;
use super::snapshot::{Snapshot, Source, VoidReason};
use super::state::{Order, State};
use super::state_file::{self, Kept};
use super::writer::Writer;
use crate::console::say;
use roshambot_core::event::Round;
use roshambot_core::frame::Frame;
use roshambot_core::pipeline::Step;
use roshambot_core::round::Progress;
use roshambot_core::rules::Pose;
use roshambot_core::tuning::Tuning;

/// Between `start` and `close` no call blocks or allocates, apart from `wait_for_viewer`.
pub(crate) struct Booth {
    state: State,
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
    /// and draws the fair player's seed at random.
    pub fn start(
        args: &BoothArgs,
        live: Option<(&UnattendedArgs, Choices)>,
        tuning: Tuning,
    ) -> anyhow::Result<Self> {
        Self::open(if live.is_some() { Source::Live } else { Source::Replay }, args, live, tuning)
    }

    /// As for a replay, but the page says that it is a demo.
    pub fn for_demo(args: &BoothArgs, tuning: Tuning) -> anyhow::Result<Self> {
        Self::open(Source::Demo, args, None, tuning)
    }

    fn open(
        source: Source,
        args: &BoothArgs,
        live: Option<(&UnattendedArgs, Choices)>,
        tuning: Tuning,
    ) -> anyhow::Result<Self> {
        let (usual, log, monitor) = (args.setup(tuning)?, args.log(live.is_some()), Monitor::default());
        let state_file = live.and(log.as_ref()).and_then(|log| state_file::beside(log.path()));
        let stored = Kept::load(state_file.as_deref())?;
        let (mut kept, demonstration_signal) = (stored, Arc::new(AtomicBool::new(false)));
        if let Some((unattended, flags)) = live {
            kept = Kept::new(kept.stopped && !unattended.resume, kept.choices.yielding_to(args.and(flags)));
            let waiting = "no frame has come yet; check the camera, or whatever writes to its pipe";
            monitor.report(Part::Camera, Health::starting(waiting));
            #[cfg(unix)]
            signal_hook::flag::register(signal_hook::consts::SIGUSR1, Arc::clone(&demonstration_signal))?;
        }
        let attract = live.and_then(|(live, _)| Some(Attract::new(live.attract?, live.open_hours)));
        let state = State::new(source, usual, kept, args.seed(live.is_some()), attract);
        let first = state.snapshot(Pose::Rest, Progress::default());
        let page = Page::start(&args.page, first, None, monitor.clone())?;
        if let Some(path) = state_file.as_ref().filter(|_| kept.choices != Choices::default()) {
            say(format_args!("the operator's choices in {} apply: {}", path.display(), kept.choices));
        }
        if kept.stopped {
            say("the operator stopped the hand, and it stays stopped; press Resume in the operator's view \
                 (--web), or start with --resume");
        }
        let heartbeat = live.map(|(live, _)| live.heartbeat());
        let state_file = state_file.map(|path| (path, Kept::new(stored.stopped, state.kept().choices)));
        let mut writer = Writer::start(log, state_file, heartbeat, monitor.clone())?;
        writer.keep(state.kept());
        Ok(Self { state, source, writer, page, monitor, started: Instant::now(), demonstration_signal })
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
            self.writer.keep(self.state.kept());
        }
        self.state.next_order(now, jiff::Timestamp::now)
    }

    /// Whether play is stopped or a demonstration is running. Frames then skip the pipeline and go to
    /// [`Self::observe_paused`].
    pub fn is_paused(&self) -> bool {
        self.state.is_paused()
    }

    /// Takes note of a step, after its command has been written. `latency` is the time from the frame's
    /// capture to the write, or to the end of the step if it had no command.
    pub fn observe(&mut self, frame: &Frame<'_>, step: &Step, latency: Duration, void: Option<VoidReason>) {
        self.writer.count_frame();
        if let Some(page) = &mut self.page {
            page.show(0, frame, Some(step));
            page.time(latency);
        }
        if let Some(played) = self.state.follow(frame.time, step, void) {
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

    /// Scores and logs the round of `Pipeline::finish`.
    pub fn end_round(&mut self, round: Round, void: Option<VoidReason>) {
        self.writer.log(self.state.score(round, void));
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
    use roshambot_core::event::Command;
    use roshambot_core::picture::GreyImage;
    use roshambot_core::round::Phase;
    use roshambot_core::rules::{Mode, Seen};
    use roshambot_core::time::Timestamp;
    use roshambot_core::vision::Sighting;

    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        booth: BoothArgs,
    }

    #[test]
    fn a_watched_fair_game_allocates_nothing_on_the_deciding_thread() {
        let args = Flags::parse_from(["play", "--web", "0"]).booth;
        let mut booth = Booth::start(&args, None, Tuning { mode: Mode::Fair, ..Tuning::default() }).unwrap();
        let address = booth.page.as_ref().unwrap().server.address;
        let _viewer = ureq::Agent::from(ureq::Agent::config_builder().proxy(None).build())
            .get(format!("http://{address}/api/live"))
            .call()
            .unwrap();
        let picture = GreyImage::new(640, 480);
        let (human, robot) = (Seen::Rock, Seen::Paper);
        let round = Round::new(0.0, human, robot);
        let allocations = crate::allocations::count(|| {
            for index in 0..2000 {
                let step = Step {
                    command: (index % 20 == 5).then_some(Command::new(0.0, index, human, Pose::Paper)),
                    round: (index % 20 == 10).then_some(round),
                    sighting: Sighting { seen: human, confidence: 1.0, hand: None },
                    progress: Progress { phase: Phase::Commit, ..Progress::default() },
                    searched: false,
                    times: Default::default(),
                };
                let time = Timestamp::from_micros(index * 8000);
                booth.observe(
                    &Frame { picture: picture.view().into(), index, time },
                    &step,
                    Duration::ZERO,
                    None,
                );
                while booth.next_order().is_some() {}
                booth.publish(Pose::Paper, step.progress);
            }
        });
        assert_eq!(allocations, 0);
    }
}
