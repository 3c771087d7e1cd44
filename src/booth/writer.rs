//! The thread that writes: rounds and misses to the log, the operator's choices to the state file, a stop that the disk
//! refused, and faults and a heartbeat to standard error.

use std::collections::VecDeque;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::Context;
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

use super::health::{Health, Level, Monitor, Part};
use super::log::{Entry, RoundLog};
use super::state_file;
use super::stop_file::StopFile;
use super::today::Today;
use crate::console::say;
use roshambot_booth::{Kept, Played};

/// How soon a fault is printed, and a refused write is tried again.
const TICK: Duration = Duration::from_millis(200);
/// Most of an hour of play, should the disk hang.
const QUEUE: usize = 1024;

#[derive(Clone, Copy)]
enum Record {
    Round(Played, jiff::Timestamp),
    State(Kept),
}

/// The deciding thread's end.
pub(super) struct Writer {
    running: Option<(Sender<Record>, JoinHandle<anyhow::Result<()>>)>,
    /// Records that found the queue full. It stays empty, and so unallocated, while the disk answers.
    overflow: VecDeque<Record>,
    frames: Arc<AtomicU64>,
}

impl Writer {
    /// `state_file` comes with what it holds. Live play, which alone has a `heartbeat`, goes on without a log
    /// that cannot be written; anything else fails at once.
    pub fn start(
        mut log: Option<RoundLog>,
        state_file: Option<(PathBuf, Kept)>,
        stop_file: Option<StopFile>,
        heartbeat: Option<Duration>,
        monitor: Monitor,
        today: Today,
    ) -> anyhow::Result<Self> {
        if let Some(log) = log.as_mut().filter(|_| heartbeat.is_none()) {
            log.flush().with_context(|| format!("cannot write the round log {}", log.path().display()))?;
        }
        let frames = Arc::new(AtomicU64::new(0));
        let worker = Worker {
            log,
            state_file,
            stop_file,
            monitor,
            today,
            heartbeat,
            frames: Arc::clone(&frames),
            frames_at_beat: 0,
            rounds: 0,
        };
        let (sender, receiver) = crossbeam_channel::bounded(QUEUE);
        let thread = thread::Builder::new().name("writer".into()).spawn(move || worker.run(&receiver))?;
        Ok(Self { running: Some((sender, thread)), overflow: VecDeque::new(), frames })
    }

    pub fn count_frame(&mut self) {
        self.frames.fetch_add(1, Ordering::Relaxed);
        while self.overflow.front().is_some_and(|&record| self.offer(record)) {
            self.overflow.pop_front();
        }
    }

    pub fn log(&mut self, played: Played) {
        self.queue(Record::Round(played, jiff::Timestamp::now()));
    }

    pub fn keep(&mut self, kept: Kept) {
        self.queue(Record::State(kept));
    }

    fn queue(&mut self, record: Record) {
        if !self.overflow.is_empty() || !self.offer(record) {
            self.overflow.push_back(record);
        }
    }

    /// Waits until every round is written.
    pub fn finish(&mut self) -> anyhow::Result<()> {
        let Some((sender, thread)) = self.running.take() else { return Ok(()) };
        let _ = self.overflow.drain(..).try_for_each(|record| sender.send(record).map_err(drop));
        drop(sender);
        thread.join().unwrap_or_else(|_| Err(anyhow::anyhow!("the round log's thread failed")))
    }

    fn offer(&self, record: Record) -> bool {
        self.running.as_ref().is_some_and(|(sender, _)| sender.try_send(record).is_ok())
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        let _ = self.finish();
    }
}

struct Worker {
    log: Option<RoundLog>,
    state_file: Option<(PathBuf, Kept)>,
    stop_file: Option<StopFile>,
    monitor: Monitor,
    today: Today,
    /// Set in live play.
    heartbeat: Option<Duration>,
    frames: Arc<AtomicU64>,
    frames_at_beat: u64,
    rounds: u64,
}

impl Worker {
    fn run(mut self, records: &Receiver<Record>) -> anyhow::Result<()> {
        let started = Instant::now();
        let mut last_beat = Instant::now();
        let mut written = self.write();
        let mut unsaved = None;
        loop {
            let first = records.recv_timeout(TICK);
            for record in first.into_iter().chain(records.try_iter().take(QUEUE)) {
                match record {
                    Record::State(kept) => unsaved = Some(kept),
                    Record::Round(played, time) => {
                        let entry = Entry::new(&played, time);
                        self.rounds += u64::from(played.missed.is_none());
                        self.today.add(&entry, time);
                        self.log.iter_mut().for_each(|log| log.push(&entry));
                        written = false;
                    }
                }
            }
            self.stop_file.iter().for_each(|file| file.catch_up(self.frames.load(Ordering::Relaxed) > 0));
            unsaved.take_if(|kept| self.save(*kept));
            written = written || self.write();
            self.monitor.take_news().iter().for_each(say);
            if matches!(first, Err(RecvTimeoutError::Disconnected)) {
                return self.give_up_unwritten();
            }
            if self.heartbeat.is_some_and(|period| last_beat.elapsed() >= period) {
                say(self.heartbeat_line(started.elapsed(), last_beat.elapsed()));
                last_beat = Instant::now();
            }
        }
    }

