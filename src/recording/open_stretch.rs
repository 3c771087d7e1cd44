//! The stretch that is being written.
//!
//! The robot rests ten seconds after a round, so most stretches end long after their player has gone. Whether another
//! will come is not known until the stretch is closed, so that empty end is written like the rest, and then replaced by
//! blank frames. Their times bring a pipeline to rest on the same frame.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::PathBuf;

use super::format::Encoder;
use super::frames::{Coding, Planes};
use super::job::Job;
use roshambot_core::round::Plan;
use roshambot_host::private;

pub(super) struct OpenStretch {
    pub path: PathBuf,
    /// Of its whole records.
    pub bytes: u64,
    pub has_try: bool,
    file: File,
    plan: Option<Plan>,
    planes: Planes,
    /// The records of the last job.
    next: Encoder,
    /// Where the empty scene at the end starts, and its records with blank frames.
    empty_from: u64,
    blanks: Encoder,
}

impl OpenStretch {
    /// Fails if `path` exists.
    pub fn create(path: PathBuf) -> io::Result<Self> {
        Ok(Self {
            file: private::file_options().create_new(true).open(&path)?,
            path,
            bytes: 0,
            has_try: false,
            plan: None,
            planes: Planes::default(),
            next: Encoder::default(),
            empty_from: 0,
            blanks: Encoder::default(),
        })
    }

    /// Gives `false`, and writes nothing, if the stretch would grow beyond `most_bytes`. Only [`Self::close`] may
    /// follow that or an error.
    pub fn append(&mut self, job: &Job, coding: Coding, most_bytes: u64) -> io::Result<bool> {
        let frame = job.frame.as_ref();
        let restart = frame.and_then(|frame| frame.restart);
        let new_plan = frame.map(|frame| frame.plan).filter(|&plan| self.plan.replace(plan) != Some(plan));
        self.next.bytes.clear();
        restart.map_or(Ok(()), |tuning| self.next.start(tuning))?;
        self.next.job(new_plan, job, Some((&mut self.planes, coding)))?;
        let bytes = self.bytes + self.next.bytes.len() as u64;
        if bytes > most_bytes {
            return Ok(false);
        }
        // Nothing is buffered here, so what has been written survives a kill.
        self.file.write_all(&self.next.bytes)?;
        self.bytes = bytes;
        self.has_try |= job.has_try;
        if job.is_empty && restart.is_none() {
            self.blanks.job(new_plan, job, None)?;
        } else {
            self.empty_from = bytes;
            self.blanks.bytes.clear();
        }
        Ok(true)
    }

    /// Cuts off a torn record, blanks the empty scene at the end, and gives the size that is left.
    pub fn close(mut self) -> u64 {
        // A failure does not matter: a stretch replays well wherever it ends.
        let _ = self.file.set_len(self.empty_from).and_then(|()| {
            self.file.seek(SeekFrom::End(0))?;
            self.file.write_all(&self.blanks.bytes)
        });
        self.empty_from + self.blanks.bytes.len() as u64
    }
}
