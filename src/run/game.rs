//! One frame's worth of game, the same for live play and replay: decide, write, and only then the rest.

use std::time::Instant;

use super::report::{Dispatch, Report, RoundReport, Totals};
use crate::booth::{Booth, Health, Monitor, Order, Part};
use crate::console::say;
use crate::event::{Command, Round};
use crate::game::decision::Phase;
use crate::game::rules::Pose;
use crate::hand::{Hand, HandMonitor};
use crate::picture::Frame;
use crate::pipeline::{Pipeline, Step, Tuning};
use crate::recording::{Cues, Next, Recorder};
use crate::time::Timestamp;
use crate::vision::Models;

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
    pub booth: Booth,
    pub recorder: Option<Recorder>,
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

/// Where reports go. In live play it must not wait.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(Report) -> anyhow::Result<()>;

pub(crate) struct Game<'a> {
    /// First, so that it relaxes before anything else is waited for.
    hand: Hand,
    pipeline: Pipeline,
    tuning: Tuning,
    booth: Booth,
    recorder: Option<Recorder>,
    delivery: Delivery,
    sink: Sink<'a>,
    pose: Pose,
    /// Whether the operator has stopped the hand.
    is_limp: bool,
    /// Of the last frame played.
    time: Timestamp,
    /// Of the last shape sent.
    dispatch: Option<Dispatch>,
    totals: Totals,
}

impl<'a> Game<'a> {
    pub fn new(parts: Parts, delivery: Delivery, sink: Sink<'a>) -> Self {
        let Parts { models, tuning, hand, booth, recorder } = parts;
        let (pipeline, totals) = (Pipeline::new(&models, tuning), Totals::default());
        Self {
            hand,
            pipeline,
            tuning,
            booth,
            recorder,
            delivery,
            sink,
            pose: Pose::Rest,
            is_limp: false,
            time: Timestamp::ZERO,
            dispatch: None,
            totals,
        }
    }

    /// Does what the booth asks. Call it between frames, and now and then while none comes.
    pub fn take_orders(&mut self) -> anyhow::Result<()> {
        let mut must_relax = false;
        while let Some(order) = self.booth.next_order() {
            match order {
                Order::Plan(plan) => {
                    self.pipeline.set_plan(plan);
                    self.recorder.iter_mut().for_each(|recorder| recorder.set_plan(plan));
                }
                Order::Retune(tuning) => {
                    self.tuning = tuning;
                    self.pipeline.retune(tuning);
                    self.abandon()?;
                }
                Order::Relax => {
                    self.restart();
                    must_relax = true;
                }
                Order::Perform(gesture) => {
                    must_relax = false;
                    self.set_limp(false);
                    self.send(gesture.pose)?;
                    (self.sink)(Report::Gesture(gesture))?;
                }
            }
        }
        // An interruption that leaves play paused, with no routine to follow, is the operator's stop.
        self.set_limp((must_relax || self.is_limp) && self.booth.is_paused());
        if must_relax {
            self.abandon()?;
        }
        if let Some(notice) = self.recorder.as_mut().and_then(Recorder::notice) {
            self.booth.monitor().report(Part::Recording, Health::warning(notice));
        }
        Ok(())
    }

    /// Puts the pipeline in the state that it had when a recording's next frame was played live.
    pub fn take_cues(&mut self, cues: Cues) {
        cues.apply(&mut self.pipeline);
    }

    /// Plays a frame. `None` while the operator has play paused.
    pub fn play(&mut self, frame: Frame<'_>, captured: Instant) -> anyhow::Result<Option<Turn>> {
        self.play_by(frame, captured, |pipeline, decided| pipeline.step_with(frame, decided))
    }

