//! The booth's one true state: the setup, the stop, the match and the robot's plan. No I/O, and time is an
//! argument.

use std::mem::take;
use std::time::Duration;

use jiff::tz::TimeZone;

use crate::control::Control;
use crate::gestures::{Attract, Gesture, Performance, Sequence};
use crate::kept::{Kept, end_of_day};
use crate::presence::Presence;
use crate::seal::Seal;
use crate::setup::{Aim, Setup};
use crate::sights::Sights;
use crate::snapshot::{HandReport, Played, Snapshot, Source};
use roshambot_core::fair::FairChoice;
use roshambot_core::pipeline::Step;
use roshambot_core::round::{Phase, Plan, Progress};
use roshambot_core::rules::{Mode, Outcome, Pose};
use roshambot_core::time::Timestamp;
use roshambot_core::tuning::Tuning;

/// After this long without play the visitor has left, and the next should not inherit the match.
const MATCH_LAPSES: Duration = Duration::from_secs(45);
/// And so they have when their hand has been gone for this long.
const VISITOR_LEAVES: Duration = Duration::from_secs(10);
/// How long a result, or the advice after a miss, stays up. A match's stays longer, until someone holds out a hand.
const RESULT_SHOWN: Duration = Duration::from_secs(5);

/// Something that the booth asks of whoever owns the pipeline and the hand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    /// Stop the hand, even if it is stopped already; or release it.
    SetStopped(bool),
    /// Drop the round in progress, and send the hand to rest.
    Abandon,
    /// Pass this to `Pipeline::retune`.
    Retune(Tuning),
    /// Pass this to `Pipeline::set_plan`.
    Plan(Plan),
    /// Pass this to `Pipeline::count_in`.
    CountIn { beat_ms: u16 },
    /// Drop the round in progress, send this pose to the hand, and report the gesture as an event.
    Perform(Gesture),
}

/// Orders that have not been fetched yet.
#[derive(Default, PartialEq)]
struct Owed {
    stop: Option<bool>,
    abandon: bool,
    retune: bool,
    plan: bool,
    count_in: Option<u16>,
}

pub struct State {
    now: Snapshot,
    fair: FairChoice,
    owed: Owed,
    attract: Option<Attract>,
    performance: Option<Performance>,
    /// Whether anyone has played since the last call for orders.
    busy: bool,
    presence: Presence,
    /// Whether the camera would show a visitor.
    can_see: bool,
    staged_until_unix_s: Option<i64>,
    zone: TimeZone,
    frame_time: Timestamp,
    /// When a person last played. `None` after a pause, which does not count as their absence.
    last_played: Option<Timestamp>,
    last_visited: Timestamp,
    last_judged: Timestamp,
    /// For the throw in progress.
    shapes_sent: u8,
}

impl State {
    pub fn new(source: Source, usual: Setup, kept: Kept, seed: u64, attract: Option<Attract>) -> Self {
        let mut state = Self {
            now: Snapshot::new(source, usual),
            fair: FairChoice::new(seed),
            owed: Owed::default(),
            attract,
            performance: None,
            busy: false,
            presence: Presence::default(),
            can_see: false,
            staged_until_unix_s: kept.staged_until_unix_s,
            zone: TimeZone::system(),
            frame_time: Timestamp::ZERO,
            last_visited: Timestamp::ZERO,
            last_played: None,
            last_judged: Timestamp::ZERO,
            shapes_sent: 0,
        };
        state.set_up(usual.with(kept.choices));
        state.replan();
        state
    }

    /// `pose` and `progress` are the round's. A gesture is drawn over them.
    pub fn snapshot(&self, pose: Pose, progress: Progress) -> Snapshot {
        let mut snapshot =
            Snapshot { sequence: self.sequence(), has_visitor: self.presence.has_visitor(), ..self.now };
        snapshot.poses[0] = self.performance.as_ref().map_or(pose, |performance| performance.pose);
        snapshot.wrists[0] = progress.wrist;
        snapshot.set_progress(progress);
        snapshot
    }

    pub fn kept(&self) -> Kept {
        Kept { choices: self.now.setup.unlike(self.now.usual), staged_until_unix_s: self.staged_until_unix_s }
    }

