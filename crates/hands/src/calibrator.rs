//! The steps of calibration: keys in, joint positions out. It owns no port or terminal.

use crate::calibration::Calibration;
use crate::joint::{Finger, Joint};
use crate::wrist_servo::WristServo;
use roshambot_core::rules::{Pose, Wrist};

/// How far one press moves a joint, in the device's unit: about a degree on every make.
const NUDGE: i32 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// Moves by this many nudges.
    Nudge(i32),
    /// From the whole finger to each of its joints in turn.
    NextJoint,
    /// Swaps open and closed, for a servo that is mounted the other way round.
    Reverse,
    /// Adds a wrist, or takes that back.
    Wrist,
    Accept,
    Back,
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Task {
    /// One finger, in one of paper, rock, ready and scissors.
    Finger(Finger, Pose),
    /// Which output a newly added wrist is on. It does not move yet.
    WristAddress,
    Wrist(Wrist),
    /// Every finger closed, to see that none collides before the hand may move at full speed.
    Fist,
}

pub struct Calibrator {
    pub calibration: Calibration,
    tasks: Vec<Task>,
    at: usize,
    /// An index into the joints; `None` is the whole finger.
    joint: Option<usize>,
    /// The wrist that the owner may add.
    spare_wrist: Option<WristServo>,
}

impl Calibrator {
    pub fn new(calibration: Calibration) -> Self {
        let drive =
            calibration.make.wrist.as_ref().filter(|drive| !drive.is_built_in && calibration.wrist.is_none());
        let spare_wrist = drive.and_then(|drive| drive.servo);
        let mut steps = Self { calibration, tasks: Vec::new(), at: 0, joint: None, spare_wrist };
        steps.plan();
        steps
    }

    fn plan(&mut self) {
        let calibration = &self.calibration;
        let mut tasks = Vec::new();
        for finger in Finger::ALL {
            let joints = || calibration.joints.iter().filter(|joint| joint.finger == finger);
            let applies =
                |pose: &Pose| joints().any(|joint| *pose != Pose::Scissors || joint.scissors.is_some());
            let poses = [Pose::Paper, Pose::Rock, Pose::Ready, Pose::Scissors].into_iter().filter(applies);
            tasks.extend(poses.map(|pose| Task::Finger(finger, pose)));
        }
        if calibration.wrist.is_some() && calibration.has_own_wrist() {
            tasks.extend(self.spare_wrist.and(calibration.make.address).map(|_| Task::WristAddress));
            tasks.extend([Wrist::Down, Wrist::Up].map(Task::Wrist));
        }
        if !tasks.is_empty() {
            tasks.push(Task::Fist);
        }
        self.at = self.at.min(tasks.len().saturating_sub(1));
        self.tasks = tasks;
    }

    /// What to open the hand with meanwhile: slow, and with no limits on the board but the mechanism's.
    pub fn unrestricted(&self) -> Calibration {
        let mut calibration = Calibration { calibrated: false, ..self.calibration.clone() };
        if calibration.make.acknowledges {
            for joint in &mut calibration.joints {
                joint.open = joint.range.0;
                joint.closed = joint.range.1;
            }
            if let Some(servo) = &mut calibration.wrist {
                servo.down = servo.range.0;
                servo.up = servo.range.1;
            }
        }
        calibration
    }

    /// Where the joints should be now; `None` after the last task.
    pub fn positions(&self) -> Option<Vec<u16>> {
        let task = *self.tasks.get(self.at)?;
        let pose_of = |joint: &Joint| match task {
            Task::Fist => Pose::Rock,
            Task::Finger(finger, pose) if finger == joint.finger || pose == Pose::Scissors => pose,
            _ => Pose::Paper,
        };
        Some(self.calibration.joints.iter().map(|joint| joint.position(pose_of(joint))).collect())
    }

    /// Where the wrist should be now; `None` while it is left alone.
    pub fn wrist_position(&self) -> Option<u16> {
        let place = match *self.tasks.get(self.at)? {
            Task::Wrist(place) => place,
            Task::Fist if self.calibration.has_own_wrist() => Wrist::Down,
            _ => return None,
        };
        self.calibration.wrist.map(|servo| servo.position(place))
    }

    /// Whether [`Key::Wrist`] does anything.
    pub fn can_add_wrist(&self) -> bool {
        self.spare_wrist.is_some()
    }

