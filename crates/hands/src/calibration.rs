//! What is known of a hand: the facts of its make, and its own limits and timing.

use std::ops::RangeInclusive;
use std::time::Duration;

use crate::joint::{Finger, Joint, READY_CURL};
use crate::motion::travel_between;
use crate::own_settings::{Form, OwnSettings};
use crate::port::transport::Transport;
use crate::status::Relaxing;
use crate::wrist_servo::WristServo;
use roshambot_core::rules::{Pose, Wrist};

/// The travel times that a hand may be given, in milliseconds.
pub const TRAVEL_MS: RangeInclusive<u64> = 1..=5000;

/// The most bytes in one write.
pub const LONGEST_WRITE: usize = 512;

/// A hobby servo that lifts a hand through a short stroke.
const WRIST_STROKE: Duration = Duration::from_millis(180);

/// Everything that sets one make of hand apart.
#[derive(Debug)]
pub struct Make {
    /// As `--hand` and the settings write it.
    pub name: &'static str,
    pub description: &'static str,
    /// Whether it runs inside this program, with no port and nothing to wait for.
    pub is_simulated: bool,
    /// Whether it may be behind a UDP port as well as a serial one.
    pub(crate) takes_udp: bool,
    pub baud: u32,
    /// Whose ports are tried when none is named.
    pub usb_vendors: &'static [u16],
    /// Whether it appears as two ports, of which the first takes the commands.
    pub(crate) shows_two_ports: bool,
    /// The keys that only this make has in the settings file. Their values are in [`Calibration::own`].
    pub settings: &'static [(&'static str, Form)],
    pub joints: &'static [Joint],
    /// `None` for a make that can have no wrist.
    pub wrist: Option<WristDrive>,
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
    /// Whether it finds the next packet after a cut one, so that stuck bytes may be taken back.
    pub(crate) survives_cut_packet: bool,
    /// Whether the host relaxes it when no pose has come for a while.
    pub is_relaxed_when_idle: bool,
    /// Whether a replay ends on its own last command, since relaxing would only be one more.
    pub(crate) is_left_after_replay: fn(&Calibration) -> bool,
    /// What the operator's stop has sent, since no device says whether its fingers are limp.
    pub(crate) after_stop: fn(Relaxing) -> &'static str,
    /// The remedy for a device that does not answer.
    pub(crate) if_silent: &'static str,
    /// The bytes of one write. They are prepared at start-up.
    pub(crate) encode: fn(&Move) -> Vec<u8>,
    /// The same, appended with no allocation, for five servos that only the host can slow down.
    pub(crate) glide: Option<fn(&Move, &mut Vec<u8>)>,
    /// The bytes that switch the servos off. Without any, the hand is only opened.
    pub(crate) relax: fn(&Calibration) -> Vec<u8>,
    /// The bytes that switch its LED, if it has one for a camera to time.
    pub led: Option<fn(bool) -> Vec<u8>>,
}

impl Make {
    /// A device with no joints, no answers and no quirks. Each make states how it differs.
    pub(crate) const PLAIN: Self = Self {
        name: "",
        description: "",
        is_simulated: false,
        takes_udp: false,
        baud: 115_200,
        usb_vendors: &[],
        shows_two_ports: false,
        settings: &[],
        joints: &[],
        wrist: None,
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
        survives_cut_packet: true,
        is_relaxed_when_idle: true,
        is_left_after_replay: |_| false,
        after_stop: |relaxing| match relaxing {
            Relaxing::Relax => "was told to switch its servos off",
            Relaxing::Open | Relaxing::Paper => {
                "cannot switch its motors off, so it was told to open and is still driven"
            }
        },
        if_silent: "check its power",
        encode: |_| Vec::new(),
        glide: None,
        relax: |_| Vec::new(),
        led: None,
    };
}

