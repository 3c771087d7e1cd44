//! The deciding thread's end of the pages. Pictures travel in a fixed pool of buffers, and whatever the
//! server's thread is not ready for is skipped.

use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, bounded};

use super::health::Monitor;
use super::options::PageArgs;
use super::page_json::{Duellists, PageJson};
use super::page_routes;
use super::stop_file::StopFile;
use super::today::Today;
use crate::web::{Published, Server};
use roshambot_booth::stills::{LONGEST_SIDE, Still, is_due};
use roshambot_booth::{Control, Snapshot};
use roshambot_core::frame::Frame;
use roshambot_core::picture::GreyImage;
use roshambot_core::pipeline::Step;
use roshambot_core::time::Timestamp;

/// Half a second of pictures, for when the server's thread is kept off the processor.
const POOL: usize = 32;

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

    /// Sends a small copy of the frame, if one is due.
    pub fn show(&mut self, side: usize, frame: &Frame<'_>, step: Option<&Step>) {
        if !is_due(self.last_shown[side], frame.time, step)
            || !self.server.has_viewers()
            || self.notes.is_full()
        {
            return;
        }
        let Ok(picture) = self.spares.try_recv() else { return };
        self.last_shown[side] = Some(frame.time);
        let _ = self.notes.try_send(Note::Still(side, Still::of(frame, step, picture)));
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        let _ = self.notes.send(Note::Snapshot(self.latest));
    }
}
