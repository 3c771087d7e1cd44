//! The handles on a running hand.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};

use super::calibration::Calibration;
use super::drivers::native;
use super::fingers::{Curls, travel_between};
use super::line::{JOG_SLOT, Order};
use super::prepared::pose_wire_time;
use super::shared::{Shared, lock};
use super::spec::{HandKind, HandSpec};
use super::status::{HandState, HandStatus};
use super::supervisor::Supervisor;
use crate::game::rules::Pose;
use crate::usage::UsageError;

/// Covers the slowest board's start, with time to spare for a replug.
const PATIENCE: Duration = Duration::from_secs(10);

/// The deciding thread's handle on a hand. Dropping it relaxes the hand and closes the port.
pub(crate) struct Hand {
    shared: Arc<Shared>,
    supervisor: Option<JoinHandle<()>>,
    order: Order,
    /// Each pose's fingers, where the hand has that pose.
    poses: [Option<Curls>; Pose::ALL.len()],
    /// Where the fingers were last sent.
    curls: Curls,
    /// From a pose's write until its last finger starts.
    start_delay: Duration,
    arrival: Duration,
}

impl Hand {
    /// For live play: returns at once, and connects and reconnects in the background.
    pub fn start(spec: &HandSpec, calibration: Calibration) -> anyhow::Result<Self> {
        let hand = Self::spawn(spec, calibration, false)?;
        if spec.kind == HandKind::Sim {
            // It answers at once, and waiting keeps the first pose from being passed over.
            hand.monitor().wait_until_ready(PATIENCE);
        }
        Ok(hand)
    }

    /// For replay: fails if the hand cannot be opened, and waits until it is ready.
    pub fn open(spec: &HandSpec, calibration: Calibration) -> anyhow::Result<Self> {
        let hand = Self::spawn(spec, calibration, true)?;
        let settled = [HandState::Ready, HandState::Unavailable, HandState::Unresponsive];
        let status =
            hand.shared.wait_for(PATIENCE, |report| settled.contains(&report.status.state)).status.clone();
        ensure!(status.state == HandState::Ready, "{}", status.message);
        Ok(hand)
    }

    fn spawn(spec: &HandSpec, calibration: Calibration, in_order: bool) -> anyhow::Result<Self> {
        let kind = spec.kind;
        if kind != HandKind::Sim && spec.port.is_none() && kind.make().usb_vendors.is_empty() {
            bail!(UsageError(format!(
                "a `{kind}` hand cannot be recognised, so name its port: `--hand {kind}:PORT` \
                 (`roshambot hand list` shows the ports)"
            )));
        }
        let poses = Pose::ALL.map(|pose| calibration.curls(pose));
        let start_delay = pose_wire_time(&calibration) + 4 * calibration.stagger;
        let shared = Arc::new(Shared::new(calibration, in_order));
        let supervisor = thread::Builder::new().name("hand".into()).spawn({
            let (shared, spec) = (Arc::clone(&shared), spec.clone());
            move || Supervisor::new(&shared, spec).run()
        });
        let supervisor = supervisor.context("cannot start the hand's thread")?;
        shared.supervisor.get_or_init(|| supervisor.thread().clone());
        Ok(Self {
            shared,
            supervisor: Some(supervisor),
            order: Order::default(),
            poses,
            curls: [0.0; 5],
            start_delay,
            arrival: Duration::ZERO,
        })
    }

    /// One write of prepared bytes that never waits. If the hand cannot take it now, the newest pose
    /// goes out as soon as it can. Returns whether the hand had its bytes by the end of this call.
    pub fn send(&mut self, pose: Pose) -> bool {
        let written = self.submit(pose as usize);
        if let Some(curls) = self.poses[pose as usize] {
            let from = std::mem::replace(&mut self.curls, curls);
            if pose.shape().is_some() {
                self.arrival = self.start_delay + travel_between(from, curls, self.shared.calibration.travel);
            }
        }
        written
    }

