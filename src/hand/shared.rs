//! What the deciding thread, the supervisor and the monitors have in common.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::Thread;
use std::time::Duration;

use super::calibration::Calibration;
use super::line::{Line, Order};
use super::status::{HandState, HandStatus};

/// What is known about the link. The deciding thread never locks it in live play.
pub(super) struct Report {
    pub status: HandStatus,
    pub delivered: Order,
    /// How many questions have been answered on this connection.
    pub answers: usize,
}

pub(super) struct Shared {
    pub calibration: Calibration,
    /// Whether every pose must be delivered, as in a replay.
    pub in_order: bool,
    /// The deciding thread only ever tries this lock, and no holder waits.
    pub line: Mutex<Line>,
    /// The newest `Order`.
    pub wanted: AtomicU64,
    pub stopped: AtomicBool,
    pub in_round: AtomicBool,
    pub closing: AtomicBool,
    pub supervisor: OnceLock<Thread>,
    report: Mutex<Report>,
    changed: Condvar,
}

/// The data behind these locks stays usable after a panic, and the hand must still be relaxed then.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Shared {
    pub fn new(calibration: Calibration, in_order: bool) -> Self {
        let mut line = Line::new(calibration.clone());
        line.writes_repeats = in_order || calibration.make().acknowledges;
        let message = format!("connecting to the {} hand", calibration.kind);
        let report = Report {
            status: HandStatus { message, ..HandStatus::default() },
            delivered: Order::default(),
            answers: 0,
        };
        Self {
            calibration,
            in_order,
            line: Mutex::new(line),
            wanted: AtomicU64::new(0),
            stopped: AtomicBool::new(false),
            in_round: AtomicBool::new(false),
            closing: AtomicBool::new(false),
            supervisor: OnceLock::new(),
            report: Mutex::new(report),
            changed: Condvar::new(),
        }
    }

    pub fn wanted(&self) -> Order {
        Order(self.wanted.load(SeqCst))
    }

    pub fn wake_supervisor(&self) {
        self.supervisor.get().into_iter().for_each(Thread::unpark);
    }

    pub fn report(&self) -> MutexGuard<'_, Report> {
        lock(&self.report)
    }

    pub fn update(&self, change: impl FnOnce(&mut Report)) {
        change(&mut self.report());
        self.changed.notify_all();
    }

    pub fn set_state(&self, state: HandState, message: String) {
        self.update(|report| (report.status.state, report.status.message) = (state, message));
    }

    /// Waits until `done` holds or patience runs out, and gives the report either way.
    pub fn wait_for(&self, patience: Duration, done: impl Fn(&Report) -> bool) -> MutexGuard<'_, Report> {
        let waited = self.changed.wait_timeout_while(self.report(), patience, |report| !done(report));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }
}
