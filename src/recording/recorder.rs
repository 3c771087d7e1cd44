//! The deciding thread's end of a recording. It never waits for the disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::{Context, ensure};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};

use super::format::FIRST_PLAN;
use super::job::{BACKLOG_FRAMES, Job, QueuedFrame, longest_backlog};
use super::limits::Limits;
use super::writer::{Keep, Writer};
use crate::settings::Settings;
use crate::usage_error::UsageError;
use roshambot_core::colour::ColourImage;
use roshambot_core::event::Command;
use roshambot_core::frame::Frame;
use roshambot_core::picture::GreyImage;
use roshambot_core::pipeline::Step;
use roshambot_core::round::{Phase, Plan};
use roshambot_core::rules::{Mode, Pose};
use roshambot_core::time::Timestamp;
use roshambot_core::tuning::Tuning;

/// With the robot at rest and no hand for this long, nobody is about to throw, and a reset costs nothing.
const EMPTY_FOR: Duration = Duration::from_secs(3);
/// A hand that rests in view may throw at any moment, so after this long its stretch ends with no reset.
const IDLE_FOR: Duration = Duration::from_secs(20);
/// A hand that is hard to see starts no wind-up, so the cut waits until it has gone. It may be a picture on the wall,
/// so not for longer than this.
const HARD_TO_SEE_FOR: Duration = Duration::from_secs(60);
/// A hand that is lost for less may still be there, and so may its track.
const GONE_AFTER: Duration = Duration::from_secs(1);

/// How long the end of a run waits for a disk that has hung.
const FINISHING: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct RecordArgs {
    /// Keep the frames and events of each try at a throw in this folder, for `roshambot replay`
    #[arg(long, value_name = "DIR")]
    pub record: Option<PathBuf>,
    #[command(flatten)]
    pub limits: Limits,
}

/// What the caller must do before the next frame. It follows from the steps alone, never from the disk.
#[must_use]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Next {
    Continue,
    /// Reset the pipeline, and call `Recorder::restart`.
    Restart,
}

/// When each of these last held.
#[derive(Clone, Copy)]
struct LastSeen {
    /// A hand was in view, however poorly.
    hand: Timestamp,
    /// It was only glimpsed, or was being given advice.
    poor_hand: Option<Timestamp>,
    /// The game was under way, or a stretch was cut.
    play: Timestamp,
    /// The pixels could have made a difference to an event. They cannot once the player has gone, whoever passes by,
    /// unless that changes how the robot comes to rest.
    mattered: Timestamp,
}

impl LastSeen {
    fn follow(&mut self, now: Timestamp, step: &Step, mode: Mode) {
        let was_told = step.missed.is_some() || step.advice.is_some();
        let is_poor = was_told || step.glimpsed || step.progress.advice.is_some();
        let has_hand = is_poor || step.classification.hand.is_some();
        let is_playing = was_told || !is_idle(step);
        if is_poor {
            self.poor_hand = Some(now);
        }
        if has_hand {
            self.hand = now;
        }
        if is_playing || step.command.is_some() {
            self.play = now;
        }
        // In `react` mode any hand puts off the rest, and in every mode the command says what is in view.
        let is_player = has_hand && (mode == Mode::React || now - self.mattered < GONE_AFTER);
        let has_seen = |command: Command| command.pose != Pose::Rest || now - self.hand < GONE_AFTER;
        if is_player || is_playing || step.command.is_some_and(has_seen) {
            self.mattered = now;
        }
    }
}

fn is_idle(step: &Step) -> bool {
    step.progress.phase == Phase::Idle && step.round.is_none()
}

pub(crate) struct Recorder {
    /// `None` if nothing is kept.
    jobs: Option<Sender<Job>>,
    spares: Receiver<ColourImage>,
    notices: Receiver<String>,
    /// How many pictures have been allocated.
    pictures: usize,
    tuning: Tuning,
    /// Set until the first frame of a stretch has been queued.
    starts_stretch: bool,
    /// Of the last command since the last reset.
    pose: Pose,
    plan: Plan,
    /// A frame of this stretch was lost, so the rest of it could not be replayed.
    broken: bool,
    fell_behind: bool,
    /// Frame indexes: the newest, the newest when trouble was last told, and the end of the last round on the disk.
    newest: u64,
    troubled_at: Option<u64>,
    last_round: Arc<AtomicU64>,
    /// `None` until the first frame after a reset.
    last: Option<LastSeen>,
}

impl Recorder {
    /// Starts to record the tries of a pipeline that has had no frame yet. Without `--record` it keeps
    /// nothing but asks for the same resets, so that the flag changes no command.
    pub fn start(args: &RecordArgs, settings: &Settings) -> anyhow::Result<Self> {
        ensure!(
            args.record.is_some() || args.limits.record_max_age.is_none(),
            UsageError("--record-max-days deletes nothing without --record DIR; give both".into())
        );
        let tuning = settings.tuning;
        match &args.record {
            Some(folder) => Self::open(folder, args.limits.over(settings), tuning, Keep::Tries),
            None => Ok(Self::with_channels(None, bounded(0).1, bounded(0).1, tuning)),
        }
    }

