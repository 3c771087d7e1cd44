//! Observations and time in, commands and rounds out: idle, wind-up, commit, result.

mod beat;
mod belief;
mod guess;
#[cfg(test)]
mod tests;

use serde::Serialize;

use self::beat::{Beat, Stroke};
use self::belief::Belief;
use super::observation::Observation;
use super::rules::{Mode, Outcome, Pose, Seen, Shape};
use crate::event::{Command, Round, Winner};
use crate::time::Timestamp;

/// Longer than a fist's pause between beats, and long enough for a late switch to show.
const JUDGE_AFTER_MS: f32 = 330.0;
/// A hand that never settles is judged this long after the robot committed.
const JUDGE_BY_MS: f32 = 1200.0;
/// A hand that has gone for this long is judged on what it last showed.
const GONE_MS: f32 = 400.0;
/// The robot keeps its shape up for the player to see.
const SHOW_MS: f32 = 1200.0;
/// With nobody playing, the servos rest.
const REST_AFTER_MS: f32 = 10_000.0;
/// A fist that comes this far back up its stroke is winding up again.
const LIFTED: f32 = 0.55;

/// Where a round stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Phase {
    #[default]
    Idle,
    WindUp,
    Commit,
    Result,
}

/// What the robot plays once it commits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Plan {
    /// Whatever gets this outcome against the shape seen.
    Answer(Outcome),
    /// This shape, whatever is seen.
    Show(Shape),
}

impl Plan {
    fn against(self, human: Shape) -> Shape {
        match self {
            Self::Answer(outcome) => human.answer(outcome),
            Self::Show(shape) => shape,
        }
    }
}

/// The settings that decisions depend on; see [`crate::pipeline::Tuning`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    pub mode: Mode,
    pub certainty: f32,
    pub strokes: u8,
}

/// The decision's inner state, for display.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Progress {
    pub phase: Phase,
    /// Downstrokes that have landed in this wind-up.
    pub strokes: u8,
    /// The time between them, once known.
    pub beat_ms: Option<f32>,
    /// Belief in rock, paper and scissors, each from 0 to 1.
    pub evidence: [f32; 3],
}

/// The robot's answer in the round in progress.
#[derive(Clone, Copy, Debug)]
struct Commitment {
    guess: Shape,
    plan: Plan,
    first: Timestamp,
    /// When the pose last changed.
    sent: Timestamp,
    /// The stroke that is being answered.
    stroke: Stroke,
}

#[derive(Clone, Copy, Debug)]
enum State {
    Idle,
    /// `is_round` once it has gone so far that giving up makes a void round.
    WindUp {
        is_round: bool,
    },
    Commit(Commitment),
    Result {
        answered: Shape,
    },
}

pub(crate) struct Decider {
    style: Style,
    plan: Plan,
    state: State,
    /// When the state last changed.
    since: Timestamp,
    belief: Belief,
    beat: Beat,
    /// The stroke on which this player is expected to throw.
    final_stroke: u8,
    pose: Pose,
    player: Option<u32>,
    now: Option<Timestamp>,
    hand_seen: Timestamp,
}

impl Decider {
    pub fn new(style: Style) -> Self {
        Self {
            style,
            plan: Plan::Answer(Outcome::Win),
            state: State::Idle,
            since: Timestamp::ZERO,
            belief: Belief::default(),
            beat: Beat::default(),
            final_stroke: style.strokes,
            pose: Pose::Rest,
            player: None,
            now: None,
            hand_seen: Timestamp::ZERO,
        }
    }

    /// Starts afresh, keeping only the plan.
    pub fn reset(&mut self, style: Style) {
        *self = Self { plan: self.plan, ..Self::new(style) };
    }

    pub fn set_plan(&mut self, plan: Plan) {
        self.plan = plan;
    }

