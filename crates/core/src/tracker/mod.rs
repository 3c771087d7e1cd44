//! Follows several hands: a Kalman filter for each, and one cost that says which detection is whose. It knows no
//! pixels and no strokes.

mod filter;
mod hand;
#[cfg(test)]
mod tests;

use arrayvec::ArrayVec;

use self::hand::{CREDIBLE, Hand};
use crate::geometry::Square;
use crate::picture::Rect;
use crate::time::Timestamp;
use crate::track::{Detection, Find, Glimpse, HandId, MOST_HANDS, Neighbour, Reading, Sample};

/// A detection that costs every hand more than this is another hand, or none.
const GATE: f32 = 5.0;
/// Another hand takes the lead when it stands out this many times more.
const OUTDOES: f32 = 1.4;

/// A sample of each hand, and of [`HandId::UNSEEN`].
pub type Samples = ArrayVec<Sample, { MOST_HANDS + 1 }>;

pub struct Tracker {
    /// The play area, in pixels.
    area: Rect,
    hands: ArrayVec<Hand, MOST_HANDS>,
    /// The hand that was last confirmed, as it was before. A search of the same frame may know better.
    unconfirmed: Option<(Timestamp, Hand)>,
    newest: HandId,
    leading: Option<HandId>,
    stir: f32,
}

impl Tracker {
    pub fn new(area: Rect) -> Self {
        Self {
            area,
            hands: ArrayVec::new(),
            unconfirmed: None,
            newest: HandId::UNSEEN,
            leading: None,
            stir: 0.0,
        }
    }

    /// Forgets every hand.
    pub fn forget(&mut self) {
        self.restart(self.area);
    }

    /// Forgets every hand, and moves to another play area. Later hands still get ids of their own.
    pub fn restart(&mut self, area: Rect) {
        *self = Self { newest: self.newest, ..Self::new(area) };
    }

    /// Where to look first: for `wanted` if it is being followed, or else for the leading hand.
    pub fn first_look(&self, wanted: Option<HandId>, now: Timestamp) -> Option<(HandId, Square)> {
        let hand = [wanted, self.leading].into_iter().find_map(|id| self.hand(id?))?;
        Some((hand.id, hand.filter.at(now, self.area).crop))
    }

    /// A first look, with what the last search said of its hand.
    pub fn as_last_searched(&self, id: HandId, Detection { find, crop }: Detection) -> Detection {
        Detection {
            find: self.hand(id).map_or(find, |hand| Find { reading: find.reading, ..hand.find }),
            crop,
        }
    }

    /// How badly a crop fits where a hand is expected.
    pub fn misfit(&self, id: HandId, crop: Square, now: Timestamp) -> f32 {
        self.hand(id).map_or(f32::MAX, |hand| hand.misfit(crop, now, self.area))
    }

    /// Gives a hand's sample ahead of the search, if the detection is a hand, and that one. The forecaster judges
    /// how clear it is.
    pub fn confirm(
        &mut self,
        id: HandId,
        detection: Detection,
        frame: u64,
        now: Timestamp,
    ) -> Option<Sample> {
        let is_plausible = detection.find.reading.is_hand() && is_within(detection.crop, self.area);
        let (place, _) = self.best_pair(&[detection], now).filter(|_| is_plausible)?;
        let hand = self.hands.get_mut(place).filter(|hand| hand.id == id)?;
        self.unconfirmed = Some((now, *hand));
        hand.follow(detection, now, self.area);
        self.hand(id).map(|hand| self.sample(Some(hand), frame, now))
    }

    /// Where else to look in a search: for each hand that was seen lately, but not yet in this frame.
    pub fn other_looks(&self, now: Timestamp) -> impl Iterator<Item = (HandId, Square)> {
        let is_due = move |hand: &&Hand| hand.seen != now && hand.is_fresh(now);
        self.hands.iter().filter(is_due).map(move |hand| (hand.id, hand.filter.at(now, self.area).crop))
    }

