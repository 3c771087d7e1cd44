//! The thread that opens a hand, keeps it set up, and brings it back after a fault.

use std::convert::Infallible;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::{Duration, Instant};

use super::bus::{Bus, Fault};
use super::discover::Locator;
use super::drivers::Dialogue;
use super::line::Order;
use super::port::{self, Connection};
use super::shared::{Shared, lock};
use super::sim;
use super::spec::{HandKind, HandSpec};
use super::status::HandState;

/// Between tries at opening, and between health polls. It is well inside the board's watchdog time.
const PERIOD: Duration = Duration::from_millis(200);
/// An Arduino with StandardFirmata is deaf for up to 5 s after its port is opened.
const BOOT: Duration = Duration::from_secs(6);
/// A handle can die without an error, as after the computer's sleep, so long silence reopens the port.
const REOPEN: Duration = Duration::from_secs(12);
/// A pose unacknowledged for this long was lost, or the board has stalled. An FTDI adapter explains 16 ms.
const OVERDUE: Duration = Duration::from_millis(40);
/// Noise can damage an answer or two; this many in a row is a fault.
const MISSES: u32 = 4;
/// Polls wait for a pause in the moves, and for the end of a round, but no longer than this.
const LONGEST_UNPOLLED: Duration = Duration::from_secs(5);
/// Longer than one turn of polls over the sixteen servos of the largest hand.
const WARNING_LIFE: Duration = Duration::from_secs(6);

pub(super) struct Supervisor<'a> {
    shared: &'a Shared,
    locator: Locator,
    /// The hand as messages name it.
    subject: String,
    has_been_ready: bool,
    /// The order during which the device last restarted.
    restarted_on: Option<Order>,
    warning: Option<(String, Instant)>,
}

impl<'a> Supervisor<'a> {
    pub fn new(shared: &'a Shared, spec: HandSpec) -> Self {
        let subject = format!("the {} hand", spec.kind);
        let locator = Locator::new(spec);
        Self { shared, locator, subject, has_been_ready: false, restarted_on: None, warning: None }
    }

    /// Runs until the hand is dropped.
    pub fn run(mut self) {
        while !self.shared.closing.load(SeqCst) {
            if let Err(message) = self.open().and_then(|connection| self.use_port(connection)) {
                self.shared.set_state(HandState::Unavailable, message);
                let retry = Instant::now() + PERIOD;
                while Instant::now() < retry && !self.shared.closing.load(SeqCst) {
                    thread::park_timeout(PERIOD);
                }
            }
        }
    }

    fn open(&mut self) -> Result<Connection, String> {
        let calibration = &self.shared.calibration;
        if calibration.kind == HandKind::Sim {
            return Ok(sim::connect(calibration));
        }
        let name = self.locator.locate()?;
        let connection = port::open(&name, calibration.baud)?;
        self.locator.remember(&name);
        self.subject = format!("the {} hand on {name}", calibration.kind);
        self.shared.update(|report| report.status.port = Some(name));
        Ok(connection)
    }

    /// Returns when the port has to be closed.
    fn use_port(&mut self, connection: Connection) -> Result<(), String> {
        let make = self.shared.calibration.make();
        let mut bus =
            Bus::new(self.shared, connection).map_err(|error| format!("cannot start a thread: {error}"))?;
        let mut dialogue = (make.dialogue)();
        self.shared.set_state(HandState::Connecting, format!("waiting for {} to start", self.subject));
        let (mut last_contact, mut starting) = (Instant::now(), true);
        loop {
            bus.setting_up = true;
            let fault = match dialogue.connect(&mut bus) {
                Ok(device) => {
                    bus.setting_up = false;
                    self.begin(device);
                    let Err(fault) = self.play(&mut bus, dialogue.as_mut());
                    (last_contact, starting) = (Instant::now(), false);
                    fault
                }
                Err(fault) => fault,
            };
            if !matches!(fault, Fault::Closing) {
                lock(&self.shared.line).takes_poses = false;
            }
            match fault {
                Fault::Closing => {
                    bus.wind_down();
                    return Ok(());
                }
                Fault::Lost(cause) => {
                    return Err(format!("{} was disconnected ({cause}); check its USB cable", self.subject));
                }
                Fault::Restarted => {
                    self.count_restart();
                    continue;
                }
                Fault::Silent if starting && last_contact.elapsed() < BOOT => {}
                Fault::Silent if bus.stalled => {
                    self.shared.set_state(HandState::Unresponsive, self.stall_message())
                }
                Fault::Silent => {
                    let message = format!("{} does not answer; {}", self.subject, make.if_silent);
                    self.shared.set_state(HandState::Unresponsive, message);
                }
                Fault::Unfit(cause) => {
                    last_contact = Instant::now();
                    self.shared.set_state(HandState::Unavailable, format!("{}: {cause}", self.subject));
                    // What ends the pause early ends the next try as well.
                    let _ = bus.pause(PERIOD);
                }
            }
            if self.locator.has_moved() || last_contact.elapsed() > REOPEN {
                return Ok(());
            }
        }
    }

