//! An open port, as the supervisor and the drivers use it.
//!
//! Every wait in here keeps serving poses, so a question never holds a move up for longer than the
//! wire is really in use.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use async_trait::async_trait;

use crate::calibration::Calibration;
use crate::clock::Clock;
use crate::glide::LONGEST_GLIDE;
use crate::inbox::Inbox;
use crate::line::Line;
use crate::link_state::LinkState;
use crate::order::Order;
use crate::port::connection::{Arrivals, Connection};
use crate::status::Acknowledgement;
use roshambot_core::rules::Pose;

/// How often the supervisor looks at the line when nothing wakes it.
const TICK: Duration = Duration::from_millis(20);
/// An FTDI adapter alone can hold an answer for 16 ms, and a busy computer adds more.
const ANSWER_PATIENCE: Duration = Duration::from_millis(150);
/// Added to the travel time before the joints count as still.
const SETTLING: Duration = Duration::from_millis(100);
/// How long to leave a port alone that took nothing.
const RETRY: Duration = Duration::from_millis(2);
/// A set-up can take dozens of questions, and one damaged answer should not start it afresh.
const SET_UP_TRIES: u32 = 3;
const ROUND_TRIPS_KEPT: usize = 15;
/// How many arrivals are taken at a time, so that a device that floods the line holds nothing up.
const ARRIVALS: usize = 64;

/// Why talking to a device stopped.
#[derive(Debug)]
pub enum Fault {
    /// The port failed, and has to be opened again.
    Lost(String),
    /// No valid answer came.
    Silent,
    /// One part of the hand is missing or wrong, as the text says. The port stays open.
    Unfit(String),
    /// The device has restarted and forgotten its set-up.
    Restarted,
    /// The program is ending.
    Closing,
}

/// The talk with a device while one port is open.
#[async_trait(?Send)]
pub trait Dialogue {
    /// One try at finding the device and setting it up, which moves nothing. Gives the device's name.
    async fn connect(&mut self, bus: &mut Bus<'_>) -> Result<String, Fault>;

    /// One health poll. Gives a warning, if there is cause.
    async fn check(&mut self, _bus: &mut Bus<'_>) -> Result<Option<String>, Fault> {
        Ok(None)
    }

    /// Deals with bytes that came unasked.
    fn listen(&mut self, bus: &mut Bus) -> Result<(), Fault> {
        bus.inbox.take();
        Ok(())
    }

    /// Checks that its decoder survives `data`, and is back in step afterwards.
    #[cfg(any(test, fuzzing))]
    fn fuzz(&self, _data: &[u8]) {}
}

pub struct Bus<'a> {
    pub clock: Clock,
    link: &'a LinkState,
    pub calibration: &'a Calibration,
    pub inbox: Inbox,
    /// Whether opening may have reset a board, or no pose may be risked.
    pub must_await_boot: bool,
    /// Whether the port has stopped taking bytes.
    pub stalled: bool,
    pub setting_up: bool,
    /// Whether the program is ending.
    ending: bool,
    /// The last order to open the hand before it relaxes.
    opening: Order,
    relax: Vec<u8>,
    last_arrival: Instant,
    round_trips: VecDeque<Duration>,
    arrivals: Arrivals,
    random: fastrand::Rng,
}

impl<'a> Bus<'a> {
    pub fn new(link: &'a LinkState, connection: Connection, clock: Clock) -> Self {
        link.line().replace_outlet(Some(connection.outlet));
        link.update(|known| {
            known.answers = 0;
            known.status.round_trip = None;
        });
        Self {
            link,
            calibration: &link.calibration,
            inbox: Inbox::default(),
            must_await_boot: connection.has_modem_lines || link.in_order,
            stalled: false,
            setting_up: true,
            ending: false,
            opening: Order::default(),
            relax: (link.calibration.make.relax)(&link.calibration),
            last_arrival: clock.now(),
            round_trips: VecDeque::new(),
            arrivals: connection.arrivals,
            random: fastrand::Rng::with_seed(0),
            clock,
        }
    }

