//! A serial port whose device is a function in this program.

use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use nix::fcntl::{F_SETFD, FdFlag, fcntl};
use serialport::{SerialPort, TTYPort};

/// Dropping it unplugs the device.
pub struct PseudoTerminal {
    /// What the host opens.
    pub port: String,
    /// The host's end is held open, or the device would read a hang-up whenever the host closes it.
    near: TTYPort,
    is_unplugged: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl PseudoTerminal {
    /// `device` gets the bytes of each read and its time, and gives the answers. After a `tick` of silence
    /// it gets no bytes, so that its timers run.
    pub fn start(
        tick: Duration,
        mut device: impl FnMut(&[u8], Instant) -> Vec<u8> + Send + 'static,
    ) -> io::Result<Self> {
        let (mut far, near) = TTYPort::pair()?;
        far.set_timeout(tick)?;
        for end in [&far, &near] {
            // A child process that inherited it would keep the device plugged in.
            fcntl(end.as_raw_fd(), F_SETFD(FdFlag::FD_CLOEXEC))?;
        }
        let port = near.name().ok_or(io::Error::other("it has no name"))?;
        let is_unplugged = Arc::new(AtomicBool::new(false));
        let has_ended = Arc::clone(&is_unplugged);
        let thread = thread::Builder::new().name("far end".into()).spawn(move || {
            let mut buffer = [0; 4096];
            while !has_ended.load(SeqCst) {
                let count = far.read(&mut buffer).unwrap_or(0);
                // A host that has stopped reading loses the answers.
                let _ = far.write_all(&device(&buffer[..count], Instant::now()));
            }
        })?;
        Ok(Self { port, near, is_unplugged, thread: Some(thread) })
    }
}

/// The host's end.
impl AsRawFd for PseudoTerminal {
    fn as_raw_fd(&self) -> RawFd {
        self.near.as_raw_fd()
    }
}

impl Drop for PseudoTerminal {
    fn drop(&mut self) {
        self.is_unplugged.store(true, SeqCst);
        // A panic over there has already been printed.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
