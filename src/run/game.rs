//! One frame's worth of game, the same for live play and replay: decide, write, and only then the rest.

use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

use super::events::{Dispatch, GameEvent, Report, RoundEvent, Totals};
use crate::booth::{Booth, HandReport, Health, Monitor, Order, Part, VoidReason};
use crate::console::say;
use crate::delays::{Camera, Delays, Passage, Receipt, millis};
use crate::recording::{Cues, Next, Recorder};
use roshambot_core::event::{Command, Round, WristCommand};
use roshambot_core::frame::Frame;
use roshambot_core::models::Models;
use roshambot_core::pipeline::{Pipeline, Step};
use roshambot_core::round::{Phase, WristTiming};
use roshambot_core::rules::{Pose, Seen, Wrist};
use roshambot_core::time::Timestamp;
use roshambot_core::tuning::Tuning;
use roshambot_hands::{Hand, HandMonitor};

/// How poses go to the hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Delivery {
    /// Never wait; a pose that cannot go out is replaced by the next.
    Newest,
    /// Wait for each pose, and skip none.
    InOrder,
    /// Like `Newest`, but a frame with no command repeats the last pose, so that it can be timed too.
    EveryFrame,
}

/// What a game is made of.
pub(crate) struct Parts {
    pub models: Models,
    pub tuning: Tuning,
    pub hand: Hand,
    pub delays: Delays,
    pub booth: Booth,
    pub recorder: Option<Recorder>,
    /// Whether to report the player's forecast for each frame.
    pub forecasts: bool,
}

/// What came of a frame, and when.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Turn {
    pub step: Step,
    /// When the decision was made.
    pub decided: Instant,
    /// When the serial write returned, if there was one.
    pub written: Option<Instant>,
}

/// Where events go. In live play it must not wait.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(Report) -> anyhow::Result<()>;

pub(crate) struct Game<'a> {
    /// First, so that it relaxes before anything else is waited for.
    hand: Hand,
    pipeline: Pipeline,
    tuning: Tuning,
    delays: Delays,
    booth: Booth,
    recorder: Option<Recorder>,
    delivery: Delivery,
    sink: Sink<'a>,
    forecasts: bool,
    is_stopped: bool,
    /// Whether the hand is in a gesture's pose, and not the round's.
    is_gesturing: bool,
    /// Of the last frame played.
    time: Timestamp,
    index: u64,
    unix_ms: Option<f64>,
    /// Of the last shape sent.
    dispatch: Option<Dispatch>,
    totals: Totals,
}

impl<'a> Game<'a> {
    pub fn new(parts: Parts, delivery: Delivery, sink: Sink<'a>) -> Self {
        let Parts { models, tuning, hand, delays, booth, recorder, forecasts } = parts;
        let pipeline = Pipeline::new(&models, tuning).timed_by(clock);
        let totals = Totals::default();
        Self {
            hand,
            pipeline,
            tuning,
            delays,
            booth,
            recorder,
            delivery,
            sink,
            forecasts,
            is_stopped: false,
            is_gesturing: false,
            time: Timestamp::ZERO,
            index: 0,
            unix_ms: None,
            dispatch: None,
            totals,
        }
    }

    /// Does what the booth asks. Call it between frames, and now and then while none comes.
    pub fn take_orders(&mut self) -> anyhow::Result<()> {
        while let Some(order) = self.booth.next_order() {
            match order {
                Order::Plan(plan) => {
                    self.pipeline.set_plan(plan);
                    self.recorder.iter_mut().for_each(|recorder| recorder.set_plan(plan));
                }
                Order::Retune(tuning) => {
                    self.tuning = tuning;
                    self.restart()?;
                    self.pipeline.retune(tuning);
                }
                Order::CountIn { beat_ms } => self.pipeline.count_in(beat_ms.into()),
                Order::SetStopped(is_stopped) => self.set_stopped(is_stopped),
                Order::Abandon => self.abandon()?,
                Order::Perform(gesture) => {
                    self.restart()?;
                    self.is_gesturing = gesture.pose != Pose::Rest;
                    self.send(gesture.pose)?;
                    self.report(GameEvent::Gesture(gesture))?;
                }
            }
        }
        self.publish();
        if let Some(recorder) = &mut self.recorder {
            if let Some(notice) = recorder.notice() {
                self.booth.monitor().report(Part::Recording, Health::warning(notice));
            } else if recorder.has_recovered() {
                self.booth.monitor().report(Part::Recording, Health::good("rounds are being recorded again"));
            }
        }
        Ok(())
    }

    /// Puts the pipeline in the state that it had when a recording's next frame was played live.
    pub fn take_cues(&mut self, cues: Cues) {
        cues.apply(&mut self.pipeline);
    }

    /// Says where the coming frames are from. Without it, they are a file's.
    pub fn use_camera(&mut self, camera: &Camera<'_>) {
        self.delays.use_camera(camera);
    }

