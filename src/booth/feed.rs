//! The hot thread's end of the page. Pictures travel in a fixed pool of buffers, and whatever the
//! page's thread is not ready for is skipped.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, bounded};

use super::host::{Control, Standing};
use crate::game::decision::{Phase, Progress};
use crate::game::rules::Seen;
use crate::picture::{Frame, GreyImage, GreyView};
use crate::pipeline::Step;
use crate::time::Timestamp;

/// The longest side of a picture on the page.
const MAX_SIDE: usize = 480;
/// Half a second of pictures, for when the page's thread is kept off the processor.
const POOL: usize = 32;
/// The least time between pictures: about 60 a second in a round, for the slow motion, and 30 otherwise.
const GAP_IN_ROUND: Duration = Duration::from_millis(15);
const GAP_IDLE: Duration = Duration::from_millis(30);

/// What the robot made of a frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reading {
    pub seen: Seen,
    /// Left, top, right and bottom, in shares of the picture.
    pub hand: Option<[f32; 4]>,
    pub progress: Progress,
}

/// A shrunken frame.
#[derive(Clone)]
pub(super) struct Glimpse {
    /// Whose camera took it; 1 only in a duel.
    pub side: usize,
    pub time: Timestamp,
    pub picture: GreyImage,
    pub reading: Reading,
}

pub(super) enum Note {
    Glimpse(Glimpse),
    Standing(Standing),
    Close,
}

/// The page thread's end.
pub(super) struct Tap {
    pub notes: Receiver<Note>,
    pub latencies: Receiver<Duration>,
    pub spares: Sender<GreyImage>,
    pub controls: Sender<Control>,
    pub viewers: Arc<AtomicUsize>,
}

pub(super) struct Feed {
    notes: Sender<Note>,
    latencies: Sender<Duration>,
    spares: Receiver<GreyImage>,
    controls: Receiver<Control>,
    pub viewers: Arc<AtomicUsize>,
    latest: Option<Standing>,
    published: bool,
    last_shown: [Option<Timestamp>; 2],
    thread: Option<JoinHandle<()>>,
}

impl Feed {
    /// Hands the other end to `spawn`, whose thread must end on [`Note::Close`].
    pub fn start(spawn: impl FnOnce(Tap) -> std::io::Result<JoinHandle<()>>) -> std::io::Result<Self> {
        let (notes, notes_out) = bounded(8 * POOL);
        let (latencies, latencies_out) = bounded(4096);
        let (spares_in, spares) = bounded(POOL);
        let (controls_in, controls) = bounded(64);
        for _ in 0..POOL {
            let _ = spares_in.send(GreyImage::new(MAX_SIDE, MAX_SIDE));
        }
        let viewers = Arc::new(AtomicUsize::new(0));
        let thread = Some(spawn(Tap {
            notes: notes_out,
            latencies: latencies_out,
            spares: spares_in,
            controls: controls_in,
            viewers: Arc::clone(&viewers),
        })?);
        let last_shown = [None; 2];
        Ok(Self {
            notes,
            latencies,
            spares,
            controls,
            viewers,
            latest: None,
            published: false,
            last_shown,
            thread,
        })
    }

    pub fn has_viewers(&self) -> bool {
        self.viewers.load(Ordering::Relaxed) > 0
    }

    pub fn next_control(&self) -> Option<Control> {
        self.controls.try_recv().ok()
    }

    pub fn time(&self, latency: Duration) {
        let _ = self.latencies.try_send(latency);
    }

    /// Sends `standing` if the page does not have it yet.
    pub fn publish(&mut self, standing: Standing) {
        if !self.published || self.latest != Some(standing) {
            self.latest = Some(standing);
            self.published = self.notes.try_send(Note::Standing(standing)).is_ok();
        }
    }