    pub fn set_can_see(&mut self, can_see: bool) {
        self.can_see = can_see;
        if !can_see {
            self.presence = Presence::default();
        }
    }

    pub fn is_paused(&self) -> bool {
        self.now.stopped || self.sequence() == Some(Sequence::Demonstration)
    }

    /// Follows a step of the pipeline, and scores its round or miss.
    pub fn follow(&mut self, time: Timestamp, step: &Step, report: HandReport) -> Option<Played> {
        let phase = step.progress.phase;
        let has_tried = step.round.is_some() || step.missed.is_some();
        // A hand that needs advice may be too small or too dark to have a box.
        let needs_advice = step.progress.advice.is_some();
        self.presence.follow(time, step.classification.hand, phase == Phase::WindUp || has_tried);
        if self.presence.has_visitor() || self.last_played.is_none() || has_tried || needs_advice {
            self.last_visited = time;
        }
        let quiet = time - *self.last_played.get_or_insert(time);
        let is_under_way = matches!(phase, Phase::WindUp | Phase::Commit);
        let has_been_shown = time - self.last_judged > RESULT_SHOWN;
        let is_won = self.now.score.winner.is_some();
        let is_awaited = is_under_way || (has_been_shown && (self.presence.may_be_a_hand() || needs_advice));
        let is_over = if is_won { is_awaited } else { time - self.last_visited > VISITOR_LEAVES };
        if quiet > MATCH_LAPSES || is_over {
            self.now.new_match();
        } else if is_under_way || (has_been_shown && !is_won) {
            self.now.take_result_down();
        }
        self.frame_time = time;
        if phase != Phase::Idle || has_tried {
            self.busy = true;
            self.last_played = Some(time);
        }
        // A player takes the hand over. Until a pose comes, the gestures run on to their rest.
        self.performance.take_if(|_| step.command.is_some());
        let played = self.score(step, report);
        let missed = self.now.last.and_then(|last| last.missed);
        self.now.advice = step.progress.advice.or(missed.filter(|_| time - self.last_judged <= RESULT_SHOWN));
        if self.now.seal.is_some() && self.fair.follow(step.round, step.command, phase) {
            self.replan();
        }
        played
    }

    /// Scores the try that `step` ends, if it ends one.
    pub fn score(&mut self, step: &Step, report: HandReport) -> Option<Played> {
        let is_shape = step.command.is_some_and(|command| command.pose.shape().is_some());
        let shapes_sent = self.shapes_sent.saturating_add(is_shape.into());
        let goes_on = matches!(step.progress.phase, Phase::WindUp | Phase::Commit) && step.round.is_none();
        self.shapes_sent = if goes_on { shapes_sent } else { 0 };
        self.now.sights.follow(step);
        let played = match step.missed {
            Some(missed) => self.now.add_miss(missed, step.round, report),
            None => self.now.add(step.round?, report, shapes_sent),
        };
        self.last_judged = self.frame_time;
        self.now.advice = played.missed;
        Some(played)
    }

    /// Notes that the round in progress has been dropped.
    pub fn abandoned(&mut self) {
        self.shapes_sent = 0;
        if self.fair.abandon() {
            self.replan();
        }
    }

    pub fn control(&mut self, control: Control, now: Duration) {
        match control {
            Control::Stop => {
                self.now.stopped = true;
                self.owed.stop = Some(true);
                self.last_played = None;
                self.interrupt();
            }
            Control::Resume => {
                self.now.stopped = false;
                self.owed.stop = Some(false);
            }
            // A stopped hand may have fingers near it, so nothing but `Resume` moves it.
            Control::Demonstrate if self.now.stopped => {}
            Control::Demonstrate => {
                self.interrupt();
                self.performance = Some(Performance::new(Sequence::Demonstration, now));
                self.owed.abandon = false;
            }
            Control::CountIn(beat_ms) => {
                self.owed.count_in =
                    (self.now.source == Source::Live && !self.is_paused()).then_some(beat_ms);
            }
            Control::NewMatch => self.now.new_match(),
            Control::Reset => self.set_up(self.now.usual),
            choice => {
                self.staged_until_unix_s.take_if(|_| matches!(choice, Control::Outcome(_)));
                self.set_up(self.now.setup.with(choice.choices()));
            }
        }
    }

