//! The steps of calibration: keys in, joint positions out. It owns no port or terminal.

use crate::calibration::Calibration;
use crate::joint::{Finger, Joint};
use roshambot_core::rules::Pose;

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
    Accept,
    Back,
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Task {
    /// One finger, in one of paper, rock, ready and scissors.
    Finger(Finger, Pose),
    /// Every finger closed, to see that none collides before the hand may move at full speed.
    Fist,
}

pub struct Calibrator {
    pub calibration: Calibration,
    tasks: Vec<Task>,
    at: usize,
    /// An index into the joints; `None` is the whole finger.
    joint: Option<usize>,
}

impl Calibrator {
    pub fn new(calibration: Calibration) -> Self {
        let mut tasks = Vec::new();
        for finger in Finger::ALL {
            let joints = || calibration.joints.iter().filter(|joint| joint.finger == finger);
            let applies =
                |pose: &Pose| joints().any(|joint| *pose != Pose::Scissors || joint.scissors.is_some());
            let poses = [Pose::Paper, Pose::Rock, Pose::Ready, Pose::Scissors].into_iter().filter(applies);
            tasks.extend(poses.map(|pose| Task::Finger(finger, pose)));
        }
        if !tasks.is_empty() {
            tasks.push(Task::Fist);
        }
        Self { calibration, tasks, at: 0, joint: None }
    }

    /// What to open the hand with meanwhile: slow, and with no limits on the board but the mechanism's.
    pub fn unrestricted(&self) -> Calibration {
        let mut calibration = Calibration { calibrated: false, ..self.calibration.clone() };
        if calibration.make.acknowledges {
            calibration.joints.iter_mut().for_each(|joint| (joint.open, joint.closed) = joint.range);
        }
        calibration
    }

    /// Where the joints should be now; `None` after the last task.
    pub fn positions(&self) -> Option<Vec<u16>> {
        let task = *self.tasks.get(self.at)?;
        let pose_of = |joint: &Joint| match task {
            Task::Fist => Pose::Rock,
            Task::Finger(finger, pose) if finger == joint.finger || pose == Pose::Scissors => pose,
            Task::Finger(..) => Pose::Paper,
        };
        Some(self.calibration.joints.iter().map(|joint| joint.position(pose_of(joint))).collect())
    }

    /// What to do now, and the positions so far.
    pub fn prompt(&self) -> String {
        let count = format!("[{}/{}]", self.at + 1, self.tasks.len());
        let Some(&Task::Finger(finger, pose)) = self.tasks.get(self.at) else {
            return format!("{count} fist: if nothing collides or strains, Enter goes on at full speed");
        };
        let aim = match pose {
            Pose::Rock => "closed, short of its stop",
            Pose::Ready => "ready, about half open",
            Pose::Scissors => "spread for scissors",
            Pose::Paper | Pose::Rest => "open, short of its stop",
        };
        let joints = &self.calibration.joints;
        let name = self.joint.map_or(finger.name(), |index| joints[index].name);
        let positions: Vec<_> =
            self.selected(finger).iter().map(|&index| joints[index].position(pose).to_string()).collect();
        format!("{count} {name} {aim}: {} {}", positions.join(" "), self.calibration.make.unit)
    }

    pub fn press(&mut self, key: Key) {
        match (key, self.tasks.get(self.at).copied()) {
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
            _ => {}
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
                Pose::Rock => joint.set_ends(joint.open, to),
                Pose::Paper | Pose::Rest => joint.set_ends(to, joint.closed),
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
                let nudge = Key::Nudge(random.i32(-90..90));
                let keys =
                    [nudge, nudge, nudge, Key::NextJoint, Key::Reverse, Key::Accept, Key::Accept, Key::Back];
                steps.press(keys[random.usize(..keys.len())]);
            }
        }
    }
}