    /// What to do now, and the positions so far.
    pub fn prompt(&self) -> String {
        let count = format!("[{}/{}]", self.at + 1, self.tasks.len());
        let make = self.calibration.make;
        let task = match (self.tasks.get(self.at), self.calibration.wrist, make.address) {
            (Some(&Task::Finger(finger, pose)), ..) => self.finger_prompt(finger, pose),
            (Some(Task::WristAddress), Some(servo), Some((word, _))) => {
                format!("which {word} is the wrist on? {}", servo.address)
            }
            (Some(Task::Wrist(Wrist::Down)), Some(servo), _) => {
                format!("wrist down, where a throw lands: {} {}", servo.down, make.unit)
            }
            (Some(Task::Wrist(Wrist::Up)), Some(servo), _) => {
                let hint = if servo.up == servo.down { " (move it away from down to go on)" } else { "" };
                format!("wrist up, at the top of a stroke: {} {}{hint}", servo.up, make.unit)
            }
            _ => "fist: if nothing collides or strains, Enter goes on at full speed".into(),
        };
        format!("{count} {task}")
    }

    fn finger_prompt(&self, finger: Finger, pose: Pose) -> String {
        let aim = match pose {
            Pose::Rock => "closed, short of its stop",
            Pose::Ready if self.calibration.wrist.is_some() => "ready, as it winds up",
            Pose::Ready => "ready, about half open",
            Pose::Scissors => "spread for scissors",
            Pose::Paper | Pose::Rest => "open, short of its stop",
        };
        let joints = &self.calibration.joints;
        let name = self.joint.map_or(finger.name(), |index| joints[index].name);
        let positions: Vec<_> =
            self.selected(finger).iter().map(|&index| joints[index].position(pose).to_string()).collect();
        format!("{name} {aim}: {} {}", positions.join(" "), self.calibration.make.unit)
    }

    pub fn press(&mut self, key: Key) {
        match (key, self.tasks.get(self.at).copied()) {
            (Key::Accept, Some(Task::Wrist(Wrist::Up)))
                if self.calibration.wrist.is_some_and(|servo| servo.up == servo.down) => {}
            (Key::Accept, _) => {
                self.at += 1;
                self.joint = None;
            }
            (Key::Back, _) => {
                self.at = self.at.saturating_sub(1);
                self.joint = None;
            }
            (Key::Nudge(count), Some(Task::Finger(finger, pose))) => self.nudge(finger, pose, count * NUDGE),
            (Key::NextJoint, Some(Task::Finger(finger, _))) => {
                self.joint = self.joints_of(finger).into_iter().find(|&index| Some(index) > self.joint);
            }
            (Key::Reverse, Some(Task::Finger(finger, _))) => {
                for index in self.selected(finger) {
                    let joint = &mut self.calibration.joints[index];
                    std::mem::swap(&mut joint.open, &mut joint.closed);
                }
            }
            (Key::Wrist, Some(_)) if self.can_add_wrist() => {
                self.calibration.fit_wrist(self.spare_wrist.filter(|_| self.calibration.wrist.is_none()));
                self.nudge_wrist_address(0);
                self.plan();
            }
            (Key::Nudge(count), Some(Task::WristAddress)) => self.nudge_wrist_address(count),
            (Key::Nudge(count), Some(Task::Wrist(place))) => self.nudge_wrist(place, count * NUDGE),
            (Key::Reverse, Some(Task::Wrist(_))) => {
                self.calibration
                    .wrist
                    .iter_mut()
                    .for_each(|servo| std::mem::swap(&mut servo.up, &mut servo.down));
            }
            _ => {}
        }
    }

    /// Steps through the addresses that no finger has.
    fn nudge_wrist_address(&mut self, count: i32) {
        let Calibration { make, joints, wrist, .. } = &mut self.calibration;
        let Some((servo, (_, highest))) = wrist.as_mut().zip(make.address) else { return };
        let is_free = |address: &u8| joints.iter().all(|joint| joint.address != *address);
        let free: Vec<_> = (0..=highest).filter(is_free).collect();
        let at =
            free.partition_point(|&address| address < servo.address).saturating_add_signed(count as isize);
        servo.address = free.get(at).or(free.last()).copied().unwrap_or(servo.address);
    }

    fn nudge_wrist(&mut self, place: Wrist, amount: i32) {
        let Some(servo) = &mut self.calibration.wrist else { return };
        let to =
            servo.within_range((i32::from(servo.position(place)) + amount).clamp(0, u16::MAX.into()) as u16);
        // A new wrist's up follows its down, so that the next task starts with no move.
        if place == Wrist::Up || servo.up == servo.down {
            servo.up = to;
        }
        if place == Wrist::Down {
            servo.down = to;
        }
    }

    fn joints_of(&self, finger: Finger) -> Vec<usize> {
        (0..self.calibration.joints.len())
            .filter(|&index| self.calibration.joints[index].finger == finger)
            .collect()
    }

    fn selected(&self, finger: Finger) -> Vec<usize> {
        self.joint.map_or_else(|| self.joints_of(finger), |index| vec![index])
    }

