//! A thread that looks at the hand and at how well the game keeps up, and tells the booth in words.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

use crossbeam_channel::Sender;

use crate::booth::{Health, Monitor, Part};
use roshambot_hands::{HandMonitor, HandState, HandStatus};

const TICK: Duration = Duration::from_millis(50);
/// Frames over which the speed is judged, so that one hiccup raises no warning.
const WINDOW: u64 = 120;
/// Fractions of frames dropped. The gap between them keeps a warning from flickering.
const BEHIND: f64 = 0.1;
const CAUGHT_UP: f64 = 0.02;

/// The thread ends when this is dropped.
pub(super) struct Watch {
    counts: Arc<[AtomicU64; 2]>,
    _running: Sender<()>,
}

impl Watch {
    pub fn start(hand: HandMonitor, monitor: Monitor) -> io::Result<Self> {
        monitor.report(Part::Hand, hand_health(hand.status()));
        let counts = Arc::<[AtomicU64; 2]>::default();
        let shared = Arc::clone(&counts);
        let (running, ended) = crossbeam_channel::bounded(0);
        thread::Builder::new().name("watch".into()).spawn(move || {
            let mut speed = Speed::default();
            while ended.recv_timeout(TICK).is_err_and(|error| error.is_timeout()) {
                monitor.report(Part::Hand, hand_health(hand.status()));
                let [used, dropped] = shared.each_ref().map(|count| count.load(Ordering::Relaxed));
                if let Some(health) = speed.judge(used, dropped) {
                    monitor.report(Part::Speed, health);
                }
            }
        })?;
        Ok(Self { counts, _running: running })
    }

    /// Takes the totals of frames so far.
    pub fn count(&self, used: u64, dropped: u64) {
        self.counts[0].store(used, Ordering::Relaxed);
        self.counts[1].store(dropped, Ordering::Relaxed);
    }
}

fn hand_health(status: HandStatus) -> Health {
    match (status.state, status.warning) {
        (HandState::Ready, None) if status.restarts > 0 => {
            Health::good(format!("{} (restarts so far: {})", status.message, status.restarts))
        }
        (HandState::Ready, None) => Health::good(status.message),
        (HandState::Ready, Some(warning)) => Health::warning(warning),
        (HandState::Connecting, _) => Health::starting(status.message),
        (HandState::Stopped, _) => Health::stopped(status.message),
        (HandState::Unavailable | HandState::Unresponsive, _) => Health::fault(status.message),
    }
}

#[derive(Default)]
struct Speed {
    /// The totals at the start of the window.
    used: u64,
    dropped: u64,
    behind: Option<bool>,
}

impl Speed {
    /// Gives news at the end of a window in which the verdict changed.
    fn judge(&mut self, used: u64, dropped: u64) -> Option<Health> {
        let missed = dropped - self.dropped;
        let frames = used - self.used + missed;
        if frames < WINDOW {
            return None;
        }
        self.used = used;
        self.dropped = dropped;
        let fraction = missed as f64 / frames as f64;
        let behind = fraction > if self.behind == Some(true) { CAUGHT_UP } else { BEHIND };
        (self.behind.replace(behind) != Some(behind)).then(|| match behind {
            false => Health::good("keeping up with the camera"),
            true => Health::warning(format!(
                "falling behind, with {:.0}% of frames dropped; close other programs, turn power saving \
                 off, or lower the frame rate",
                fraction * 100.0
            )),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slowdown_is_told_once_and_clears() {
        let mut speed = Speed::default();
        let good = Some(Health::good("keeping up with the camera"));
        assert_eq!(speed.judge(10, 10), None);
        assert_eq!(speed.judge(190, 10), good);
        assert!(
            format!("{:?}", speed.judge(290, 110)).contains("falling behind, with 50% of frames dropped")
        );
        assert_eq!(speed.judge(390, 220), None);
        assert_eq!(speed.judge(580, 230), None);
        assert_eq!(speed.judge(780, 230), good);
    }
}