impl PartialEq for Make {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// How a make moves a wrist.
#[derive(Debug)]
pub struct WristDrive {
    /// What a newly added wrist starts from. `None` where the owner's bytes move it.
    pub servo: Option<WristServo>,
    /// Whether that servo is there without being added, and needs no calibration.
    pub is_built_in: bool,
    /// How long a stroke of so many microseconds takes at the least, while the hand is uncalibrated.
    pub(crate) cautious_travel: fn(u16) -> Duration,
    /// Appends the bytes of one write, and allocates nothing itself.
    pub(crate) encode: fn(&WristMove, &mut Vec<u8>),
}

/// What one write to the wrist has to do.
pub(crate) struct WristMove<'a> {
    pub calibration: &'a Calibration,
    /// Where it is bound.
    pub to: Wrist,
    /// Its servo's address, and the position for this write.
    pub address: u8,
    pub position: u16,
    /// Whether it is limp.
    pub waking: bool,
    /// The sequence number, for a board that acknowledges.
    pub number: u8,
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

/// One hand's limits and timing.
#[derive(Clone, Debug, PartialEq)]
pub struct Calibration {
    pub make: &'static Make,
    /// Until this is set, hands whose poses are unverified move slowly and at low current.
    pub calibrated: bool,
    pub transport: Transport,
    /// How long a finger takes from open to closed. Change it with [`set_travel`](Self::set_travel).
    pub travel: Duration,
    /// How long a pose is held before the hand goes limp; zero means for ever.
    pub relax_after: Duration,
    /// The wait between one finger's start and the next.
    pub stagger: Duration,
    pub own: OwnSettings,
    pub joints: Vec<Joint>,
    /// Change whether there is one with [`fit_wrist`](Self::fit_wrist).
    pub wrist: Option<WristServo>,
    /// How long a wrist takes from down to up at full speed.
    pub wrist_stroke: Duration,
}

impl Calibration {
    pub(crate) fn of(make: &'static Make) -> Self {
        let mut calibration = Self {
            make,
            calibrated: false,
            transport: Transport::Serial { baud: make.baud },
            travel: make.cautious_travel.unwrap_or(make.travel),
            // Longer than a wind-up and the look at the result.
            relax_after: Duration::from_secs(10),
            stagger: Duration::ZERO,
            own: OwnSettings::default(),
            joints: make.joints.to_vec(),
            wrist: None,
            wrist_stroke: WRIST_STROKE,
        };
        calibration
            .fit_wrist(make.wrist.as_ref().filter(|drive| drive.is_built_in).and_then(|drive| drive.servo));
        calibration
    }

    /// Adds or removes the wrist's servo.
    pub fn fit_wrist(&mut self, servo: Option<WristServo>) {
        self.refit(|hand| hand.wrist = servo);
    }

    pub fn set_travel(&mut self, travel: Duration) {
        self.refit(|hand| hand.travel = travel);
    }

    /// Makes a change, and takes each `ready` that was at its default to the new default.
    fn refit(&mut self, change: impl FnOnce(&mut Self)) {
        let before = self.ready_curl();
        change(self);
        let after = self.ready_curl();
        self.joints.iter_mut().for_each(|joint| joint.change_default_ready(before, after));
    }

    /// How far the joints close in the ready pose by default. A hand with a wrist winds up as near to a fist as
    /// its speed allows; docs/wrist.md says why.
    pub fn ready_curl(&self) -> f32 {
        /// Fingers that open in this time cost hardly any throw its timing.
        const OPENING: Duration = Duration::from_millis(36);
        /// Any closer would look like a rock that is thrown too soon.
        const LOOSE_FIST: f32 = 0.75;
        match self.wrist {
            Some(_) => OPENING.div_duration_f32(self.travel).clamp(READY_CURL, LOOSE_FIST),
            None => READY_CURL,
        }
    }

