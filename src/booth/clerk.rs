//! The thread that writes: rounds to the log, and faults and a heartbeat to standard error.

use std::collections::VecDeque;
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::Context;
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

use super::health::{Health, Level, Monitor, Part};
use super::host::Played;
use super::log::{Entry, RoundLog};
use super::options::UnattendedArgs;
use crate::console::say;

/// How soon a fault is printed, and a refused write is tried again.
const TICK: Duration = Duration::from_millis(200);
/// Most of an hour of play, should the disk hang.
const QUEUE: usize = 1024;

type Record = (Played, jiff::Timestamp);

/// The hot thread's end.
pub(super) struct Clerk {
    running: Option<(Sender<Record>, JoinHandle<anyhow::Result<()>>)>,
    /// Rounds that found the queue full. It stays empty, and so unallocated, while the disk answers.
    overflow: VecDeque<Record>,
    frames: Arc<AtomicU64>,
}

impl Clerk {
    /// Live play goes on without a log that cannot be written; anything else fails at once.
    pub fn start(
        mut log: Option<RoundLog>,
        live: Option<&UnattendedArgs>,
        monitor: Monitor,
    ) -> anyhow::Result<Self> {
        if let Some(log) = &mut log {
            log.check_kind()?;
            if live.is_none() {
                log.flush()
                    .with_context(|| format!("cannot write the round log {}", log.path().display()))?;
            }
        }
        let frames = Arc::new(AtomicU64::new(0));
        let heartbeat = live.map(UnattendedArgs::heartbeat);
        let desk = Desk { log, monitor, heartbeat, frames: Arc::clone(&frames), rounds: 0 };
        let (sender, receiver) = crossbeam_channel::bounded(QUEUE);
        let thread = thread::Builder::new().name("clerk".into()).spawn(move || desk.run(&receiver))?;
        Ok(Self { running: Some((sender, thread)), overflow: VecDeque::new(), frames })
    }

    pub fn count_frame(&mut self) {
        self.frames.fetch_add(1, Ordering::Relaxed);
        while self.overflow.front().is_some_and(|&record| self.offer(record)) {
            self.overflow.pop_front();
        }
    }

    pub fn record(&mut self, played: Played) {
        let record = (played, jiff::Timestamp::now());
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

impl Drop for Clerk {
    fn drop(&mut self) {
        let _ = self.finish();
    }
}

/// The clerk's own end.
struct Desk {
    log: Option<RoundLog>,
    monitor: Monitor,
    /// Set in live play.
    heartbeat: Option<Duration>,
    frames: Arc<AtomicU64>,
    rounds: u64,
}

impl Desk {
    fn run(mut self, records: &Receiver<Record>) -> anyhow::Result<()> {
        let (started, mut last_beat) = (Instant::now(), Instant::now());
        let mut written = self.write();
        loop {
            let first = records.recv_timeout(TICK);
            for (played, time) in first.into_iter().chain(records.try_iter().take(QUEUE)) {
                self.rounds += 1;
                written = false;
                self.log.iter_mut().for_each(|log| log.push(&Entry::new(&played, time)));
            }
            written = written || self.write();
            self.monitor.take_news().iter().for_each(say);
            if first == Err(RecvTimeoutError::Disconnected) {
                return self.give_up_unwritten();
            }
            if self.heartbeat.is_some_and(|period| last_beat.elapsed() >= period) {
                say(self.heartbeat_line(started.elapsed(), last_beat.elapsed()));
                last_beat = Instant::now();
            }
        }
    }

    /// Whether the log is up to date.
    fn write(&mut self) -> bool {
        let Some(log) = &mut self.log else { return true };
        let result = log.flush();
        let path = log.path().display();
        let health = match &result {
            Ok(()) if log.lost == 0 => Health::good(format!("rounds go to {path}")),
            Ok(()) => {
                Health::warning(format!("{} rounds were lost while {path} could not be written", log.lost))
            }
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

    fn heartbeat_line(&self, up: Duration, since_last: Duration) -> String {
        let rate = self.frames.swap(0, Ordering::Relaxed) as f64 / since_last.as_secs_f64();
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
    use super::super::host::{Aim, Standing};
    use super::super::summary::read_log;
    use super::*;
    use crate::event::{Round, Winner};
    use crate::game::rules::Seen;
    use crate::pipeline::Tuning;

    #[test]
    fn a_flood_of_rounds_is_logged_in_order_once_the_disk_takes_them() {
        let folder = tempfile::tempdir().unwrap();
        let (obstacle, path) = (folder.path().join("logs"), folder.path().join("logs/rounds.jsonl"));
        std::fs::write(&obstacle, "").unwrap();
        let (monitor, log) = (Monitor::default(), RoundLog::new(path.clone(), 100_000_000));
        let mut clerk = Clerk::start(Some(log), Some(&UnattendedArgs::default()), monitor.clone()).unwrap();
        let mut standing = Standing::new(Tuning::default(), Aim::Win, 3);
        for number in 0..5000 {
            let (human, robot, lead_ms) = (Seen::Rock, Seen::Paper, Some(f64::from(number)));
            let round = Round { t_ms: 0.0, human, robot, result: Winner::Robot, lead_ms, commit_ms: None };
            clerk.record(standing.add(round));
        }
        while monitor.parts().is_empty() {
            thread::sleep(Duration::from_millis(10));
        }
        assert_eq!(monitor.parts()[0].1.level, Level::Fault);

        std::fs::remove_file(&obstacle).unwrap();
        clerk.finish().unwrap();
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