    fn begin(&mut self, device: String) {
        let mut line = lock(&self.shared.line);
        line.repeat();
        line.note_limp();
        line.takes_poses = true;
        drop(line);
        let again = std::mem::replace(&mut self.has_been_ready, true);
        self.shared.update(|report| {
            report.status.device = Some(device);
            report.status.reconnects += u32::from(again);
        });
    }

    fn count_restart(&mut self) {
        let order = self.shared.wanted();
        // A pose that has browned the board out twice would do so for ever.
        if self.restarted_on.replace(order) == Some(order) && !self.shared.in_order {
            let mut line = lock(&self.shared.line);
            line.skip(order);
            line.note_limp();
        }
        self.shared.update(|report| report.status.restarts += 1);
        self.shared
            .set_state(HandState::Connecting, format!("{} restarted; setting it up again", self.subject));
        self.publish_warning();
    }

    fn play(&mut self, bus: &mut Bus, dialogue: &mut dyn Dialogue) -> Result<Infallible, Fault> {
        let (mut polled, mut misses, mut shown) = (Instant::now(), 0, None);
        loop {
            let wait = bus.attend()?;
            let heard = !bus.inbox.is_empty();
            dialogue.listen(bus)?;
            let state = (self.shared.stopped.load(SeqCst), bus.stalled);
            if shown.replace(state) != Some(state) {
                self.publish_state(state);
            }
            let overdue = self.hold_poses_if_overdue();
            if !(overdue || misses > 0 || self.is_poll_due(polled)) {
                if heard {
                    bus.attend()?;
                }
                bus.rest(wait)?;
                continue;
            }
            if self.locator.has_moved() {
                return Err(Fault::Lost("its name leads to another device, or to none".into()));
            }
            match dialogue.check(bus) {
                Ok(warning) => {
                    misses = 0;
                    self.warning = warning.map(|warning| (warning, Instant::now())).or(self.warning.take());
                    self.publish_warning();
                    self.release_poses(overdue);
                }
                Err(Fault::Silent) if misses + 1 < MISSES => misses += 1,
                Err(fault) => return Err(fault),
            }
            polled = Instant::now();
        }
    }

    /// A board that has stopped reading would otherwise play every pose written meanwhile.
    fn hold_poses_if_overdue(&self) -> bool {
        let mut line = lock(&self.shared.line);
        line.takes_poses &= line.unacknowledged_since().is_none_or(|sent| sent.elapsed() < OVERDUE);
        !line.takes_poses
    }

    /// Answers come in order, so a pose from before an answered poll that is still unacknowledged was lost.
    fn release_poses(&self, were_held: bool) {
        let mut line = lock(&self.shared.line);
        if were_held && line.unacknowledged_since().is_some() {
            line.repeat();
        }
        line.takes_poses = true;
    }

    fn is_poll_due(&self, polled: Instant) -> bool {
        let moving = lock(&self.shared.line).holding.is_some_and(|(_, since)| since.elapsed() < PERIOD);
        let in_the_way =
            !self.shared.calibration.make().acknowledges && (moving || self.shared.in_round.load(SeqCst));
        polled.elapsed() > if in_the_way { LONGEST_UNPOLLED } else { PERIOD }
    }

    fn stall_message(&self) -> String {
        format!("{} takes no data; check its power, and replug its USB cable", self.subject)
    }

    fn publish_state(&self, (stopped, stalled): (bool, bool)) {
        match (stopped, stalled) {
            (_, true) => self.shared.set_state(HandState::Unresponsive, self.stall_message()),
            (true, _) => self.shared.set_state(HandState::Stopped, format!("{} is stopped", self.subject)),
            _ => self.shared.set_state(HandState::Ready, format!("{} is ready", self.subject)),
        }
    }

    fn publish_warning(&mut self) {
        self.warning.take_if(|(_, since)| since.elapsed() > WARNING_LIFE);
        let (subject, kind) = (&self.subject, self.shared.calibration.kind);
        self.shared.update(|report| {
            let restarts = report.status.restarts;
            let times = if restarts == 1 { "once".into() } else { format!("{restarts} times") };
            let supply = format!(
                "{subject} has restarted {times}; give the servos a power supply of their own, or set \
                 `stagger_ms = 20` under [hands.{kind}] in roshambot.toml"
            );
            let health = self.warning.as_ref().map(|(warning, _)| format!("{subject}: {warning}"));
            report.status.warning = health.or((restarts > 0).then_some(supply));
        });
    }
}
