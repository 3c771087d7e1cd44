//! Playing a file: every frame and every pose in order, on the recorded clock.

use std::thread;

use super::events::Totals;
use super::game::{Delivery, Game, Parts, Sink};
use super::pace::Pace;
use super::stop::{POLL, Stop};
use super::watch::Watch;
use crate::delays::Receipt;
use crate::footage::{Clip, StoredFrame};
use roshambot_core::frame::Frame;
use roshambot_core::pipeline::Step;

/// Plays `clip` as fast as it can, or in real time if there is a page to watch it on. `each` sees every
/// step. A clip that breaks off still has its rounds so far reported before the error.
pub(crate) fn replay(
    parts: Parts,
    clip: &mut Clip,
    stop: &Stop,
    sink: Sink<'_>,
    mut each: impl FnMut(Frame<'_>, &Step) -> anyhow::Result<()>,
) -> anyhow::Result<Totals> {
    let mut pace = parts.booth.has_page().then(Pace::default);
    parts.booth.wait_for_viewer(false, || stop.is_set());
    let mut game = Game::new(parts, Delivery::InOrder, sink);
    let watch = pace.is_some().then(|| Watch::start(game.hand(), game.health())).transpose()?;
    let ending = loop {
        let StoredFrame { frame, cues, after_cut } = match clip.next_stored() {
            Ok(Some(next)) => next,
            other => break other.map(drop),
        };
        while let Some(wait) = pace.as_mut().map(|pace| pace.time_until(frame.time))
            && !wait.is_zero()
            && !stop.is_set()
        {
            thread::sleep(wait.min(POLL));
        }
        if stop.is_set() {
            break Err(anyhow::anyhow!("interrupted at frame {}", frame.index));
        }
        game.take_orders()?;
        if after_cut {
            game.abandon()?;
        }
        if let Some(cues) = cues {
            game.take_cues(cues);
        }
        if let Some(turn) = game.play(frame, Receipt::now())? {
            each(frame, &turn.step)?;
        }
    };
    drop(watch);
    let totals = game.finish()?;
    ending.map(|()| totals)
}
