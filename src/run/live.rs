//! Playing from a camera: the newest frame, the newest pose, the real clock.

use std::time::Instant;

use super::events::{Report, Totals};
use super::game::{Delivery, Game, Parts, Turn};
use super::printer::Printer;
use super::realtime::RealtimeArgs;
use super::stop::{POLL, Stop};
use super::watch::Watch;
use crate::booth::{Health, Part};
use crate::camera::{self, Arrival, Capture, Condition};

/// A frame's way to the deciding thread.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Journey {
    pub index: u64,
    pub captured: Instant,
    /// Whether `captured` is the driver's stamp, and not the moment at which the frame was read.
    pub driver_stamped: bool,
    /// When the capture thread handed it over.
    pub arrived: Instant,
    /// When the deciding thread took it.
    pub received: Instant,
}

#[expect(clippy::large_enum_variant, reason = "a box would allocate on every frame")]
pub(crate) enum Advance {
    Played(Journey, Turn),
    /// No frame came, or play is paused.
    Waited,
    End,
}

/// A game with a camera. The thread that calls `advance` is the deciding thread.
pub(crate) struct Live<'a> {
    game: Game<'a>,
    capture: Capture,
    watch: Watch,
}

impl<'a> Live<'a> {
    /// Threads inherit priority and core, so the order matters: the game's own threads have started
    /// already, the capture thread starts after the priority is raised, and pinning comes last.
    pub fn start(
        mut game: Game<'a>,
        realtime: RealtimeArgs,
        open: impl FnOnce() -> anyhow::Result<Capture>,
    ) -> anyhow::Result<Self> {
        let watch = Watch::start(game.hand(), game.health())?;
        game.take_orders()?;
        realtime.raise_priority()?;
        let capture = open()?;
        realtime.pin()?;
        Ok(Self { game, capture, watch })
    }

    /// Waits a moment for a frame, and plays it.
    pub fn advance(&mut self) -> anyhow::Result<Advance> {
        let advance = match self.capture.next_warmed(POLL, &mut || self.game.warm_up())? {
            Arrival::Frame(live) => {
                let camera::LiveFrame { frame, captured, driver_stamped, arrived, after_gap, new_source } =
                    live;
                let received = Instant::now();
                if let Some(source) = new_source {
                    self.game.use_camera(&source.camera());
                }
                if after_gap {
                    self.game.abandon()?;
                }
                let journey = Journey { index: frame.index, captured, driver_stamped, arrived, received };
                self.game
                    .play(frame, live.receipt())?
                    .map_or(Advance::Waited, |turn| Advance::Played(journey, turn))
            }
            Arrival::Status(status) => {
                if !status.condition.is_working() {
                    self.game.abandon()?;
                }
                self.game.set_can_see(matches!(status.condition, Condition::Ready | Condition::Slow));
                self.game.health().report(Part::Camera, camera_health(status));
                Advance::Waited
            }
            Arrival::Quiet => Advance::Waited,
            Arrival::End => return Ok(Advance::End),
        };
        self.watch.count(self.capture.used(), self.capture.dropped() - self.capture.late());
        // Here rather than before the next frame, whose move would have to wait for it.
        self.game.take_orders()?;
        Ok(advance)
    }

    pub fn capture(&self) -> &Capture {
        &self.capture
    }

    pub fn finish(self) -> anyhow::Result<Totals> {
        drop(self.watch);
        self.game.finish()
    }
}

fn camera_health(camera::CameraStatus { condition, message }: camera::CameraStatus) -> Health {
    match condition {
        Condition::Ready => Health::good(message),
        Condition::Slow | Condition::Dark => Health::warning(message),
        _ => Health::fault(message),
    }
}

/// Plays until the source ends, `stop` is set or `print` fails. `print` runs on a thread of its own.
pub(crate) fn play(
    parts: Parts,
    realtime: RealtimeArgs,
    stop: &Stop,
    open: impl FnOnce() -> anyhow::Result<Capture>,
    print: impl FnMut(&Report) -> anyhow::Result<()> + Send + 'static,
) -> anyhow::Result<Totals> {
    let printer = Printer::start(print)?;
    let mut sink = |report| {
        printer.offer(report);
        Ok(())
    };
    let mut live = Live::start(Game::new(parts, Delivery::Newest, &mut sink), realtime, open)?;
    let ending = loop {
        match live.advance() {
            Ok(Advance::Played(..) | Advance::Waited) if !stop.is_set() && !printer.has_failed() => {}
            ending => break ending,
        }
    };
    let relax = (live.capture.used() > 0).then(|| live.game.relax_report());
    let totals = live.finish();
    relax.into_iter().for_each(|relax| printer.offer(relax));
    printer.finish(stop)?;
    ending.and(totals)
}
