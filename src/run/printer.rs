//! Printing on a thread of its own, so that a slow reader never delays a move.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::{self, JoinHandle};

use crossbeam_channel::{Receiver, Sender};

use super::events::{GameEvent, Report};
use super::stop::{POLL, Stop};
use crate::console::say;

/// Some hundreds of rounds, on top of what the pipe holds.
const QUEUE: usize = 4096;

pub(crate) struct Printer {
    queue: Sender<Report>,
    skipped: Arc<AtomicU64>,
    /// Disconnects when the thread ends.
    ended: Receiver<()>,
    thread: JoinHandle<anyhow::Result<()>>,
}

impl Printer {
    /// The first error from `print` ends the thread, and `finish` returns it.
    pub fn start(
        mut print: impl FnMut(&Report) -> anyhow::Result<()> + Send + 'static,
    ) -> anyhow::Result<Self> {
        let (queue, reports) = crossbeam_channel::bounded(QUEUE);
        let (running, ended) = crossbeam_channel::bounded(0);
        let skipped = Arc::new(AtomicU64::new(0));
        let to_confess = Arc::clone(&skipped);
        let thread = thread::Builder::new().name("printer".into()).spawn(move || {
            let _running = running;
            for report in &reports {
                print(&report)?;
                if reports.is_empty()
                    && let count @ 1.. = to_confess.swap(0, Ordering::Relaxed)
                {
                    say(format_args!(
                        "{count} events were not printed, because standard output was not being read"
                    ));
                }
            }
            Ok(())
        })?;
        Ok(Self { queue, skipped, ended, thread })
    }

    /// Never waits, and never allocates. Forecasts leave most of the queue to the moves and rounds.
    pub fn offer(&self, report: Report) {
        let gives_way = matches!(report.event, GameEvent::Forecast(_)) && self.queue.len() >= QUEUE / 4;
        if gives_way || self.queue.try_send(report).is_err() {
            self.skipped.fetch_add(1, Ordering::Relaxed);
        }
    }

    pub fn has_failed(&self) -> bool {
        self.thread.is_finished()
    }

    /// Waits until everything is printed, but not for a stalled reader once `stop` is set.
    pub fn finish(self, stop: &Stop) -> anyhow::Result<()> {
        drop(self.queue);
        while self.ended.recv_timeout(POLL * 20).is_err_and(|error| error.is_timeout()) {
            if stop.is_set() {
                return Ok(());
            }
        }
        self.thread.join().unwrap_or_else(|_| Err(anyhow::anyhow!("the printing thread failed")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use roshambot_core::event::Command;
    use roshambot_core::rules::{Pose, Seen};

    #[test]
    fn a_stalled_reader_holds_nothing_up_and_then_gets_the_oldest_events_in_order() {
        let (out, printed) = crossbeam_channel::bounded(0);
        let printer = Printer::start(move |&report| Ok(out.send(report)?)).unwrap();
        let report = |frame| Report {
            event: GameEvent::Command(Command::new(0.0, frame, Seen::Rock, Pose::Paper)),
            unix_ms: None,
        };
        (0..3 * QUEUE as u64).for_each(|frame| printer.offer(report(frame)));
        assert!(printer.skipped.load(Ordering::Relaxed) >= 2 * QUEUE as u64 - 1);
        assert!(printed.iter().take(QUEUE).eq((0..QUEUE as u64).map(report)));
    }
}
