//! The scoreboard of a duel: two pictures and two hands, and no controls.

use super::health::Monitor;
use super::options::PageArgs;
use super::page::Page;
use super::page_json::Duellists;
use super::today::Today;
use roshambot_booth::{Aim, HandReport, Setup, Snapshot, Source};
use roshambot_core::event::Round;
use roshambot_core::frame::Frame;
use roshambot_core::pipeline::Step;
use roshambot_core::rules::{Pose, Wrist};
use roshambot_core::tuning::Tuning;

/// Side 0 is the `robot` of the rounds, and side 1 the `human`.
pub(crate) struct DuelPage {
    page: Page,
    snapshot: Snapshot,
}

impl DuelPage {
    /// Serves the page if `args` ask for it, and on a terminal waits for a viewer. Each side is described
    /// in `captions` and in `rigs`.
    pub fn start(
        args: &PageArgs,
        captions: [String; 2],
        rigs: [serde_json::Value; 2],
        both_cheat: bool,
    ) -> anyhow::Result<Option<Self>> {
        let setup = Setup { tuning: Tuning::default(), aim: Aim::Win, best_of: 1 };
        let snapshot = Snapshot::new(Source::Duel, setup);
        let page = Page::start(
            args,
            snapshot,
            Some(Duellists { captions, rigs, both_cheat }),
            Monitor::default(),
            None,
            Today::default(),
        )?;
        page.iter().for_each(|page| page.server.wait_for_viewer(false, || false));
        Ok(page.map(|page| Self { page, snapshot }))
    }

    /// Shows what a side's camera saw. The step's own round and command are ignored.
    pub fn observe(&mut self, side: usize, frame: &Frame<'_>, step: &Step) {
        self.page.show(side, frame, Some(step));
        if side == 0 {
            self.snapshot.set_progress(step.progress);
            self.snapshot.has_visitor = step.classification.hand.is_some();
            self.page.publish(self.snapshot);
        }
    }

    /// Shows a pose that went to a side's hand. The first after a verdict belongs to the next round.
    pub fn pose(&mut self, side: usize, pose: Pose) {
        self.snapshot.poses[side] = pose;
        self.snapshot.take_result_down();
        self.page.publish(self.snapshot);
    }

    /// Both arms keep one count.
    pub fn pump(&mut self, to: Wrist) {
        self.snapshot.wrists = [to; 2];
        self.page.publish(self.snapshot);
    }

    /// Shows a verdict, whose times are those of side 0.
    pub fn end_round(&mut self, round: Round) {
        self.snapshot.add(round, HandReport::default(), 1);
        self.page.publish(self.snapshot);
    }

    /// Leaves the result on the page.
    pub fn finish(mut self) {
        self.page.publish(Snapshot { over: true, ..self.snapshot });
    }
}