    fn submit(&mut self, slot: usize) -> bool {
        self.order = self.order.followed_by(slot);
        self.shared.wanted.store(self.order.0, SeqCst);
        let (written, pending) = match self.shared.line.try_lock() {
            Ok(mut line) if !self.shared.stopped.load(SeqCst) => {
                (line.serve(self.order, Instant::now()), line.is_pending(self.order))
            }
            _ => (false, true),
        };
        if pending {
            self.shared.wake_supervisor();
        }
        written
    }

    /// Sends a pose and waits until it has been delivered, so that none is skipped.
    pub fn send_in_order(&mut self, pose: Pose) -> anyhow::Result<()> {
        self.send(pose);
        self.shared.wake_supervisor();
        let report = self.shared.wait_for(PATIENCE, |report| report.delivered >= self.order);
        let cause = report.status.warning.as_ref().unwrap_or(&report.status.message);
        ensure!(report.delivered >= self.order, "the pose `{pose}` did not reach the hand: {cause}");
        Ok(())
    }

    /// Moves each joint to a position of its own, for calibration.
    pub fn jog(&mut self, positions: &[u16]) {
        let joints = self.shared.calibration.joints.iter();
        let safe: Vec<_> =
            joints.zip(positions).map(|(joint, &to)| to.clamp(joint.range.0, joint.range.1)).collect();
        lock(&self.shared.line).prepare_jog(&safe);
        self.submit(JOG_SLOT);
    }

    /// Switches the LED of a `native` board, in one write. Returns whether it was written.
    pub fn set_led(&mut self, on: bool) -> bool {
        let frame = native::led(on);
        let mut line = lock(&self.shared.line);
        matches!(self.shared.calibration.kind, HandKind::Native | HandKind::Sim)
            && line.takes_poses
            && line.write(&frame, Instant::now())
    }

    /// Health polls keep off the wire while this is set. It costs one atomic store.
    pub fn set_in_round(&self, in_round: bool) {
        self.shared.in_round.store(in_round, SeqCst);
    }

    /// From the write of the last shape until the fingers arrive: wire time, plus travel from the pose
    /// before it. It depends on the poses alone, so a replay gives the same on every run.
    pub fn arrival(&self) -> Duration {
        self.arrival
    }

    /// How long a pose takes on the wire.
    pub fn wire_time(&self) -> Duration {
        pose_wire_time(&self.shared.calibration)
    }

    /// Has `send` write a pose again that the hand already holds, for timing. `native` always does.
    pub fn write_repeats(&self) {
        lock(&self.shared.line).writes_repeats = true;
    }

    /// A handle for other threads.
    pub fn monitor(&self) -> HandMonitor {
        HandMonitor(Arc::clone(&self.shared))
    }
}

impl Drop for Hand {
    fn drop(&mut self) {
        self.shared.closing.store(true, SeqCst);
        self.shared.wake_supervisor();
        // A panic over there has already been printed.
        let _ = self.supervisor.take().map(JoinHandle::join);
    }
}

/// Watches and stops a hand from any thread. It does not keep the hand open.
#[derive(Clone)]
pub(crate) struct HandMonitor(pub(super) Arc<Shared>);

impl HandMonitor {
    /// Takes a lock and allocates, so keep it off the deciding thread.
    pub fn status(&self) -> HandStatus {
        self.0.report().status.clone()
    }

    /// Waits until the hand is ready, and returns whether it is.
    pub fn wait_until_ready(&self, patience: Duration) -> bool {
        self.0.wait_for(patience, |report| report.status.state == HandState::Ready).status.state
            == HandState::Ready
    }

    /// The operator's stop: while it is on, the hand is limp and poses are dropped.
    pub fn set_stopped(&self, stopped: bool) {
        if !stopped && self.0.stopped.load(SeqCst) {
            // Releasing the stop must not itself start a move.
            lock(&self.0.line).skip(self.0.wanted());
        }
        self.0.stopped.store(stopped, SeqCst);
        self.0.wake_supervisor();
    }
}
