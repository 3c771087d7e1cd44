//! The port as the line writes to it: whole packets, no waiting, and a watch on bytes that do not leave.

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use crate::calibration::{Calibration, LONGEST_WRITE};
use crate::port::connection::Outlet;
use crate::port::transport::Transport;

/// Bytes still queued this long after they should have left mean a stall. USB alone adds a few milliseconds.
const STALL: Duration = Duration::from_millis(150);

pub struct Wire {
    transport: Transport,
    /// Whether stuck bytes may be taken back.
    may_cut: bool,
    outlet: Option<Box<dyn Outlet>>,
    /// The rest of a packet that the port took in part. It goes first, or the device would misread the next.
    tail: Vec<u8>,
    /// When everything written should have left.
    pub drained_at: Instant,
    /// Since when the port has not been taking bytes.
    blocked_since: Option<Instant>,
    /// What a write failed with. The port is then of no further use.
    pub error: Option<std::io::Error>,
}

impl Wire {
    pub fn new(calibration: &Calibration, now: Instant) -> Self {
        Self {
            transport: calibration.transport.clone(),
            may_cut: calibration.make.survives_cut_packet || !calibration.transport.is_stream(),
            outlet: None,
            tail: Vec::with_capacity(LONGEST_WRITE),
            drained_at: now,
            blocked_since: None,
            error: None,
        }
    }

    pub fn replace_outlet(&mut self, outlet: Option<Box<dyn Outlet>>) -> Option<Box<dyn Outlet>> {
        self.tail.clear();
        self.blocked_since = None;
        self.error = None;
        std::mem::replace(&mut self.outlet, outlet)
    }

    /// Writes one packet, and returns whether the port took it. It is never cut by another.
    pub fn write(&mut self, bytes: &[u8], now: Instant) -> bool {
        if !self.finish_tail() || (self.blocked_since.is_some() && self.is_backed_up()) {
            return false;
        }
        let taken = self.offer(bytes);
        if taken > 0 {
            self.tail.extend_from_slice(&bytes[taken..]);
            self.drained_at = self.drained_at.max(now) + self.transport.wire_time(bytes.len());
        }
        if taken < bytes.len() {
            self.blocked_since.get_or_insert(now);
        }
        taken > 0
    }

    fn offer(&mut self, bytes: &[u8]) -> usize {
        let Some(outlet) = &mut self.outlet else { return 0 };
        outlet.write(bytes).unwrap_or_else(|error| {
            if error.kind() != ErrorKind::WouldBlock {
                self.error = Some(error);
            }
            0
        })
    }

    /// Returns whether no part of a packet is left to write.
    pub fn finish_tail(&mut self) -> bool {
        if !self.tail.is_empty() {
            let mut tail = std::mem::take(&mut self.tail);
            tail.drain(..self.offer(&tail));
            self.tail = tail;
        }
        self.tail.is_empty()
    }

    fn is_backed_up(&self) -> bool {
        self.outlet.as_ref().is_some_and(|outlet| outlet.is_backed_up())
    }

    pub fn has_tail(&self) -> bool {
        !self.tail.is_empty()
    }

    pub fn has_drained(&self) -> bool {
        self.tail.is_empty() && !self.is_backed_up()
    }

    /// Takes back bytes that are stuck in the operating system, so that they do not play later as a
    /// backlog, and returns whether it did. `is_idle` says that nothing waits to be written.
    pub fn take_back_stuck(&mut self, is_idle: bool, now: Instant) -> bool {
        self.finish_tail();
        if !self.is_backed_up() {
            self.blocked_since.take_if(|_| is_idle && self.tail.is_empty());
            return false;
        }
        if now <= self.drained_at + STALL {
            return false;
        }
        if self.may_cut {
            self.outlet.iter_mut().for_each(|outlet| outlet.discard());
            self.tail.clear();
        }
        self.blocked_since.get_or_insert(self.drained_at);
        self.drained_at = now;
        self.may_cut
    }

    pub fn is_stalled(&self, now: Instant) -> bool {
        self.blocked_since.is_some_and(|since| now > since + STALL)
    }
}
