//! The booth's rules: what the robot plans, the score, and what the operator's controls do. No I/O, and
//! time is an argument.

use std::mem::take;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Order;
use super::routine::{Attract, Gesture, Performance, Routine};
use super::score::{Counts, Match};
use super::seal::Seal;
use crate::event::Round;
use crate::game::decision::{Phase, Plan};
use crate::game::fair::FairPlayer;
use crate::game::rules::{Mode, Outcome, Pose, Shape};
use crate::pipeline::Tuning;
use crate::time::Timestamp;

/// After this long without play the visitor has left, and the next should not inherit the match.
const MATCH_LAPSES: Duration = Duration::from_secs(45);

/// How the robot tries to end a round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(super) enum Aim {
    #[default]
    Win,
    Lose,
    Tie,
}

/// What the booth starts with.
pub(super) struct Rules {
    pub tuning: Tuning,
    pub aim: Aim,
    pub best_of: u8,
    pub seed: u64,
}

/// Something that the operator does.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(tag = "action", content = "value", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Control {
    Stop,
    Resume,
    Demonstrate,
    NewMatch,
    Mode(Mode),
    Outcome(Aim),
    BestOf(u8),
    /// Left, top, right and bottom, in shares of the picture.
    PlayArea([f32; 4]),
}

/// A finished round, with the circumstances that the log and the page add to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Played {
    pub round: Round,
    pub mode: Mode,
    pub aim: Aim,
    /// The match after this round.
    pub game: Match,
    pub seal: Option<Seal>,
}

/// All that the page shows besides pictures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Standing {
    pub tuning: Tuning,
    pub aim: Aim,
    pub stopped: bool,
    pub routine: Option<Routine>,
    /// The robot's pose, and in a duel its opponent's.
    pub poses: [Pose; 2],
    pub game: Match,
    pub totals: Counts,
    /// The fair mode's choice for the coming round.
    pub seal: Option<Seal>,
    pub last: Option<Played>,
}

impl Standing {
    pub fn new(tuning: Tuning, aim: Aim, best_of: u8) -> Self {
        Self {
            tuning,
            aim,
            stopped: false,
            routine: None,
            poses: [Pose::Rest; 2],
            game: Match::new(best_of),
            totals: Counts::default(),
            seal: None,
            last: None,
        }
    }

    /// Scores `round`.
    pub fn add(&mut self, round: Round) -> Played {
        self.game.add(round.result);
        self.totals.add(round.result);
        let aim = if self.seal.is_some() { Aim::Win } else { self.aim };
        *self.last.insert(Played { round, mode: self.tuning.mode, aim, game: self.game, seal: self.seal })
    }
}

/// Orders that are owed to the pipeline's owner.
#[derive(Default)]
struct Owed {
    relax: bool,
    retune: bool,
    plan: bool,
}

pub(super) struct Host {
    standing: Standing,
    fair: FairPlayer,
    random: fastrand::Rng,
    /// Whether the hand has shown the sealed shape, which is then no secret.
    seal_shown: bool,
    owed: Owed,
    attract: Option<Attract>,
    performance: Option<Performance>,
    /// Whether anyone has played since the last call for orders.
    busy: bool,
    frame_time: Timestamp,
    last_played: Timestamp,
}

impl Host {
    pub fn new(rules: Rules, attract: Option<Attract>) -> Self {
        let mut host = Self {
            standing: Standing::new(rules.tuning, rules.aim, rules.best_of),
            fair: FairPlayer::new(rules.seed),
            random: fastrand::Rng::with_seed(!rules.seed),
            seal_shown: false,
            owed: Owed { plan: true, ..Owed::default() },
            attract,
            performance: None,
            busy: false,
            frame_time: Timestamp::ZERO,
            last_played: Timestamp::ZERO,
        };
        host.seal(false);
        host
    }

    pub fn standing(&self) -> Standing {
        Standing { routine: self.routine(), ..self.standing }
    }

    pub fn is_paused(&self) -> bool {
        self.standing.stopped || self.routine() == Some(Routine::Demonstration)
    }

    /// Follows a step of the pipeline, after its round if it had one.
    pub fn watch(&mut self, time: Timestamp, phase: Phase, pose: Option<Pose>) {
        self.frame_time = time;
        if let Some(pose) = pose {
            self.standing.poses[0] = pose;
            self.seal_shown |= pose.shape().is_some();
        }
        if phase != Phase::Idle || pose.is_some() {
            (self.busy, self.last_played) = (true, time);
            // A player takes the hand over. Until a pose comes, the routine runs on to its rest.
            self.performance.take_if(|_| pose.is_some());
        } else if time - self.last_played > MATCH_LAPSES {
            self.standing.game.restart();
        }
        if phase == Phase::WindUp && self.standing.game.winner.is_some() {
            self.standing.game.restart();
        }
        if phase == Phase::Idle && self.seal_shown {
            self.seal(false);
        }
    }

