//! The logic that opens a hand, keeps it set up, and brings it back after a fault.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use crate::bus::{Bus, Dialogue, Fault};
use crate::clock::{Clock, Timed};
use crate::link_state::LinkState;
use crate::order::Order;
use crate::port::connection::{Connection, Port};
use crate::spec::HandKind;
use crate::status::HandState;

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
/// A supply that has held for this long, which is several rounds, is no longer warned of.
const RESTART_WARNING_LIFE: Duration = Duration::from_secs(30);

/// The link's logic, which ends when the hand is dropped.
pub fn supervise(kind: HandKind, link: Arc<LinkState>, port: Box<dyn Port>, now: Instant) -> Timed {
    let subject = format!("the {kind} hand");
    Timed::new(now, async move |clock| {
        Supervisor {
            kind,
            link: &link,
            port,
            clock,
            subject,
            has_been_ready: false,
            restarted_on: None,
            restarted_at: None,
            warning: None,
        }
        .run()
        .await;
    })
}

struct Supervisor<'a> {
    kind: HandKind,
    link: &'a LinkState,
    port: Box<dyn Port>,
    clock: Clock,
    /// The hand as messages name it.
    subject: String,
    has_been_ready: bool,
    /// The order during which the device last restarted.
    restarted_on: Option<Order>,
    restarted_at: Option<Instant>,
    warning: Option<(String, Instant)>,
}

