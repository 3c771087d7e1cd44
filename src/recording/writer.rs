//! The recorder's thread: it appends frames to stretches, and keeps the folder within its limits.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

use super::frames::Coding;
use super::job::{Job, longest_backlog};
use super::limits::Limits;
use super::open_stretch::OpenStretch;
use super::stretches::{has_expired, stretch_name, stretches_in};
use roshambot_core::colour::ColourImage;
use roshambot_core::event::Event;
use roshambot_host::private;

/// How often the folder is looked through, unless its stretches expire sooner than that.
const SWEEP_EVERY: Duration = Duration::from_secs(10);

/// What stays on the disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keep {
    /// The stretches in which someone tried to play, less the pixels of the empty scene at their end.
    Tries,
    All,
}

pub(super) struct Writer {
    folder: PathBuf,
    next_number: u64,
    limits: Limits,
    keep: Keep,
    /// The size of the stretches that are closed.
    kept_bytes: u64,
    /// `None` from a failure until the next restart.
    stretch: Option<OpenStretch>,
    notices: Sender<String>,
    /// The causes that have been told since the last round on the disk.
    told: BTreeSet<String>,
    /// The index of the frame that ended that round.
    pub last_round: Arc<AtomicU64>,
}

impl Writer {
    pub fn new(folder: &Path, limits: Limits, keep: Keep, notices: Sender<String>) -> io::Result<Self> {
        private::create_folder(folder)?;
        // A folder that cannot be written is better found now than after the first round.
        tempfile::tempfile_in(folder)?;
        Ok(Self {
            folder: folder.to_owned(),
            next_number: stretches_in(folder)?.last().map_or(1, |(number, _)| number + 1),
            limits,
            keep,
            kept_bytes: 0,
            stretch: None,
            notices,
            told: BTreeSet::new(),
            last_round: Arc::default(),
        })
    }

    pub fn run(mut self, jobs: &Receiver<Job>, returns: &Sender<ColourImage>) {
        let interval = self.limits.record_max_age.map_or(SWEEP_EVERY, |age| age.min(SWEEP_EVERY));
        let mut next_sweep = Instant::now();
        loop {
            if next_sweep <= Instant::now() {
                self.sweep();
                next_sweep = Instant::now() + interval;
            }
            let mut job = match jobs.recv_deadline(next_sweep) {
                Ok(job) => job,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return self.close(),
            };
            job.is_empty &= self.keep == Keep::Tries;
            if let Err(error) = self.write(&job, jobs.len()) {
                let path = self.folder.join(stretch_name(self.next_number));
                self.close();
                self.announce(format!("cannot write {}, so recording is paused", path.display()), &error);
            }
            if let Some(frame) = job.frame {
                let _ = returns.try_send(frame.picture);
            }
        }
    }

    fn write(&mut self, job: &Job, backlog: usize) -> io::Result<()> {
        let frame = job.frame.as_ref();
        if frame.is_some_and(|frame| frame.restart.is_some()) {
            self.close();
            self.stretch = Some(self.create()?);
        }
        let Some(stretch) = &mut self.stretch else { return Ok(()) };
        let must_catch_up = frame.is_some_and(|frame| 2 * backlog >= longest_backlog(frame.picture.view()));
        let coding = if must_catch_up { Coding::Raw } else { Coding::Predicted };
        let cap = self.limits.megabytes();
        if !stretch.append(job, coding, (cap * 1_000_000).saturating_sub(self.kept_bytes))? {
            return Err(io::Error::other(format!(
                "it has reached its cap of {cap} MB; raise --record-max-mb"
            )));
        }
        if let Some(frame) = frame.filter(|_| job.events.iter().any(|event| matches!(event, Event::Round(_))))
        {
            self.told.clear();
            self.last_round.store(frame.index, Ordering::Relaxed);
        }
        Ok(())
    }

    fn create(&mut self) -> io::Result<OpenStretch> {
        loop {
            match OpenStretch::create(self.folder.join(stretch_name(self.next_number))) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => self.next_number += 1,
                created => return created,
            }
        }
    }

    fn close(&mut self) {
        let Some(stretch) = self.stretch.take() else { return };
        if stretch.has_try || self.keep == Keep::All {
            self.kept_bytes += stretch.close();
            self.next_number += 1;
        } else {
            let path = stretch.path.clone();
            drop(stretch);
            self.delete(&path);
        }
    }

    /// Deletes the stretches that are too old, and measures those that are left, whoever deleted the others.
    fn sweep(&mut self) {
        let Ok(stretches) = stretches_in(&self.folder) else { return };
        self.kept_bytes = 0;
        for (_, path) in stretches {
            if self.limits.record_max_age.is_some_and(|age| has_expired(&path, age)) {
                // The open one grows old while play is paused or the camera is away.
                self.stretch.take_if(|open| open.path == path);
                self.delete(&path);
            }
            if self.stretch.as_ref().is_none_or(|open| open.path != path) {
                self.kept_bytes += path.metadata().map_or(0, |file| file.len());
            }
        }
    }

    fn delete(&mut self, path: &Path) {
        if let Some(error) =
            fs::remove_file(path).err().filter(|error| error.kind() != io::ErrorKind::NotFound)
        {
            self.announce(format!("cannot delete {}, so delete it yourself", path.display()), &error);
        }
    }

    fn announce(&mut self, trouble: String, cause: &io::Error) {
        if self.told.insert(cause.to_string()) {
            let _ = self.notices.try_send(format!("{trouble}: {cause}"));
        }
    }
}
