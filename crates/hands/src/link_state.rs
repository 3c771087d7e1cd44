//! What the deciding thread, the supervisor and the monitors have in common.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::Thread;
use std::time::{Duration, Instant};

use crate::calibration::Calibration;
use crate::line::Line;
use crate::order::Order;
use crate::status::{HandState, HandStatus};

/// What is known about the link. The deciding thread never locks it in live play.
pub struct Known {
    pub status: HandStatus,
    /// How many questions have been answered on this connection.
    pub answers: usize,
    /// Why the connected board cannot drive the wrist, with the remedy.
    pub wrist_fault: Option<&'static str>,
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
    /// The same two for the wrist, whose orders are counted apart.
    pub wrist_wanted: AtomicU64,
    wrist_delivered: AtomicU64,
    /// Whether there is a wrist, and the board has not been found unable to drive it.
    drives_wrist: AtomicBool,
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
        let known =
            Known { status: HandStatus { message, ..HandStatus::default() }, answers: 0, wrist_fault: None };
        Self {
            drives_wrist: AtomicBool::new(calibration.wrist_travel().is_some()),
            calibration,
            in_order,
            is_scripted: AtomicBool::new(false),
            line: Mutex::new(line),
            wanted: AtomicU64::new(0),
            delivered: AtomicU64::new(0),
            wrist_wanted: AtomicU64::new(0),
            wrist_delivered: AtomicU64::new(0),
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

    pub fn wrist_wanted(&self) -> Order {
        Order(self.wrist_wanted.load(SeqCst))
    }

    pub fn wrist_delivered(&self) -> Order {
        Order(self.wrist_delivered.load(SeqCst))
    }

    pub fn set_wrist_delivered(&self, order: Order) {
        if order > self.wrist_delivered() {
            self.update(|_| self.wrist_delivered.store(order.0, SeqCst));
        }
    }

    pub fn drives_wrist(&self) -> bool {
        self.drives_wrist.load(SeqCst)
    }

    pub fn set_wrist_fault(&self, fault: Option<&'static str>) {
        let drives_wrist = fault.is_none() && self.calibration.wrist_travel().is_some();
        self.line().wrist.set_can_move(drives_wrist);
        self.drives_wrist.store(drives_wrist, SeqCst);
        self.update(|known| known.wrist_fault = fault);
    }

    /// Gives up whatever has been asked for so far.
    pub fn skip_wanted(&self, line: &mut Line) {
        line.skip(self.wanted());
        line.wrist.skip(self.wrist_wanted());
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
