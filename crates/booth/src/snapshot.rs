//! The copy of the booth's state that the pages draw.

use serde::{Deserialize, Serialize};

use crate::delays::Timing;
use crate::gestures::Sequence;
use crate::score::{Counts, Match};
use crate::seal::Seal;
use crate::setup::Setup;
use crate::sights::Sights;
use roshambot_core::event::{Cause, Missed, Round};
use roshambot_core::round::Progress;
use roshambot_core::rules::{Pose, Seen, Wrist};

/// Who the robot is playing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Live,
    Demo,
    Replay,
    Duel,
}

/// Why a round is void although a throw may have been seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VoidReason {
    MoveNotDelivered,
}

/// What the robot's hand made of a round.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HandReport {
    pub void_reason: Option<VoidReason>,
    /// `None` if the round has no lead, or its move could not be written at once.
    pub timing: Option<Timing>,
}

/// A finished round or a miss, with the circumstances that the log and the page add to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Played {
    pub round: Round,
    pub report: HandReport,
    pub setup: Setup,
    /// The match after this round.
    pub score: Match,
    pub seal: Option<Seal>,
    /// How many shapes went to the hand for this throw.
    pub shapes_sent: u8,
    /// With it, `round` is void.
    pub missed: Option<Cause>,
}

/// How much of the last round belongs on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Showing {
    Nothing,
    /// With the lead.
    SlowMotion,
    /// And the slow motion.
    Result,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Snapshot {
    pub source: Source,
    pub setup: Setup,
    /// What the settings file and the flags say.
    pub usual: Setup,
    pub stopped: bool,
    /// Whether the frames have ended for good.
    pub over: bool,
    /// Whether something that has moved like a hand is in view.
    pub has_visitor: bool,
    pub sequence: Option<Sequence>,
    /// The robot's pose, and in a duel its opponent's.
    pub poses: [Pose; 2],
    pub wrists: [Wrist; 2],
    pub progress: Progress,
    pub score: Match,
    pub totals: Counts,
    /// Misses, which are not in `totals`.
    pub missed: u64,
    /// What the visitor is being told to mend.
    pub advice: Option<Cause>,
    pub sights: Sights,
    /// The fair mode's choice for the coming round.
    pub seal: Option<Seal>,
    pub last: Option<Played>,
    pub showing: Showing,
}

impl Snapshot {
    pub fn new(source: Source, setup: Setup) -> Self {
        Self {
            source,
            setup,
            usual: setup,
            stopped: false,
            over: false,
            has_visitor: false,
            sequence: None,
            poses: [Pose::Rest; 2],
            wrists: [Wrist::Down; 2],
            progress: Progress::default(),
            score: Match::new(setup.best_of),
            totals: Counts::default(),
            missed: 0,
            advice: None,
            sights: Sights::default(),
            seal: None,
            last: None,
            showing: Showing::Nothing,
        }
    }

    /// Scores `round`.
    pub fn add(&mut self, round: Round, report: HandReport, shapes_sent: u8) -> Played {
        self.totals.add(round.result);
        let played = self.end_try(round, report);
        *self.last.insert(Played { shapes_sent, ..played })
    }

    /// Counts a miss, and the void `round` that may come with it, as one try.
    pub fn add_miss(&mut self, missed: Missed, round: Option<Round>, report: HandReport) -> Played {
        self.missed += 1;
        let played = self.end_try(round.unwrap_or(Round::new(missed.t_ms, Seen::None, Seen::None)), report);
        // Only a round ends a seal, and one that still holds must stay shut.
        let seal = round.and(played.seal);
        *self.last.insert(Played { seal, missed: Some(missed.why), ..played })
    }

    fn end_try(&mut self, round: Round, report: HandReport) -> Played {
        self.score.add(round.result);
        self.showing = Showing::Result;
        let Self { setup, score, seal, .. } = *self;
        Played { round, report, setup, score, seal, shapes_sent: 0, missed: None }
    }

    pub fn new_match(&mut self) {
        self.score = Match::new(self.setup.best_of);
        self.showing = Showing::Nothing;
    }

    pub fn take_result_down(&mut self) {
        self.showing = self.showing.min(Showing::SlowMotion);
    }

    /// The evidence changes with every frame, and no page shows it.
    pub fn set_progress(&mut self, progress: Progress) {
        self.progress = Progress { evidence: [0.0; 3], ..progress };
    }
}
