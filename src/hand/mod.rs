//! Robot hands: the drivers, and the link that keeps one connected.

mod spec;
mod status;

use std::io;
use std::time::Duration;

pub(crate) use spec::{HandKind, HandSpec};
pub(crate) use status::{Acknowledgement, HandState, HandStatus};

use crate::game::rules::Pose;
use crate::time::Timestamp;

/// A hand of your own making.
pub trait RobotHand: Send {
    /// Starts the move to `pose`. It is called between a frame and the next, so it must not wait.
    fn show(&mut self, pose: Pose) -> io::Result<()>;

    /// Lets the fingers go limp when play ends or the operator stops it. By default it shows
    /// [`Pose::Rest`].
    fn relax(&mut self) -> io::Result<()> {
        self.show(Pose::Rest)
    }
}

/// One kind of hand's limits and timing; `Settings::calibration` gives it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Calibration {
    /// How long a finger takes from open to closed.
    pub travel: Duration,
}

impl Calibration {
    /// The values for a hand that has not been calibrated.
    pub fn preset(_kind: HandKind) -> Self {
        Self { travel: Duration::from_millis(60) }
    }
}

/// The deciding thread's handle on a hand. Dropping it relaxes the hand and closes the port.
pub(crate) struct Hand {}

impl Hand {
    /// For live play: returns at once, and connects and reconnects in the background.
    pub fn start(_spec: &HandSpec, _calibration: Calibration) -> anyhow::Result<Self> {
        Ok(Self {})
    }

    /// For replay: fails if the hand cannot be opened, and waits until it is ready.
    pub fn open(_spec: &HandSpec, _calibration: Calibration) -> anyhow::Result<Self> {
        Ok(Self {})
    }

    /// One write of prepared bytes that never waits. If the hand cannot take it now, the newest pose
    /// goes out as soon as it can. Returns whether the bytes were written in this call.
    pub fn send(&mut self, _pose: Pose) -> bool {
        true
    }

    /// Sends a pose and waits until it has been delivered, so that none is skipped.
    pub fn send_in_order(&mut self, _pose: Pose) -> anyhow::Result<()> {
        Ok(())
    }

    /// Switches the LED of a `native` board, in one write. Returns whether it was written.
    pub fn set_led(&mut self, _on: bool) -> bool {
        false
    }

    /// From the write of the pose last sent until the fingers arrive: wire time plus travel.
    pub fn arrival(&self) -> Duration {
        Duration::ZERO
    }

    /// A handle for other threads.
    pub fn monitor(&self) -> HandMonitor {
        HandMonitor {}
    }
}

/// Watches and stops a hand from any thread. It does not keep the hand open.
#[derive(Clone)]
pub(crate) struct HandMonitor {}

impl HandMonitor {
    /// Takes a lock and allocates, so keep it off the deciding thread.
    pub fn status(&self) -> HandStatus {
        HandStatus::default()
    }

    /// Waits until the hand is ready, and returns whether it is.
    pub fn wait_until_ready(&self, _patience: Duration) -> bool {
        true
    }

    /// The modelled fingers now, thumb first, from 0 (open) to 1 (closed).
    pub fn curls(&self) -> [f32; 5] {
        [0.0; 5]
    }

    /// The operator's stop: while it is on, the hand is limp and poses are dropped.
    pub fn set_stopped(&self, _stopped: bool) {}
}

/// A `native` board with five fingers, in simulated time.
pub(crate) struct VirtualHand {}

impl VirtualHand {
    /// An open hand whose fingers take `travel` from open to closed.
    pub fn new(_travel: Duration) -> Self {
        Self {}
    }

    /// Encodes `pose` as the `native` driver does, and has the bytes arrive at `at`.
    pub fn show(&mut self, _pose: Pose, _at: Timestamp) {}

    /// How long a pose takes on the wire of a real board.
    pub fn wire_time() -> Duration {
        Duration::ZERO
    }

    /// The fingers at `at`, thumb first, from 0 (open) to 1 (closed). `at` is not before the last pose.
    pub fn curls(&self, _at: Timestamp) -> [f32; 5] {
        [0.0; 5]
    }

    /// When the fingers reach the last pose.
    pub fn settles_at(&self) -> Timestamp {
        Timestamp::ZERO
    }
}

/// What `doctor` reports about a hand.
#[derive(Clone, Debug)]
pub(crate) struct Probe {
    /// With the port, the device's name and the round trip.
    pub status: HandStatus,
    /// How long a pose takes on the wire.
    pub wire_time: Duration,
    /// How long a finger takes from open to closed.
    pub travel: Duration,
    /// An FTDI adapter's latency timer.
    pub ftdi_timer_ms: Option<u32>,
    /// What would help, in plain words.
    pub advice: Vec<String>,
}

/// Connects to a hand without moving it. The error names the remedy.
pub(crate) fn probe(_spec: &HandSpec, _calibration: Calibration) -> anyhow::Result<Probe> {
    anyhow::bail!("not built yet")
}
