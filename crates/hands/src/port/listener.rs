//! The thread that waits for a device's bytes.

use std::io::{self, ErrorKind, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};

use super::connection::{Arrival, Arrivals};

/// The longest that a read waits, and so the longest that closing waits for the listener.
pub const READ_PATIENCE: Duration = Duration::from_millis(25);
const BACKLOG: usize = 64;

/// A read gives `TimedOut` after `READ_PATIENCE`.
pub type Inlet = Box<dyn Read + Send>;

pub fn is_transient(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
}

/// Dropping it closes the reading end.
pub struct Listener {
    arrivals: Receiver<Arrival>,
    done: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Listener {
    /// Each arrival unparks the calling thread.
    pub fn start(inlet: Inlet) -> Result<Arrivals, String> {
        let (sender, arrivals) = crossbeam_channel::bounded(BACKLOG);
        let done = Arc::new(AtomicBool::new(false));
        let supervisor = thread::current();
        let thread = thread::Builder::new().name("hand-listener".into()).spawn({
            let done = Arc::clone(&done);
            move || read_until(&done, inlet, &sender, &supervisor)
        });
        let thread = thread.map_err(|error| format!("cannot start a thread: {error}"))?;
        Ok(Box::new(Self { arrivals, done, thread: Some(thread) }))
    }
}

impl Iterator for Listener {
    type Item = Arrival;

    fn next(&mut self) -> Option<Arrival> {
        self.arrivals.try_recv().ok()
    }
}

impl Drop for Listener {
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
            Ok(0) => Err(ErrorKind::UnexpectedEof.into()),
            Ok(count) => Ok((Instant::now(), buffer[..count].to_vec())),
            Err(error) if is_transient(&error) => continue,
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
