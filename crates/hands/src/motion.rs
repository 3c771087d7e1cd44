//! A model of joints that move at a constant speed.

use std::time::Duration;

use roshambot_core::time::Timestamp;

/// Thumb first, from 0 (open) to 1 (closed).
pub type Curls = [f32; 5];

/// Each joint goes from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub struct Motion<const JOINTS: usize> {
    /// From 0 to 1.
    travel: Duration,
    from: [f32; JOINTS],
    to: [f32; JOINTS],
    since: Timestamp,
}

impl<const JOINTS: usize> Motion<JOINTS> {
    pub fn at_rest(travel: Duration) -> Self {
        Self { travel, from: [0.0; JOINTS], to: [0.0; JOINTS], since: Timestamp::ZERO }
    }

    pub fn move_to(&mut self, to: [f32; JOINTS], at: Timestamp) {
        if to != self.to {
            *self = Self { from: self.positions(at), to, since: at, ..*self };
        }
    }

    pub fn positions(&self, at: Timestamp) -> [f32; JOINTS] {
        if at >= self.settles_at() {
            return self.to;
        }
        let reach = (at - self.since).as_secs_f32() / self.travel.as_secs_f32().max(f32::EPSILON);
        std::array::from_fn(|joint| {
            self.from[joint] + (self.to[joint] - self.from[joint]).clamp(-reach, reach)
        })
    }

    pub fn settles_at(&self) -> Timestamp {
        self.since + travel_between(self.from, self.to, self.travel)
    }
}

/// The time that the joint with the longest way needs, if a whole stroke takes `travel`.
pub fn travel_between<const JOINTS: usize>(
    from: [f32; JOINTS],
    to: [f32; JOINTS],
    travel: Duration,
) -> Duration {
    let share = from.iter().zip(to).map(|(from, to)| (to - from).abs()).fold(0.0, f32::max);
    travel.mul_f64(share.into())
}
