//! The hand's delay: from the serial write until the last finger arrives.

use super::loops::Findings;
use roshambot_booth::delays::{Basis, Span, millis};
use roshambot_core::rules::Pose;
use roshambot_hands::Calibration;

/// Each finger, from 0 for open to 1 for closed.
pub(super) type Curls = [f32; 5];

pub(super) struct HandDelay {
    pub wire_ms: f64,
    /// From the first finger's start to the last one's.
    stagger_ms: f64,
    /// From open to closed.
    stroke_ms: f64,
    poses: [Option<Curls>; Pose::ALL.len()],
}

impl HandDelay {
    pub fn of(hand: &Calibration) -> Self {
        Self {
            wire_ms: millis(hand.pose_wire_time()),
            stagger_ms: 4.0 * millis(hand.stagger),
            stroke_ms: millis(hand.travel),
            poses: Pose::ALL.map(|pose| hand.curls(pose)),
        }
    }

    /// `None` if the hand has no such pose.
    pub fn curls(&self, pose: Pose) -> Option<Curls> {
        self.poses[pose as usize]
    }

    /// The `wire` and the `travel` of `Stages`. From an unknown place, the fingers make a whole stroke.
    pub fn stages(&self, from: Option<Curls>, to: Pose, measured: Findings) -> (Span, Span) {
        let longest_way = |(from, to): (Curls, Curls)| {
            from.iter().zip(to).map(|(from, to)| f64::from((to - from).abs())).fold(0.0, f64::max)
        };
        let way = from.zip(self.curls(to)).map_or(1.0, longest_way);
        let wire = match measured.wire_ms {
            Some(ms) => Span::new(ms, Basis::Measured),
            None => Span::new(self.wire_ms, Basis::Modelled),
        };
        let travel = match measured.stroke_ms {
            Some(stroke_ms) => {
                let stagger_ms = self.stagger_ms.min(stroke_ms);
                Span::new(measured.start_ms + stagger_ms + way * (stroke_ms - stagger_ms), Basis::Measured)
            }
            None => Span::new(self.stagger_ms + way * self.stroke_ms, Basis::Modelled),
        };
        (wire, travel)
    }
}
