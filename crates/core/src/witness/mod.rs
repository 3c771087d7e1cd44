//! Samples in, testimony out: which hand is being offered, whose try has ended, and how well each was seen.

mod hand;
mod proof;
mod sharpness;
#[cfg(test)]
mod tests;

use arrayvec::ArrayVec;

pub(crate) use hand::Hand;
use proof::Proof;
use sharpness::Gauge;

use crate::event::Round;
use crate::geometry::{Point, Square};
use crate::picture::GreyView;
use crate::round::{Phase, RoundMachine};
use crate::rules::Pose;
use crate::sample::{MOST_TRACKS, Sample, TrackId};
use crate::time::Timestamp;

/// What one step showed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Testimony {
    /// The hand of the round that ended, judged or not.
    pub played: Option<Hand>,
    /// Whether it was really seen in the shape that the round names.
    pub is_proven: bool,
    /// A hand that came down and stayed, or ceased to wind up, with no round to show for it.
    pub stopped: Option<Hand>,
    /// A hand that is winding up, or is held up in a shape.
    pub offered: Option<Hand>,
}

#[derive(Default)]
pub(crate) struct Witness {
    hands: ArrayVec<Hand, { 2 * MOST_TRACKS }>,
    /// That of the round in progress, or else of the last one.
    player: Option<TrackId>,
    phase: Phase,
    pose: Option<Pose>,
    proof: Proof,
    began: Option<Timestamp>,
    now: Timestamp,
    gauge: Gauge,
}

impl Witness {
    /// Forgets all samples so far.
    pub fn reset(&mut self) {
        self.hands.clear();
        self.player = None;
        self.phase = Phase::Idle;
        self.began = None;
    }

    /// Allocates for pictures like this one.
    pub fn prepare(&mut self, picture: GreyView<'_>) {
        self.gauge.measure(picture, Square { centre: Point::default(), side: picture.width() as f32 });
    }

    /// Takes the samples that `round` has just had, and their picture if there is one.
    pub fn follow(&mut self, samples: &[Sample], round: &RoundMachine, picture: Option<GreyView<'_>>) {
        let landed = round.landed();
        self.player = round.player().or(landed).or(self.player);
        let is_committed = round.progress().phase == Phase::Commit;
        // A correction starts the proof afresh.
        let is_new_guess = self.pose.replace(round.pose()) != Some(round.pose());
        if is_committed && (landed.is_none() || is_new_guess || self.phase != Phase::Commit) {
            self.proof = Proof::default();
        }
        for sample in samples {
            self.now = sample.time;
            let began = *self.began.get_or_insert(sample.time);
            let known = self.hands.iter().position(|hand| hand.track == sample.track);
            let new = sample.seen.filter(|_| known.is_none()).map(|seen| Hand::new(sample, &seen, began));
            let Some(index) = known.or_else(|| new.map(|hand| self.admit(hand))) else { continue };
            sample.seen.iter().filter(|_| landed == Some(sample.track)).for_each(|seen| self.proof.add(seen));
            if known.is_some() && !self.hands[index].is_due(sample.time) {
                continue;
            }
            let look = picture
                .zip(sample.seen)
                .and_then(|(picture, seen)| self.gauge.measure(picture, seen.reading.square));
            self.hands[index].follow(sample, look);
        }
    }

    /// Says what the step came to, after [`Self::follow`].
    pub fn testify(&mut self, round: Option<Round>, phase: Phase) -> Testimony {
        let Self { now, player, .. } = *self;
        let before = std::mem::replace(&mut self.phase, phase);
        let mut testimony = Testimony::default();
        for hand in &mut self.hands {
            let is_player = Some(hand.track) == player;
            if is_player && phase == Phase::WindUp && matches!(before, Phase::Idle | Phase::Result) {
                hand.begin_try();
            }
            if is_player && let Some(round) = round {
                testimony.played = Some(*hand);
                testimony.is_proven =
                    round.human.shape().is_some_and(|shape| self.proof.shows(shape, &hand.sight()));
            }
            let has_lapsed = is_player && before == Phase::WindUp;
            // A round tells of its own hand, and the others only stand by.
            if (hand.take_landing(now) || has_lapsed) && phase == Phase::Idle && round.is_none() {
                testimony.stopped = Some(*hand);
            }
            let is_offered = match phase {
                Phase::Idle => hand.is_held_up(now),
                Phase::WindUp => is_player && hand.is_pumping(now),
                Phase::Commit | Phase::Result => false,
            };
            if is_offered && testimony.offered.is_none_or(|other| other.size < hand.size) {
                testimony.offered = Some(*hand);
            }
        }
        testimony
    }

    /// Those that are in view, and surely hands.
    pub fn hands(&self) -> impl Iterator<Item = &Hand> {
        self.hands.iter().filter(|hand| hand.is_present(self.now))
    }

    /// Gives its index. If need be, it takes the place of the hand that has been gone the longest.
    fn admit(&mut self, hand: Hand) -> usize {
        if self.hands.is_full() {
            let stalest = (0..self.hands.len()).min_by_key(|&index| self.hands[index].seen).unwrap_or(0);
            self.hands.remove(stalest);
        }
        self.hands.push(hand);
        self.hands.len() - 1
    }
}
