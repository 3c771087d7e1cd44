//! Games in simulated time: two robots against each other, or one against a scripted person.
//!
//! In a duel, the only thing that passes from one robot to the other is rendered pictures of its hand.

mod referee;
mod robot;
mod trial;

use std::time::Duration;

use referee::shape_shown;
pub(crate) use referee::{RELEASE_MS, Rules};
pub(crate) use robot::Rig;
use robot::Robot;
pub(crate) use trial::{Clip, Trial};

use crate::event::{Round, Winner};
use crate::game::rules::Pose;
use crate::picture::Frame;
use crate::pipeline::Step;
use crate::render::{Count, Puppet};
use crate::time::Timestamp;
use crate::vision::Models;

/// The step of simulated time, which limits cameras to 1,000 fps.
const TICK: Duration = Duration::from_millis(1);

/// What a duel tells its audience as it goes. Side 0 is the `robot` of the rounds, and 1 the `human`.
#[derive(Clone, Copy)]
pub(crate) enum News<'a> {
    /// What a side's camera saw, and what its pipeline made of it.
    Frame {
        side: usize,
        frame: &'a Frame<'a>,
        step: &'a Step,
    },
    /// A pose went to a side's hand.
    Pose {
        side: usize,
        pose: Pose,
    },
    Round(Round),
}

pub(crate) struct Duel {
    robots: [Robot; 2],
    rules: Rules,
    count: Count,
    now: Timestamp,
}

impl Duel {
    pub fn new(rigs: [Rig; 2], rules: Rules, models: &Models, seed: u64) -> Self {
        let mut seeds = fastrand::Rng::with_seed(seed);
        let robots = [0, 1].map(|side| {
            Robot::new(rigs[side], Puppet::new(rigs[side].optics, seed, side as u64), models, seeds.u64(..))
        });
        Self { robots, rules, count: Count::new(seed), now: Timestamp::ZERO }
    }

    /// Plays from closing the fists to the end of the hold. It reports exactly one round, and stops
    /// early only if `tell` fails.
    pub fn play_round(&mut self, mut tell: impl FnMut(News<'_>) -> anyhow::Result<()>) -> anyhow::Result<()> {
        let schedule = self.rules.schedule(self.count.start_round(self.now.as_millis()));
        for (side, robot) in self.robots.iter_mut().enumerate() {
            robot.start_round(self.now);
            tell(News::Pose { side, pose: Pose::Rock })?;
        }
        while self.now < schedule.end {
            self.now = self.now + TICK;
            self.robots.iter_mut().for_each(|robot| robot.track_fingers(self.now));
            for side in 0..2 {
                let [first, second] = &mut self.robots;
                let (robot, opponent) = if side == 0 { (first, second) } else { (second, first) };
                while let Some((frame, step)) = robot.look(self.now, &self.count, opponent.trail()) {
                    tell(News::Frame { side, frame: &frame, step: &step })?;
                }
                robot.act(self.now, &schedule);
                if let Some((shape, _)) = robot.thrown().filter(|&(_, sent)| sent == self.now) {
                    tell(News::Pose { side, pose: shape.into() })?;
                }
            }
            if self.now == schedule.verdict {
                tell(News::Round(self.judge()))?;
            }
        }
        Ok(())
    }

    /// Reads both hands from where their fingers are, whatever they were told.
    fn judge(&mut self) -> Round {
        let [first, second] = &mut self.robots;
        let [robot, human] = [&first, &second].map(|side| shape_shown(side.hand().curls(self.now)));
        if let Some((robot, human)) = robot.zip(human) {
            first.learn(robot, human);
            second.learn(human, robot);
        }
        let commit_ms = first.thrown().map(|(_, sent)| sent.as_millis());
        let settled_ms = second.hand().settles_at().as_millis().round();
        Round {
            t_ms: self.now.as_millis(),
            human: human.into(),
            robot: robot.into(),
            result: Winner::between(robot, human),
            lead_ms: robot.and(human).and(commit_ms).map(|commit_ms| settled_ms - commit_ms),
            commit_ms,
        }
    }
}
