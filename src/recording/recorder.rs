//! The deciding thread's end of a recording. It never waits for the disk.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use anyhow::Context;
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};

use super::format::FIRST_PLAN;
use super::writer::{Job, Keep, Writer};
use crate::game::decision::{Phase, Plan};
use crate::picture::{Frame, GreyImage};
use crate::pipeline::{Step, Tuning};
use crate::time::Timestamp;

/// Frames waiting for the disk: two seconds of 640x480 at 100 fps.
const BACKLOG_BYTES: usize = 64 << 20;
const BACKLOG_FRAMES: usize = 2048;

/// With no round and no hand for this long, nobody is about to throw, and a reset costs nothing.
const EMPTY_FOR: Duration = Duration::from_secs(3);
/// The same where a hand rests in view.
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

/// What the caller must do before the next frame.
#[must_use]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Next {
    Continue,
    /// Reset the pipeline, and call `Recorder::restart`.
    Restart,
}

pub(crate) struct Recorder {
    jobs: Option<Sender<Job>>,
    spares: Receiver<GreyImage>,
    notices: Receiver<String>,
    /// How many pictures have been allocated.
    pictures: usize,
    /// Set until the first frame of a stretch has been queued.
    restart: Option<Tuning>,
    plan: Plan,
    /// A frame of this stretch was lost, so the rest of it could not be replayed.
    broken: bool,
    fell_behind: bool,
    /// When a hand was last in view, and when the game was last under way.
    quiet_since: Option<(Timestamp, Timestamp)>,
}

impl Recorder {
    /// Starts to record the rounds of a pipeline that has had no frame yet. `None` without `--record`.
    pub fn start(args: &RecordArgs, tuning: Tuning) -> anyhow::Result<Option<Self>> {
        args.record.as_ref().map(|folder| Self::open(folder, args.cap, tuning, Keep::Eventful)).transpose()
    }

    /// Adds to the stretches that `folder` holds.
    pub fn open(folder: &Path, cap: SizeCap, tuning: Tuning, keep: Keep) -> anyhow::Result<Self> {
        let (jobs, queue) = bounded(BACKLOG_FRAMES);
        let (returns, spares) = bounded(BACKLOG_FRAMES);
        let (announce, notices) = bounded(16);
        let writer = Writer::new(folder, u64::from(cap.record_max_mb) * 1_000_000, keep, announce)
            .with_context(|| format!("cannot record in {}; choose another folder", folder.display()))?;
        let thread = thread::Builder::new().name("recorder".into());
        thread.spawn(move || writer.run(&queue, &returns)).context("cannot start the recorder's thread")?;
        Ok(Self::with_channels(jobs, spares, notices, tuning))
    }

    pub(super) fn with_channels(
        jobs: Sender<Job>,
        spares: Receiver<GreyImage>,
        notices: Receiver<String>,
        tuning: Tuning,
    ) -> Self {
        Self {
            jobs: Some(jobs),
            spares,
            notices,
            pictures: 0,
            restart: Some(tuning),
            plan: FIRST_PLAN,
            broken: false,
            fell_behind: false,
            quiet_since: None,
        }
    }

    /// Call it after every reset or retuning of the pipeline.
    pub fn restart(&mut self, tuning: Tuning) {
        (self.restart, self.broken, self.quiet_since) = (Some(tuning), false, None);
    }

    /// Call it whenever the pipeline's plan is set.
    pub fn set_plan(&mut self, plan: Plan) {
        self.plan = plan;
    }

    /// Copies a frame that the pipeline has used. It allocates only when the backlog reaches a new height.
    pub fn record(&mut self, frame: Frame<'_>, step: &Step) -> Next {
        if !self.broken && self.queue(frame, step).is_none() {
            (self.broken, self.fell_behind) = (true, true);
        }
        let (hand_seen, playing) = self.quiet_since.get_or_insert((frame.time, frame.time));
        if step.progress.phase != Phase::Idle || step.command.is_some() || step.round.is_some() {
            *playing = frame.time;
        }
        if step.sighting.hand.is_some() {
            *hand_seen = frame.time;
        }
        let idle_for = frame.time - *playing;
        let empty_for = idle_for.min(frame.time - *hand_seen);
        // Until a broken stretch is ended, nothing at all is recorded.
        let patience = if self.broken { Duration::from_millis(250) } else { IDLE_FOR };
        if empty_for >= EMPTY_FOR || idle_for >= patience { Next::Restart } else { Next::Continue }
    }

    fn queue(&mut self, frame: Frame<'_>, step: &Step) -> Option<()> {
        let (width, height) = (frame.picture.width(), frame.picture.height());
        let mut picture = self.spares.try_recv().ok().or_else(|| {
            let allowed = (BACKLOG_BYTES / (width * height)).clamp(2, BACKLOG_FRAMES);
            (self.pictures < allowed).then(|| {
                self.pictures += 1;
                GreyImage::new(width, height)
            })
        })?;
        picture.copy_from(frame.picture);
        let job = Job {
            restart: self.restart.take(),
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
        behind.or_else(|| self.notices.try_recv().ok())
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