    pub fn warm_up(&mut self) {
        self.pipeline.warm_up();
    }

    /// Plays a frame. `None` while the operator has play paused.
    pub fn play(&mut self, frame: Frame<'_>, receipt: Receipt) -> anyhow::Result<Option<Turn>> {
        self.play_by(frame, receipt, |pipeline, decided| pipeline.step_with(frame, decided))
    }

    /// The soak scripts the detections.
    pub(super) fn play_by(
        &mut self,
        frame: Frame<'_>,
        receipt: Receipt,
        step: impl FnOnce(&mut Pipeline, &mut dyn FnMut(Option<&Command>)) -> Step,
    ) -> anyhow::Result<Option<Turn>> {
        if self.booth.is_paused() {
            self.booth.observe_paused(&frame);
            return Ok(None);
        }
        let repeat = (self.delivery == Delivery::EveryFrame).then(|| self.pipeline.pose());
        let mut decided = receipt.captured;
        let mut written = Ok(None);
        let step = step(&mut self.pipeline, &mut |command| {
            decided = Instant::now();
            if let Some(pose) = command.map(|command| command.pose).or(repeat) {
                written = deliver(&mut self.hand, self.delivery, pose).map(|sent| sent.then(Instant::now));
            }
        });
        let turn = Turn { step, decided, written: written? };
        self.follow_up(frame, &turn, receipt)?;
        Ok(Some(turn))
    }

    /// For the next frame, which is taken to be as old as this one. A hand with no wrist has one on the scoreboard.
    fn time_wrist(&mut self, receipt: Receipt, decided: Instant) {
        let travel = self.hand.wrist_travel();
        let travel_ms = travel.map_or(WristTiming::USUAL.travel_ms, |travel| millis(travel).round() as f32);
        let camera_ms = millis(self.delays.scene_age(receipt, decided)) as f32;
        self.pipeline.set_wrist(Some(WristTiming { travel_ms, camera_ms }));
    }

    /// Everything that can wait until the pose has left.
    fn follow_up(&mut self, frame: Frame<'_>, turn: &Turn, receipt: Receipt) -> anyhow::Result<()> {
        let sent = turn.written.unwrap_or(turn.decided);
        let latency = sent.saturating_duration_since(receipt.captured);
        let wrist = turn.step.wrist.map(|command| self.turn_wrist(command)).transpose()?.flatten();
        self.time = frame.time;
        self.index = frame.index;
        self.unix_ms = (self.delivery != Delivery::InOrder).then(|| unix_ms(receipt.captured));
        self.delays.follow(frame.index, frame.time);
        self.time_wrist(receipt, turn.decided);
        self.hand.set_in_round(matches!(turn.step.progress.phase, Phase::WindUp | Phase::Commit));
        let (confirmed, report) = self.confirm(turn.step);
        self.booth.observe(&frame, &confirmed, latency, report);
        self.publish();
        let next = self.recorder.as_mut().map(|recorder| recorder.record(frame, &turn.step));
        if let Some(forecast) = turn.step.forecast.filter(|_| self.forecasts) {
            self.report(GameEvent::Forecast(forecast))?;
        }
        self.report_try(&confirmed, report)?;
        turn.step.advice.map(|advice| self.report(GameEvent::Advice(advice))).transpose()?;
        if let Some(command) = turn.step.command {
            self.is_gesturing = false;
            let is_live = self.delivery != Delivery::InOrder;
            let passage = if is_live { receipt.until(sent) } else { Passage::default() };
            let stages = self.delays.send(command.pose, passage);
            if command.pose.shape().is_some() {
                let latency = is_live.then_some(latency);
                let dispatch = Dispatch { latency, arrival: self.hand.arrival(), stages };
                self.dispatch = turn.written.map(|_| dispatch);
            }
            self.report(GameEvent::Command(command))?;
        }
        wrist.map(|event| self.report(event)).transpose()?;
        if next == Some(Next::Restart) {
            self.restart()?;
        }
        Ok(())
    }

    /// Drops the round in progress, and relaxes the hand so that it is not left showing an old move.
    pub fn abandon(&mut self) -> anyhow::Result<()> {
        let is_posed = std::mem::take(&mut self.is_gesturing) || self.pipeline.pose() != Pose::Rest;
        self.restart()?;
        if !is_posed {
            return Ok(());
        }
        self.send(Pose::Rest)?;
        let relax = self.relax_report();
        (self.sink)(relax)
    }

