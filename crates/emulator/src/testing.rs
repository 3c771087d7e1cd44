//! Waiting, and waiting for several things at once.

use std::fmt::Debug;
use std::thread;
use std::time::{Duration, Instant};

/// How long a test waits for something that must happen. It is long enough for a loaded machine.
const PATIENCE: Duration = Duration::from_secs(120);

#[track_caller]
pub fn until(what: &str, mut done: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !done() {
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

/// Runs `test` for each case at once, on a thread with the case's name.
pub fn each<T: Copy + Debug + Sync>(cases: &[T], test: impl Fn(T) + Sync) {
    thread::scope(|scope| {
        for case in cases {
            thread::Builder::new().name(format!("{case:?}")).spawn_scoped(scope, || test(*case)).unwrap();
        }
    });
}