    /// Shares out the detections of a search. Gives a sample of each hand that has had none in this frame.
    pub fn review(&mut self, detections: &[Detection], stir: f32, frame: u64, now: Timestamp) -> Samples {
        self.stir = stir;
        let confirmed = self.unconfirmed.take().filter(|&(time, _)| time == now).map(|(_, hand)| hand);
        for hand in &mut self.hands {
            *hand = confirmed.filter(|before| before.id == hand.id).unwrap_or(*hand);
            hand.find.score = 0.0;
        }
        self.hands.retain(|hand| !hand.is_forgotten(now));
        let mut left: ArrayVec<Detection, 16> =
            detections.iter().filter(|one| is_within(one.crop, self.area)).take(16).copied().collect();
        while let Some((hand, detection)) = self.best_pair(&left, now) {
            self.hands[hand].follow(left.remove(detection), now, self.area);
        }
        left.into_iter().filter(|one| one.find.strength() > CREDIBLE).for_each(|one| self.admit(one, now));
        self.choose_leading(now);
        let unsampled =
            self.hands.iter().filter(|hand| confirmed.is_none_or(|confirmed| confirmed.id != hand.id));
        unsampled.map(Some).chain([None]).map(|hand| self.sample(hand, frame, now)).collect()
    }

    /// The latest reading of a hand that was in view at the last search.
    pub fn in_view(&self, wanted: Option<HandId>, now: Timestamp) -> Option<Reading> {
        let hands = [wanted, self.leading].into_iter().filter_map(|id| self.hand(id?));
        hands.into_iter().find(|hand| hand.is_in_view(now)).map(|hand| hand.find.reading)
    }

    fn hand(&self, id: HandId) -> Option<&Hand> {
        self.hands.iter().find(|hand| hand.id == id)
    }

    /// The places of the unseen hand and the detection that cost the least.
    fn best_pair(&self, detections: &[Detection], now: Timestamp) -> Option<(usize, usize)> {
        let unseen = self.hands.iter().enumerate().filter(|(_, hand)| hand.seen != now);
        let pairs = unseen.flat_map(|(at, hand)| {
            let possible = detections.iter().enumerate().filter(move |(_, one)| hand.may_take(one, now));
            possible.map(move |(detection, one)| (hand.cost(one, now, self.area), (at, detection)))
        });
        pairs.filter(|&(cost, _)| cost < GATE).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, pair)| pair)
    }

    /// Starts a track outside the crops of the others, if need be in place of the least proven hand that is out of sight.
    fn admit(&mut self, detection: Detection, now: Timestamp) {
        // A smeared hand can be detected at both its ends.
        let holds_it = |hand: &Hand| hand.seen == now && hand.filter.crop.distance(detection.crop) < 0.5;
        if self.hands.iter().any(holds_it) {
            return;
        }
        if self.hands.is_full() {
            let unseen = self.hands.iter().enumerate().filter(|(_, hand)| hand.seen != now);
            let Some((least, _)) = unseen.min_by(|a, b| a.1.standing.total_cmp(&b.1.standing)) else {
                return;
            };
            self.hands.remove(least);
        }
        self.newest = HandId(self.newest.0.wrapping_add(1).max(1));
        self.hands.push(Hand::new(self.newest, detection, now));
    }

    fn choose_leading(&mut self, now: Timestamp) {
        let claim =
            |hand: &Hand| hand.prominence(now) * if Some(hand.id) == self.leading { OUTDOES } else { 1.0 };
        self.leading = self.hands.iter().max_by(|a, b| claim(a).total_cmp(&claim(b))).map(|hand| hand.id);
    }

    fn sample(&self, hand: Option<&Hand>, frame: u64, now: Timestamp) -> Sample {
        let (id, area) = (hand.map_or(HandId::UNSEEN, |hand| hand.id), self.area);
        let others = self.hands.iter().filter(|other| other.id != id && other.is_fresh(now));
        let seen = hand.filter(|hand| hand.seen == now).map(|hand| Glimpse {
            find: hand.find,
            size: hand.square().side / ((area.x1 - area.x0) * (area.y1 - area.y0)).max(1.0).sqrt(),
            margin: hand.square().margin(area),
            near: neighbour(hand, others.clone()),
        });
        Sample {
            frame,
            time: now,
            hand: id,
            leading: self.leading == Some(id),
            stir: self.stir,
            others: others.map(|other| other.speed() * other.standing).fold(0.0, f32::max),
            seen,
        }
    }
}

fn neighbour<'a>(hand: &Hand, others: impl Iterator<Item = &'a Hand>) -> Option<Neighbour> {
    let neighbours = others.filter(|other| other.is_proven()).map(|other| Neighbour {
        offset: (other.square().centre - hand.square().centre) * hand.square().side.recip(),
        open: other.find.reading.fingers.iter().sum::<f32>() / 4.0,
        pace: 1000.0 * other.filter.pace,
    });
    neighbours.min_by(|a, b| a.offset.length().total_cmp(&b.offset.length()))
}

/// A hand counts until the centre of its crop is a little way outside the play area.
fn is_within(crop: Square, area: Rect) -> bool {
    crop.margin(area) > -0.2
}
