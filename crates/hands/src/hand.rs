//! The deciding thread's handle on a running hand.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{fmt, io};

use crate::calibration::Calibration;
use crate::discover::Locator;
use crate::glide::LONGEST_GLIDE;
use crate::line::Line;
use crate::link_state::LinkState;
use crate::monitor::HandMonitor;
use crate::motion::{Curls, travel_between};
use crate::order::{Order, TRIAL_SLOT};
use crate::port::connection::Port;
use crate::port::transport::Transport;
use crate::port::udp::UdpPort;
use crate::spec::HandSpec;
use crate::status::{HandError, HandState, HandStatus, Relaxing};
use crate::supervisor::supervise;
use crate::virtual_hand::VirtualPort;
use roshambot_core::rules::{Pose, Wrist};

/// Covers the slowest board's start, with time to spare for a replug.
const PATIENCE: Duration = Duration::from_secs(10);
/// A working link delivers a pose sooner than this.
const DELIVERY: Duration = Duration::from_millis(250);

/// A hand of your own making.
pub trait RobotHand: Send {
    /// Starts the move to `pose`. It is called between a frame and the next, so it must not wait.
    fn show(&mut self, pose: Pose) -> io::Result<()>;

    /// How long the wrist takes one way. By default there is none.
    fn wrist_travel(&self) -> Option<Duration> {
        None
    }

    /// Starts the wrist's move, or turns it round. It must neither wait nor hold a pose up. By default it
    /// does nothing.
    fn move_wrist(&mut self, _to: Wrist) -> io::Result<()> {
        Ok(())
    }

    /// Lets the fingers go limp when play ends or the operator stops it. By default it shows
    /// [`Pose::Rest`].
    fn relax(&mut self) -> io::Result<()> {
        self.show(Pose::Rest)
    }
}

/// The deciding thread's handle on a hand. Dropping it opens and relaxes the hand, and closes the port.
pub struct Hand {
    link: Arc<LinkState>,
    supervisor: Option<JoinHandle<()>>,
    order: Order,
    wrist_order: Order,
    /// From the write to the wrist until it arrives, where the settings have one.
    wrist_travel: Option<Duration>,
    /// Each pose's fingers, where the hand has that pose.
    poses: [Option<Curls>; Pose::ALL.len()],
    /// Where the fingers were last sent.
    curls: Curls,
    /// From a pose's write until its last finger starts.
    start_delay: Duration,
    arrival: Duration,
    /// How long a working link may take to deliver a pose.
    delivery: Duration,
    relaxing: Relaxing,
    /// The last shape, and when it was asked for.
    shape: Option<(Order, Instant)>,
}

impl Hand {
    /// For live play: returns at once, and connects and reconnects in the background.
    pub fn start(spec: &HandSpec, calibration: Calibration) -> Result<Self, HandError> {
        let hand = Self::spawn(spec, calibration, false)?;
        if spec.kind.make().is_simulated {
            // It answers at once, and waiting keeps the first pose from being passed over.
            hand.monitor().wait_until_ready(PATIENCE);
        }
        Ok(hand)
    }

    /// For replay: fails if the hand cannot be opened, and waits until it is ready.
    pub fn open(spec: &HandSpec, calibration: Calibration) -> Result<Self, HandError> {
        let hand = Self::spawn(spec, calibration, true)?;
        let settled = [HandState::Ready, HandState::Unavailable, HandState::Unresponsive];
        let status =
            hand.link.wait_for(PATIENCE, |known| settled.contains(&known.status.state)).status.clone();
        if status.state == HandState::Ready { Ok(hand) } else { Err(HandError(status.message)) }
    }

    /// Whether `spec` says enough to look for the hand. Nothing is opened.
    pub fn check(HandSpec { kind, port }: &HandSpec, calibration: &Calibration) -> Result<(), HandError> {
        if calibration.missing_shape().is_some() {
            return Err(HandError(format!(
                "a `{kind}` hand needs the bytes of each shape; put lines such as `rock = \"R\\n\"` for rock, \
                 paper and scissors under [hands.{kind}] in the settings file"
            )));
        }
        if !calibration.make.is_simulated && port.is_none() && calibration.make.usb_vendors.is_empty() {
            return Err(HandError(format!(
                "a `{kind}` hand cannot be recognised, so name its port: `--hand {kind}:PORT` \
                 (`roshambot hand list` shows the ports)"
            )));
        }
        Ok(())
    }

