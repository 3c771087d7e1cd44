//! The referee on a rendered round, against what was really thrown.

use std::time::{Duration, Instant};

use roshambot_core::models::Models;
use roshambot_core::referee::{Call, Referee};
use roshambot_core::rules::Seen;
use roshambot_core::tuning::Tuning;
use serde::Serialize;

use super::announcement::{Announcement, LATE_MS};
use crate::statistics::Ranked;
use roshambot_render::{Animation, Thrown};

#[derive(Debug, Serialize)]
pub(crate) struct Trial {
    pub thrown: Vec<Thrown>,
    pub verdicts: Vec<Announcement>,
    #[serde(skip)]
    frames: u64,
    /// Without the rendering.
    #[serde(skip)]
    spent: Duration,
}

impl Trial {
    pub fn run(mut animation: Animation, models: &Models, tuning: Tuning) -> Self {
        let mut referee = Referee::new(models, tuning);
        let mut calls = Vec::new();
        let mut spent = Duration::ZERO;
        for index in 0..animation.frames() {
            let frame = animation.frame(index);
            let start = Instant::now();
            calls.extend(referee.step(frame));
            spent += start.elapsed();
        }
        let verdicts = calls.into_iter().chain(referee.finish()).filter_map(|call| match call {
            Call::Verdict(verdict) => Some(Announcement::of(&verdict, LATE_MS)),
            Call::Miscounted { .. } => None,
        });
        Self {
            thrown: animation.script().throws(),
            verdicts: verdicts.collect(),
            frames: animation.frames(),
            spent,
        }
    }

    /// Whether its one verdict has every player's shape in its place.
    pub fn is_right(&self) -> bool {
        let shapes: Vec<Seen> = self.thrown.iter().map(|thrown| thrown.shape.into()).collect();
        matches!(&self.verdicts[..], [only] if only.shapes == shapes)
    }

    fn is_wrong(&self) -> bool {
        !self.is_right() && self.verdicts.iter().any(|verdict| !verdict.void)
    }

    /// How far off the time from the first player's landing to each other's is.
    fn landing_errors_ms(&self) -> impl Iterator<Item = f64> {
        let error = |player: usize| Some(self.verdicts[0].landed_ms[player]? - self.thrown[player].landed_ms);
        let others = 1..if self.is_right() { self.thrown.len() } else { 0 };
        others.filter_map(move |player| Some((error(player)? - error(0)?).abs()))
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Figures {
    pub rounds: usize,
    /// Fractions of the rounds. The rest were void, or had no verdict.
    pub right: f64,
    pub wrong: f64,
    /// The median and the 90th percentile, over the rounds that were right.
    pub landing_error_ms: Option<[f64; 2]>,
    pub frames_a_second: f64,
}

impl Figures {
    pub fn of(trials: &[&Trial]) -> Self {
        let fraction = |is: fn(&Trial) -> bool| {
            trials.iter().filter(|trial| is(trial)).count() as f64 / trials.len() as f64
        };
        let errors = Ranked::of(trials.iter().flat_map(|trial| trial.landing_errors_ms()));
        let frames: u64 = trials.iter().map(|trial| trial.frames).sum();
        let spent: Duration = trials.iter().map(|trial| trial.spent).sum();
        Self {
            rounds: trials.len(),
            right: fraction(Trial::is_right),
            wrong: fraction(Trial::is_wrong),
            landing_error_ms: errors.map(|errors| [50, 90].map(|percent| errors.percentile(percent).round())),
            frames_a_second: (frames as f64 / spent.as_secs_f64()).round(),
        }
    }
}
