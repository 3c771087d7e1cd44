//! A search of the play area: the finder proposes, the reader vets, and known bystanders are marked.

use arrayvec::ArrayVec;

use super::StageTimes;
use super::finder::Finder;
use super::reader::Reader;
use crate::game::observation::Reading;
use crate::game::rules::Seen;
use crate::picture::Frame;
use crate::place::Square;
use crate::time::Timestamp;

/// Bounds the cost of a search.
const MOST_FINDS: usize = 4;
/// Squares whose centres are this close, in sides, hold the same hand.
pub(super) const SAME_HAND: f32 = 0.55;
/// The share of its square that changes when a hand moves briskly.
const MOVING: f32 = 0.12;
/// The least [`Find::strength`] at which a hand is followed.
const CREDIBLE: f32 = 0.3;
const BYSTANDER_MEMORY_MS: f32 = 600.0;

/// Something that may be a hand.
#[derive(Clone, Copy, Debug)]
pub(super) struct Find {
    pub reading: Reading,
    /// The finder's score.
    pub score: f32,
    pub moving: bool,
    /// Whether it was seen beside the player's hand, and so is not that hand.
    pub bystander: bool,
}

pub(super) type Finds = ArrayVec<Find, MOST_FINDS>;

impl Find {
    /// Something that only the reader has seen.
    pub fn unbacked(reading: Reading) -> Self {
        Self { reading, score: 0.25, moving: false, bystander: false }
    }

    pub fn is_at(&self, square: Square) -> bool {
        self.reading.square.distance(square) <= SAME_HAND
    }

    /// How far both networks agree that this is a hand, from 0 to 1.
    pub fn strength(&self) -> f32 {
        self.score * self.reading.presence().powi(2)
    }

    /// Sure enough to start following.
    pub fn is_credible(&self) -> bool {
        self.strength() > CREDIBLE
    }

    pub fn is_sure(&self) -> bool {
        self.strength() > 0.5
    }

    /// Sure enough to be a player's hand that was lost a moment ago. A blurred fist has so few
    /// features that the reader may miss it, but the finder sees it move.
    pub fn is_plausible(&self) -> bool {
        self.is_credible() || self.moving && self.score + 0.5 * self.reading.presence() > 0.42
    }

    pub fn is_pumping(&self) -> bool {
        self.moving && self.reading.share(Seen::Rock) > 0.5
    }

    /// How much this looks like the player's hand: near the camera, in a game shape, and best of
    /// all a moving fist. A waving hand or the robot's own gains nothing by moving.
    pub fn appeal(&self) -> f32 {
        let reading = &self.reading;
        let pumping = if self.moving { (2.0 * reading.share(Seen::Rock)).min(1.0) } else { 0.0 };
        let shape = (1.0 - 0.6 * reading.share(Seen::Other)).max(3.0 * pumping);
        shape * self.strength() * reading.square.side.sqrt()
    }
}

/// `known` is a reading of this frame that need not be made again.
pub(super) fn search(
    finder: &mut Finder,
    reader: &mut Reader,
    frame: Frame<'_>,
    known: Option<Reading>,
    times: &mut StageTimes,
) -> Finds {
    let mut finds = Finds::new();
    for proposal in finder.find(frame.picture, frame.time, times).into_iter().take(MOST_FINDS) {
        if proposal.score < CREDIBLE && finder.movement(proposal.square) <= MOVING {
            continue;
        }
        let is_known = |known: &Reading| known.square.is_like(proposal.square, 0.2, 1.3);
        let mut reading =
            known.filter(is_known).unwrap_or_else(|| reader.read(frame.picture, proposal.square, times));
        if reading.presence() < 0.5 {
            reading.square = proposal.square;
        }
        let moving = finder.movement(reading.square) > MOVING;
        let find = Find { reading, score: proposal.score, moving, bystander: false };
        if find.is_plausible() && finds.iter().all(|old| !old.is_at(reading.square)) {
            finds.push(find);
        }
    }
    finds
}

/// Where other hands were last seen, so that they are not taken for the player's when it is lost.
#[derive(Default)]
pub(super) struct Bystanders(ArrayVec<(Square, Timestamp), MOST_FINDS>);

impl Bystanders {
    /// Lets each remembered bystander claim the nearest find, unless that is nearer to `player`.
    pub fn mark(&mut self, finds: &mut Finds, player: Square, now: Timestamp) {
        self.0.retain(|(_, seen)| now.millis_since(*seen) < BYSTANDER_MEMORY_MS);
        for (square, seen) in &mut self.0 {
            let gap = |find: &Find| find.reading.square.distance(*square);
            let near = |find: &&mut Find| {
                !find.bystander && gap(find) < find.reading.square.distance(player).min(1.5)
            };
            // Its own arm may lie nearer to the place than it does.
            let misfit = |find: &Find| gap(find) + if find.is_credible() { 0.0 } else { 1.0 };
            if let Some(find) = finds.iter_mut().filter(near).min_by(|a, b| misfit(a).total_cmp(&misfit(b))) {
                find.bystander = true;
                (*square, *seen) = (find.reading.square, now);
            }
        }
    }

    /// Whether one was lately seen just where `find` is.
    pub fn any_at(&self, find: &Find, now: Timestamp) -> bool {
        self.0
            .iter()
            .any(|&(square, seen)| find.is_at(square) && now.millis_since(seen) < BYSTANDER_MEMORY_MS)
    }

    /// Remembers all the credible finds but the player's own.
    pub fn note(&mut self, finds: &Finds, player: Square, now: Timestamp) {
        self.0.retain(|(square, _)| square.distance(player) > SAME_HAND);
        for find in finds.iter().filter(|find| find.is_credible()) {
            let square = find.reading.square;
            // What moves close by may be the player's wrist, or the hand itself if the track has slipped.
            if square.distance(player) > if find.moving && !find.bystander { 1.2 } else { SAME_HAND } {
                self.0.retain(|(old, _)| old.distance(square) > SAME_HAND);
                if self.0.is_full() {
                    self.0.remove(0);
                }
                self.0.push((square, now));
            }
        }
    }
}
