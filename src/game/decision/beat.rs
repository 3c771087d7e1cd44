//! Follows the pumping of a fist. The path is cut into legs at its turning points; which way is
//! down is worked out, since a camera may lie on its side.

use arrayvec::ArrayVec;

use crate::game::observation::Observation;
use crate::game::rules::Seen;
use crate::place::Point;
use crate::time::{Timestamp, blend};

/// Distances are in units of the fist's square, about 13 cm. Less than this is jitter.
const SHORTEST_LEG: f32 = 0.3;
/// In squares a second: a leg must reach the first, and below the second the hand is at rest.
const BRISK: f32 = 2.5;
const RESTING: f32 = 1.3;
/// From about this speed, blur makes a fist hard to tell from an open hand.
const BLURRING: f32 = 10.0;
/// No hand is this fast, so the track has leapt from clutter to the hand.
const IMPOSSIBLE: f32 = 55.0;
/// No arm turns twice in less, so the track has slipped to the wrist and back.
const QUICKEST_LEG_MS: f32 = 90.0;
/// With its pause. A hand that takes longer is picking something up, not counting.
const SLOWEST_LEG_MS: f32 = 750.0;
/// A fist pauses for up to 200 ms at the bottom of a beat and somewhat longer at the top.
const LONGEST_PAUSE_MS: f32 = 520.0;
/// It may also be out of the picture for most of a slow beat.
const LONGEST_ABSENCE_MS: f32 = 800.0;
const SEEN_WAITING_MS: f32 = 200.0;
const MOST_LEGS: usize = 14;

/// The path from one turning point to the next, or to the farthest point so far.
#[derive(Clone, Copy, Debug)]
struct Leg {
    from: Point,
    to: Point,
    began: Timestamp,
    /// When the hand last moved along it at a fair share of its top speed.
    arrived: Timestamp,
    top_speed: f32,
    /// Sums of speed times step, the second also times the distance along the leg.
    effort: (f32, f32),
    /// For how long a hand was seen along it, and for how much of that a fist. Blurred moments count less.
    seen_ms: f32,
    fist_ms: f32,
    /// Whether it ended with the hand leaving the picture.
    left: bool,
    vouched: bool,
}

impl Leg {
    fn new(from: Point, to: Point, now: Timestamp) -> Self {
        Self {
            from,
            to,
            began: now,
            arrived: now,
            top_speed: 0.0,
            effort: (0.0, 0.0),
            seen_ms: 0.0,
            fist_ms: 0.0,
            left: false,
            vouched: false,
        }
    }

    /// How far `point` lies beyond its end, and how far to one side.
    fn offset(&self, point: Point) -> (f32, f32) {
        let (step, heading) = (point - self.to, self.span().unit());
        (step.dot(heading), (step - heading * step.dot(heading)).length())
    }

    fn span(&self) -> Point {
        self.to - self.from
    }

    /// Where along it the hand was fastest, from 0 to 1.
    fn lateness(&self) -> f32 {
        self.effort.1 / (self.effort.0 * self.span().length()).max(1e-3)
    }
}

/// How much longer than `share` of its time in sight the hand looked like a fist.
fn fist_surplus_ms(legs: &[Leg], share: f32) -> f32 {
    legs.iter().map(|leg| leg.fist_ms - share * leg.seen_ms).sum()
}