    /// Sends a small copy of the frame, if one is due. A frame that caused a command always is.
    pub fn show(&mut self, side: usize, frame: &Frame<'_>, step: Option<&Step>) {
        let progress = step.map(|step| step.progress).unwrap_or_default();
        let gap = if progress.phase == Phase::Idle { GAP_IDLE } else { GAP_IN_ROUND };
        let too_soon = self.last_shown[side].is_some_and(|last| (last..last + gap).contains(&frame.time));
        let decisive = step.is_some_and(|step| step.command.is_some());
        if (too_soon && !decisive) || !self.has_viewers() || self.notes.is_full() {
            return;
        }
        let Ok(mut picture) = self.spares.try_recv() else { return };
        shrink(frame.picture, &mut picture);
        let (width, height) = (frame.picture.width() as f32, frame.picture.height() as f32);
        let reading = Reading {
            seen: step.map_or(Seen::None, |step| step.sighting.seen),
            hand: step
                .and_then(|step| step.sighting.hand)
                .map(|hand| [hand.x0 / width, hand.y0 / height, hand.x1 / width, hand.y1 / height]),
            progress,
        };
        self.last_shown[side] = Some(frame.time);
        let _ = self.notes.try_send(Note::Glimpse(Glimpse { side, time: frame.time, picture, reading }));
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        for note in self.latest.map(Note::Standing).into_iter().chain([Note::Close]) {
            let _ = self.notes.send(note);
        }
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// Keeps every nth pixel. Averaging would read the whole frame, and push the networks out of the cache.
fn shrink(from: GreyView<'_>, to: &mut GreyImage) {
    let factor = from.width().max(from.height()).div_ceil(MAX_SIDE);
    let width = from.width().div_ceil(factor);
    to.reshape(width, from.height().div_ceil(factor));
    for (y, row) in to.pixels_mut().chunks_exact_mut(width).enumerate() {
        let source = from.row(y * factor);
        // The common spacings are spelt out, so that the compiler vectorises them.
        match factor * from.step() {
            1 => row.copy_from_slice(source),
            2 => pick::<2>(source, row),
            4 => pick::<4>(source, row),
            spacing => row.iter_mut().zip(source.chunks(spacing)).for_each(|(to, from)| *to = from[0]),
        }
    }
}

fn pick<const SPACING: usize>(source: &[u8], row: &mut [u8]) {
    row.iter_mut().zip(source.as_chunks::<SPACING>().0).for_each(|(to, from)| *to = from[0]);
    let last = row.len() - 1;
    row[last] = source[last * SPACING];
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shrinking_respects_padding_chroma_and_odd_sizes() {
        for (width, height, step, factor) in
            [(1, 1, 1, 1), (321, 241, 2, 1), (641, 479, 1, 2), (640, 480, 2, 2), (721, 1280, 1, 3)]
        {
            let stride = width * step + 5;
            let data: Vec<u8> = (0..stride * height).map(|index| (index % 251) as u8).collect();
            let mut small = GreyImage::new(1, 1);
            shrink(GreyView::with_layout(&data, width, height, stride, step).unwrap(), &mut small);
            assert_eq!((small.width(), small.height()), (width.div_ceil(factor), height.div_ceil(factor)));
            for (index, &pixel) in small.pixels().iter().enumerate() {
                let (x, y) = (index % small.width(), index / small.width());
                assert_eq!(pixel, data[y * factor * stride + x * factor * step]);
            }
        }
    }

    #[test]
    fn a_fast_camera_is_thinned_out_and_a_stuck_page_never_blocks() {
        let mut taps = Vec::new();
        let spawn = |tap| {
            taps.push(tap);
            Ok(std::thread::spawn(|| ()))
        };
        let mut feed = Feed::start(spawn).unwrap();
        let picture = GreyImage::new(64, 48);
        let mut play = |frames: std::ops::Range<u64>| {
            for index in frames {
                let time = Timestamp::from_micros(index * 1000);
                feed.show(0, &Frame { picture: picture.view(), index, time }, None);
                feed.time(Duration::ZERO);
            }
            taps[0].notes.len()
        };
        assert_eq!(play(0..300), 0, "nobody is watching");
        taps[0].viewers.store(1, Ordering::Relaxed);
        assert_eq!(play(300..600), 10);
        assert_eq!(play(600..10_000), POOL);
    }
}