    /// Writes a packet that gets no answer, as soon as the wire is free.
    pub async fn tell(&mut self, packet: &[u8]) -> Result<(), Fault> {
        self.write(packet, self.calibration.make.turnaround.map(|_| Duration::ZERO)).await.map(drop)
    }

    /// Writes a packet and waits until `answer` finds its answer.
    pub async fn ask<T>(
        &mut self,
        packet: &[u8],
        mut answer: impl FnMut(&mut Self) -> Option<T>,
    ) -> Result<T, Fault> {
        for _ in 1..if self.setting_up { SET_UP_TRIES } else { 1 } {
            match self.ask_once(packet, &mut answer).await {
                Err(Fault::Silent) => {}
                other => return other,
            }
        }
        self.ask_once(packet, answer).await
    }

    async fn ask_once<T>(
        &mut self,
        packet: &[u8],
        mut answer: impl FnMut(&mut Self) -> Option<T>,
    ) -> Result<T, Fault> {
        let asked = self.write(packet, self.calibration.make.turnaround).await?;
        let deadline = asked + self.calibration.transport.wire_time(packet.len()) + ANSWER_PATIENCE;
        loop {
            let wait = self.attend()?;
            if let Some(found) = answer(self) {
                self.note_round_trip(self.last_arrival.saturating_duration_since(asked));
                return Ok(found);
            }
            if self.clock.now() >= deadline {
                return Err(Fault::Silent);
            }
            self.rest(wait).await?;
        }
    }

    /// Like `ask`, for a question that some devices ignore.
    pub async fn try_ask<T>(
        &mut self,
        packet: &[u8],
        answer: impl FnMut(&mut Self) -> Option<T>,
    ) -> Result<Option<T>, Fault> {
        match self.ask(packet, answer).await {
            Err(Fault::Silent) => Ok(None),
            other => other.map(Some),
        }
    }

    pub async fn pause(&mut self, span: Duration) -> Result<(), Fault> {
        let end = self.clock.now() + span;
        while let Some(left) = end.checked_duration_since(self.clock.now()) {
            let wait = self.attend()?;
            self.rest(wait.min(left)).await?;
        }
        self.attend().map(drop)
    }

    /// Waits for at most `span`; bytes and orders cut it short.
    pub async fn rest(&self, span: Duration) -> Result<(), Fault> {
        if self.link.closing.load(SeqCst) {
            return Err(Fault::Closing);
        }
        self.clock.wait(span).await;
        Ok(())
    }

    /// Whether the fingers are meant to be driven now. Only this thread ever relaxes them.
    pub fn is_driven(&self) -> bool {
        self.link.line().is_awake()
    }

    /// Whether the operator's stop is on, and all that it sends has left this computer.
    pub fn has_sent_stop(&self) -> bool {
        let link = self.link;
        let line = self.link.line();
        link.stopped.load(SeqCst)
            && !link.new_stop.load(SeqCst)
            && line.driven_since().is_none()
            && line.wire.has_drained()
    }

    /// Has the newest pose written again.
    pub fn repeat_pose(&self) {
        self.link.line().repeat();
    }

    /// Says why this board cannot drive the wrist, or that it can.
    pub fn set_wrist_fault(&self, fault: Option<&'static str>) {
        self.link.set_wrist_fault(fault);
    }

    /// Notes a board's answer to the move with this number.
    pub fn acknowledge(&mut self, number: u8, board_micros: u32) {
        let Some(sent) = self.link.line().acknowledge(number) else { return };
        let round_trip = self.last_arrival.saturating_duration_since(sent);
        self.link.update(|known| {
            known.status.acknowledged += 1;
            known.status.last_acknowledgement = Some(Acknowledgement { sent, round_trip, board_micros });
        });
    }

