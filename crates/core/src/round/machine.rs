//! The state machine that plays rounds in whichever mode is set, and turns changes of pose into commands.

use super::plan::{Phase, Plan, Progress};
use super::pump::{Pump, WristTiming};
use super::react_mode::ReactMode;
use super::state::RobotState;
use super::throw_mode::ThrowMode;
use crate::event::{Command, Round, WristCommand};
use crate::forecaster::{Forecast, Hints};
use crate::rules::{Mode, Pose, Seen};
use crate::sample::{STEP_MS, Sample, TrackId};
use crate::time::Timestamp;
use crate::tuning::Tuning;

pub(crate) struct RoundMachine {
    tuning: Tuning,
    state: RobotState,
    throw_mode: ThrowMode,
    react_mode: ReactMode,
    pump: Pump,
    last_command: Option<Command>,
    /// The leading hand, and what it last showed.
    leading: Option<TrackId>,
    seen: Seen,
    now: Timestamp,
}

impl RoundMachine {
    pub fn new(tuning: Tuning) -> Self {
        Self {
            tuning,
            state: RobotState::default(),
            throw_mode: ThrowMode::new(tuning.strokes),
            react_mode: ReactMode::default(),
            pump: Pump::default(),
            last_command: None,
            leading: None,
            seen: Seen::None,
            now: Timestamp::ZERO,
        }
    }

    /// Starts afresh, keeping only the plan and the wrist's timing. The wrist is taken to be down.
    pub fn reset(&mut self, tuning: Tuning) {
        let old = std::mem::replace(self, Self::new(tuning));
        self.set_plan(old.state.plan);
        self.set_wrist(old.pump.timing);
    }

    pub fn set_wrist(&mut self, timing: Option<WristTiming>) {
        self.pump.timing = timing;
    }

    pub fn count_in(&mut self, beat_ms: f32) {
        if self.tuning.mode != Mode::React {
            self.pump.count_in(self.tuning.strokes, beat_ms);
        }
    }

    /// Sets what to play. A round that has already committed keeps its plan.
    pub fn set_plan(&mut self, plan: Plan) {
        self.state.plan = plan;
    }

    pub fn hints(&self) -> Hints {
        Hints { strokes: self.throw_mode.final_stroke, lead_in: self.tuning.lead_in }
    }

    /// The hand that the round in progress is about.
    pub fn player(&self) -> Option<TrackId> {
        self.throw_mode.player.filter(|_| self.state.phase != Phase::Idle).map(|player| player.track)
    }

    /// The hand whose shape is being judged, if that has landed.
    pub fn landed(&self) -> Option<TrackId> {
        let player = self.throw_mode.player.filter(|player| player.forecast.landing_in_ms < STEP_MS);
        let track =
            if self.tuning.mode == Mode::React { self.leading } else { player.map(|player| player.track) };
        track.filter(|_| self.state.phase == Phase::Commit)
    }

    /// Takes the next sample of any hand, with its forecast. Gives the round that this ends. [`Self::command`] must follow.
    pub fn update(&mut self, sample: &Sample, forecast: &Forecast) -> Option<Round> {
        self.now = sample.time;
        if sample.leading {
            self.leading = Some(sample.track);
            self.seen = sample.seen.map_or(Seen::None, |seen| seen.reading.likeliest());
        }
        let round = match self.tuning.mode {
            Mode::React => self.react_mode.update(sample, self.tuning.certainty, &mut self.state),
            Mode::Throw | Mode::Fair => {
                self.throw_mode.update(sample, forecast, &self.tuning, &mut self.state)
            }
        };
        self.state.wait(self.now);
        if self.player() == Some(sample.track) {
            self.pump.follow(forecast, self.now);
        }
        if round.is_some_and(|round| round.human != Seen::None) {
            // Guessing too early shows the robot's hand, so only a longer count is learned.
            self.throw_mode.final_stroke =
                self.throw_mode.count.strokes.clamp(self.tuning.strokes, self.tuning.strokes + 1);
        } else if self.state.pose == Pose::Rest {
            self.throw_mode.final_stroke = self.tuning.strokes;
        }
        round
    }

    /// The pose, if it has changed. A frame gives at most one command.
    pub fn command(&mut self, frame: u64) -> Option<Command> {
        let pose = self.state.pose;
        let t_ms = self.now.as_millis();
        let is_news = match self.last_command {
            Some(last) => last.pose != pose && (last.frame, last.t_ms) != (frame, t_ms),
            None => pose != Pose::Rest,
        };
        let command = Command { t_ms, frame, seen: self.state.guess.map_or(self.seen, Seen::from), pose };
        is_news.then(|| *self.last_command.insert(command))
    }

    /// Where the wrist must go, if that has changed. Call it once a frame, after its samples.
    pub fn wrist_command(&mut self, frame: u64, now: Timestamp) -> Option<WristCommand> {
        self.pump.advance(self.state.phase, now).map(|to| WristCommand { t_ms: now.as_millis(), frame, to })
    }

    /// The pose of the last command.
    pub fn pose(&self) -> Pose {
        self.last_command.map_or(Pose::Rest, |command| command.pose)
    }

    /// Judges the round in progress, if there is one.
    pub fn finish(&mut self) -> Option<Round> {
        match (self.state.phase, self.tuning.mode) {
            (Phase::Commit, Mode::React) => Some(self.react_mode.judge(&mut self.state, self.now)),
            (Phase::Commit, _) => Some(self.throw_mode.judge(&mut self.state, self.now)),
            (Phase::WindUp, _) => self.throw_mode.give_up(&self.tuning, &mut self.state, self.now),
            (Phase::Idle | Phase::Result, _) => None,
        }
    }

    pub fn progress(&self) -> Progress {
        let phase = self.state.phase;
        let count = Some(self.throw_mode.count).filter(|_| matches!(phase, Phase::WindUp | Phase::Commit));
        let forecast = self.throw_mode.player.filter(|_| phase != Phase::Idle).map(|player| player.forecast);
        Progress {
            phase,
            strokes: count.map_or(0, |count| count.strokes),
            beat_ms: count.and_then(|count| count.beat_ms),
            evidence: forecast.map_or(self.react_mode.evidence, |forecast| forecast.shapes),
            wrist: self.pump.heading(),
            wrist_travel_ms: self.pump.timing.map(|timing| timing.travel_ms),
            advice: None,
        }
    }
}