impl Supervisor<'_> {
    async fn run(mut self) {
        while !self.link.closing.load(SeqCst) {
            let opened = self.port.open();
            // Opening can take a while, so this brings the time up to date.
            self.clock.wait(Duration::ZERO).await;
            if let Err(message) = async { self.use_port(opened?).await }.await {
                self.link.set_state(HandState::Unavailable, message);
                let retry = self.clock.now() + PERIOD;
                while self.clock.now() < retry && !self.link.closing.load(SeqCst) {
                    self.clock.wait(PERIOD).await;
                }
            }
        }
    }

    /// Returns when the port has to be closed.
    async fn use_port(&mut self, connection: Connection) -> Result<(), String> {
        let make = self.kind.make();
        let mut dialogue = self.kind.dialogue();
        if let Some(name) = connection.name.clone() {
            self.subject = format!("the {} hand on {name}", self.kind);
            self.link.update(|known| known.status.port = Some(name));
        }
        let mut bus = Bus::new(self.link, connection, self.clock.clone());
        self.link.set_state(HandState::Connecting, format!("waiting for {} to start", self.subject));
        let mut last_contact = self.clock.now();
        let mut starting = true;
        loop {
            bus.setting_up = true;
            let fault = match dialogue.connect(&mut bus).await {
                Ok(device) => {
                    bus.setting_up = false;
                    self.begin(device);
                    let Err(fault) = self.play(&mut bus, dialogue.as_mut()).await;
                    last_contact = self.clock.now();
                    starting = false;
                    fault
                }
                Err(fault) => fault,
            };
            if !matches!(fault, Fault::Closing) {
                self.link.line().takes_poses = false;
            }
            match fault {
                Fault::Closing => {
                    bus.wind_down().await;
                    return Ok(());
                }
                Fault::Lost(cause) => {
                    let part = self.link.calibration.transport.medium();
                    return Err(format!("{} was disconnected ({cause}); check {part}", self.subject));
                }
                Fault::Restarted => {
                    self.count_restart();
                    continue;
                }
                Fault::Silent if starting && self.clock.now() - last_contact < BOOT => {}
                Fault::Silent if bus.stalled => {
                    self.link.set_state(HandState::Unresponsive, self.stall_message())
                }
                Fault::Silent => {
                    let message = format!("{} does not answer; {}", self.subject, make.if_silent);
                    self.link.set_state(HandState::Unresponsive, message);
                }
                Fault::Unfit(cause) => {
                    last_contact = self.clock.now();
                    self.link.set_state(HandState::Unavailable, format!("{}: {cause}", self.subject));
                    // What ends the pause early ends the next try as well.
                    let _ = bus.pause(PERIOD).await;
                }
            }
            if self.port.has_moved() || self.clock.now() - last_contact > REOPEN {
                return Ok(());
            }
        }
    }

    fn begin(&mut self, device: String) {
        let mut line = self.link.line();
        line.repeat();
        line.note_limp();
        line.takes_poses = true;
        drop(line);
        // A device that was starting may have missed the stop.
        self.link.new_stop.store(true, SeqCst);
        let again = std::mem::replace(&mut self.has_been_ready, true);
        self.link.update(|known| {
            known.status.device = Some(device);
            known.status.reconnects += u32::from(again);
        });
        self.publish_warning();
    }

    fn count_restart(&mut self) {
        let order = self.link.wanted();
        // A pose that has browned the board out twice would do so for ever.
        if self.restarted_on.replace(order) == Some(order) && !self.link.in_order {
            let mut line = self.link.line();
            line.skip(order);
            line.wrist.skip(self.link.wrist_wanted());
            line.note_limp();
        }
        self.restarted_at = Some(self.clock.now());
        self.link.update(|known| known.status.restarts += 1);
        self.link
            .set_state(HandState::Connecting, format!("{} restarted; setting it up again", self.subject));
        self.publish_warning();
    }

    async fn play(&mut self, bus: &mut Bus<'_>, dialogue: &mut dyn Dialogue) -> Result<Infallible, Fault> {
        let mut polled = self.clock.now();
        let mut misses = 0;
        let mut shown = None;
        loop {
            let wait = bus.attend()?;
            let heard = !bus.inbox.is_empty();
            dialogue.listen(bus)?;
            let state = (bus.has_sent_stop(), bus.stalled);
            if shown.replace(state) != Some(state) {
                self.publish_state(state);
            }
            let overdue = self.hold_poses_if_overdue();
            if !(overdue || misses > 0 || self.is_poll_due(polled)) {
                if heard {
                    bus.attend()?;
                }
                bus.rest(wait).await?;
                continue;
            }
            if self.port.has_moved() {
                return Err(Fault::Lost("its name leads to another device, or to none".into()));
            }
            let asked = self.clock.now();
            match dialogue.check(bus).await {
                Ok(warning) => {
                    misses = 0;
                    self.warning = warning.map(|warning| (warning, self.clock.now())).or(self.warning.take());
                    self.publish_warning();
                    self.release_poses(overdue);
                    self.repeat_lost_wrist(asked);
                }
                Err(Fault::Silent) if misses + 1 < MISSES => misses += 1,
                Err(fault) => return Err(fault),
            }
            polled = self.clock.now();
        }
    }

    /// A board that has stopped reading would otherwise play every pose written meanwhile.
    fn hold_poses_if_overdue(&self) -> bool {
        let mut line = self.link.line();
        line.takes_poses &= line.unacknowledged_since().is_none_or(|sent| self.clock.now() - sent < OVERDUE);
        !line.takes_poses
    }

    /// Answers come in order, so a pose from before an answered poll that is still unacknowledged was lost.
    fn release_poses(&self, were_held: bool) {
        let mut line = self.link.line();
        if were_held && line.unacknowledged_since().is_some() {
            line.repeat();
        }
        line.takes_poses = true;
    }

    /// The same holds for a move of the wrist, but no pose is held back for its answer.
    fn repeat_lost_wrist(&self, asked: Instant) {
        let mut line = self.link.line();
        if line.wrist.unacknowledged.is_some_and(|(_, sent)| sent < asked) {
            line.wrist.repeat();
        }
    }

    fn is_poll_due(&self, polled: Instant) -> bool {
        let line = self.link.line();
        if line.wrist.unacknowledged.is_some_and(|(_, sent)| self.clock.now() - sent >= OVERDUE) {
            return true;
        }
        let moving = line.driven_since().is_some_and(|since| self.clock.now() - since < PERIOD);
        let in_the_way =
            !self.link.calibration.make.acknowledges && (moving || self.link.in_round.load(SeqCst));
        self.clock.now() - polled > if in_the_way { LONGEST_UNPOLLED } else { PERIOD }
    }

    fn stall_message(&self) -> String {
        format!("{} {}", self.subject, self.link.calibration.transport.if_stalled())
    }

    fn stop_message(&self) -> String {
        format!("{} {}", self.subject, (self.kind.make().after_stop)(self.link.calibration.relaxing()))
    }

    fn publish_state(&self, (stopped, stalled): (bool, bool)) {
        let doubt =
            if self.link.known().answers == 0 { " as far as is known; it sends no answers" } else { "" };
        match (stopped, stalled) {
            (_, true) => self.link.set_state(HandState::Unresponsive, self.stall_message()),
            (true, _) => self.link.set_state(HandState::Stopped, self.stop_message()),
            _ => self.link.set_state(HandState::Ready, format!("{} is ready{doubt}", self.subject)),
        }
    }

    fn publish_warning(&mut self) {
        self.warning.take_if(|(_, since)| self.clock.now() - *since > WARNING_LIFE);
        self.restarted_at.take_if(|at| self.clock.now() - *at > RESTART_WARNING_LIFE);
        let subject = &self.subject;
        let kind = self.kind;
        self.link.update(|known| {
            let restarts = known.status.restarts;
            let times = if restarts == 1 { "once".into() } else { format!("{restarts} times") };
            let supply = format!(
                "{subject} has restarted {times}; give the servos a power supply of their own, or set \
                 `stagger_ms = 20` under [hands.{kind}] in roshambot.toml"
            );
            let health = self.warning.as_ref().map(|(warning, _)| format!("{subject}: {warning}"));
            let wrist = known.wrist_fault.map(|fault| format!("{subject} plays without its wrist: {fault}"));
            known.status.warning = health.or(self.restarted_at.map(|_| supply)).or(wrist);
        });
    }
}
