//! What the deciding thread, the supervisor and the monitors have in common.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::Thread;
use std::time::{Duration, Instant};

use crate::calibration::Calibration;
use crate::line::{Line, Order};
use crate::status::{HandState, HandStatus};

/// What is known about the link. The deciding thread never locks it in live play.
pub struct Known {
    pub status: HandStatus,
    /// How many questions have been answered on this connection.
    pub answers: usize,
}

pub struct LinkState {
    pub calibration: Calibration,
    /// Whether every pose must be delivered, as in a replay.
    pub in_order: bool,
    /// Whether poses have come one by one, each awaited. Such a run ends on its last command.
    pub is_scripted: AtomicBool,
    /// The deciding thread only ever tries this lock, and no holder waits.
    pub line: Mutex<Line>,
    /// The newest `Order`.
    pub wanted: AtomicU64,
    /// The newest `Order` that has been delivered.
    delivered: AtomicU64,
    is_ready: AtomicBool,
    pub stopped: AtomicBool,
    /// Whether a stop has been asked for that the line has not heard of.
    pub new_stop: AtomicBool,
    pub in_round: AtomicBool,
    pub closing: AtomicBool,
    pub supervisor: OnceLock<Thread>,
    known: Mutex<Known>,
    changed: Condvar,
}

/// The data behind these locks stays usable after a panic, and the hand must still be relaxed then.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl LinkState {
    pub fn new(calibration: Calibration, in_order: bool, now: Instant) -> Self {
        let mut line = Line::new(calibration.clone(), now);
        line.writes_repeats = in_order || calibration.make.acknowledges;
        let message = format!("connecting to the {} hand", calibration.make.name);
        let known = Known { status: HandStatus { message, ..HandStatus::default() }, answers: 0 };
        Self {
            calibration,
            in_order,
            is_scripted: AtomicBool::new(false),
            line: Mutex::new(line),
            wanted: AtomicU64::new(0),
            delivered: AtomicU64::new(0),
            is_ready: AtomicBool::new(false),
            stopped: AtomicBool::new(false),
            new_stop: AtomicBool::new(false),
            in_round: AtomicBool::new(false),
            closing: AtomicBool::new(false),
            supervisor: OnceLock::new(),
            known: Mutex::new(known),
            changed: Condvar::new(),
        }
    }

    pub fn wanted(&self) -> Order {
        Order(self.wanted.load(SeqCst))
    }

    pub fn delivered(&self) -> Order {
        Order(self.delivered.load(SeqCst))
    }

    pub fn set_delivered(&self, order: Order) {
        self.update(|_| self.delivered.store(order.0, SeqCst));
    }

    pub fn is_ready(&self) -> bool {
        self.is_ready.load(SeqCst)
    }

    pub fn wake_supervisor(&self) {
        self.supervisor.get().into_iter().for_each(Thread::unpark);
    }

    pub fn line(&self) -> MutexGuard<'_, Line> {
        lock(&self.line)
    }

    pub fn known(&self) -> MutexGuard<'_, Known> {
        lock(&self.known)
    }

    pub fn update(&self, change: impl FnOnce(&mut Known)) {
        change(&mut self.known());
        self.changed.notify_all();
    }

    pub fn set_state(&self, state: HandState, message: String) {
        self.is_ready.store(state == HandState::Ready, SeqCst);
        self.update(|known| {
            known.status.state = state;
            known.status.message = message;
        });
    }

    /// Waits until `done` holds or patience runs out, and gives what is known either way.
    pub fn wait_for(&self, patience: Duration, done: impl Fn(&Known) -> bool) -> MutexGuard<'_, Known> {
        let waited = self.changed.wait_timeout_while(self.known(), patience, |known| !done(known));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }
}