    fn spawn(spec: &HandSpec, calibration: Calibration, in_order: bool) -> Result<Self, HandError> {
        Self::check(spec, &calibration)?;
        let calibration = calibration.reached_by(spec);
        let port: Box<dyn Port + Send> = match &calibration.transport {
            _ if calibration.make.is_simulated => Box::new(VirtualPort(calibration.clone())),
            Transport::Serial { baud } => Box::new(Locator::new(spec.clone(), *baud)),
            Transport::Udp { address } => Box::new(UdpPort::new(address)),
        };
        let link = Arc::new(LinkState::new(calibration, in_order, Instant::now()));
        let mut hand = Self::on(Arc::clone(&link));
        let kind = spec.kind;
        let supervisor = thread::Builder::new().name("hand".into()).spawn(move || {
            link.supervisor.get_or_init(thread::current);
            let mut logic = supervise(kind, link, port, Instant::now());
            while let Some(wait) = logic.advance(Instant::now()) {
                thread::park_timeout(wait);
            }
        });
        let refused = |error| HandError(format!("cannot start the hand's thread: {error}"));
        hand.supervisor = Some(supervisor.map_err(refused)?);
        Ok(hand)
    }

    /// A handle on a link that somebody else supervises.
    pub(crate) fn on(link: Arc<LinkState>) -> Self {
        let calibration = &link.calibration;
        Self {
            supervisor: None,
            order: Order::default(),
            wrist_order: Order::default(),
            wrist_travel: calibration.wrist_travel().map(|travel| travel + calibration.wrist_wire_time()),
            poses: Pose::ALL.map(|pose| calibration.curls(pose)),
            curls: [0.0; 5],
            start_delay: calibration.pose_wire_time() + 4 * calibration.stagger,
            arrival: Duration::ZERO,
            delivery: DELIVERY + if calibration.glides() { LONGEST_GLIDE } else { Duration::ZERO },
            relaxing: calibration.relaxing(),
            shape: None,
            link,
        }
    }

    /// One write of prepared bytes that never waits. If the hand cannot take it now, the newest pose
    /// goes out as soon as it can. Returns whether the hand had its bytes by the end of this call.
    /// [`Pose::Rest`] also lowers a wrist that is up.
    pub fn send(&mut self, pose: Pose) -> bool {
        self.send_at(pose, Instant::now())
    }

    pub(crate) fn send_at(&mut self, pose: Pose, now: Instant) -> bool {
        let written = self.submit(pose as usize, now);
        if pose == Pose::Rest && self.wrist_order.place() == Some(Wrist::Up) {
            self.send_wrist_at(Wrist::Down, now);
        }
        if let Some(curls) = self.poses[pose as usize] {
            let from = std::mem::replace(&mut self.curls, curls);
            if pose.shape().is_some() {
                self.shape = Some((self.order, now));
                self.arrival = self.start_delay + travel_between(from, curls, self.link.calibration.travel);
            }
        }
        written
    }

    fn submit(&mut self, slot: usize, now: Instant) -> bool {
        self.order = self.order.followed_by(slot);
        self.link.wanted.store(self.order.0, SeqCst);
        self.try_line(|line| (line.serve(self.order, now), line.is_pending(self.order)))
    }

    /// Like [`send`](Self::send), for the wrist, which gives way to every pose. Where both are due, send the
    /// pose first. Without a wrist it does nothing, and returns `false`.
    pub fn send_wrist(&mut self, to: Wrist) -> bool {
        self.send_wrist_at(to, Instant::now())
    }

    pub(crate) fn send_wrist_at(&mut self, to: Wrist, now: Instant) -> bool {
        self.submit_wrist(to as usize, now)
    }

    fn submit_wrist(&mut self, slot: usize, now: Instant) -> bool {
        if !self.link.drives_wrist() {
            return false;
        }
        self.wrist_order = self.wrist_order.followed_by(slot);
        self.link.wrist_wanted.store(self.wrist_order.0, SeqCst);
        self.try_line(|line| {
            let written = line.serve_wrist(self.wrist_order, self.order, now);
            (written, line.wrist.due_at().is_some() || line.wire.has_tail())
        })
    }

    /// `serve` says whether it wrote, and whether it left anything for the supervisor.
    fn try_line(&self, serve: impl FnOnce(&mut Line) -> (bool, bool)) -> bool {
        let (written, pending) = match self.link.line.try_lock() {
            Ok(mut line) if !self.link.stopped.load(SeqCst) => serve(&mut line),
            _ => (false, true),
        };
        if pending {
            self.link.wake_supervisor();
        }
        written
    }

    /// Sends a pose and waits until it has been delivered, so that none is skipped.
    pub fn send_in_order(&mut self, pose: Pose) -> Result<(), HandError> {
        self.deliver(pose, PATIENCE)
    }