    pub fn owes_orders(&self) -> bool {
        self.owed != Owed::default()
    }

    /// Ends the operator's choice to lose or tie with the day on which it was made.
    pub fn check_date(&mut self, clock: impl FnOnce() -> jiff::Timestamp) {
        let Snapshot { setup, usual, .. } = self.now;
        if setup.aim == Aim::Win || setup.aim == usual.aim {
            self.staged_until_unix_s = None;
            return;
        }
        let today = clock();
        if today.as_second() >= *self.staged_until_unix_s.get_or_insert_with(|| end_of_day(today, &self.zone))
        {
            self.staged_until_unix_s = None;
            self.set_up(Setup { aim: usual.aim, ..setup });
        }
    }

    /// `now` is monotonic, and `clock` gives the date.
    pub fn next_order(&mut self, now: Duration, clock: impl Fn() -> jiff::Timestamp) -> Option<Order> {
        self.check_date(&clock);
        if let Some(stopped) = self.owed.stop.take() {
            return Some(Order::SetStopped(stopped));
        }
        if take(&mut self.owed.abandon) {
            return Some(Order::Abandon);
        }
        if take(&mut self.owed.retune) {
            return Some(Order::Retune(self.now.setup.tuning));
        }
        if take(&mut self.owed.plan) {
            return Some(Order::Plan(self.plan()));
        }
        if let Some(beat_ms) = self.owed.count_in.take() {
            return Some(Order::CountIn { beat_ms });
        }
        // Fingers may be near the robot's, unless the camera shows that nobody is there.
        let is_clear = self.can_see && !self.presence.may_be_a_hand() && self.now.advice.is_none();
        if !is_clear && self.sequence() == Some(Sequence::Attract) {
            self.performance.iter_mut().for_each(Performance::cut_short);
        }
        let busy = take(&mut self.busy) || !is_clear || self.now.stopped || self.performance.is_some();
        if let Some(attract) = &mut self.attract {
            if busy {
                attract.postpone(now);
            } else if attract.is_due(now, clock) {
                self.performance = Some(Performance::new(Sequence::Attract, now));
                self.now.take_result_down();
            }
        }
        let performance = self.performance.as_mut()?;
        let pose = performance.next_pose(now)?;
        let gesture = Gesture { event: performance.sequence, t_ms: self.frame_time.as_millis(), pose };
        self.performance.take_if(|performance| performance.is_over());
        Some(Order::Perform(gesture))
    }

    /// Only what really changes has an effect.
    fn set_up(&mut self, setup: Setup) {
        let changes = setup.unlike(std::mem::replace(&mut self.now.setup, setup));
        if changes.mode.is_some() || changes.best_of.is_some() {
            self.now.new_match();
        }
        if changes.play_area.is_some() {
            self.now.sights = Sights::default();
        }
        self.owed.retune |= changes.mode.is_some() || changes.play_area.is_some();
        if changes.mode.is_some() || changes.play_area.is_some() || changes.outcome.is_some() {
            self.interrupt();
        }
        if changes.mode.is_some() || changes.outcome.is_some() {
            self.replan();
        }
    }

    fn sequence(&self) -> Option<Sequence> {
        self.performance.as_ref().map(|performance| performance.sequence)
    }

    fn plan(&self) -> Plan {
        match (self.now.seal, self.now.setup.aim) {
            (Some(seal), _) => Plan::Show(seal.shape),
            (None, Aim::Win) => Plan::Answer(Outcome::Win),
            (None, Aim::Lose) => Plan::Answer(Outcome::Lose),
            (None, Aim::Tie) => Plan::Answer(Outcome::Tie),
        }
    }

    fn interrupt(&mut self) {
        self.performance = None;
        self.owed.abandon = true;
        self.now.take_result_down();
    }

    fn replan(&mut self) {
        self.now.seal = (self.now.setup.tuning.mode == Mode::Fair).then(|| Seal::new(self.fair.shape()));
        self.owed.plan = true;
    }
}

#[cfg(test)]
mod tests;
