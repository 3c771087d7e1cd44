//! What is known of a hand: the facts of its make, and its own limits and timing.

use std::ops::RangeInclusive;
use std::time::Duration;

use crate::fingers::travel_between;
use crate::joint::{Finger, Joint};
use crate::spec::{HandKind, HandSpec};
use crate::status::Relaxing;
use roshambot_core::rules::Pose;

/// The travel times that a hand may be given, in milliseconds.
pub const TRAVEL_MS: RangeInclusive<u64> = 1..=5000;

/// The most bytes in one write.
pub const LONGEST_WRITE: usize = 512;

/// Everything that sets one make of hand apart.
#[derive(Debug)]
pub struct Make {
    pub kind: HandKind,
    pub description: &'static str,
    pub baud: u32,
    /// Whose ports are tried when none is named.
    pub usb_vendors: &'static [u16],
    pub joints: &'static [Joint],
    /// The positions that a stored calibration may hold, where those reach past the maker's limits.
    pub tolerated: Option<(u16, u16)>,
    /// What the joints' positions count.
    pub unit: &'static str,
    /// What a joint's address is called and its highest value, where the owner chooses it.
    pub address: Option<(&'static str, u8)>,
    /// From open to closed at full speed.
    pub travel: Duration,
    /// The same while uncalibrated, for a make that is slowed down until then.
    pub cautious_travel: Option<Duration>,
    /// Whether its speed limit skips the first move from limp.
    pub(crate) wakes_at_full_speed: bool,
    /// The pause that the device needs after a pose.
    pub(crate) gap: Duration,
    /// How long an answer keeps the wire, where questions and answers share one.
    pub(crate) turnaround: Option<Duration>,
    /// Whether the board answers each numbered pose, staggers its own fingers, and needs a heartbeat.
    pub(crate) acknowledges: bool,
    /// The remedy for a device that does not answer.
    pub(crate) if_silent: &'static str,
    /// The bytes of one write. They are prepared at start-up.
    pub(crate) encode: fn(&Move) -> Vec<u8>,
    /// The same, appended with no allocation, for five servos that only the host can slow down.
    pub(crate) glide: Option<fn(&Move, &mut Vec<u8>)>,
    /// The bytes that switch the servos off. Without any, the hand is only opened.
    pub(crate) relax: fn(&Calibration) -> Vec<u8>,
}

impl Make {
    /// A device with no joints, no answers and no quirks. Each make states how it differs.
    pub(crate) const PLAIN: Self = Self {
        kind: HandKind::Custom,
        description: "",
        baud: 115_200,
        usb_vendors: &[],
        joints: &[],
        tolerated: None,
        unit: "",
        address: None,
        // A quarter turn of a hobby servo rated at 0.1 s for 60 degrees.
        travel: Duration::from_millis(150),
        cautious_travel: None,
        wakes_at_full_speed: false,
        gap: Duration::ZERO,
        turnaround: None,
        acknowledges: false,
        if_silent: "check its power",
        encode: |_| Vec::new(),
        glide: None,
        relax: |_| Vec::new(),
    };
}

impl PartialEq for Make {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

/// What one write has to do.
pub(crate) struct Move<'a> {
    pub calibration: &'a Calibration,
    pub pose: Pose,
    /// The joints to move: all of them, or one finger's where starts are staggered.
    pub goals: &'a [(Joint, u16)],
    /// Whether these joints are limp.
    pub waking: bool,
    /// The sequence number, for a board that acknowledges.
    pub number: u8,
}

/// What a `custom` hand is sent. Where there are no bytes, nothing is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CustomBytes {
    /// In the order of `Pose::ALL`.
    pub poses: [Vec<u8>; Pose::ALL.len()],
    pub relax: Vec<u8>,
}

impl CustomBytes {
    /// The first shape that has no bytes.
    pub fn missing_shape(&self) -> Option<Pose> {
        Pose::ALL.into_iter().find(|&pose| pose.shape().is_some() && self.poses[pose as usize].is_empty())
    }
}

/// One hand's limits and timing.
#[derive(Clone, Debug, PartialEq)]
pub struct Calibration {
    pub make: &'static Make,
    /// Until this is set, hands whose poses are unverified move slowly and at low current.
    pub calibrated: bool,
    /// Zero where there is no serial line.
    pub baud: u32,
    /// How long a finger takes from open to closed.
    pub travel: Duration,
    /// How long a pose is held before the hand goes limp; zero means for ever.
    pub relax_after: Duration,
    /// The wait between one finger's start and the next.
    pub stagger: Duration,
    /// The cap on each servo's current, once calibrated (`leap`).
    pub current_ma: u16,
    /// Whether a new pose may cut the servo period short (`native`).
    pub early_pulses: bool,
    /// How long the board is deaf after its port is opened (`custom`).
    pub boot: Duration,
    pub custom: CustomBytes,
    pub joints: Vec<Joint>,
}