    /// Adds to the stretches that `folder` holds.
    pub fn open(folder: &Path, limits: Limits, tuning: Tuning, keep: Keep) -> anyhow::Result<Self> {
        let (jobs, queue) = bounded(BACKLOG_FRAMES);
        let (returns, spares) = bounded(BACKLOG_FRAMES);
        let (announce, notices) = bounded(16);
        let writer = Writer::new(folder, limits, keep, announce)
            .with_context(|| format!("cannot record in {}; choose another folder", folder.display()))?;
        let last_round = Arc::clone(&writer.last_round);
        let thread = thread::Builder::new().name("recorder".into());
        thread.spawn(move || writer.run(&queue, &returns)).context("cannot start the recorder's thread")?;
        Ok(Self { last_round, ..Self::with_channels(Some(jobs), spares, notices, tuning) })
    }

    pub(super) fn with_channels(
        jobs: Option<Sender<Job>>,
        spares: Receiver<ColourImage>,
        notices: Receiver<String>,
        tuning: Tuning,
    ) -> Self {
        Self {
            jobs,
            spares,
            notices,
            pictures: 0,
            tuning,
            starts_stretch: true,
            pose: Pose::Rest,
            plan: FIRST_PLAN,
            broken: false,
            fell_behind: false,
            newest: 0,
            troubled_at: None,
            last_round: Arc::default(),
            last: None,
        }
    }

    /// Call it after every reset or retuning of the pipeline.
    pub fn restart(&mut self, tuning: Tuning) {
        self.tuning = tuning;
        self.pose = Pose::Rest;
        self.last = None;
        self.starts_stretch = true;
        self.broken = false;
    }

    /// Call it whenever the pipeline's plan is set.
    pub fn set_plan(&mut self, plan: Plan) {
        self.plan = plan;
    }

    /// Copies a frame that the pipeline has used. It allocates only when the backlog reaches a new height.
    pub fn record(&mut self, frame: Frame<'_>, step: &Step) -> Next {
        self.newest = frame.index;
        let now = frame.time;
        let mut last = self.last.unwrap_or(LastSeen { hand: now, poor_hand: None, play: now, mattered: now });
        last.follow(now, step, self.tuning.mode);
        if self.jobs.is_some()
            && !self.broken
            && self.queue(frame, step, now - last.mattered >= GONE_AFTER).is_none()
        {
            self.broken = true;
            self.fell_behind = true;
        }
        self.pose = step.command.map_or(self.pose, |command| command.pose);
        if now - last.play >= self.patience(now, last) {
            last.play = now;
            self.starts_stretch = true;
            self.broken = false;
        }
        self.last = Some(last);
        let is_over = is_idle(step) && self.pose == Pose::Rest && now - last.hand >= EMPTY_FOR;
        if is_over { Next::Restart } else { Next::Continue }
    }

    /// How long a stretch goes on with no play.
    fn patience(&self, now: Timestamp, last: LastSeen) -> Duration {
        if self.broken {
            // Until it is ended, nothing at all is recorded.
            Duration::from_millis(250)
        } else if last.poor_hand.is_some_and(|time| now - time < EMPTY_FOR) {
            HARD_TO_SEE_FOR
        } else {
            IDLE_FOR
        }
    }

    /// Adds the step that `Pipeline::finish` gave.
    pub fn record_end(&mut self, step: &Step) {
        let job = Job::new(None, step, false);
        if let Some(jobs) = self.jobs.as_ref().filter(|_| job.has_try && !self.broken) {
            self.fell_behind |= jobs.try_send(job).is_err();
        }
    }

    fn queue(&mut self, frame: Frame<'_>, step: &Step, is_empty: bool) -> Option<()> {
        let mut picture = self.spares.try_recv().ok().or_else(|| {
            (self.pictures < longest_backlog(frame.picture)).then(|| {
                self.pictures += 1;
                GreyImage::new(frame.picture.width(), frame.picture.height()).into()
            })
        })?;
        picture.copy_from(frame.picture);
        let restart = std::mem::take(&mut self.starts_stretch).then_some(self.tuning);
        let frame = QueuedFrame { restart, plan: self.plan, index: frame.index, time: frame.time, picture };
        self.jobs.as_ref()?.try_send(Job::new(Some(frame), step, is_empty)).ok()
    }

    /// Something to tell the operator, such as a full disk. Play goes on.
    pub fn notice(&mut self) -> Option<String> {
        let behind = std::mem::take(&mut self.fell_behind).then(|| {
            "the disk is too slow, so the recording has a gap; use a faster disk or a smaller --camera-size".into()
        });
        behind.or_else(|| self.failure()).inspect(|_| self.troubled_at = Some(self.newest))
    }

    /// True once after a notice, when a later round has reached the disk. A few idle frames prove nothing, as they
    /// may fit where a round does not.
    pub fn has_recovered(&mut self) -> bool {
        self.troubled_at.take_if(|index| self.last_round.load(Ordering::Relaxed) > *index).is_some()
    }

    /// The notice, if it is of a write or a deletion that failed, or of the cap.
    pub fn failure(&mut self) -> Option<String> {
        self.notices.try_recv().ok()
    }

    /// Waits until the backlog is written. Returns the notices that are left.
    pub fn finish(mut self) -> Vec<String> {
        self.jobs = None;
        let mut notices: Vec<String> = self.notice().into_iter().collect();
        loop {
            match self.notices.recv_timeout(FINISHING) {
                Ok(notice) => notices.push(notice),
                Err(RecvTimeoutError::Disconnected) => return notices,
                Err(RecvTimeoutError::Timeout) => {
                    notices.push("the disk does not answer; the last round may not be recorded".into());
                    return notices;
                }
            }
        }
    }
}