    /// Takes in the frame numbered `frame`.
    pub fn step(
        &mut self,
        hand: Option<Observation>,
        now: Timestamp,
        frame: u64,
    ) -> (Option<Command>, Option<Round>) {
        let elapsed_ms = self.now.replace(now).map_or(0.0, |before| now.millis_since(before));
        if let Some(hand) = &hand {
            self.hand_seen = now;
            if self.player.replace(hand.player).is_some_and(|player| player != hand.player) {
                self.beat.lose();
            }
        }
        self.belief.update(hand.as_ref().map(|hand| &hand.reading), now, elapsed_ms);
        self.beat.update(hand.as_ref(), now);
        let before = self.pose;
        let round =
            if self.style.mode == Mode::React { self.react(now) } else { self.play(hand.is_some(), now) };
        let seen = match self.state {
            State::Commit(commitment) => commitment.guess.into(),
            _ => hand.map_or(Seen::None, |hand| hand.reading.likeliest()),
        };
        (
            (self.pose != before).then_some(Command { t_ms: now.as_millis(), frame, seen, pose: self.pose }),
            round,
        )
    }

    fn play(&mut self, in_view: bool, now: Timestamp) -> Option<Round> {
        let (stroke, waited_ms) = (self.beat.stroke(), now.millis_since(self.since));
        match self.state {
            State::Idle | State::Result { .. } if self.beat.is_wind_up(2) => {
                self.belief.start_wind_up();
                self.wind_up(stroke, now);
            }
            State::Result { .. } if waited_ms > SHOW_MS => self.enter(State::Idle, Pose::Ready, now),
            State::Idle if waited_ms > REST_AFTER_MS => self.rest(now),
            State::WindUp { is_round } if !self.beat.is_wind_up(2) => {
                self.enter(State::Idle, Pose::Ready, now);
                return is_round.then(|| void(now));
            }
            State::WindUp { .. } => {
                self.state = self.winding_up(stroke);
                if !stroke.falling && stroke.risen < LIFTED {
                    self.belief.note_lift();
                }
                let throw = guess::Throw { belief: &self.belief, beat: &self.beat, stroke, now };
                // A shape chosen beforehand need not wait for the fingers.
                let due =
                    matches!(self.plan, Plan::Show(_)) && stroke.falling && stroke.count >= self.final_stroke;
                let guess = throw.guess(self.style.certainty, self.final_stroke).filter(|_| in_view);
                if let Some(guess) = guess.or(due.then_some(Shape::Rock)) {
                    self.commit(guess, stroke, now);
                }
            }
            State::Commit(commitment) => return self.follow_through(commitment, stroke, now),
            State::Idle | State::Result { .. } => {}
        }
        None
    }

    /// After committing: corrects the guess, takes it back if the wind-up goes on, or judges.
    fn follow_through(
        &mut self,
        mut commitment: Commitment,
        stroke: Stroke,
        now: Timestamp,
    ) -> Option<Round> {
        if stroke.count >= commitment.stroke.count {
            commitment.stroke = stroke;
        }
        self.state = State::Commit(commitment);
        let fist = self.belief.in_shape(Shape::Rock) > 0.5;
        let held_open = commitment.guess != Shape::Rock && now.millis_since(commitment.sent) > 200.0;
        if fist && !held_open && !stroke.falling && stroke.risen > LIFTED {
            // A shape that was chosen beforehand has been seen now, but is not chosen again.
            self.wind_up(stroke, now);
            return None;
        }
        let settled_ms = now.millis_since(commitment.stroke.landed.max(commitment.sent));
        let steady = self.belief.settled().shape().is_some_and(|shape| self.belief.steadily(shape) > 0.6);
        let gone = now.millis_since(self.hand_seen) > GONE_MS;
        if settled_ms > JUDGE_AFTER_MS && steady || gone || now.millis_since(commitment.first) > JUDGE_BY_MS {
            return Some(self.judge(commitment, now));
        }
        if let Some(guess) = guess::correction(&self.belief, commitment.guess, self.style.certainty) {
            self.commit(guess, commitment.stroke, now);
        }
        None
    }

    fn react(&mut self, now: Timestamp) -> Option<Round> {
        let answered = match self.state {
            State::Commit(commitment) => Some(commitment.guess),
            State::Result { answered } => Some(answered),
            State::Idle | State::WindUp { .. } => None,
        };
        let absent_ms = now.millis_since(self.hand_seen);
        if let Some(guess) = guess::reaction(&self.belief, answered, self.style.certainty) {
            self.commit(guess, Stroke::default(), now);
        } else if let State::Commit(commitment) = self.state {
            return (now.millis_since(commitment.sent) > JUDGE_AFTER_MS).then(|| self.judge(commitment, now));
        } else if answered.is_some() && absent_ms > SHOW_MS {
            self.enter(State::Idle, Pose::Ready, now);
        } else if absent_ms > REST_AFTER_MS {
            self.rest(now);
        }
        None
    }