impl Calibration {
    pub(crate) fn of(make: &'static Make) -> Self {
        Self {
            make,
            calibrated: false,
            baud: make.baud,
            travel: make.cautious_travel.unwrap_or(make.travel),
            // Longer than a wind-up and the look at the result.
            relax_after: Duration::from_secs(10),
            stagger: Duration::ZERO,
            // Safe for the LEAP Hand Lite as well as for the full hand.
            current_ma: 300,
            early_pulses: true,
            // An Arduino's bootloader, with time to spare.
            boot: Duration::from_secs(2),
            custom: CustomBytes::default(),
            joints: make.joints.to_vec(),
        }
    }

    /// The same hand on the port of `spec`. A network has no baud rate, and restarts no board.
    pub fn reached_by(self, spec: &HandSpec) -> Self {
        if spec.udp_address().is_some() { Self { baud: 0, boot: Duration::ZERO, ..self } } else { self }
    }

    /// What the owner should know before the hand moves.
    pub fn warnings(&self) -> Vec<String> {
        let beyond = |(joint, preset): (&Joint, &Joint)| {
            let ((low, high), Make { kind, unit, .. }) = (preset.range, self.make);
            let position = joint.extremes().find(|position| !(low..=high).contains(position))?;
            Some(format!(
                "`hands.{kind}.{}` goes to {position} {unit}, outside its maker's {low} to {high}; unless your \
                 mechanism reaches that far, run `roshambot hand calibrate` again",
                joint.name
            ))
        };
        let mut warnings: Vec<_> = self.joints.iter().zip(self.make.joints).filter_map(beyond).collect();
        let CustomBytes { poses, relax } = &self.custom;
        if poses.iter().chain([relax]).any(|bytes| bytes.ends_with(br"\n") || bytes.ends_with(br"\r")) {
            warnings.push(
                r"[hands.custom] sends a backslash and a letter; \n ends a line only in double quotes".into(),
            );
        }
        warnings
    }

    /// Lifts the limits on speed and current, and takes the travel time of the make's full speed.
    pub fn mark_calibrated(&mut self) {
        if !std::mem::replace(&mut self.calibrated, true) {
            self.travel = self.make.travel;
        }
    }

    /// Whether the host slows the hand down, by sending each move in steps.
    pub(crate) fn glides(&self) -> bool {
        self.make.glide.is_some() && !self.calibrated
    }

    /// How the link leaves this hand.
    pub(crate) fn relaxing(&self) -> Relaxing {
        if !(self.make.relax)(self).is_empty() {
            Relaxing::Relax
        } else if self.make.kind == HandKind::Custom && self.custom.poses[Pose::Rest as usize].is_empty() {
            Relaxing::Paper
        } else {
            Relaxing::Open
        }
    }

    /// Each joint's position in `pose`.
    pub fn positions(&self, pose: Pose) -> Vec<u16> {
        self.joints.iter().map(|joint| joint.position(pose)).collect()
    }

    /// The fingers in `pose`, or `None` if the hand has no such pose. A missing finger follows the ring finger.
    pub fn curls(&self, pose: Pose) -> Option<[f32; 5]> {
        if pose == Pose::Ready && !self.custom.poses[pose as usize].is_empty() {
            return Some([0.5; 5]);
        }
        let ready = |finger| {
            let joints = self.joints.iter().filter(|joint| joint.finger == finger);
            joints.map(|joint| joint.curl_at(joint.ready)).reduce(f32::max)
        };
        let curl =
            |finger: Finger| finger.curl(pose).or_else(|| ready(finger)).or_else(|| ready(Finger::Ring));
        let [thumb, index, middle, ring, little] = Finger::ALL.map(curl);
        Some([thumb?, index?, middle?, ring?, little?])
    }

    /// From the ready pose to `pose`, or a whole stroke for a hand that has no ready pose.
    pub fn travel_to(&self, pose: Pose) -> Duration {
        let ends = self.curls(Pose::Ready).zip(self.curls(pose));
        ends.map_or(self.travel, |(from, to)| travel_between(from, to, self.travel))
    }

    /// How long this many bytes take, at ten bits each.
    pub fn wire_time(&self, bytes: usize) -> Duration {
        Duration::from_nanos((bytes as u64 * 10_000_000_000).checked_div(self.baud.into()).unwrap_or(0))
    }
}
