//! The virtual hand at the far end of a pseudo-terminal, noting when each pose is read.

use std::time::{Duration, Instant};

use anyhow::Context;
use crossbeam_channel::Receiver;
use roshambot_core::time::Timestamp;
use roshambot_firmware_protocol::{Command, Decoder, Packet};
use roshambot_hands::{PseudoTerminal, VirtualHand};

/// Long, so that the far end seldom takes a core from what is being timed.
const TICK: Duration = Duration::from_millis(100);

pub(super) struct FarEnd {
    pub terminal: PseudoTerminal,
    heard: Receiver<Instant>,
}

impl FarEnd {
    pub fn start() -> anyhow::Result<Self> {
        let (notes, heard) = crossbeam_channel::unbounded();
        let mut hand = VirtualHand::new(Duration::ZERO);
        let mut decoder = Decoder::new();
        let started = Instant::now();
        let terminal = PseudoTerminal::start(TICK, move |bytes, now| {
            for &byte in bytes {
                if let Some(Ok(Packet { message: Command::Pose(_), .. })) = decoder.push(byte) {
                    let _ = notes.send(now);
                }
            }
            hand.receive(bytes, Timestamp::ZERO + (now - started))
        });
        Ok(Self { terminal: terminal.context("cannot open a pseudo-terminal; try `--hand sim`")?, heard })
    }

    /// When each pose since the last call was read.
    pub fn heard(&self) -> Vec<Instant> {
        self.heard.try_iter().collect()
    }
}