    pub fn end_round(&mut self, round: Round) -> Played {
        let played = self.standing.add(round);
        let shapes = played.seal.and(round.robot.shape().zip(round.human.shape()));
        if let Some((robot, human)) = shapes {
            self.fair.observe(robot, human);
        }
        self.seal(shapes.is_some());
        played
    }

    pub fn control(&mut self, control: Control, now: Duration) {
        let standing = &mut self.standing;
        match control {
            Control::Stop => {
                standing.stopped = true;
                self.interrupt();
            }
            Control::Resume => standing.stopped = false,
            // A stopped hand may have fingers near it, so nothing but `Resume` moves it.
            Control::Demonstrate if standing.stopped => {}
            Control::Demonstrate => {
                self.interrupt();
                self.performance = Some(Performance::new(Routine::Demonstration, now));
            }
            Control::NewMatch => standing.game.restart(),
            Control::BestOf(rounds) => standing.game = Match::new(rounds),
            Control::Outcome(aim) => {
                (standing.aim, self.owed.plan) = (aim, true);
                self.interrupt();
            }
            Control::Mode(mode) if mode == standing.tuning.mode => {}
            Control::Mode(mode) => {
                (standing.tuning.mode, self.owed.retune, self.owed.plan) = (mode, true, true);
                standing.game.restart();
                self.interrupt();
                self.seal(false);
            }
            Control::PlayArea([x0, y0, x1, y1]) => {
                standing.tuning.play_area = crate::picture::Rect { x0, y0, x1, y1 };
                (self.owed.retune, self.owed.plan) = (true, true);
                self.interrupt();
            }
        }
    }

    /// `now` is monotonic, and `clock` gives the date for the opening hours.
    pub fn next_order(&mut self, now: Duration, clock: impl FnOnce() -> jiff::Timestamp) -> Option<Order> {
        if take(&mut self.owed.relax) {
            self.standing.poses[0] = Pose::Rest;
            return Some(Order::Relax);
        }
        if take(&mut self.owed.retune) {
            return Some(Order::Retune(self.standing.tuning));
        }
        if take(&mut self.owed.plan) {
            return Some(Order::Plan(self.plan()));
        }
        let busy = take(&mut self.busy) || self.standing.stopped || self.performance.is_some();
        if let Some(attract) = &mut self.attract {
            if busy {
                attract.postpone(now);
            } else if attract.is_due(now, clock) {
                self.performance = Some(Performance::new(Routine::Attract, now));
            }
        }
        let performance = self.performance.as_mut()?;
        let pose = performance.next_pose(now)?;
        let gesture = Gesture { event: performance.routine, t_ms: self.frame_time.as_millis(), pose };
        self.performance.take_if(|performance| performance.is_over());
        self.standing.poses[0] = pose;
        Some(Order::Perform(gesture))
    }

    fn routine(&self) -> Option<Routine> {
        self.performance.as_ref().map(|performance| performance.routine)
    }

    fn plan(&self) -> Plan {
        match (self.standing.seal, self.standing.aim) {
            (Some(seal), _) => Plan::Show(seal.shape),
            (None, Aim::Win) => Plan::Answer(Outcome::Win),
            (None, Aim::Lose) => Plan::Answer(Outcome::Lose),
            (None, Aim::Tie) => Plan::Answer(Outcome::Tie),
        }
    }

    /// Abandons the round or routine in progress.
    fn interrupt(&mut self) {
        (self.performance, self.owed.relax) = (None, true);
        if self.seal_shown {
            self.seal(false);
        }
    }

    /// Makes the fair mode's next choice. With nothing `learnt` since its last one, the predictor could
    /// repeat a shape that the player has just seen, so chance chooses instead.
    fn seal(&mut self, learnt: bool) {
        let fair = self.standing.tuning.mode == Mode::Fair;
        self.standing.seal = fair.then(|| {
            let predicted = self.fair.choose();
            let first = self.standing.last.is_none() && !self.seal_shown;
            Seal::new(if learnt || first { predicted } else { Shape::ALL[self.random.usize(..3)] })
        });
        self.seal_shown = false;
        self.owed.plan |= fair;
    }
}

#[cfg(test)]
mod tests;
