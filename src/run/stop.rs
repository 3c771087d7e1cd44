//! Ending on Ctrl-C or a signal by unwinding, so that the hand relaxes and the log is written.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};

/// How often a waiting loop looks at the flag.
pub(crate) const POLL: Duration = Duration::from_millis(50);
/// After a signal, how long a read or write that never returns can keep the process alive.
const GRACE: Duration = Duration::from_secs(5);

/// A request to end, shared between threads.
#[derive(Clone, Default)]
pub(crate) struct Stop(Arc<AtomicBool>);

impl Stop {
    /// One that Ctrl-C, SIGTERM and the closing of the terminal set. The process then has a few seconds
    /// to end by itself.
    pub fn on_signals() -> io::Result<Self> {
        let stop = Self::default();
        for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up()) {
            signal_hook::flag::register(signal, Arc::clone(&stop.0))?;
        }
        let watched = stop.clone();
        thread::Builder::new().name("grace".into()).spawn(move || {
            while !watched.is_set() {
                thread::sleep(GRACE / 5);
            }
            thread::sleep(GRACE);
            signal_hook::low_level::exit(1)
        })?;
        Ok(stop)
    }

    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// SIGHUP, unless `nohup` has it ignored.
#[cfg(unix)]
fn hang_up() -> Option<i32> {
    // SAFETY: all zeroes is a valid `sigaction`, and a null new action only reads the present one.
    let action = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action);
        action
    };
    (action.sa_sigaction != libc::SIG_IGN).then_some(libc::SIGHUP)
}

#[cfg(not(unix))]
fn hang_up() -> Option<i32> {
    None
}
