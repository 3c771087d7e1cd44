//! Turns what the witness and the lookout saw into advice, and into one miss for each try that got no judged round.

use super::lookout::{Glimpse, Glimpses};
use super::step::Step;
use crate::event::{Advice, Cause, Missed, Round};
use crate::round::Phase;
use crate::rules::Seen;
use crate::sample::{OVERHANG, WHOLE_MARGIN};
use crate::sight::Flaw;
use crate::time::Timestamp;
use crate::witness::{Hand, Testimony};

/// Two tries that end within this time are one, seen twice.
const ONE_TRY_MS: f32 = 1200.0;
/// Advice outlasts its reason by this long, so that it does not flicker.
const LINGER_MS: f32 = 600.0;
/// A round that has not begun this long after a try ended is not about that try.
const WAIT_MS: f32 = 150.0;
/// A flaw that is less severe than this is the operator's business: most throws are still won.
const SEVERE: f32 = 1.7;

#[derive(Default)]
pub(super) struct Adviser {
    /// With when it last applied.
    advice: Option<(Cause, Timestamp)>,
    /// A try that ended outside a round, and when. It waits to see if a round tells of it.
    pending: Option<(Glimpse, Timestamp)>,
    /// When the last try was told of.
    told: Option<Timestamp>,
    now: Timestamp,
}

impl Adviser {
    pub fn advice(&self) -> Option<Cause> {
        self.advice.map(|(cause, _)| cause)
    }

    pub fn advise(&mut self, step: &mut Step, seen: Testimony, glimpsed: Glimpses, now: Timestamp) {
        self.now = now;
        self.end_tries(step, seen, glimpsed, WAIT_MS);
        let phase = step.progress.phase;
        let offered = seen.offered.and_then(|hand| objection(&hand, phase));
        // Once the stages play a hand, the lookout has nothing to add. What it sees at an edge is too often an arm.
        let glimpse =
            glimpsed.offered.filter(|glimpse| phase == Phase::Idle && glimpse.cause != Cause::CutOff);
        let cause = offered.or(glimpse.map(|glimpse| glimpse.cause));
        let before = self.advice();
        self.advice = cause.map(|cause| (before.unwrap_or(cause), now)).or(self.advice);
        self.advice.take_if(|&mut (_, then)| now.millis_since(then) > LINGER_MS || phase == Phase::Result);
        step.progress.advice = self.advice();
        step.advice =
            self.advice().filter(|_| before.is_none()).map(|why| Advice { t_ms: now.as_millis(), why });
    }

    pub fn finish(&mut self, step: &mut Step, seen: Testimony, glimpsed: Glimpses) {
        self.end_tries(step, seen, glimpsed, 0.0);
    }

    /// Voids a round whose shape was not really seen, and gives the step its miss and its sight.
    fn end_tries(&mut self, step: &mut Step, seen: Testimony, glimpsed: Glimpses, wait_ms: f32) {
        let now = self.now;
        let is_told = self.told.is_some_and(|then| now.millis_since(then) < ONE_TRY_MS);
        // People who talk or sign drop their hands to the edge too, but from inside.
        let at_the_edge = seen.stopped.filter(|hand| !hand.was_whole && hand.margin < WHOLE_MARGIN);
        let at_the_edge = at_the_edge.map(|hand| Glimpse { cause: hand.cause(), sight: hand.sight() });
        let tried = at_the_edge.or(glimpsed.tried).filter(|_| !is_told);
        self.pending = self.pending.or(tried.map(|tried| (tried, now)));

        let cause = if let Some(round) = &mut step.round {
            if round.human != Seen::None && !seen.is_proven {
                *round = Round::new(round.t_ms, Seen::None, round.robot).timed(round.commit_ms, None);
            }
            let pending = self.pending.take().map(|(tried, _)| tried.cause);
            step.sight = seen.played.map(|hand| hand.sight());
            let cause = seen.played.map(|hand| hand.cause()).filter(|&cause| cause != Cause::Unclear);
            (round.human == Seen::None).then(|| cause.or(pending).unwrap_or(Cause::Unclear))
        } else {
            let is_playing = matches!(step.progress.phase, Phase::WindUp | Phase::Commit);
            let is_due = |&mut (_, then): &mut _| !is_playing && now.millis_since(then) >= wait_ms;
            let Some((tried, _)) = self.pending.take_if(is_due) else { return };
            step.sight = Some(tried.sight);
            Some(tried.cause)
        };
        self.told = Some(now);
        step.missed = cause.map(|why| Missed { t_ms: now.as_millis(), why });
    }
}

/// What is so wrong with an offered hand that its throw would most likely be missed.
fn objection(hand: &Hand, phase: Phase) -> Option<Cause> {
    let sight = hand.sight();
    // A good stroke may leave the picture at its top.
    let is_cut_off = hand.margin < OVERHANG && (phase == Phase::Idle || !hand.was_whole);
    let causes = [
        (sight.severity(Flaw::Dark) > SEVERE, Cause::TooDark),
        (is_cut_off, Cause::CutOff),
        (sight.severity(Flaw::Small) > SEVERE, Cause::TooSmall),
    ];
    causes.into_iter().find_map(|(applies, cause)| applies.then_some(cause))
}