#[derive(Clone, Copy, Debug)]
struct Motion {
    at: Point,
    /// Pixels a second.
    velocity: Point,
    seen: Timestamp,
    /// The side of the hand's square while it is a fist.
    size: f32,
    /// Where the first leg will start from.
    origin: Point,
    /// For how long it was seen before that leg.
    waited_ms: f32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Beat {
    motion: Option<Motion>,
    /// The run of alternating legs so far; the last is in progress.
    legs: ArrayVec<Leg, MOST_LEGS>,
    /// When the hand last moved at more than a resting pace.
    moved: Timestamp,
    /// The direction of the last round's final stroke.
    known_down: Point,
}

impl Beat {
    pub fn update(&mut self, hand: Option<&Observation>, now: Timestamp) {
        if self.motion.is_some_and(|motion| now.millis_since(motion.seen) > LONGEST_ABSENCE_MS) {
            self.lose();
        }
        let has_left = self.legs.last().is_some_and(|leg| leg.left);
        let is_suspect = |hand: &Observation| hand.at_edge || has_left && hand.reading.presence() < 0.3;
        let Some(hand) = hand.filter(|hand| !is_suspect(hand) || self.runs_on_to(hand)) else { return };
        let (square, fist) = (hand.reading.square, hand.reading.chances[Seen::Rock as usize]);
        let (at, size) = (square.centre, square.side);
        let motion = self.motion.get_or_insert(Motion {
            at,
            velocity: Point::default(),
            seen: now,
            size,
            origin: at,
            waited_ms: 0.0,
        });
        let elapsed = now.millis_since(motion.seen).max(0.1);
        let step = (at - motion.at) * blend(elapsed, 8.0);
        motion.velocity =
            motion.velocity + (step * (1000.0 / elapsed) - motion.velocity) * blend(elapsed, 18.0);
        motion.size += (size - motion.size) * blend(elapsed.min(50.0), 120.0) * fist;
        (motion.at, motion.seen) = (motion.at + step, now);
        let speed = motion.velocity.length() / motion.size;
        // A hand that comes back after an absence has moved, even if it comes back to the same place.
        if speed > RESTING || elapsed > 100.0 {
            self.moved = now;
        } else if self.legs.is_empty() {
            motion.origin = motion.origin + (motion.at - motion.origin) * blend(elapsed, 120.0);
        }
        if self.legs.is_empty() {
            motion.waited_ms += elapsed.min(50.0) * hand.reading.presence();
        }
        let motion = *motion;
        self.extend(motion, now, elapsed);
        if let Some(leg) = self.legs.last_mut() {
            leg.top_speed = leg.top_speed.max(motion.velocity.dot(leg.span().unit()) / motion.size);
            leg.vouched |= hand.vouched;
            if !hand.at_edge {
                let weight_ms = elapsed.min(50.0) / (1.0 + (speed / BLURRING).powi(2));
                leg.seen_ms += hand.reading.presence() * weight_ms;
                leg.fist_ms += fist * weight_ms;
            }
            leg.left |= hand.at_edge && leg.to == motion.at;
        }
        if self.paused_ms(now) > LONGEST_PAUSE_MS {
            self.restart();
        }
    }

    /// Once the hand has left the picture, a cuff or an elbow passes for it. So what is faint or at the edge
    /// must lie on the hand's path, and cannot turn it back unless it is clear.
    fn runs_on_to(&self, hand: &Observation) -> bool {
        let Some((leg, motion)) = self.legs.last().zip(self.motion) else { return true };
        let (along, aside) = leg.offset(hand.reading.square.centre);
        let clear = hand.reading.presence() > 0.9 && hand.reading.square.side > 0.75 * motion.size;
        (clear || along > -SHORTEST_LEG * motion.size) && aside < 0.6 * motion.size
    }

