//! Two robots against each other. All that passes from one to the other is rendered pictures of its hand.

mod robot;
mod rules;

use std::time::Duration;

pub(crate) use robot::Rig;
use robot::Robot;
use rules::shape_shown;
pub(crate) use rules::{RELEASE_MS, Rules};

use roshambot_core::event::Round;
use roshambot_core::frame::Frame;
use roshambot_core::models::Models;
use roshambot_core::pipeline::Step;
use roshambot_core::round::WristTiming;
use roshambot_core::rules::{Pose, Wrist};
use roshambot_core::time::Timestamp;
use roshambot_render::{Count, Puppet};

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
    /// Both arms have started up or down.
    Pump(Wrist),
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
            let before = self.heading();
            self.now = self.now + TICK;
            if self.heading() != before {
                tell(News::Pump(self.heading()))?;
            }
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
                tell(News::Round(self.judge(schedule.landing)))?;
            }
        }
        Ok(())
    }

    /// Where a wrist must be bound, to pass the middle of a stroke when the arms do.
    fn heading(&self) -> Wrist {
        let then = self.now.as_millis() + f64::from(WristTiming::USUAL.travel_ms / 2.0);
        if self.count.is_raised(then) { Wrist::Up } else { Wrist::Down }
    }

    /// Reads both hands from where their fingers are, whatever they were told.
    fn judge(&mut self, landing: Timestamp) -> Round {
        let [first, second] = &mut self.robots;
        let [robot, human] = [&first, &second].map(|side| shape_shown(side.hand().curls(self.now)));
        first.choice.end_round(robot, human);
        second.choice.end_round(human, robot);
        let commit_ms = first.thrown().map(|(_, sent)| sent.as_millis());
        // A fist stands from the start of the round, but is no throw until the arm has landed.
        let landed_ms = second.hand().settles_at().max(landing).as_millis().round();
        let lead_ms = robot.and(human).and(commit_ms).map(|commit_ms| landed_ms - commit_ms);
        Round::new(self.now.as_millis(), human.into(), robot.into()).timed(commit_ms, lead_ms)
    }
}