    fn enter(&mut self, state: State, pose: Pose, now: Timestamp) {
        (self.state, self.pose, self.since) = (state, pose, now);
    }

    fn wind_up(&mut self, stroke: Stroke, now: Timestamp) {
        self.enter(self.winding_up(stroke), Pose::Ready, now);
    }

    fn winding_up(&self, stroke: Stroke) -> State {
        State::WindUp { is_round: stroke.count >= 2 && self.beat.is_plainly_a_fist() }
    }

    /// The next player may count differently.
    fn rest(&mut self, now: Timestamp) {
        self.final_stroke = self.style.strokes;
        self.enter(State::Idle, Pose::Rest, now);
    }

    fn commit(&mut self, guess: Shape, stroke: Stroke, now: Timestamp) {
        let mut commitment = match self.state {
            State::Commit(earlier) => Commitment { guess, ..earlier },
            _ => Commitment { guess, plan: self.plan, first: now, sent: now, stroke },
        };
        let pose = commitment.plan.against(guess).into();
        if pose != self.pose {
            commitment.sent = now;
        }
        self.enter(State::Commit(commitment), pose, now);
    }

    fn judge(&mut self, commitment: Commitment, now: Timestamp) -> Round {
        let (human, robot) = (self.belief.settled().shape(), self.pose.shape());
        let stroke = commitment.stroke;
        // A throw settles when it lands, unless it changed its shape after that.
        let changed_late = stroke.count == 0 || commitment.sent > stroke.landed && human != Some(Shape::Rock);
        let settled = if changed_late { self.belief.formed.max(stroke.landed) } else { stroke.landed };
        if human.is_some() && stroke.count >= 2 {
            self.beat.learn(stroke.down);
            // Guessing too early shows the robot's hand, so only a longer count is learned.
            self.final_stroke = stroke.count.clamp(self.style.strokes, self.style.strokes + 1);
        }
        self.beat.restart();
        self.enter(State::Result { answered: commitment.guess }, self.pose, now);
        Round {
            t_ms: now.as_millis(),
            human: human.into(),
            robot: robot.into(),
            result: Winner::between(robot, human),
            lead_ms: human
                .map(|_| (settled.as_micros() as f64 - commitment.sent.as_micros() as f64) / 1000.0),
            commit_ms: Some(commitment.sent.as_millis()),
        }
    }

    /// Judges the round in progress, if there is one.
    pub fn finish(&mut self) -> Option<Round> {
        let now = self.now?;
        match self.state {
            State::Commit(commitment) => Some(self.judge(commitment, now)),
            State::WindUp { is_round: true } => {
                self.enter(State::Idle, self.pose, now);
                Some(void(now))
            }
            _ => None,
        }
    }

    pub fn progress(&self) -> Progress {
        let (phase, stroke) = match self.state {
            State::Idle => (Phase::Idle, Stroke::default()),
            State::WindUp { .. } => (Phase::WindUp, self.beat.stroke()),
            State::Commit(commitment) => (Phase::Commit, commitment.stroke),
            State::Result { .. } => (Phase::Result, Stroke::default()),
        };
        let in_the_air = stroke.falling && self.now.is_some_and(|now| now.millis_since(stroke.landed) < 30.0);
        Progress {
            phase,
            strokes: stroke.count.saturating_sub(u8::from(in_the_air)),
            beat_ms: stroke.beat_ms.filter(|_| !in_the_air),
            evidence: Shape::ALL.map(|shape| self.belief.in_shape(shape)),
        }
    }
}

/// A wind-up that ended with no throw.
fn void(now: Timestamp) -> Round {
    let (human, robot) = (Seen::None, Seen::None);
    Round { t_ms: now.as_millis(), human, robot, result: Winner::Void, lead_ms: None, commit_ms: None }
}