    fn extend(&mut self, motion: Motion, now: Timestamp, elapsed_ms: f32) {
        let Motion { at, size, .. } = motion;
        if matches!(self.legs[..], [first] if first.top_speed > IMPOSSIBLE) {
            self.motion = Some(Motion { velocity: Point::default(), waited_ms: 0.0, ..motion });
            return self.restart();
        }
        self.mend_start(motion, now);
        let from = match self.legs.last_mut() {
            Some(leg) => {
                let (heading, length) = (leg.span().unit(), leg.span().length());
                let gained = (at - leg.to).dot(heading);
                if gained > 0.0 {
                    leg.to = at;
                    let speed = gained * 1000.0 / elapsed_ms / size;
                    leg.effort.0 += speed * gained;
                    leg.effort.1 += speed * gained * (length + gained / 2.0);
                    let pace = speed / leg.top_speed.max(BRISK);
                    if pace > 0.25 && motion.velocity.dot(heading) > RESTING * size {
                        // A short last step means that the hand stopped part of the way through the frame.
                        let stopped_ms = elapsed_ms.min(50.0) * (1.0 - pace).max(0.0);
                        leg.arrived = Timestamp::from_millis(now.as_millis() - f64::from(stopped_ms));
                    }
                }
                // A long stroke may end in a bounce, which is no new leg.
                if -gained < (SHORTEST_LEG * size).max(0.2 * length) {
                    return;
                }
                leg.to
            }
            None if (at - motion.origin).length() < SHORTEST_LEG * size => return,
            None => motion.origin,
        };
        // A slip is much shorter than the strokes around it.
        let full_length = |before: Leg| (0.8 * before.span().length()).max(1.3 * size);
        let is_full =
            matches!(self.legs[..], [.., before, last] if last.span().length() > full_length(before));
        let is_slip =
            !is_full && self.legs.last().is_some_and(|leg| now.millis_since(leg.began) < QUICKEST_LEG_MS);
        if is_slip && (self.legs.len() > 1 || motion.waited_ms > SEEN_WAITING_MS) {
            self.legs.pop();
            if self.legs.is_empty() {
                self.legs.push(Leg::new(from, at, now));
            }
            return;
        }
        // Only brisk legs of a fist belong to a wind-up; anything else ends the run.
        if self.legs.last().is_some_and(|leg| {
            let dawdled = !leg.left && now.millis_since(leg.began) > SLOWEST_LEG_MS;
            dawdled || leg.top_speed < BRISK || leg.fist_ms < 0.2 * leg.seen_ms && self.legs.len() < 4
        }) {
            self.legs.clear();
            self.motion = Some(Motion { waited_ms: 0.0, ..motion });
        }
        if self.legs.is_full() {
            self.legs.drain(..2);
        }
        self.legs.push(Leg::new(from, at, now));
    }

    /// Drops a first leg that proves to be no part of the count.
    fn mend_start(&mut self, motion: Motion, now: Timestamp) {
        let Motion { at, size, .. } = motion;
        // Fingers that close shift the square too. Such a first leg leads nowhere, or is much the shortest.
        match self.legs[..] {
            [first] if first.offset(at).1 > (SHORTEST_LEG * size).max(first.span().length()) => {
                self.legs[0] = Leg::new(first.to, at, now);
            }
            [first, second]
                if motion.waited_ms > SEEN_WAITING_MS
                    && first.span().length() < 0.4 * second.span().length() =>
            {
                self.legs.remove(0);
            }
            // A hand that is brought in from the side has not begun to count.
            [first, second, ..]
                if second.span().length() > 0.8 * size
                    && first.span().unit().dot(second.span().unit()) > -0.5 =>
            {
                self.legs.remove(0);
            }
            _ => {}
        }
    }

    /// Forgets the strokes so far, but keeps following the hand.
    pub fn restart(&mut self) {
        self.legs.clear();
        if let Some(motion) = &mut self.motion {
            motion.origin = motion.at;
        }
    }

    /// Forgets the hand.
    pub fn lose(&mut self) {
        (self.motion, self.legs) = (None, ArrayVec::new());
    }

    /// Learns which way is down from a stroke that has proved to be a throw.
    pub fn learn(&mut self, down: Point) {
        self.known_down = down;
    }

    /// How long the hand has been at rest. It counts as moving while it is out of sight.
    pub fn paused_ms(&self, now: Timestamp) -> f32 {
        self.motion.map_or(0.0, |motion| motion.seen.min(now).millis_since(self.moved))
    }

    /// Whether the run so far is a fist's, and long enough not to be a reach or a gesture.
    pub fn is_wind_up(&self, legs: usize) -> bool {
        let done = &self.legs[..self.legs.len().saturating_sub(1)];
        self.legs.len() >= legs
            && self.legs.iter().any(|leg| leg.vouched)
            && fist_surplus_ms(done, 0.4) > 15.0
    }