    /// The soak has a step of its own, without the networks.
    pub(super) fn play_by(
        &mut self,
        frame: Frame<'_>,
        captured: Instant,
        step: impl FnOnce(&mut Pipeline, &mut dyn FnMut(Option<&Command>)) -> Step,
    ) -> anyhow::Result<Option<Turn>> {
        if self.booth.is_paused() {
            self.booth.observe_paused(&frame);
            return Ok(None);
        }
        let repeat = (self.delivery == Delivery::EveryFrame).then_some(self.pose);
        let (mut decided, mut written) = (captured, Ok(None));
        let step = step(&mut self.pipeline, &mut |command| {
            decided = Instant::now();
            if let Some(pose) = command.map(|command| command.pose).or(repeat) {
                written = deliver(&mut self.hand, self.delivery, pose).map(|sent| sent.then(Instant::now));
            }
        });
        let turn = Turn { step, decided, written: written? };
        self.follow_up(frame, &turn, captured)?;
        Ok(Some(turn))
    }

    /// Everything that can wait until the pose has left.
    fn follow_up(&mut self, frame: Frame<'_>, turn: &Turn, captured: Instant) -> anyhow::Result<()> {
        let latency = turn.written.unwrap_or(turn.decided).saturating_duration_since(captured);
        self.time = frame.time;
        self.hand.set_in_round(matches!(turn.step.progress.phase, Phase::WindUp | Phase::Commit));
        self.booth.observe(&frame, &turn.step, latency);
        let next = self.recorder.as_mut().map(|recorder| recorder.record(frame, &turn.step));
        if let Some(round) = turn.step.round {
            self.report_round(round)?;
        }
        if let Some(command) = turn.step.command {
            self.pose = command.pose;
            if command.pose.shape().is_some() {
                let live = self.delivery != Delivery::InOrder;
                let latency = turn.written.filter(|_| live).map(|_| latency);
                let dispatch = Dispatch { latency, arrival: self.hand.arrival() };
                self.dispatch = turn.written.map(|_| dispatch);
            }
            (self.sink)(Report::Command(command))?;
        }
        if next == Some(Next::Restart) {
            self.restart();
        }
        Ok(())
    }

    /// Drops the round in progress, and relaxes the hand so that it is not left showing an old move.
    pub fn abandon(&mut self) -> anyhow::Result<()> {
        self.restart();
        if self.pose == Pose::Rest {
            return Ok(());
        }
        self.send(Pose::Rest)?;
        (self.sink)(Report::Relax { t_ms: self.time.as_millis() })
    }

    /// Judges a round that is still open, relaxes the hand, and writes out the recording and the log.
    pub fn finish(mut self) -> anyhow::Result<Totals> {
        if let Some(round) = self.pipeline.finish() {
            self.booth.end_round(round);
            self.report_round(round)?;
        }
        drop(self.hand);
        if let Some(recorder) = self.recorder {
            recorder.finish().into_iter().for_each(say);
        }
        self.booth.close()?;
        Ok(self.totals)
    }

    pub fn hand(&self) -> HandMonitor {
        self.hand.monitor()
    }

    pub fn health(&self) -> Monitor {
        self.booth.monitor()
    }

    fn restart(&mut self) {
        self.pipeline.reset();
        self.hand.set_in_round(false);
        self.recorder.iter_mut().for_each(|recorder| recorder.restart(self.tuning));
    }

    /// Unlike a move to rest, this moves no finger, as someone's may be in the way.
    fn set_limp(&mut self, is_limp: bool) {
        if std::mem::replace(&mut self.is_limp, is_limp) != is_limp {
            self.hand.monitor().set_stopped(is_limp);
        }
    }

    fn send(&mut self, pose: Pose) -> anyhow::Result<()> {
        self.pose = pose;
        if self.is_limp {
            return Ok(());
        }
        deliver(&mut self.hand, self.delivery, pose).map(drop)
    }

    fn report_round(&mut self, round: Round) -> anyhow::Result<()> {
        self.totals.add(round.result);
        (self.sink)(Report::Round(RoundReport::new(round, self.dispatch)))
    }
}

/// Whether the pose was written at once.
fn deliver(hand: &mut Hand, delivery: Delivery, pose: Pose) -> anyhow::Result<bool> {
    match delivery {
        Delivery::InOrder => hand.send_in_order(pose).map(|()| true),
        Delivery::Newest | Delivery::EveryFrame => Ok(hand.send(pose)),
    }
}
