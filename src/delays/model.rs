//! The delays of the camera and the hand that are in use.

use std::time::{Duration, Instant};

use super::hand::{Curls, HandDelay};
use super::loops::{Findings, Loop};
use roshambot_booth::delays::{Basis, Cadence, Camera, CameraDelay, Passage, Receipt, Span, Stages, millis};
use roshambot_core::rules::Pose;
use roshambot_core::time::Timestamp;
use roshambot_hands::Calibration;

/// For a frame that was not timed. It is more than the committing frames in docs/latency.md take.
const USUAL_COMPUTING_MS: f64 = 1.0;

/// After `new`, no call allocates or waits.
pub(crate) struct Delays {
    camera: CameraDelay,
    cadence: Cadence,
    hand: HandDelay,
    /// Of this hand, with any camera.
    loops: Vec<Loop>,
    measured: Findings,
    /// Where the fingers were last sent.
    curls: Curls,
}

impl Delays {
    /// `loops` are this hand's. Until `use_camera`, the frames count as a file's.
    pub fn new(hand: &Calibration, loops: Vec<Loop>) -> Self {
        Self {
            camera: CameraDelay::default(),
            cadence: Cadence::claiming(None),
            hand: HandDelay::of(hand),
            loops,
            measured: Findings::default(),
            curls: Curls::default(),
        }
    }

    /// Call it whenever a live source opens, or changes its mode.
    pub fn use_camera(&mut self, camera: &Camera<'_>) {
        let loops = if camera.is_footage { &[] } else { self.loops.as_slice() };
        self.measured = Findings::of(loops, &camera.mode, self.hand.wire_ms);
        self.camera = CameraDelay::of(camera, self.measured.camera_ms);
        self.cadence = Cadence::claiming(camera.mode.fps);
    }

    /// Takes note of each frame, once its pose has left.
    pub fn follow(&mut self, index: u64, time: Timestamp) {
        self.cadence.follow(index, time);
    }

    /// Takes note of each pose that goes to the hand, and gives its delays.
    pub fn send(&mut self, pose: Pose, passage: Passage) -> Stages {
        let stages = self.stages(Some(self.curls), pose, passage);
        self.curls = self.hand.curls(pose).unwrap_or(self.curls);
        stages
    }

    /// The delays of a first answer, which starts from the ready pose.
    pub fn answer(&self, pose: Pose, passage: Passage) -> Stages {
        self.stages(self.hand.curls(Pose::Ready), pose, passage)
    }

    /// How long before `now` the scene of a frame really happened: the camera's whole delay, and the frame's wait
    /// since. It is zero for a file and for rendered frames, which have no camera.
    pub fn scene_age(&self, receipt: Receipt, now: Instant) -> Duration {
        if !self.camera.is_real {
            return Duration::ZERO;
        }
        let Passage { stamp_age, computing } = receipt.until(now);
        let (exposure, transfer) = self.camera.stages(self.frame_ms(), stamp_age);
        exposure.map(Span::duration).unwrap_or_default() + transfer.duration() + computing.unwrap_or_default()
    }

    /// Wire time plus finger travel, from the ready pose to `pose`.
    pub fn hand_delay(&self, pose: Pose) -> Duration {
        let (wire, travel) = self.hand.stages(self.hand.curls(Pose::Ready), pose, self.measured);
        (wire + travel).duration()
    }

    pub fn frame_ms(&self) -> f64 {
        self.cadence.frame_ms()
    }

    fn stages(&self, from: Option<Curls>, to: Pose, passage: Passage) -> Stages {
        let (exposure, transfer) = self.camera.stages(self.frame_ms(), passage.stamp_age);
        let (wire, travel) = self.hand.stages(from, to, self.measured);
        let computing = match passage.computing {
            Some(span) => Span::new(millis(span), Basis::Measured),
            None => Span::new(USUAL_COMPUTING_MS, Basis::Assumed),
        };
        Stages { exposure, transfer, computing, wire, travel }
    }
}
