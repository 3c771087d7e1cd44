//! Whether the camera is aimed so that throws can be seen.

use serde::Serialize;

use super::finding::Finding;
use crate::booth::{Misses, SightSummary, Sights, remedy_for};
use crate::console::say;
use roshambot_core::event::{Cause, Missed};
use roshambot_core::pipeline::Step;

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub(super) enum AimEvent {
    Missed(Missed),
    Sight(SightSummary),
}

/// Every try at a throw, judged or not.
#[derive(Default)]
pub(super) struct Tries {
    sights: Sights,
    judged: usize,
    pub missed: Vec<Missed>,
    /// The last that a hand was given before it threw.
    advice: Option<Cause>,
}

impl Tries {
    pub fn follow(&mut self, step: &Step) {
        self.sights.follow(step);
        if let Some(advice) = step.advice {
            say(format_args!("a hand is held up: {}", advice.why.remedy()));
            self.advice = Some(advice.why);
        }
        if let Some(missed) = step.missed {
            say(format_args!("missed a throw: {}", missed.why.remedy()));
            self.missed.push(missed);
        }
        self.judged += usize::from(step.round.is_some_and(|round| round.human.shape().is_some()));
    }

    /// A problem if most throws were missed. `None` if nobody tried.
    pub fn finding(&self) -> Option<Finding> {
        let Some(summary) = self.sights.summary() else {
            let held_up =
                |why| Finding::new("aim", "a hand was held up, but no throw came", Some(remedy_for(why)));
            return self.advice.map(held_up);
        };
        let mut misses = Misses::default();
        self.missed.iter().for_each(|missed| misses.add(missed.why));
        let Some(why) = misses.commonest() else {
            return Some(Finding::new("aim", &summary, summary.remedy));
        };
        let fact = format!("throws judged {}, missed {misses}; {summary}", self.judged);
        let fix = summary.remedy.unwrap_or(remedy_for(why));
        Some(if self.missed.len() > self.judged {
            Finding::problem("aim", format!("{fact}; {fix}"))
        } else {
            Finding::new("aim", fact, Some(fix))
        })
    }

    /// What the finding says, for scripts.
    pub fn events(&self) -> impl Iterator<Item = AimEvent> {
        self.missed.iter().copied().map(AimEvent::Missed).chain(self.sights.summary().map(AimEvent::Sight))
    }
}