    /// Ends a try that is still open, relaxes the hand, and writes out the recording and the log.
    pub fn finish(mut self) -> anyhow::Result<Totals> {
        // A stop that came with the last frame spares the hand the move that opens it.
        while let Some(order) = self.booth.next_order() {
            if order == Order::SetStopped(true) {
                self.set_stopped(true);
            }
        }
        let last = self.pipeline.finish();
        let (last, report) = self.confirm(last);
        self.booth.end_try(&last, report);
        self.report_try(&last, report)?;
        drop(self.hand);
        if let Some(mut recorder) = self.recorder {
            recorder.record_end(&last);
            recorder.finish().into_iter().for_each(say);
        }
        self.booth.close()?;
        Ok(self.totals)
    }

    /// What to report if play breaks off now.
    pub fn relax_report(&self) -> Report {
        let sent = self.hand.relaxing().filter(|_| !self.is_stopped);
        Report { event: GameEvent::Relax { t_ms: self.time.as_millis(), sent }, unix_ms: self.unix_ms }
    }

    pub fn hand(&self) -> HandMonitor {
        self.hand.monitor()
    }

    pub fn health(&self) -> Monitor {
        self.booth.monitor()
    }

    /// See `Booth::set_can_see`.
    pub fn set_can_see(&mut self, can_see: bool) {
        self.booth.set_can_see(can_see);
    }

    fn set_stopped(&mut self, is_stopped: bool) {
        self.is_stopped = is_stopped;
        self.hand.monitor().set_stopped(is_stopped);
    }

    fn restart(&mut self) -> anyhow::Result<()> {
        if self.pipeline.progress().wrist == Wrist::Up {
            let down = WristCommand::new(self.time.as_millis(), self.index, Wrist::Down);
            self.turn_wrist(down)?.map(|event| self.report(event)).transpose()?;
        }
        self.pipeline.reset();
        self.booth.abandoned();
        self.hand.set_in_round(false);
        self.recorder.iter_mut().for_each(|recorder| recorder.restart(self.tuning));
        Ok(())
    }

    /// Gives the event to report, unless the hand has no wrist or is stopped.
    fn turn_wrist(&mut self, command: WristCommand) -> anyhow::Result<Option<GameEvent>> {
        if self.is_stopped || self.hand.wrist_travel().is_none() {
            return Ok(None);
        }
        match self.delivery {
            Delivery::InOrder => self.hand.send_wrist_in_order(command.to)?,
            Delivery::Newest | Delivery::EveryFrame => _ = self.hand.send_wrist(command.to),
        }
        Ok(Some(GameEvent::Wrist(command)))
    }

    fn report(&mut self, event: GameEvent) -> anyhow::Result<()> {
        (self.sink)(Report { event, unix_ms: self.unix_ms })
    }

    fn publish(&mut self) {
        self.booth.publish(self.pipeline.pose(), self.pipeline.progress());
    }

    /// A stopped hand drops the pose, and forgets the one before it.
    fn send(&mut self, pose: Pose) -> anyhow::Result<()> {
        self.delays.send(pose, Passage::default());
        deliver(&mut self.hand, if self.is_stopped { Delivery::Newest } else { self.delivery }, pose)
            .map(drop)
    }

    /// With its round as it really went: the robot showed nothing if its move never reached the hand.
    fn confirm(&self, step: Step) -> (Step, HandReport) {
        let Some(round) = step.round else { return (step, HandReport::default()) };
        let has_moved = round.robot.shape().is_some();
        if has_moved && self.hand.has_missed_shape(Instant::now()) {
            let report = HandReport { void_reason: Some(VoidReason::MoveNotDelivered), timing: None };
            return (Step { round: Some(Round::new(round.t_ms, round.human, Seen::None)), ..step }, report);
        }
        let timed = round.lead_ms.zip(self.dispatch).filter(|_| has_moved);
        let timing = timed.map(|(lead_ms, dispatch)| dispatch.stages.timing(lead_ms));
        (step, HandReport { void_reason: None, timing })
    }

    /// A miss and its void round are both reported, but count as one miss.
    fn report_try(&mut self, step: &Step, report: HandReport) -> anyhow::Result<()> {
        match (step.missed, step.round) {
            (Some(_), _) => self.totals.missed += 1,
            (None, Some(round)) => self.totals.add(round.result),
            (None, None) => {}
        }
        let round = step.round.map(|round| GameEvent::Round(RoundEvent::new(round, report, self.dispatch)));
        round.into_iter().chain(step.missed.map(GameEvent::Missed)).try_for_each(|event| self.report(event))
    }
}

fn clock() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

/// To the microsecond.
fn unix_ms(moment: Instant) -> f64 {
    let since_epoch = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    since_epoch.saturating_sub(moment.elapsed()).as_micros() as f64 / 1000.0
}

/// Whether the pose was written at once.
fn deliver(hand: &mut Hand, delivery: Delivery, pose: Pose) -> anyhow::Result<bool> {
    match delivery {
        Delivery::InOrder => Ok(hand.send_in_order(pose).map(|()| true)?),
        Delivery::Newest | Delivery::EveryFrame => Ok(hand.send(pose)),
    }
}
