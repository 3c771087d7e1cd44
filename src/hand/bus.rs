//! An open port, as the supervisor and the drivers use it.
//!
//! Every wait in here keeps serving poses, so a question never holds a move up for longer than the
//! wire is really in use.

use std::collections::VecDeque;
use std::io;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::{Duration, Instant};

use super::calibration::Calibration;
use super::drivers::Move;
use super::inbox::Inbox;
use super::line::{Line, Order};
use super::port::Connection;
use super::reader::Reader;
use super::shared::{Shared, lock};
use super::spec::HandKind;
use super::status::Acknowledgement;
use crate::game::rules::Pose;

/// How often the supervisor looks at the line when nothing wakes it.
const TICK: Duration = Duration::from_millis(20);
/// An FTDI adapter alone can hold an answer for 16 ms, and a busy computer adds more.
const ANSWER_PATIENCE: Duration = Duration::from_millis(150);
/// Added to the travel time before the fingers count as still.
const SETTLING: Duration = Duration::from_millis(100);
/// The longest wait for the last pose of a replay; the slowest make needs 2 s.
const LAST_LOOK: Duration = Duration::from_millis(2100);
/// How long to leave a port alone that took nothing.
const RETRY: Duration = Duration::from_millis(2);
/// A set-up can take dozens of questions, and one damaged answer should not start it afresh.
const SET_UP_TRIES: u32 = 3;
const ROUND_TRIPS_KEPT: usize = 15;

/// Why talking to a device stopped.
#[derive(Debug)]
pub(super) enum Fault {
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

pub(super) struct Bus<'a> {
    shared: &'a Shared,
    pub calibration: &'a Calibration,
    pub inbox: Inbox,
    /// Whether opening may have reset a board, or no pose may be risked.
    pub must_await_boot: bool,
    /// Whether the port has stopped taking bytes.
    pub stalled: bool,
    pub setting_up: bool,
    last_arrival: Instant,
    round_trips: VecDeque<Duration>,
    reader: Reader,
}

impl<'a> Bus<'a> {
    pub fn new(shared: &'a Shared, connection: Connection) -> io::Result<Self> {
        let reader = Reader::start(connection.inlet)?;
        lock(&shared.line).replace_outlet(Some(connection.outlet));
        shared.update(|report| (report.answers, report.status.round_trip) = (0, None));
        Ok(Self {
            shared,
            calibration: &shared.calibration,
            inbox: Inbox::default(),
            must_await_boot: connection.has_modem_lines || shared.in_order,
            stalled: false,
            setting_up: true,
            last_arrival: Instant::now(),
            round_trips: VecDeque::new(),
            reader,
        })
    }

    /// Writes a packet that gets no answer, as soon as the wire is free.
    pub fn tell(&mut self, packet: &[u8]) -> Result<(), Fault> {
        self.write(packet, self.calibration.make().turnaround.map(|_| Duration::ZERO)).map(drop)
    }

    /// Writes a packet and waits until `answer` finds its answer.
    pub fn ask<T>(
        &mut self,
        packet: &[u8],
        mut answer: impl FnMut(&mut Self) -> Option<T>,
    ) -> Result<T, Fault> {
        for _ in 1..if self.setting_up { SET_UP_TRIES } else { 1 } {
            match self.ask_once(packet, &mut answer) {
                Err(Fault::Silent) => {}
                other => return other,
            }
        }
        self.ask_once(packet, answer)
    }

    fn ask_once<T>(
        &mut self,
        packet: &[u8],
        mut answer: impl FnMut(&mut Self) -> Option<T>,
    ) -> Result<T, Fault> {
        let asked = self.write(packet, self.calibration.make().turnaround)?;
        let deadline = asked + self.calibration.wire_time(packet.len()) + ANSWER_PATIENCE;
        loop {
            // The clock is read first, so that being descheduled is not taken for the device's silence.
            let expired = Instant::now() >= deadline;
            let wait = self.attend()?;
            if let Some(found) = answer(self) {
                self.note_round_trip(self.last_arrival.saturating_duration_since(asked));
                return Ok(found);
            }
            if expired {
                return Err(Fault::Silent);
            }
            self.rest(wait)?;
        }
    }

