//! What has been noticed of one hand: how well it is seen, and whether it is being shown to the robot.

use super::sharpness::{Blur, Look};
use crate::event::Cause;
use crate::geometry::{Point, Square};
use crate::sample::{OVERHANG, Observation, STEP_MS, Sample, TrackId, WHOLE_MARGIN};
use crate::sight::{Flaw, Sight};
use crate::time::{Timestamp, blend};

/// Its size, light and place are means over about the first of these times, and its shape over the second.
const SIGHT_MS: f32 = 1500.0;
const LATELY_MS: f32 = 120.0;
/// A hand that has not been seen for this long is out of view.
const GONE_MS: f32 = 200.0;
/// It is still while it stays within this much of its size.
const STILL: f32 = 0.3;
/// Clutter that passes for a hand never changes in this much of its box.
const STIRRED: f32 = 0.1;
/// The least confidence of a hand. Half of one scores low.
const PRESENT: f32 = 0.4;
/// A hand is held up once it has been still for this long, in a shape this probable.
const HELD_MS: f32 = 800.0;
const CLEAR_SHAPE: f32 = 0.7;
/// It has landed once it has stopped from this speed, and stayed for this long in a shape this probable.
const STROKE: f32 = 2.0;
const STAYED_MS: f32 = 550.0;
const FAINT_SHAPE: f32 = 0.2;
/// The speed of a new hand whose whole box has changed.
const FULL_SPEED: f32 = 15.0;
/// A wind-up shows how its hand is seen in this long.
const PUMPED_MS: f32 = 300.0;
/// The finder seldom loses a hand whose smallness is less severe than this.
const PLAIN: f32 = 1.3;
/// A hand that has been still for this long may be the robot's own, or a bystander's.
const PARKED_MS: f32 = 2000.0;
/// Stands for the light on a hand of stored tracks, which have no pixels.
const MID_GREY: f32 = 128.0;

/// Where a hand last came to rest.
#[derive(Clone, Copy)]
struct Rest {
    place: Point,
    since: Timestamp,
    from_speed: f32,
}

/// A mean that forgets.
#[derive(Clone, Copy, Default)]
struct Mean {
    total: f32,
    weight: f32,
}

impl Mean {
    fn add(&mut self, value: f32, gain: f32) {
        self.total += (value - self.total) * gain;
        self.weight += (1.0 - self.weight) * gain;
    }

