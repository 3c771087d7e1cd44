//! The deciding thread's end of the pages. Pictures travel in a fixed pool of buffers, and whatever the
//! server's thread is not ready for is skipped.

use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, bounded};

use super::control::Control;
use super::health::Monitor;
use super::options::PageArgs;
use super::page_json::{Duellists, PageJson};
use super::page_routes;
use super::snapshot::Snapshot;
use super::stop_file::StopFile;
use super::today::Today;
use crate::web::{LONGEST_SIDE, Published, Server, Still, shrink};
use roshambot_core::frame::Frame;
use roshambot_core::picture::GreyImage;
use roshambot_core::pipeline::Step;
use roshambot_core::round::Phase;
use roshambot_core::rules::Seen;
use roshambot_core::time::Timestamp;

/// Half a second of pictures, for when the server's thread is kept off the processor.
const POOL: usize = 32;
/// The least time between pictures: about 60 a second in a round, for the slow motion, and 30 otherwise.
const GAP_IN_ROUND: Duration = Duration::from_millis(15);
const GAP_IDLE: Duration = Duration::from_millis(30);

#[expect(clippy::large_enum_variant, reason = "a box would allocate on the deciding thread")]
enum Note {
    /// With the side whose camera took it, which is 1 only in a duel.
    Still(usize, Still),
    Snapshot(Snapshot),
}

pub(super) struct Page {
    pub server: Server,
    notes: Sender<Note>,
    latencies: Sender<Duration>,
    spares: Receiver<GreyImage>,
    controls: Receiver<Control>,
    latest: Snapshot,
    is_published: bool,
    last_shown: [Option<Timestamp>; 2],
}

impl Page {
    /// `None` without `--web`.
    pub fn start(
        args: &PageArgs,
        first: Snapshot,
        duel: Option<Duellists>,
        monitor: Monitor,
        stop_file: Option<StopFile>,
        today: Today,
    ) -> anyhow::Result<Option<Self>> {
        let Some((listener, words)) = args.bind()? else { return Ok(None) };
        let pages = [("scoreboard", "/"), ("operator's view", "/operator")];
        listener.announce(if duel.is_some() { &pages[..1] } else { &pages });

        let (notes, notes_out) = bounded(8 * POOL);
        let (latencies, latencies_out) = bounded(4096);
        let (spares_in, spares) = bounded(POOL);
        let (controls_in, controls) = bounded(64);
        for _ in 0..POOL {
            let _ = spares_in.send(GreyImage::new(LONGEST_SIDE, LONGEST_SIDE));
        }
        let routes = page_routes::routes(duel.is_none().then_some(controls_in), stop_file).merge(words);
        let mut json = PageJson::new(first, duel, monitor, today);
        let server = listener.serve(routes, move |published: &mut Published, viewers| {
            for note in notes_out.try_iter().take(notes_out.len()) {
                match note {
                    Note::Still(side, still) => {
                        json.add_still(side, still.clone());
                        let _ = spares_in.try_send(still.picture);
                    }
                    Note::Snapshot(snapshot) => json.set_snapshot(snapshot),
                }
            }
            latencies_out.try_iter().for_each(|latency| json.chart.add(latency));
            json.update(published, Instant::now(), viewers)
        })?;
        let latest = first;
        let is_published = true;
        let last_shown = [None; 2];
        Ok(Some(Self { server, notes, latencies, spares, controls, latest, is_published, last_shown }))
    }

    pub fn next_control(&self) -> Option<Control> {
        self.controls.try_recv().ok()
    }

    pub fn time(&self, latency: Duration) {
        let _ = self.latencies.try_send(latency);
    }

    /// Sends `snapshot` if the server does not have it yet.
    pub fn publish(&mut self, snapshot: Snapshot) {
        if !self.is_published || self.latest != snapshot {
            self.latest = snapshot;
            self.is_published = self.notes.try_send(Note::Snapshot(snapshot)).is_ok();
        }
    }

    /// Sends a small copy of the frame, if one is due. A frame that caused a command always is.
    pub fn show(&mut self, side: usize, frame: &Frame<'_>, step: Option<&Step>) {
        let is_in_round = step.is_some_and(|step| step.progress.phase != Phase::Idle);
        let gap = if is_in_round { GAP_IN_ROUND } else { GAP_IDLE };
        let too_soon = self.last_shown[side].is_some_and(|last| (last..last + gap).contains(&frame.time));
        let decisive = step.is_some_and(|step| step.command.is_some());
        if (too_soon && !decisive) || !self.server.has_viewers() || self.notes.is_full() {
            return;
        }
        let Ok(mut picture) = self.spares.try_recv() else { return };
        shrink(frame.picture.luma(), &mut picture);
        let hand = step.and_then(|step| step.classification.hand);
        let hand = hand.map(|hand| hand.in_fractions(frame.picture.width(), frame.picture.height()).edges());
        let seen = step.map_or(Seen::None, |step| step.classification.seen);
        self.last_shown[side] = Some(frame.time);
        let _ = self.notes.try_send(Note::Still(side, Still { time: frame.time, picture, seen, hand }));
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        let _ = self.notes.send(Note::Snapshot(self.latest));
    }
}