    /// Whether the state file is up to date. It is not made until there is something to keep.
    fn save(&mut self, kept: Kept) -> bool {
        let Some((path, held)) = &mut self.state_file else { return true };
        let health = match if *held == kept { Ok(()) } else { state_file::save(kept, path) } {
            Ok(()) => {
                *held = kept;
                Health::good(format!("the operator's choices are kept in {}", path.display()))
            }
            Err(error) => Health::fault(format!(
                "cannot write {}: {error}. A restart would forget the operator's choices; free \
                 some space, or check the folder's permissions",
                path.display()
            )),
        };
        self.monitor.report(Part::StateFile, health);
        *held == kept
    }

    /// Whether the log is up to date.
    fn write(&mut self) -> bool {
        let Some(log) = &mut self.log else { return true };
        let result = log.flush();
        let path = log.path().display();
        let health = match &result {
            Ok(()) if log.lost == 0 => Health::good(format!("rounds go to {path}")),
            Ok(()) => Health::good(format!(
                "rounds go to {path}; {} were lost while it could not be written",
                log.lost
            )),
            Err(error) => Health::fault(format!(
                "cannot write {path}: {error}. Play goes on and rounds wait in memory; free some space, or \
                 check the folder's permissions"
            )),
        };
        self.monitor.report(Part::Log, health);
        result.is_ok()
    }

    /// Prints the rounds that the disk never took, so that they can still be pasted into the log.
    fn give_up_unwritten(&self) -> anyhow::Result<()> {
        let Some(log) = self.log.as_ref().filter(|log| !log.waiting().is_empty()) else { return Ok(()) };
        let _ = log.waiting().iter().try_for_each(|line| std::io::stderr().write_all(line.as_bytes()));
        let message = format!("the rounds above could not be written to {}", log.path().display());
        anyhow::ensure!(self.heartbeat.is_some(), message);
        say(message);
        Ok(())
    }

    fn heartbeat_line(&mut self, up: Duration, since_last: Duration) -> String {
        let frames = self.frames.load(Ordering::Relaxed);
        let rate =
            (frames - std::mem::replace(&mut self.frames_at_beat, frames)) as f64 / since_last.as_secs_f64();
        let mut line =
            format!("heartbeat: up {} min, {} rounds, {rate:.0} fps", up.as_secs() / 60, self.rounds);
        for (part, health, faults) in self.monitor.parts() {
            let state = if health.level == Level::Good { "ready" } else { &health.text };
            line += &format!("; {}: {state}", part.name());
            if faults > 0 {
                line += &format!(" (faults so far: {faults})");
            }
        }
        line
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::booth::log_parser::read_log;
    use roshambot_booth::{Aim, Setup, Snapshot, Source};
    use roshambot_core::event::Round;
    use roshambot_core::rules::Seen;
    use roshambot_core::tuning::Tuning;

    #[test]
    fn a_flood_of_rounds_is_logged_in_order_once_the_disk_takes_them() {
        let folder = tempfile::tempdir().unwrap();
        let obstacle = folder.path().join("logs");
        let path = folder.path().join("logs/rounds.jsonl");
        std::fs::write(&obstacle, "").unwrap();
        let monitor = Monitor::default();
        let log = RoundLog::new(path.clone(), None);
        let mut writer =
            Writer::start(Some(log), None, None, Some(Duration::MAX), monitor.clone(), Today::default())
                .unwrap();
        let mut snapshot =
            Snapshot::new(Source::Live, Setup { tuning: Tuning::default(), aim: Aim::Win, best_of: 3 });
        for number in 0..5000 {
            let human = Seen::Rock;
            let robot = Seen::Paper;
            let lead_ms = Some(f64::from(number));
            let round = Round::new(0.0, human, robot).timed(None, lead_ms);
            writer.log(snapshot.add(round, Default::default(), 1));
        }
        while monitor.parts().is_empty() {
            thread::sleep(Duration::from_millis(10));
        }
        assert_eq!(monitor.parts()[0].1.level, Level::Fault);

        std::fs::remove_file(&obstacle).unwrap();
        writer.finish().unwrap();
        assert_eq!(monitor.parts()[0].1.level, Level::Good);
        let mut leads = Vec::new();
        let keep = |entry: Entry| {
            leads.extend(entry.lead_ms);
            Ok(())
        };
        assert_eq!(read_log(&path, keep).unwrap(), 0);
        assert!(leads.into_iter().eq((0..5000).map(f64::from)));
    }
}