    /// How long the wrist takes one way, without the wire; `None` if there is no wrist.
    pub fn wrist_travel(&self) -> Option<Duration> {
        let drive = self.make.wrist.as_ref()?;
        match self.wrist {
            Some(servo) if !self.calibrated => {
                Some(self.wrist_stroke.max((drive.cautious_travel)(servo.up.abs_diff(servo.down))))
            }
            Some(_) => Some(self.wrist_stroke),
            None => (!self.own.bytes(Wrist::Up.name()).is_empty()).then_some(self.wrist_stroke),
        }
    }

    /// Whether there is a wrist that its owner added, and so has to calibrate.
    pub fn has_own_wrist(&self) -> bool {
        self.wrist_travel().is_some() && self.make.wrist.as_ref().is_some_and(|drive| !drive.is_built_in)
    }

    /// The address of every servo, with the wrist's last.
    pub(crate) fn addresses(&self) -> impl Iterator<Item = u8> {
        self.joints.iter().map(|joint| joint.address).chain(self.wrist.map(|servo| servo.address))
    }

    /// What the owner should know before the hand moves.
    pub fn warnings(&self) -> Vec<String> {
        let beyond = |(joint, preset): (&Joint, &Joint)| {
            let (low, high) = preset.range;
            let Make { name: kind, unit, .. } = self.make;
            let position = joint.extremes().find(|position| !(low..=high).contains(position))?;
            Some(format!(
                "`hands.{kind}.{}` goes to {position} {unit}, outside its maker's {low} to {high}; unless your \
                 mechanism reaches that far, run `roshambot hand calibrate` again",
                joint.name
            ))
        };
        let mut warnings: Vec<_> = self.joints.iter().zip(self.make.joints).filter_map(beyond).collect();
        if self.own.writes().any(|bytes| bytes.ends_with(br"\n") || bytes.ends_with(br"\r")) {
            let kind = self.make.name;
            warnings.push(format!(
                r"[hands.{kind}] sends a backslash and a letter; \n ends a line only in double quotes"
            ));
        }
        warnings
    }

    /// Lifts the limits on speed and current, and takes the travel time of the make's full speed.
    pub fn mark_calibrated(&mut self) {
        if !std::mem::replace(&mut self.calibrated, true) {
            self.set_travel(self.make.travel);
        }
    }

    /// Whether the host slows the hand down, by sending each move in steps.
    pub(crate) fn glides(&self) -> bool {
        self.make.glide.is_some() && !self.calibrated
    }

    /// A speed limit that skips the first move is spent on one that goes nowhere.
    pub(crate) fn wakes_where_left(&self) -> bool {
        self.make.wakes_at_full_speed && !self.calibrated
    }

    /// How the link leaves this hand.
    pub(crate) fn relaxing(&self) -> Relaxing {
        if !(self.make.relax)(self).is_empty() {
            Relaxing::Relax
        } else if !self.has_pose(Pose::Rest) {
            Relaxing::Paper
        } else {
            Relaxing::Open
        }
    }

    /// Whether anything is written for `pose`.
    pub fn has_pose(&self, pose: Pose) -> bool {
        let goals: Vec<_> = self.joints.iter().map(|&joint| (joint, joint.position(pose))).collect();
        !(self.make.encode)(&Move { calibration: self, pose, goals: &goals, waking: false, number: 0 })
            .is_empty()
    }

    /// The first shape for which nothing is written.
    pub fn missing_shape(&self) -> Option<Pose> {
        Pose::ALL.into_iter().find(|&pose| pose.shape().is_some() && !self.has_pose(pose))
    }

    /// Each joint's position in `pose`.
    pub fn positions(&self, pose: Pose) -> Vec<u16> {
        self.joints.iter().map(|joint| joint.position(pose)).collect()
    }

    /// The fingers in `pose`, or `None` if the hand has no such pose. A missing finger follows the ring finger.
    pub fn curls(&self, pose: Pose) -> Option<[f32; 5]> {
        if pose == Pose::Ready && self.joints.is_empty() && self.has_pose(pose) {
            return Some([READY_CURL; 5]);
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
}