    fn get(self) -> Option<f32> {
        (self.weight > 0.0).then(|| self.total / self.weight)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Hand {
    pub(super) track: TrackId,
    pub(super) seen: Timestamp,
    sampled: Timestamp,
    /// As it was last seen.
    pub square: Square,
    /// As in an [`Observation`], lately.
    pub margin: f32,
    pub size: f32,
    confidence: f32,
    /// How probable its likeliest game shape is.
    shape: f32,
    /// In its sizes a second, falling off.
    peak_speed: f32,
    rest: Rest,
    has_moved: bool,
    is_landing_told: bool,
    /// When its try began, or it was first seen.
    began: Timestamp,
    /// Whether all of it has been in the play area since.
    pub was_whole: bool,
    mean_size: Mean,
    inside: Mean,
    brightness: Mean,
    blur: Blur,
    /// Its side in pixels, at a `size` of 1.
    scale: f32,
}

impl Hand {
    /// A hand that is there when the frames begin may have been raised just before.
    pub(super) fn new(sample: &Sample, seen: &Observation, frames_began: Timestamp) -> Self {
        let now = sample.time;
        let square = seen.reading.square;
        let speed = FULL_SPEED * seen.motion;
        Self {
            track: sample.track,
            seen: now,
            sampled: now,
            square,
            margin: seen.margin,
            size: seen.size,
            confidence: 0.0,
            shape: 0.0,
            peak_speed: speed,
            rest: Rest { place: square.centre, since: now, from_speed: speed },
            has_moved: now.millis_since(frames_began) < GONE_MS,
            is_landing_told: false,
            began: now,
            was_whole: false,
            mean_size: Mean::default(),
            inside: Mean::default(),
            brightness: Mean::default(),
            blur: Blur::default(),
            scale: square.side / seen.size,
        }
    }

    /// It is followed once a step, as a box's jitter would pass for speed over less.
    pub(super) fn is_due(&self, now: Timestamp) -> bool {
        now.millis_since(self.sampled) >= STEP_MS
    }

    pub(super) fn begin_try(&mut self) {
        self.began = self.sampled;
        self.inside = Mean::default();
        self.blur = Blur::default();
    }

    pub(super) fn follow(&mut self, sample: &Sample, look: Option<Look>) {
        let now = sample.time;
        let elapsed_ms = now.millis_since(std::mem::replace(&mut self.sampled, now)).max(STEP_MS);
        let [slowly, quickly] = [SIGHT_MS, LATELY_MS].map(|memory_ms| blend(elapsed_ms, memory_ms));
        let confidence = sample.seen.map_or(0.0, |seen| seen.reading.confidence(seen.score));
        self.confidence += (confidence - self.confidence) * quickly;
        self.peak_speed *= 1.0 - quickly;
        let Some(seen) = sample.seen else {
            // One that was lost at the edge has gone out.
            return self.inside.add(f32::from(self.margin > 2.0 * WHOLE_MARGIN), slowly);
        };
        let square = seen.reading.square;
        let [rock, paper, scissors, ..] = seen.reading.probabilities;
        let unseen_ms = now.millis_since(std::mem::replace(&mut self.seen, now));
        let velocity =
            (square.centre - self.square.centre) * (1000.0 / (square.side * unseen_ms.max(STEP_MS)));
        self.square = square;
        self.margin += (seen.margin - self.margin) * blend(unseen_ms, LATELY_MS / 2.0);
        self.size += (seen.size - self.size) * quickly;
        self.shape += (rock.max(paper).max(scissors) - self.shape) * quickly;
        self.peak_speed = self.peak_speed.max(velocity.length());
        self.has_moved |= seen.motion > STIRRED;
        self.was_whole |= self.margin > WHOLE_MARGIN && self.confidence > 0.5;
        if (square.centre - self.rest.place).length() > STILL * square.side {
            self.rest = Rest { place: square.centre, since: now, from_speed: self.peak_speed };
        }
        self.mean_size.add(seen.size, slowly * confidence);
        self.inside.add(f32::from(seen.margin > OVERHANG), slowly);
        if let Some(look) = look {
            self.brightness.add(look.brightness, slowly * confidence);
            // Open fingers have detail of their own, so fists are compared with fists.
            if paper + scissors < 0.3 {
                self.blur.add(look, velocity);
            }
        }
    }

    pub(super) fn is_present(&self, now: Timestamp) -> bool {
        now.millis_since(self.seen) < GONE_MS && self.confidence > PRESENT
    }

    pub(super) fn is_held_up(&self, now: Timestamp) -> bool {
        let is_still = now.millis_since(self.rest.since) > HELD_MS;
        self.is_present(now) && self.has_moved && is_still && self.shape > CLEAR_SHAPE
    }

    /// Of a hand that is winding up: whether it has done so for long enough to judge how it is seen.
    pub(super) fn is_pumping(&self, now: Timestamp) -> bool {
        now.millis_since(self.began) > PUMPED_MS
    }

    /// Whether it came to a sudden stop, and has stayed. That is told once.
    pub(super) fn take_landing(&mut self, now: Timestamp) -> bool {
        let Rest { since, from_speed, .. } = self.rest;
        let has_stayed = now.millis_since(since) > STAYED_MS && self.is_present(now);
        let has_landed = has_stayed && self.has_moved && from_speed > STROKE && self.shape > FAINT_SHAPE;
        has_landed && !std::mem::replace(&mut self.is_landing_told, true)
    }

    /// Whether it was probably in a game shape, when it was last seen.
    pub fn is_in_shape(&self) -> bool {
        self.shape > 0.5
    }

    pub fn sight(&self) -> Sight {
        let size = self.mean_size.get().unwrap_or(self.size);
        Sight {
            size,
            size_px: size * self.scale,
            inside: self.inside.get().unwrap_or(1.0),
            blur: self.blur.fraction(),
            brightness: self.brightness.get().unwrap_or(MID_GREY),
        }
    }

    /// Whether it is in play, and so large and bright that a second look would add nothing.
    pub fn is_plain(&self) -> bool {
        let sight = self.sight();
        let is_parked = self.sampled.millis_since(self.rest.since) > PARKED_MS;
        !is_parked && sight.severity(Flaw::Small) < PLAIN && sight.severity(Flaw::Dark) < 1.0
    }

    /// The likeliest reason that its throw was not judged.
    pub fn cause(&self) -> Cause {
        let sight = self.sight();
        let is_gone = self.sampled.millis_since(self.seen) > GONE_MS;
        if sight.severity(Flaw::Dark) > 1.0 {
            Cause::TooDark
        } else if self.margin < WHOLE_MARGIN {
            Cause::CutOff
        } else if sight.severity(Flaw::Small) > 1.0 {
            Cause::TooSmall
        } else if sight.severity(Flaw::Outside) > 1.0 || is_gone && self.margin < 2.0 * WHOLE_MARGIN {
            Cause::CutOff
        } else {
            Cause::Unclear
        }
    }
}
