//! An emulated device behind its adapter, with switches for the faults of real ones.

use std::time::Duration;

use crate::device::Device;

#[derive(Default)]
pub struct Board {
    pub device: Device,
    /// Drops what it is sent, as a bootloader does.
    pub deaf: bool,
    /// Leaves what it is sent in the port.
    pub hung: bool,
    /// Takes no bytes, in pretend time. A rig has `block_writes`.
    pub blocked: bool,
    /// In pretend time. A pseudo-terminal has none.
    pub has_modem_lines: bool,
    /// The adapter returns every byte that it is sent.
    pub echoes: bool,
    /// One answer in this many has a bit flipped.
    pub damages_one_in: Option<u8>,
    /// One byte in twenty is replaced, in both directions.
    pub noisy: bool,
    /// The adapter releases answers on this timer.
    pub latency_timer: Duration,
    /// Restarts when three servos start together.
    pub weak_supply: bool,
    /// Bytes on their way to the host.
    pub outgoing: Vec<u8>,
    /// Every byte that the device has read.
    pub received: Vec<u8>,
    /// Those of them that the device has yet to read.
    pub unread: Vec<u8>,
    /// In pretend time. A rig has `unplug`.
    pub plugged: bool,
    released: Duration,
    random: fastrand::Rng,
}

impl Board {
    pub fn new(kind: &'static str) -> Self {
        Self {
            device: Device::new(kind),
            plugged: true,
            random: fastrand::Rng::with_seed(5),
            ..Self::default()
        }
    }

    /// The goals of the servos that are driven, by id.
    pub fn goals(&self) -> Vec<u16> {
        self.device.goals.values().copied().collect()
    }

    /// Lets the device read, and gives the bytes that leave for the host.
    pub fn run(&mut self, now: Duration) -> Vec<u8> {
        let mut bytes = if self.hung { Vec::new() } else { std::mem::take(&mut self.unread) };
        self.add_noise(&mut bytes);
        self.take(&bytes, now);
        if now < self.released + self.latency_timer {
            return Vec::new();
        }
        self.released = now;
        std::mem::take(&mut self.outgoing)
    }

    pub fn restart(&mut self) {
        self.outgoing = self.device.restart();
    }

    fn add_noise(&mut self, bytes: &mut [u8]) {
        for byte in bytes {
            if self.noisy && self.random.u8(..20) == 0 {
                *byte = self.random.u8(..);
            }
        }
    }

    fn take(&mut self, bytes: &[u8], now: Duration) {
        self.received.extend(bytes);
        self.outgoing.extend(bytes.iter().filter(|_| self.echoes));
        if self.deaf {
            return;
        }
        let before = self.device.goals.clone();
        let mut answer = self.device.receive(bytes, now);
        let random = &mut self.random;
        if !answer.is_empty() && self.damages_one_in.is_some_and(|count| random.u8(..count) == 0) {
            let at = random.usize(..answer.len());
            answer[at] ^= 1 << random.u8(..8);
        }
        self.add_noise(&mut answer);
        self.outgoing.extend(answer);
        let starting = self.device.goals.iter().filter(|(servo, goal)| before.get(servo) != Some(goal));
        if self.weak_supply && starting.count() >= 3 {
            self.restart();
        }
    }
}