    /// Writes the newest moves if they are due, and collects what has arrived. Returns how long it may be left alone.
    pub fn attend(&mut self) -> Result<Duration, Fault> {
        let link = self.link;
        let stopped = link.stopped.load(SeqCst);
        let mut line = link.line();
        let wanted = link.wanted();
        let wrist = link.wrist_wanted();
        let now = self.clock.now();
        if stopped {
            line.skip(wanted);
            line.wrist.skip(wrist);
            if link.new_stop.swap(false, SeqCst) {
                self.opening = Order::default();
                line.assume_driven(wanted, now);
            }
        }
        let order = wanted.max(self.opening);
        line.serve(order, now);
        // A pose may have been asked for meanwhile, by a thread that found the line locked.
        line.serve_wrist(wrist, order.max(link.wanted()), now);
        if stopped || !(line.is_pending(order) || line.wrist.due_at().is_some()) {
            self.relax_when_due(&mut line, order, stopped);
        }
        self.stalled = line.watch_queue(order, now);
        let error = line.wire.error.take();
        let delivered = line.is_delivered(order);
        let wrist_delivered = line.wrist.has_served(wrist) && line.wire.has_drained();
        let pose_due = (!delivered || self.opening > order).then_some(line.free_at);
        let wrist_due = line.wrist.due_at().map(|due| due.max(line.wire.drained_at));
        let waits = [pose_due, wrist_due].into_iter().flatten().filter(|_| line.takes_poses && !self.stalled);
        let wait = waits.map(|due| due.checked_duration_since(now).unwrap_or(RETRY)).min().unwrap_or(TICK);
        drop(line);

        if delivered {
            link.set_delivered(order);
        }
        if wrist_delivered {
            link.set_wrist_delivered(wrist);
        }
        for arrival in error.map(Err).into_iter().chain(self.arrivals.by_ref().take(ARRIVALS)) {
            let (at, bytes) = arrival.map_err(|error| Fault::Lost(error.to_string()))?;
            self.last_arrival = at;
            self.inbox.push(&bytes);
        }
        // An uneven tick keeps polls from falling in step with an adapter's timer, which would hide it.
        Ok(wait.min(TICK.mul_f32(1.0 - self.random.f32() / 2.0)))
    }

    /// Delivers the last pose, lets the fingers arrive, and relaxes the hand. Each wait is bounded, so a
    /// dead device cannot keep the program from ending.
    pub async fn wind_down(&mut self) {
        let link = self.link;
        let stroke = self.stroke().max(self.wrist_stroke());
        let make = self.calibration.make;
        let is_pending = |line: &Line| line.is_pending(link.wanted()) || line.wrist.due_at().is_some();
        self.persist(Duration::ZERO, |line, _| !line.takes_poses || !is_pending(line)).await;
        if !(link.is_scripted.load(SeqCst) && (make.is_left_after_replay)(self.calibration)) {
            if link.in_order && !make.is_simulated {
                self.persist(stroke, |line, now| {
                    line.driven_since().is_none_or(|since| now > since + stroke)
                })
                .await;
            }
            link.skip_wanted(&mut link.line());
            link.line().takes_poses = !self.setting_up;
            self.ending = true;
            self.persist(2 * stroke, |line, _| line.driven_since().is_none()).await;
        }
        self.persist(Duration::ZERO, |line, _| line.wire.has_drained()).await;
    }

    async fn persist(&mut self, expected: Duration, done: impl Fn(&Line, Instant) -> bool) {
        let gliding = if self.calibration.glides() {
            LONGEST_GLIDE + 4 * self.calibration.stagger
        } else {
            Duration::ZERO
        };
        let deadline =
            self.clock.now().max(self.link.line().free_at) + expected + gliding + 2 * ANSWER_PATIENCE;
        while self.attend().is_ok()
            && !done(&self.link.line(), self.clock.now())
            && self.clock.now() < deadline
        {
            self.clock.wait(RETRY).await;
        }
    }

