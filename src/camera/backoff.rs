//! Ever rarer tries at a source whose failed tries cost something: OpenCV leaks each pipeline that will not start.

use std::time::{Duration, Instant};

use super::source::Fault;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);

/// The last failure, when it was, and the pause after it.
#[derive(Default)]
pub(super) struct Backoff(Option<(Fault, Instant, Duration)>);

impl Backoff {
    /// Calls `open` if it is time to, and otherwise repeats the last failure.
    pub fn attempt<T>(&mut self, now: Instant, open: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
        if let Some((fault, ..)) = self.0.as_ref().filter(|(_, failed, pause)| now < *failed + *pause) {
            return Err(fault.clone());
        }
        let pause = self.0.take().map_or(FIRST_PAUSE, |(.., pause)| (2 * pause).min(LONGEST_PAUSE));
        open().inspect_err(|fault| self.0 = Some((fault.clone(), now, pause)))
    }
}

#[test]
fn an_hour_of_failure_takes_fifteen_tries_and_success_starts_afresh() {
    let mut backoff = Backoff::default();
    let start = Instant::now();
    let mut tries = 0;
    let fault = Fault::new(super::source::Condition::Waiting, "no format");
    let mut attempt = |second: u64, works: bool| {
        backoff.attempt(start + Duration::from_secs(second), || {
            tries += u32::from(second < 3600);
            if works { Ok(()) } else { Err(fault.clone()) }
        })
    };
    assert!((0..3600).all(|second| attempt(second, false).is_err()));
    assert_eq!(
        [(4200, true), (4201, false), (4202, true)].map(|(at, works)| attempt(at, works).is_ok()),
        [true, false, true]
    );
    assert_eq!(tries, 15);
}
