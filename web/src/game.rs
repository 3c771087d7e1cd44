//! A pipeline joined to a booth, as in the program: decide, send, and only then the rest.

use std::mem::take;
use std::time::Duration;

use serde_json::{Value, json};

use roshambot_booth::delays::{Basis, Cadence, Camera, CameraDelay, Span, Stages, millis};
use roshambot_booth::stills::{RecentStills, Still, is_due};
use roshambot_booth::{Aim, Control, HandReport, Kept, Order, Setup, Snapshot, Source, State};
use roshambot_core::event::Event;
use roshambot_core::frame::Frame;
use roshambot_core::picture::GreyImage;
use roshambot_core::pipeline::{Pipeline, Step};
use roshambot_core::round::WristTiming;
use roshambot_core::rules::Pose;
use roshambot_core::tuning::Tuning;

/// The way to a hand, and its fingers' travel from the ready pose. The screen takes a refresh at 60 Hz, and then
/// what hand.js needs to show a shape; servos take half of a `custom` hand's stroke.
const SCREEN_MS: [f64; 2] = [16.7, 44.0];
const SERVOS_MS: [f64; 2] = [0.2, 75.0];

/// What the game needs of whoever runs it.
pub trait Host {
    /// The time since any fixed moment.
    fn now(&self) -> Duration;

    /// Takes each pose the moment that it is decided.
    fn send(&mut self, pose: Pose);
}

pub(crate) struct Game {
    pipeline: Pipeline,
    state: State,
    camera: CameraDelay,
    cadence: Cadence,
    /// Of the last shape sent.
    stages: Option<Stages>,
    stills: RecentStills,
    /// What the page was last given.
    shown: Option<Snapshot>,
    events: Vec<Value>,
    is_over: bool,
}

impl Game {
    pub fn new(source: Source) -> anyhow::Result<Self> {
        let setup = Setup { tuning: Tuning::default(), aim: Aim::Win, best_of: Setup::USUAL_BEST_OF };
        Ok(Self {
            pipeline: Pipeline::new(&roshambot_robot::models::load(None)?, setup.tuning),
            state: State::new(source, setup, Kept::default(), 0, None),
            camera: CameraDelay::of(
                &Camera { is_footage: source != Source::Live, ..Camera::default() },
                None,
            ),
            cadence: Cadence::claiming(None),
            stages: None,
            stills: RecentStills::default(),
            shown: None,
            events: Vec::new(),
            is_over: false,
        })
    }

    /// Each call gives the [`Self::news`], and this one also the hand's `box`. `arrived_ms` is by the host's clock.
    pub fn play(
        &mut self,
        frame: Frame<'_>,
        arrived_ms: f64,
        has_servos: bool,
        host: &mut dyn Host,
    ) -> Value {
        let step = (!self.state.is_paused()).then(|| self.step(frame, arrived_ms, has_servos, host));
        if is_due(self.stills.newest().map(|still| still.time), frame.time, step.as_ref()) {
            self.stills.push(Still::of(&frame, step.as_ref(), GreyImage::new(1, 1)));
        }
        let mut news = self.news(host);
        news["box"] = json!(self.stills.newest().and_then(|still| still.hand));
        news
    }

    pub fn control(&mut self, control: Control, host: &mut dyn Host) -> Value {
        self.state.control(control, host.now());
        self.news(host)
    }

    pub fn finish(&mut self, host: &mut dyn Host) -> Value {
        let last = self.pipeline.finish();
        self.state.score(&last, self.report(&last));
        self.events.extend(last.events().map(|event| json!(event)));
        self.interrupt(Pose::Rest, host);
        self.is_over = true;
        self.news(host)
    }

    /// The scoreboard's `state`, the `events` since the last news, and any `film` that replaces the slow motion.
    pub fn news(&mut self, host: &mut dyn Host) -> Value {
        self.take_orders(host);
        let snapshot = self.state.snapshot(self.pipeline.pose(), self.pipeline.progress());
        let snapshot = Snapshot { over: self.is_over, ..snapshot };
        let old = self.shown.replace(snapshot).unwrap_or(snapshot);
        let mut news = json!({"state": snapshot.to_json(), "events": take(&mut self.events)});
        if let Some(film) = snapshot.film_since(&old, &mut self.stills) {
            news["film"] = film;
        }
        news
    }

    fn step(&mut self, frame: Frame<'_>, arrived_ms: f64, has_servos: bool, host: &mut dyn Host) -> Step {
        let mut decided = Duration::ZERO;
        let step = self.pipeline.step_with(frame, |command| {
            command.inspect(|command| host.send(command.pose));
            decided = host.now();
        });
        self.cadence.follow(frame.index, frame.time);
        let computing = Span::new(millis(decided) - arrived_ms, Basis::Measured);
        let (exposure, transfer) = self.camera.stages(self.cadence.frame_ms(), None);
        let [wire, travel] =
            if has_servos { SERVOS_MS } else { SCREEN_MS }.map(|ms| Span::new(ms, Basis::Modelled));
        let stages = Stages { exposure, transfer, computing, wire, travel };
        let camera_ms = if self.camera.is_real { (stages.camera() + computing).ms as f32 } else { 0.0 };
        self.pipeline.set_wrist(Some(WristTiming { camera_ms, ..WristTiming::USUAL }));
        self.state.follow(frame.time, &step, self.report(&step));
        if step.command.is_some_and(|command| command.pose.shape().is_some()) {
            self.stages = Some(stages);
        }
        self.events.extend(step.events().chain(step.wrist.map(Event::Wrist)).map(|event| json!(event)));
        self.events.extend(step.forecast.map(|forecast| {
            let mut event = json!(forecast);
            event["event"] = "forecast".into();
            event
        }));
        step
    }

    fn report(&self, step: &Step) -> HandReport {
        let lead_ms =
            step.round.filter(|round| round.robot.shape().is_some()).and_then(|round| round.lead_ms);
        let timing = lead_ms.zip(self.stages).map(|(lead_ms, stages)| stages.timing(lead_ms));
        HandReport { void_reason: None, timing }
    }

    /// No choice of the page's ends at midnight, so it needs no date.
    fn take_orders(&mut self, host: &mut dyn Host) {
        while let Some(order) = self.state.next_order(host.now(), jiff::Timestamp::default) {
            match order {
                Order::Plan(plan) => self.pipeline.set_plan(plan),
                Order::Retune(tuning) => self.pipeline.retune(tuning),
                Order::CountIn { beat_ms } => self.pipeline.count_in(beat_ms.into()),
                Order::Abandon => self.interrupt(Pose::Rest, host),
                Order::Perform(gesture) => self.interrupt(gesture.pose, host),
                // The page stops its hand itself, without waiting for a frame's work.
                Order::SetStopped(_) => {}
            }
        }
    }

    /// Drops the round in progress, and leaves the hand in `pose`.
    fn interrupt(&mut self, pose: Pose, host: &mut dyn Host) {
        self.pipeline.reset();
        self.state.abandoned();
        host.send(pose);
    }
}
