//! The thread that waits for a device's bytes.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use crossbeam_channel::{Receiver, Sender};

use super::port::{self, Inlet};

const BACKLOG: usize = 64;

type Arrival = io::Result<(Instant, Vec<u8>)>;

/// Dropping it closes the reading end.
pub(super) struct Reader {
    arrivals: Receiver<Arrival>,
    done: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Reader {
    /// Each arrival unparks the calling thread.
    pub fn start(inlet: Inlet) -> io::Result<Self> {
        let (sender, arrivals) = crossbeam_channel::bounded(BACKLOG);
        let (done, supervisor) = (Arc::new(AtomicBool::new(false)), thread::current());
        let thread = thread::Builder::new().name("hand-reader".into()).spawn({
            let done = Arc::clone(&done);
            move || read_until(&done, inlet, &sender, &supervisor)
        })?;
        Ok(Self { arrivals, done, thread: Some(thread) })
    }

    /// What has come so far. It ends even while a device floods the line.
    pub fn arrivals(&self) -> impl Iterator<Item = Arrival> {
        self.arrivals.try_iter().take(BACKLOG)
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.done.store(true, SeqCst);
        // A panic over there has already been printed.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// Stamps bytes as they arrive, which is what makes round trips exact.
fn read_until(done: &AtomicBool, mut inlet: Inlet, arrivals: &Sender<Arrival>, supervisor: &thread::Thread) {
    let mut buffer = [0; 256];
    while !done.load(SeqCst) {
        let arrival = match inlet.read(&mut buffer) {
            Ok(0) => Err(io::ErrorKind::UnexpectedEof.into()),
            Ok(count) => Ok((Instant::now(), buffer[..count].to_vec())),
            Err(error) if port::is_transient(&error) => continue,
            Err(error) => Err(error),
        };
        let failed = arrival.is_err();
        // A device that floods the line loses bytes here, as it would in any UART.
        let reported = arrivals.try_send(arrival).is_ok();
        supervisor.unpark();
        if failed && reported {
            return;
        }
    }
}