    /// From a pose's write until the fingers are still.
    fn stroke(&self) -> Duration {
        self.calibration.travel + 4 * self.calibration.stagger + SETTLING
    }

    fn wrist_stroke(&self) -> Duration {
        self.calibration.wrist_travel().unwrap_or_default() + SETTLING
    }

    /// Opens the hand and lowers it, and then switches its servos off: some hold a fist without pulses.
    fn relax_when_due(&mut self, line: &mut Line, order: Order, stopped: bool) {
        let Some(since) = line.driven_since() else { return };
        let held = line.holding.map(|(held, _)| held);
        let Calibration { make, relax_after, .. } = self.calibration;
        let now = self.clock.now();
        let is_still = line.holding.is_none_or(|(_, since)| now - since > self.stroke())
            && line.wrist.driven_since.is_none_or(|since| now - since > self.wrist_stroke());
        let is_resting = held.is_none_or(|held| held.pose() == Some(Pose::Rest)) && !line.wrist.is_raised();
        let is_idle = (is_resting && is_still) || (!relax_after.is_zero() && now - since > *relax_after);
        // Paper is no command of a replay's.
        let is_left =
            !make.is_relaxed_when_idle || (self.link.is_scripted.load(SeqCst) && line.opens_by_paper);
        if !(stopped || self.ending || (is_idle && !is_left)) {
            return;
        }
        // While limits are being tried out, the open position is not yet known to be safe.
        let is_trial = held.is_some_and(|held| held.pose().is_none());
        let at_once = stopped || self.setting_up || is_trial || make.is_simulated;
        let is_parked = (held.is_none() || line.is_open()) && line.wrist.is_at_rest();
        if self.relax.is_empty() && is_parked {
            line.note_limp();
        } else if self.relax.is_empty() || !(at_once || is_parked) {
            if held.is_some() {
                self.opening = order.then_opening();
            }
            line.wrist.lower();
        } else if (at_once || is_still) && now >= line.free_at && line.wire.write(&self.relax, now) {
            line.free_at = now + self.calibration.transport.wire_time(self.relax.len()) + make.gap;
            line.skip(order);
            line.note_limp();
        }
    }

    /// On a shared wire, `reserve` keeps poses off it for that long after the packet.
    async fn write(&mut self, packet: &[u8], reserve: Option<Duration>) -> Result<Instant, Fault> {
        // Even the first try waits, which brings the time up to date.
        let deadline = self.clock.now() + ANSWER_PATIENCE;
        let mut wait = Duration::ZERO;
        loop {
            self.rest(wait).await?;
            self.attend()?;
            let mut line = self.link.line();
            let now = self.clock.now();
            if (reserve.is_none() || now >= line.free_at) && line.wire.write(packet, now) {
                if let Some(reserve) = reserve {
                    line.free_at = now + self.calibration.transport.wire_time(packet.len()) + reserve;
                }
                return Ok(now);
            }
            if now > deadline {
                return Err(Fault::Silent);
            }
            wait = line.free_at.checked_duration_since(now).unwrap_or(RETRY);
        }
    }

    fn note_round_trip(&mut self, round_trip: Duration) {
        self.round_trips.truncate(ROUND_TRIPS_KEPT - 1);
        self.round_trips.push_front(round_trip);
        let mut sorted = Vec::from(self.round_trips.clone());
        sorted.sort_unstable();
        self.link.update(|known| {
            known.answers += 1;
            known.status.round_trip = Some(sorted[sorted.len() / 2]);
        });
    }
}

impl Drop for Bus<'_> {
    /// Closes both ends at once, so that a replugged device can get its old name back.
    fn drop(&mut self) {
        let outlet = self.link.line().replace_outlet(None);
        // Closing waits for queued bytes, for up to half a minute.
        outlet.into_iter().filter(|outlet| outlet.is_backed_up()).for_each(|mut outlet| outlet.discard());
    }
}