    pub(crate) fn deliver(&mut self, pose: Pose, patience: Duration) -> Result<(), HandError> {
        self.link.is_scripted.store(true, SeqCst);
        self.send(pose);
        let is_delivered = || self.link.delivered() >= self.order;
        self.await_delivery(format_args!("the pose `{pose}`"), patience, is_delivered)
    }

    /// Sends the wrist and waits until that has been delivered. Without a wrist it does nothing.
    pub fn send_wrist_in_order(&mut self, to: Wrist) -> Result<(), HandError> {
        if !self.link.drives_wrist() {
            return Ok(());
        }
        self.link.is_scripted.store(true, SeqCst);
        self.send_wrist(to);
        let is_delivered = || self.link.wrist_delivered() >= self.wrist_order;
        self.await_delivery(format_args!("the wrist's `{}`", to.name()), PATIENCE, is_delivered)
    }

    fn await_delivery(
        &self,
        what: fmt::Arguments,
        patience: Duration,
        is_delivered: impl Fn() -> bool,
    ) -> Result<(), HandError> {
        self.link.wake_supervisor();
        let known = self.link.wait_for(patience, |_| is_delivered());
        let HandStatus { state, message, warning, .. } = &known.status;
        let cause = warning.as_ref().filter(|_| *state == HandState::Ready).unwrap_or(message);
        let lost = || HandError(format!("{what} did not reach the hand: {cause}"));
        is_delivered().then_some(()).ok_or_else(lost)
    }

    /// Whether the last shape has failed to reach the hand. It takes no lock.
    pub fn has_missed_shape(&self, now: Instant) -> bool {
        let is_real = !self.link.calibration.make.is_simulated;
        self.shape.is_some_and(|(order, asked)| {
            is_real && self.link.delivered() < order && (!self.link.is_ready() || now > asked + self.delivery)
        })
    }

    /// What the hand is sent last if play ends now; `None` while it takes no poses. It takes no lock.
    pub fn relaxing(&self) -> Option<Relaxing> {
        self.link.is_ready().then_some(self.relaxing)
    }

    /// Moves each joint to a position of its own, for calibration.
    pub fn try_out(&mut self, positions: &[u16]) {
        let joints = self.link.calibration.joints.iter();
        let safe: Vec<_> =
            joints.zip(positions).map(|(joint, &to)| to.clamp(joint.range.0, joint.range.1)).collect();
        self.link.line().prepare_trial(&safe);
        self.submit(TRIAL_SLOT, Instant::now());
    }

    /// The same for the wrist's servo.
    pub fn try_out_wrist(&mut self, position: u16) {
        let Some(servo) = self.link.calibration.wrist else { return };
        self.link.line().wrist.trial = servo.within_range(position);
        self.submit_wrist(TRIAL_SLOT, Instant::now());
    }

    /// Switches the board's LED, if it has one, in one write. Returns whether it was written.
    pub fn set_led(&mut self, on: bool) -> bool {
        let Some(packet) = self.link.calibration.make.led.map(|led| led(on)) else { return false };
        let mut line = self.link.line();
        line.takes_poses && line.wire.write(&packet, Instant::now())
    }

    /// Health polls keep off the wire while this is set. It costs one atomic store.
    pub fn set_in_round(&self, in_round: bool) {
        self.link.in_round.store(in_round, SeqCst);
    }

    /// From the write of the last shape until the fingers arrive: wire time, plus travel from the pose
    /// before it. It depends on the poses alone, so a replay gives the same on every run.
    pub fn arrival(&self) -> Duration {
        self.arrival
    }

    /// From a write to the wrist until it has gone one way: wire time plus travel. `None` if there is no wrist,
    /// or the connected board cannot drive it. It takes no lock.
    pub fn wrist_travel(&self) -> Option<Duration> {
        self.wrist_travel.filter(|_| self.link.drives_wrist())
    }

    /// How long a pose takes on the wire.
    pub fn wire_time(&self) -> Duration {
        self.link.calibration.pose_wire_time()
    }

    /// A handle for other threads.
    pub fn monitor(&self) -> HandMonitor {
        HandMonitor(Arc::clone(&self.link))
    }
}

impl RobotHand for Hand {
    /// A pose that the hand cannot take now goes out when it can, so this never fails.
    fn show(&mut self, pose: Pose) -> io::Result<()> {
        self.send(pose);
        Ok(())
    }

    fn wrist_travel(&self) -> Option<Duration> {
        self.wrist_travel()
    }

    fn move_wrist(&mut self, to: Wrist) -> io::Result<()> {
        self.send_wrist(to);
        Ok(())
    }
}

impl Drop for Hand {
    fn drop(&mut self) {
        self.link.closing.store(true, SeqCst);
        self.link.wake_supervisor();
        // A panic over there has already been printed.
        let _ = self.supervisor.take().map(JoinHandle::join);
    }
}