    /// A pointing hand passes for a fist half of the time, which can be enough for [`Self::is_wind_up`].
    pub fn is_plainly_a_fist(&self) -> bool {
        fist_surplus_ms(&self.legs, 0.7) > 0.0
    }

    /// Whether the first leg of the run, and so every second one, goes down.
    fn starts_down(&self) -> bool {
        let sign = |index: usize| if index.is_multiple_of(2) { 1.0 } else { -1.0 };
        let legs = || self.legs.iter().enumerate().map(|(index, leg)| (sign(index), leg));
        let axis = legs().fold(Point::default(), |sum, (sign, leg)| sum + leg.span() * sign).unit();
        let done = self.legs.len().saturating_sub(1);
        // How far `measure` favours the even legs, over those that are finished.
        let contrast = |measure: fn(&Leg) -> f32| {
            let [even, odd] = [1.0, -1.0].map(|parity| {
                let values =
                    legs().take(done).filter(|(sign, _)| *sign == parity).map(|(_, leg)| measure(leg));
                let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
                (count > 0.0).then(|| sum / count)
            });
            even.zip(odd).map_or(0.0, |(even, odd)| (even - odd) / (even + odd).max(0.1))
        };
        // A stroke is faster than a lift and gathers speed to its end, and the camera is aimed at where it lands.
        let faster = contrast(|leg| leg.top_speed) + 2.0 * contrast(Leg::lateness);
        let leaves: f32 = legs().take(done).filter(|(_, leg)| leg.left).map(|(sign, _)| -sign).sum();
        let upright = if axis.y.abs() > 0.6 { 2.0 * axis.y } else { 0.1 * axis.y };
        upright + 1.5 * axis.dot(self.known_down) + faster + 0.3 * leaves.clamp(-2.0, 2.0) > 0.0
    }

    fn downstrokes(&self) -> impl DoubleEndedIterator<Item = &Leg> + Clone {
        self.legs.iter().skip(usize::from(!self.starts_down())).step_by(2)
    }

    /// Where the wind-up stands.
    pub fn stroke(&self) -> Stroke {
        let (Some(motion), Some(leg)) = (self.motion, self.legs.last()) else { return Stroke::default() };
        let falling = self.starts_down() == (self.legs.len() % 2 == 1);
        let mut downs = self.downstrokes().rev();
        let (Some(latest), before) = (downs.next(), downs.next()) else { return Stroke::default() };
        let down = latest.span().unit();
        let drop = if falling { before.map(|before| (before.to - leg.from).dot(down)) } else { None };
        let speed = motion.velocity.dot(down);
        Stroke {
            count: self.downstrokes().count() as u8,
            counted_from_start: motion.waited_ms > SEEN_WAITING_MS,
            falling,
            wholehearted: latest.top_speed > BRISK
                && before.is_none_or(|before| latest.top_speed > 0.4 * before.top_speed),
            down,
            landed: latest.arrived,
            beat_ms: before.map(|before| latest.arrived.millis_since(before.arrived)),
            landing_in_ms: drop.filter(|_| speed > RESTING * motion.size).map(|drop| {
                let to_go = drop.max(0.6 * before.map_or(0.0, |before| before.span().length()))
                    - (motion.at - leg.from).dot(down);
                1000.0 * to_go / speed
            }),
            risen: (latest.to - motion.at).dot(down) / latest.span().length().max(1.0),
        }
    }
}

/// The latest downstroke of a wind-up.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stroke {
    /// Its number, from 1; 0 before the first.
    pub count: u8,
    /// False if the fist was already moving when first seen, so that a stroke may have been missed.
    pub counted_from_start: bool,
    /// False once the hand has turned to go up again.
    pub falling: bool,
    /// False for a fist that only sinks back.
    pub wholehearted: bool,
    pub down: Point,
    /// When the hand last moved down along it.
    pub landed: Timestamp,
    pub beat_ms: Option<f32>,
    /// While it falls: when it will reach the level of the stroke before, at its present speed.
    pub landing_in_ms: Option<f32>,
    /// How far the hand has come back up, as a share of the stroke.
    pub risen: f32,
}
