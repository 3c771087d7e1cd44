//! The deciding thread's end of a recording. It never waits for the disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::Context;
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};

use super::format::FIRST_PLAN;
use super::writer::{Job, Keep, Writer};
use roshambot_core::colour::ColourImage;
use roshambot_core::frame::Frame;
use roshambot_core::picture::GreyImage;
use roshambot_core::pipeline::Step;
use roshambot_core::round::{Phase, Plan};
use roshambot_core::rules::Pose;
use roshambot_core::time::Timestamp;
use roshambot_core::tuning::Tuning;

/// Frames waiting for the disk: a second of 640x480 YUYV at 100 fps.
const BACKLOG_BYTES: usize = 64 << 20;
const BACKLOG_FRAMES: usize = 2048;

/// With the robot at rest and no hand for this long, nobody is about to throw, and a reset costs nothing.
const EMPTY_FOR: Duration = Duration::from_secs(3);
/// A hand that rests in view may throw at any moment, so after this long its stretch ends with no reset.
const IDLE_FOR: Duration = Duration::from_secs(20);

/// How long the end of a run waits for a disk that has hung.
const FINISHING: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct RecordArgs {
    /// Keep each round's frames and events in this folder, for `roshambot replay`
    #[arg(long, value_name = "DIR")]
    pub record: Option<PathBuf>,
    #[command(flatten)]
    pub cap: SizeCap,
}

#[derive(Clone, Copy, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct SizeCap {
    /// Stop recording when the folder's recordings take this many megabytes
    #[arg(long, value_name = "MB", default_value_t = 4000, value_parser = clap::value_parser!(u32).range(1..))]
    pub record_max_mb: u32,
}

/// What the caller must do before the next frame. It follows from the steps alone, never from the disk.
#[must_use]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Next {
    Continue,
    /// Reset the pipeline, and call `Recorder::restart`.
    Restart,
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
    /// When a hand was last in view, and when the game was last under way.
    quiet_since: Option<(Timestamp, Timestamp)>,
}

impl Recorder {
    /// Starts to record the rounds of a pipeline that has had no frame yet. Without `--record` it keeps
    /// nothing but asks for the same resets, so that the flag changes no command.
    pub fn start(args: &RecordArgs, tuning: Tuning) -> anyhow::Result<Self> {
        match &args.record {
            Some(folder) => Self::open(folder, args.cap, tuning, Keep::Eventful),
            None => Ok(Self::with_channels(None, bounded(0).1, bounded(0).1, tuning)),
        }
    }

    /// Adds to the stretches that `folder` holds.
    pub fn open(folder: &Path, cap: SizeCap, tuning: Tuning, keep: Keep) -> anyhow::Result<Self> {
        let (jobs, queue) = bounded(BACKLOG_FRAMES);
        let (returns, spares) = bounded(BACKLOG_FRAMES);
        let (announce, notices) = bounded(16);
        let writer = Writer::new(folder, u64::from(cap.record_max_mb) * 1_000_000, keep, announce)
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
            quiet_since: None,
        }
    }

    /// Call it after every reset or retuning of the pipeline.
    pub fn restart(&mut self, tuning: Tuning) {
        self.tuning = tuning;
        self.pose = Pose::Rest;
        self.quiet_since = None;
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
        if self.jobs.is_some() && !self.broken && self.queue(frame, step).is_none() {
            self.broken = true;
            self.fell_behind = true;
        }
        let (hand_seen, playing) = self.quiet_since.get_or_insert((frame.time, frame.time));
        let is_idle = step.progress.phase == Phase::Idle && step.round.is_none();
        self.pose = step.command.map_or(self.pose, |command| command.pose);
        if !is_idle || step.command.is_some() {
            *playing = frame.time;
        }
        if step.classification.hand.is_some() {
            *hand_seen = frame.time;
        }
        if is_idle && self.pose == Pose::Rest && frame.time - *hand_seen >= EMPTY_FOR {
            return Next::Restart;
        }
        // Until a broken stretch is ended, nothing at all is recorded.
        let patience = if self.broken { Duration::from_millis(250) } else { IDLE_FOR };
        if frame.time - *playing >= patience {
            *playing = frame.time;
            self.starts_stretch = true;
            self.broken = false;
        }
        Next::Continue
    }

    fn queue(&mut self, frame: Frame<'_>, step: &Step) -> Option<()> {
        let width = frame.picture.width();
        let height = frame.picture.height();
        let mut picture = self.spares.try_recv().ok().or_else(|| {
            let chroma_bytes = frame.picture.chroma().map_or(0, |[cb, _]| 2 * cb.width() * cb.height());
            let allowed = (BACKLOG_BYTES / (width * height + chroma_bytes)).clamp(2, BACKLOG_FRAMES);
            (self.pictures < allowed).then(|| {
                self.pictures += 1;
                GreyImage::new(width, height).into()
            })
        })?;
        picture.copy_from(frame.picture);
        let job = Job {
            restart: std::mem::take(&mut self.starts_stretch).then_some(self.tuning),
            plan: self.plan,
            index: frame.index,
            time: frame.time,
            picture,
            round: step.round,
            command: step.command,
        };
        self.jobs.as_ref()?.try_send(job).ok()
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

    /// The notice, if it is of a write that failed or that the cap forbade.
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
