//! The handle on a running hand that other threads hold.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use crate::link_state::LinkState;
use crate::status::{HandState, HandStatus};

/// Watches and stops a hand from any thread. It does not keep the hand open.
#[derive(Clone)]
pub struct HandMonitor(pub(crate) Arc<LinkState>);

impl HandMonitor {
    /// Takes a lock and allocates, so keep it off the deciding thread.
    pub fn status(&self) -> HandStatus {
        self.0.known().status.clone()
    }

    /// Waits until the hand is ready, and returns whether it is.
    pub fn wait_until_ready(&self, patience: Duration) -> bool {
        self.0.wait_for(patience, |known| known.status.state == HandState::Ready).status.state
            == HandState::Ready
    }

    /// The operator's stop. Every call with `true` tells the hand to relax, whatever it is thought to be
    /// doing, and moves are dropped until a call with `false`.
    pub fn set_stopped(&self, stopped: bool) {
        if !stopped && self.0.stopped.load(SeqCst) {
            // Releasing the stop must not itself start a move.
            self.0.skip_wanted(&mut self.0.line());
        }
        self.0.new_stop.store(stopped, SeqCst);
        self.0.stopped.store(stopped, SeqCst);
        self.0.wake_supervisor();
    }
}
