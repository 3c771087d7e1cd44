//! The page for a duel: two pictures and two hands, and no controls.

use super::feed::Feed;
use super::health::Monitor;
use super::host::{Aim, Standing};
use super::options::WebArgs;
use super::web;
use crate::event::Round;
use crate::game::rules::Pose;
use crate::picture::Frame;
use crate::pipeline::{Step, Tuning};

/// Shows a duel. Side 0 is the `robot` of its rounds, and side 1 the `human`.
pub(crate) struct DuelView {
    feed: Feed,
    standing: Standing,
}

impl DuelView {
    /// Serves the page if `args` ask for it. `captions` describe the sides, as in "fair, 30 fps".
    pub fn start(args: &WebArgs, captions: [String; 2]) -> anyhow::Result<Option<Self>> {
        let standing = Standing::new(Tuning::default(), Aim::Win, 1);
        Ok(web::serve(args, Some(captions), Monitor::default())?.map(|feed| Self { feed, standing }))
    }

    /// Shows what a side's camera saw and what it did. The step's own round is ignored.
    pub fn observe(&mut self, side: usize, frame: &Frame<'_>, step: &Step) {
        self.feed.show(side, frame, Some(step));
        self.pose(side, step.command.map_or(self.standing.poses[side], |command| command.pose));
    }

    /// Shows a pose that was sent outside a step.
    pub fn pose(&mut self, side: usize, pose: Pose) {
        self.standing.poses[side] = pose;
        self.feed.publish(self.standing);
    }

    /// Shows the referee's verdict, whose times are those of side 0.
    pub fn end_round(&mut self, round: Round) {
        self.standing.add(round);
        self.feed.publish(self.standing);
    }
}
