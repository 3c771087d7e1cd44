//! The recorder's thread: it packs frames and appends them to stretches, under the size cap.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crossbeam_channel::{Receiver, Sender};

use super::format::Encoder;
use super::stretches::{stretch_name, stretches_in};
use roshambot_core::colour::ColourImage;
use roshambot_core::event::{Command, Event, Round};
use roshambot_core::round::Plan;
use roshambot_core::time::Timestamp;
use roshambot_core::tuning::Tuning;

/// With more frames than this waiting, they are written unpacked to catch up.
const PACK_BELOW: usize = 8;

/// A frame, with what came before and after its step.
pub(super) struct Job {
    /// Begins a new stretch.
    pub restart: Option<Tuning>,
    pub plan: Plan,
    pub index: u64,
    pub time: Timestamp,
    pub picture: ColourImage,
    pub round: Option<Round>,
    pub command: Option<Command>,
}

/// Which stretches stay on the disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keep {
    /// Those with a command or a round in them.
    Eventful,
    All,
}

struct Stretch {
    file: File,
    path: PathBuf,
    bytes: u64,
    plan: Option<Plan>,
    eventful: bool,
}

pub(super) struct Writer {
    folder: PathBuf,
    next_number: u64,
    cap_bytes: u64,
    keep: Keep,
    /// The size of the stretches that are closed.
    kept_bytes: u64,
    /// `None` from a failure until the next restart.
    stretch: Option<Stretch>,
    encoder: Encoder,
    notices: Sender<String>,
    last_cause: String,
    /// The index of the frame that ended the last round on the disk.
    pub last_round: Arc<AtomicU64>,
}

impl Writer {
    pub fn new(folder: &Path, cap_bytes: u64, keep: Keep, notices: Sender<String>) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        // A folder that cannot be written is better found now than after the first round.
        tempfile::tempfile_in(folder)?;
        let earlier = stretches_in(folder)?;
        Ok(Self {
            folder: folder.to_owned(),
            next_number: earlier.last().map_or(1, |(number, _)| number + 1),
            cap_bytes,
            keep,
            kept_bytes: earlier
                .iter()
                .filter_map(|(_, path)| path.metadata().ok())
                .map(|file| file.len())
                .sum(),
            stretch: None,
            encoder: Encoder::default(),
            notices,
            last_cause: String::new(),
            last_round: Arc::default(),
        })
    }

    pub fn run(mut self, jobs: &Receiver<Job>, returns: &Sender<ColourImage>) {
        for job in jobs {
            if let Err(error) = self.write(&job, jobs.len() < PACK_BELOW) {
                let path = self.folder.join(stretch_name(self.next_number));
                self.close();
                self.announce(&path, error.to_string());
            }
            let _ = returns.try_send(job.picture);
        }
        self.close();
    }

    fn write(&mut self, job: &Job, pack: bool) -> io::Result<()> {
        self.encoder.bytes.clear();
        if let Some(tuning) = job.restart {
            self.close();
            self.stretch = Some(self.create()?);
            self.encoder.start(tuning)?;
        }
        let Some(stretch) = &mut self.stretch else { return Ok(()) };
        if stretch.plan.replace(job.plan) != Some(job.plan) {
            self.encoder.plan(job.plan)?;
        }
        self.encoder.frame(job.index, job.time, &job.picture, pack)?;
        let events = [job.round.map(Event::Round), job.command.map(Event::Command)];
        events.into_iter().flatten().try_for_each(|event| self.encoder.event(event))?;
        let size = self.encoder.bytes.len() as u64;
        if self.kept_bytes + stretch.bytes + size > self.cap_bytes {
            let cap = self.cap_bytes / 1_000_000;
            return Err(io::Error::other(format!(
                "it has reached its cap of {cap} MB; raise --record-max-mb"
            )));
        }
        // Nothing is buffered here, so what has been written survives a kill.
        stretch.file.write_all(&self.encoder.bytes)?;
        stretch.bytes += size;
        stretch.eventful |= events.iter().any(Option::is_some);
        if job.round.is_some() {
            self.last_cause.clear();
            self.last_round.store(job.index, Ordering::Relaxed);
        }
        Ok(())
    }

    fn create(&mut self) -> io::Result<Stretch> {
        loop {
            let path = self.folder.join(stretch_name(self.next_number));
            match File::create_new(&path) {
                Ok(file) => return Ok(Stretch { file, path, bytes: 0, plan: None, eventful: false }),
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => self.next_number += 1,
                Err(error) => return Err(error),
            }
        }
    }

    fn close(&mut self) {
        let Some(Stretch { file, path, bytes, eventful, .. }) = self.stretch.take() else { return };
        // Neither failure matters: a torn end and an idle stretch both replay well.
        if eventful || self.keep == Keep::All {
            let _ = file.set_len(bytes);
            self.kept_bytes += bytes;
            self.next_number += 1;
        } else {
            drop(file);
            let _ = fs::remove_file(path);
        }
    }

    fn announce(&mut self, path: &Path, cause: String) {
        if cause != self.last_cause {
            let _ = self
                .notices
                .try_send(format!("cannot write {}, so recording is paused: {cause}", path.display()));
            self.last_cause = cause;
        }
    }
}