    /// Like `ask`, for a question that some devices ignore.
    pub fn try_ask<T>(
        &mut self,
        packet: &[u8],
        answer: impl FnMut(&mut Self) -> Option<T>,
    ) -> Result<Option<T>, Fault> {
        match self.ask(packet, answer) {
            Err(Fault::Silent) => Ok(None),
            other => other.map(Some),
        }
    }

    pub fn pause(&mut self, span: Duration) -> Result<(), Fault> {
        let end = Instant::now() + span;
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            let wait = self.attend()?;
            self.rest(wait.min(left))?;
        }
        self.attend().map(drop)
    }

    /// Sleeps for at most `span`; bytes and orders cut it short.
    pub fn rest(&self, span: Duration) -> Result<(), Fault> {
        if self.shared.closing.load(SeqCst) {
            return Err(Fault::Closing);
        }
        thread::park_timeout(span);
        Ok(())
    }

    /// Whether the servos are meant to be driven now. Only this thread ever relaxes them.
    pub fn is_driven(&self) -> bool {
        lock(&self.shared.line).is_awake()
    }

    /// Has the newest pose written again.
    pub fn repeat_pose(&self) {
        lock(&self.shared.line).repeat();
    }

    /// Notes a board's answer to the pose with this number.
    pub fn acknowledge(&mut self, number: u8, board_micros: u32) {
        let Some(sent) = lock(&self.shared.line).acknowledge(number) else { return };
        let round_trip = self.last_arrival.saturating_duration_since(sent);
        self.shared.update(|report| {
            report.status.acknowledged += 1;
            report.status.last_acknowledgement = Some(Acknowledgement { sent, round_trip, board_micros });
        });
    }

    /// Writes the newest pose if it is due, and collects what has arrived. Returns how long it may be left alone.
    pub fn attend(&mut self) -> Result<Duration, Fault> {
        let shared = self.shared;
        let stopped = shared.stopped.load(SeqCst);
        let mut line = lock(&shared.line);
        let (order, now) = (shared.wanted(), Instant::now());
        if stopped {
            line.skip(order);
        }
        line.serve(order, now);
        if line.holding.is_some_and(|(held, since)| stopped || self.has_held_enough(held, now - since)) {
            self.relax(&mut line, now);
        }
        self.stalled = line.watch_queue(order, now);
        let (error, delivered) = (line.error.take(), line.is_delivered(order));
        let has_work = line.takes_poses && !delivered && !self.stalled;
        let wait = if has_work { line.free_at.checked_duration_since(now).unwrap_or(RETRY) } else { TICK };
        drop(line);

        if delivered {
            shared.update(|report| report.delivered = order);
        }
        for arrival in error.map(Err).into_iter().chain(self.reader.arrivals()) {
            let (at, bytes) = arrival.map_err(|error| Fault::Lost(error.to_string()))?;
            self.last_arrival = at;
            self.inbox.push(&bytes);
        }
        // An uneven tick keeps polls from falling in step with an adapter's timer, which would hide it.
        Ok(wait.min(TICK.mul_f32(1.0 - fastrand::f32() / 2.0)))
    }

    /// Delivers the last pose, lets the fingers arrive, and relaxes the hand. Each wait is bounded, so a
    /// dead device cannot keep the program from ending.
    pub fn wind_down(&mut self) {
        let shared = self.shared;
        self.persist(|_, line, _| !line.takes_poses || !line.is_pending(shared.wanted()));
        let Calibration { kind, travel, joints, .. } = self.calibration;
        let holding = lock(&shared.line).holding.filter(|_| *kind != HandKind::Sim && !joints.is_empty());
        if let Some((_, since)) = holding.filter(|_| shared.in_order) {
            thread::sleep((*travel + SETTLING).min(LAST_LOOK).saturating_sub(since.elapsed()));
        }
        let mut line = lock(&shared.line);
        line.takes_poses = false;
        line.skip(shared.wanted());
        drop(line);
        // A hand without joints cannot go limp, and a replay writes its commands and nothing else.
        if !(shared.in_order && joints.is_empty()) {
            self.persist(|bus, line, now| bus.relax(line, now));
        }
        self.persist(|_, line, _| line.has_drained());
    }

    fn persist(&mut self, done: impl Fn(&Self, &mut Line, Instant) -> bool) {
        let deadline = Instant::now() + 2 * ANSWER_PATIENCE;
        while self.attend().is_ok()
            && !done(self, &mut lock(&self.shared.line), Instant::now())
            && Instant::now() < deadline
        {
            thread::sleep(RETRY);
        }
    }

    fn has_held_enough(&self, held: Order, span: Duration) -> bool {
        let Calibration { travel, relax_after, stagger, joints, .. } = self.calibration;
        let resting = held.pose() == Some(Pose::Rest) && span > *travel + 4 * *stagger + SETTLING;
        !joints.is_empty() && (resting || (!relax_after.is_zero() && span > *relax_after))
    }

    /// Switches the servos off, or opens a hand that has no such command. Returns whether that is done.
    fn relax(&self, line: &mut Line, now: Instant) -> bool {
        let (calibration, make) = (self.calibration, self.calibration.make());
        let is_open =
            line.holding.is_none_or(|(held, _)| matches!(held.pose(), Some(Pose::Paper | Pose::Rest)));
        let packet = match make.relax {
            Some(relax) => relax(calibration),
            None if is_open => Vec::new(),
            None => {
                let goals: Vec<_> = calibration.joints.iter().map(|joint| (*joint, joint.open)).collect();
                (make.encode)(&Move {
                    calibration,
                    pose: Pose::Rest,
                    goals: &goals,
                    waking: false,
                    number: 0,
                })
            }
        };
        let done = packet.is_empty() || (now >= line.free_at && line.write(&packet, now));
        if done {
            line.free_at = line.free_at.max(now + calibration.wire_time(packet.len()) + make.gap);
            line.note_limp();
        }
        done
    }

    /// On a shared wire, `reserve` keeps poses off it for that long after the packet.
    fn write(&mut self, packet: &[u8], reserve: Option<Duration>) -> Result<Instant, Fault> {
        let deadline = Instant::now() + ANSWER_PATIENCE;
        loop {
            self.attend()?;
            let mut line = lock(&self.shared.line);
            let now = Instant::now();
            if (reserve.is_none() || now >= line.free_at) && line.write(packet, now) {
                if let Some(reserve) = reserve {
                    line.free_at = now + self.calibration.wire_time(packet.len()) + reserve;
                }
                return Ok(now);
            }
            let wait = line.free_at.checked_duration_since(now).unwrap_or(RETRY);
            drop(line);
            if now > deadline {
                return Err(Fault::Silent);
            }
            self.rest(wait)?;
        }
    }

    fn note_round_trip(&mut self, round_trip: Duration) {
        self.round_trips.truncate(ROUND_TRIPS_KEPT - 1);
        self.round_trips.push_front(round_trip);
        let mut sorted = Vec::from(self.round_trips.clone());
        sorted.sort_unstable();
        self.shared.update(|report| {
            report.answers += 1;
            report.status.round_trip = Some(sorted[sorted.len() / 2]);
        });
    }
}

impl Drop for Bus<'_> {
    /// Closes both ends at once, so that a replugged device can get its old name back.
    fn drop(&mut self) {
        let outlet = lock(&self.shared.line).replace_outlet(None);
        // Closing waits for queued bytes, for up to half a minute.
        outlet.into_iter().filter(|outlet| outlet.is_backed_up()).for_each(|mut outlet| outlet.discard());
    }
}
