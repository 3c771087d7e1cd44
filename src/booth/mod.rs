//! Everything around the game that a booth needs: matches, the fair mode's sealed choice, the round
//! log, attract moves, health in plain words, and the web page.
//!
//! [`Booth`] lives on the thread that runs the pipeline, and settles there whatever a command depends
//! on, so a replay cannot be swayed by thread timing. The disk belongs to the clerk's thread and the
//! browsers to the page's; both are fed through queues that never make the sender wait.

mod clerk;
mod duel;
mod feed;
mod health;
mod host;
mod log;
mod options;
mod routine;
mod score;
mod seal;
mod summary;
mod web;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use clerk::Clerk;
pub(crate) use duel::DuelView;
use feed::Feed;
pub(crate) use health::{Health, Monitor, Part};
use host::{Control, Host};
pub(crate) use log::{Entry, default_log_path};
pub(crate) use options::{BoothArgs, UnattendedArgs, WebArgs};
use routine::Attract;
pub(crate) use routine::Gesture;
pub(crate) use summary::{Summary, read_log};
#[cfg(fuzzing)]
pub(crate) use {options::fuzz as fuzz_options, summary::fuzz as fuzz_log, web::guard::fuzz as fuzz_request};

use crate::event::Round;
use crate::game::decision::Plan;
use crate::picture::Frame;
use crate::pipeline::{Step, Tuning};

/// Something that the booth asks of whoever owns the pipeline and the hand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Order {
    /// Pass this to `Pipeline::set_plan`.
    Plan(Plan),
    /// Pass this to `Pipeline::retune`.
    Retune(Tuning),
    /// Reset the pipeline, and send the hand to rest.
    Relax,
    /// Send this pose to the hand, and report the gesture as an event.
    Perform(Gesture),
}

/// A booth, as seen from the thread that runs the pipeline. Between `start` and `close` no call blocks,
/// and none allocates.
pub(crate) struct Booth {
    host: Host,
    clerk: Clerk,
    feed: Option<Feed>,
    monitor: Monitor,
    started: Instant,
    demonstration_signal: Arc<AtomicBool>,
}

impl Booth {
    /// Opens the log and the page, as far as `args` ask for them. `live` is given for real play, which
    /// alone logs by default, has a heartbeat, and draws the fair player's seed at random.
    pub fn start(args: &BoothArgs, live: Option<&UnattendedArgs>, tuning: Tuning) -> anyhow::Result<Self> {
        let rules = args.rules(tuning, live.is_some())?;
        let monitor = Monitor::default();
        let feed = web::serve(&args.web, None, monitor.clone())?;
        let clerk = Clerk::start(args.log(live.is_some()), live, monitor.clone())?;
        let attract = live.and_then(|live| Some(Attract::new(live.attract?, live.open_hours)));
        let demonstration_signal = Arc::new(AtomicBool::new(false));
        #[cfg(unix)]
        if live.is_some() {
            signal_hook::flag::register(signal_hook::consts::SIGUSR1, Arc::clone(&demonstration_signal))?;
        }
        let host = Host::new(rules, attract);
        Ok(Self { host, clerk, feed, monitor, started: Instant::now(), demonstration_signal })
    }

    /// The next thing to do. Drain it before every frame, and every 100 ms or so while no frame comes.
    pub fn next_order(&mut self) -> Option<Order> {
        let now = self.started.elapsed();
        if self.demonstration_signal.swap(false, Ordering::Relaxed) {
            self.host.control(Control::Demonstrate, now);
        }
        while let Some(control) = self.feed.as_ref().and_then(Feed::next_control) {
            self.host.control(control, now);
        }
        let order = self.host.next_order(now, jiff::Timestamp::now);
        self.publish();
        order
    }

    /// Whether play is stopped or a demonstration is running. Frames then skip the pipeline and go to
    /// [`Self::observe_paused`].
    pub fn is_paused(&self) -> bool {
        self.host.is_paused()
    }

    /// Takes note of a step, after its command has been written. `latency` is the time from the frame's
    /// capture to the write, or to the end of the step if it had no command.
    pub fn observe(&mut self, frame: &Frame<'_>, step: &Step, latency: Duration) {
        self.clerk.count_frame();
        if let Some(feed) = &mut self.feed {
            feed.show(0, frame, Some(step));
            feed.time(latency);
        }
        if let Some(round) = step.round {
            self.end_round(round);
        }
        self.host.watch(frame.time, step.progress.phase, step.command.map(|command| command.pose));
        self.publish();
    }

    /// Keeps the live picture going while play is paused.
    pub fn observe_paused(&mut self, frame: &Frame<'_>) {
        self.clerk.count_frame();
        if let Some(feed) = &mut self.feed {
            feed.show(0, frame, None);
        }
    }

    /// Scores and logs a round that did not come from a step, such as that of `Pipeline::finish`.
    pub fn end_round(&mut self, round: Round) {
        self.clerk.record(self.host.end_round(round));
        self.publish();
    }

    /// A handle through which any thread says how the devices are doing.
    pub fn monitor(&self) -> Monitor {
        self.monitor.clone()
    }

    /// Whether `--web` was given.
    pub fn has_page(&self) -> bool {
        self.feed.is_some()
    }

    /// Whether a browser has the page open.
    pub fn has_viewers(&self) -> bool {
        self.feed.as_ref().is_some_and(Feed::has_viewers)
    }

    /// Writes out the log and closes the page. Dropping the booth does the same, without the error.
    pub fn close(mut self) -> anyhow::Result<()> {
        self.clerk.finish()
    }

    fn publish(&mut self) {
        if let Some(feed) = &mut self.feed {
            feed.publish(self.host.standing());
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::event::{Command, Winner};
    use crate::game::decision::{Phase, Progress};
    use crate::game::rules::{Mode, Pose, Seen};
    use crate::picture::GreyImage;
    use crate::time::Timestamp;
    use crate::vision::Sighting;

    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        booth: BoothArgs,
    }

    #[test]
    fn a_watched_fair_game_allocates_nothing_on_the_hot_thread() {
        let args = Flags::parse_from(["play", "--web", "0"]).booth;
        let mut booth = Booth::start(&args, None, Tuning { mode: Mode::Fair, ..Tuning::default() }).unwrap();
        booth.feed.as_ref().unwrap().viewers.store(1, Ordering::Relaxed);
        let picture = GreyImage::new(640, 480);
        let (human, robot) = (Seen::Rock, Seen::Paper);
        let round = Round { t_ms: 0.0, human, robot, result: Winner::Robot, lead_ms: None, commit_ms: None };
        let allocations = crate::allocations::count(|| {
            for index in 0..2000 {
                let step = Step {
                    command: (index % 20 == 5).then_some(Command {
                        t_ms: 0.0,
                        frame: index,
                        seen: human,
                        pose: Pose::Paper,
                    }),
                    round: (index % 20 == 10).then_some(round),
                    sighting: Sighting { seen: human, confidence: 1.0, hand: None },
                    progress: Progress { phase: Phase::Commit, ..Progress::default() },
                    searched: false,
                    times: Default::default(),
                };
                let time = Timestamp::from_micros(index * 8000);
                booth.observe(&Frame { picture: picture.view(), index, time }, &step, Duration::ZERO);
                while booth.next_order().is_some() {}
            }
        });
        assert_eq!(allocations, 0);
    }
}