    /// One joint moves by `amount`. Several curl together, each by its share of the preset's stroke.
    fn nudge(&mut self, finger: Finger, pose: Pose, amount: i32) {
        let selected = self.selected(finger);
        let ready_curl = self.calibration.ready_curl();
        let preset = self.calibration.make.joints;
        let stroke = |index: usize| i32::from(preset[index].closed) - i32::from(preset[index].open);
        let longest = selected.iter().map(|&index| stroke(index).abs()).max().unwrap_or(0).max(1);
        for &index in &selected {
            let change = if selected.len() == 1 { amount } else { amount * stroke(index) / longest };
            let joint = &mut self.calibration.joints[index];
            let (low, high) = if pose == Pose::Ready { joint.limits() } else { joint.range };
            let to = (i32::from(joint.position(pose)) + change).clamp(low.into(), high.into()) as u16;
            match pose {
                Pose::Ready => joint.ready = to,
                Pose::Scissors => joint.scissors = Some(to),
                Pose::Rock => joint.set_ends(joint.open, to, ready_curl),
                Pose::Paper | Pose::Rest => joint.set_ends(to, joint.closed, ready_curl),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::HandKind;

    #[test]
    fn a_finger_with_mirrored_servos_curls_as_one_or_joint_by_joint() {
        let mut steps = Calibrator::new(Calibration::preset("amazinghand".parse().unwrap()));
        steps.press(Key::Nudge(1));
        assert_eq!(steps.positions().unwrap()[6..], [401, 620]);
        [Key::NextJoint, Key::NextJoint, Key::Nudge(1)].into_iter().for_each(|key| steps.press(key));
        assert_eq!(steps.prompt(), "[1/15] thumb_2 open, short of its stop: 630 steps");
    }

    #[test]
    fn a_wrist_is_added_on_a_free_output_and_needs_a_stroke() {
        let mut calibration = Calibration::preset("maestro".parse().unwrap());
        calibration.joints[0].address = 5;
        let mut steps = Calibrator::new(calibration.clone());
        let mut press = |keys: &[Key]| {
            keys.iter().for_each(|&key| steps.press(key));
            (steps.prompt(), steps.wrist_position())
        };
        assert!(press(&[Key::Accept; 15]).0.starts_with("[16/16] fist"));
        assert_eq!(press(&[Key::Wrist]), ("[16/19] which channel is the wrist on? 6".into(), None));
        assert!(press(&[Key::Nudge(-1)]).0.ends_with("? 0"));
        assert_eq!(press(&[Key::Accept, Key::Nudge(-5), Key::Accept]).1, Some(1450));
        assert!(press(&[Key::Accept]).0.starts_with("[18/19] wrist up"));
        assert_eq!(press(&[Key::Nudge(999)]).1, Some(2500));
        assert_eq!(press(&[Key::Accept]).1, Some(1450));
        assert!(press(&[Key::Wrist]).0.starts_with("[16/16] fist"));
        assert_eq!(steps.calibration, calibration);
    }

    #[test]
    fn the_keys_stop_at_the_makers_limits() {
        for (kind, limits) in [("lsc", [900, 2000]), ("amazinghand", [160, 862])] {
            let mut steps = Calibrator::new(Calibration::preset(kind.parse().unwrap()));
            let thumb = steps.joints_of(Finger::Thumb)[0];
            let reached = [-999, 999].map(|count| {
                steps.press(Key::Nudge(count));
                steps.positions().unwrap()[thumb]
            });
            assert_eq!(reached, limits);
        }
    }

    #[test]
    fn no_keys_take_a_joint_outside_its_mechanism_or_ready_outside_its_limits() {
        let mut random = fastrand::Rng::with_seed(7);
        for kind in HandKind::all() {
            let mut steps = Calibrator::new(Calibration::preset(kind));
            while let Some(positions) = steps.positions() {
                for (joint, position) in steps.calibration.joints.iter().zip(positions) {
                    assert!((joint.range.0..=joint.range.1).contains(&position));
                    assert!((joint.limits().0..=joint.limits().1).contains(&joint.ready));
                }
                if let Some(servo) = steps.calibration.wrist {
                    assert!([servo.up, servo.down].iter().all(|&at| servo.within_range(at) == at));
                    assert!(steps.calibration.joints.iter().all(|joint| joint.address != servo.address));
                }
                let nudge = Key::Nudge(random.i32(-90..90));
                let keys = [
                    nudge,
                    nudge,
                    nudge,
                    Key::NextJoint,
                    Key::Reverse,
                    Key::Wrist,
                    Key::Accept,
                    Key::Accept,
                    Key::Back,
                ];
                steps.press(keys[random.usize(..keys.len())]);
            }
        }
    }
}
