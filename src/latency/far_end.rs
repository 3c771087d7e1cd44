//! The firmware's logic at the far end of a pseudo-terminal, noting when each pose is read.

use std::io::{ErrorKind, Read, Write};
use std::thread;
use std::time::Instant;

use anyhow::Context;
use crossbeam_channel::{Receiver, Sender};
use roshambot_firmware_protocol::{BoardMicros, Command, Decoder, Device, Packet};
use serialport::{SerialPort, TTYPort};

/// Its thread ends once this is dropped and the host has closed the port.
pub(super) struct FarEnd {
    pub port: String,
    heard: Receiver<Instant>,
    _near: TTYPort,
}

impl FarEnd {
    pub fn start() -> anyhow::Result<Self> {
        let (far, near) = TTYPort::pair().context("cannot open a pseudo-terminal; try `--hand sim`")?;
        let port = near.name().context("the pseudo-terminal has no name; try `--hand sim`")?;
        let (notes, heard) = crossbeam_channel::unbounded();
        thread::Builder::new().name("far end".into()).spawn(move || serve(far, &notes))?;
        Ok(Self { port, heard, _near: near })
    }

    /// When each pose since the last call was read.
    pub fn heard(&self) -> Vec<Instant> {
        self.heard.try_iter().collect()
    }
}

fn serve(mut line: TTYPort, notes: &Sender<Instant>) -> std::io::Result<()> {
    let (mut board, mut decoder, started) = (Device::new(), Decoder::new(), Instant::now());
    let mut bytes = [0; 256];
    loop {
        let length = match line.read(&mut bytes) {
            Ok(0) => return Ok(()),
            Err(error) if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => 0,
            length => length?,
        };
        let now = Instant::now();
        let clock = BoardMicros((now - started).as_micros() as u32);
        board.tick(clock);
        for &byte in &bytes[..length] {
            if let Some(Ok(Packet { message: Command::Pose(_), .. })) = decoder.push(byte) {
                let _ = notes.send(now);
            }
            if let Some(reply) = board.receive(byte, clock) {
                line.write_all(&reply.encode())?;
            }
        }
    }
}
