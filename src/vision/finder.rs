//! The finder: a shrunken frame and its change since an earlier one in; likely hands out.

use arrayvec::ArrayVec;
use ndarray::s;

use super::prepare::{Filled, INPUT_LIMIT, Levels, Resampler};
use super::{Models, StageTimes, timed};
use crate::network::Runner;
use crate::picture::{GreyImage, GreyView, Rect};
use crate::place::{Point, Square};
use crate::time::Timestamp;

/// The network answers once for each square of this many pixels.
pub(super) const CELL: usize = 8;
/// The score; x and y offsets; log size.
pub(super) const OUTPUTS: usize = 4;
/// As in training.
const USUAL_SIZE: f32 = 32.0;
const MOTION_GAIN: f32 = 2.0;
/// The network knows hands of 11 to 76 pixels. At this size that starts at a twentieth of a frame's width.
pub(super) const VIDEO_PIXELS: f32 = 192.0 * 144.0;
/// Larger hands are found in a copy this many times smaller.
const COARSER: f32 = 2.6;
/// Change is measured over about one frame at 30 fps, whatever the camera's rate.
const CHANGE_MS: f32 = 25.0;
const STALE_MS: f32 = 250.0;
const WEAKEST_SCORE: f32 = 0.1;
pub(super) const MOST_PROPOSALS: usize = 6;

/// A place that may hold a hand.
#[derive(Clone, Copy, Debug)]
pub(super) struct Proposal {
    pub square: Square,
    pub score: f32,
}

/// The best first.
pub(super) type Proposals = ArrayVec<Proposal, MOST_PROPOSALS>;

/// One scale of the search, with the area's latest three copies at that scale, newest first.
struct Level {
    runner: Runner,
    copies: [GreyImage; 3],
}

pub(super) struct Finder {
    area: Rect,
    levels: [Level; 2],
    times: [Option<Timestamp>; 3],
    resampler: Resampler,
}

fn padded(side: usize) -> usize {
    side.next_multiple_of(CELL)
}

impl Finder {
    /// A finder for `area` of a picture, which it shrinks to about `pixels` pixels.
    pub fn new(models: &Models, area: Rect, pixels: f32) -> Self {
        let aspect = ((area.x1 - area.x0).max(1.0) / (area.y1 - area.y0).max(1.0)).clamp(0.2, 5.0);
        let levels = [1.0, COARSER].map(|shrink| {
            let [width, height] =
                [aspect, 1.0 / aspect].map(|ratio| ((pixels * ratio).sqrt() / shrink).round() as usize);
            let runner = Runner::new(models.finder.clone(), padded(height), padded(width));
            let copies = std::array::from_fn(|_| GreyImage::new(width, height));
            Level { runner: runner.expect("the finder takes any small multiple of its cell"), copies }
        });
        Self { area, levels, times: [None; 3], resampler: Resampler::default() }
    }

    pub fn area(&self) -> Rect {
        self.area
    }

    pub fn forget(&mut self) {
        self.times = [None; 3];
    }

    /// Keeps a copy of this frame if one is due, so that a later search can see what has moved.
    pub fn remember(&mut self, picture: GreyView<'_>, now: Timestamp) {
        if self.times[0].is_none_or(|newest| now.millis_since(newest) >= CHANGE_MS) {
            self.shrink(picture, now);
        }
    }

    fn shrink(&mut self, picture: GreyView<'_>, now: Timestamp) {
        // The newest copy is overwritten if it is too close behind the one before it to be of use.
        if self.times[0].zip(self.times[1]).is_none_or(|(a, b)| a.millis_since(b) >= CHANGE_MS) {
            self.times.rotate_right(1);
            self.levels.iter_mut().for_each(|level| level.copies.rotate_right(1));
        }
        self.times[0] = Some(now);
        let [fine, coarse] = self.levels.each_mut().map(|level| &mut level.copies[0]);
        self.resampler.resample(picture, self.area, fine);
        self.resampler.resample(fine.view(), Rect::WHOLE.in_pixels(fine.width(), fine.height()), coarse);
    }

    /// The copy to compare the newest with; itself if there is none.
    fn earlier(&self) -> usize {
        let age = |copy: usize| self.times[0].zip(self.times[copy]).map(|(now, then)| now.millis_since(then));
        (1..3).find(|&copy| age(copy).is_some_and(|age| (CHANGE_MS..STALE_MS).contains(&age))).unwrap_or(0)
    }

    pub fn find(&mut self, picture: GreyView<'_>, now: Timestamp, times: &mut StageTimes) -> Proposals {
        timed(&mut times.prepare, || self.shrink(picture, now));
        let (earlier, mut proposals) = (self.earlier(), Proposals::new());
        for level in &mut self.levels {
            timed(&mut times.prepare, || level.fill_input(earlier));
            timed(&mut times.find, || level.propose(self.area, &mut proposals));
        }
        proposals
    }

    /// The share of `square` that changed markedly just before the last search.
    pub fn movement(&self, square: Square) -> f32 {
        let (now, before) = (&self.levels[0].copies[0], &self.levels[0].copies[self.earlier()]);
        let (area, part) = (self.area, square.rect().within(self.area));
        let column = |x: f32| ((x - area.x0) / (area.x1 - area.x0) * now.width() as f32) as usize;
        let row = |y: f32| ((y - area.y0) / (area.y1 - area.y0) * now.height() as f32) as usize;
        let part = Filled { columns: column(part.x0)..column(part.x1), rows: row(part.y0)..row(part.y1) };
        let marked = (0.35 / Levels::of(now, &part).gain) as u8;
        let pixels = part.rows.clone().flat_map(|y| part.columns.clone().map(move |x| y * now.width() + x));
        let changed =
            pixels.filter(|&at| now.pixels()[at].abs_diff(before.pixels()[at]) > marked.max(4)).count();
        changed as f32 / (part.rows.len() * part.columns.len()).max(1) as f32
    }
}

impl Level {
    fn fill_input(&mut self, earlier: usize) {
        let (now, before) = (&self.copies[0], &self.copies[earlier]);
        let width = now.width();
        let levels = Levels::of(now, &Filled { columns: 0..width, rows: 0..now.height() });
        let input = self.runner.input_mut();
        input.fill(0.0);
        let sources = now.pixels().chunks_exact(width).zip(before.pixels().chunks_exact(width));
        for (row, (now, before)) in input.chunks_exact_mut(2 * padded(width)).zip(sources) {
            for (pair, (&now, &before)) in row.chunks_exact_mut(2).zip(now.iter().zip(before)) {
                let change = (f32::from(now) - f32::from(before)) * levels.gain * MOTION_GAIN;
                (pair[0], pair[1]) = (levels.standardise(now), change.clamp(-INPUT_LIMIT, INPUT_LIMIT));
            }
        }
    }

    fn propose(&mut self, area: Rect, proposals: &mut Proposals) {
        let across = (area.x1 - area.x0) / self.copies[0].width() as f32;
        let down = (area.y1 - area.y0) / self.copies[0].height() as f32;
        let output = self.runner.run();
        let scores = output.slice(s![.., .., 0]);
        let weakest = (WEAKEST_SCORE / (1.0 - WEAKEST_SCORE)).ln();
        for ((row, column), &score) in scores.indexed_iter().filter(|&(_, &score)| score > weakest) {
            let around = |at: usize, length: usize| at.saturating_sub(1)..(at + 2).min(length);
            let neighbours = scores.slice(s![around(row, scores.nrows()), around(column, scores.ncols())]);
            if neighbours.iter().any(|&neighbour| neighbour > score) {
                continue;
            }
            let [x, y, size] = [1, 2, 3].map(|channel| output[[row, column, channel]].clamp(-2.0, 2.0));
            let side = USUAL_SIZE * size.exp();
            let middle = |cell: usize| (cell as f32 + 0.5) * CELL as f32;
            let centre = Point {
                x: area.x0 + (middle(column) + x * side) * across,
                y: area.y0 + (middle(row) + y * side) * down,
            };
            let square = Square { centre, side: side * across.max(down) };
            insert(proposals, Proposal { square, score: 1.0 / (1.0 + (-score).exp()) });
        }
    }
}

/// Keeps the list in order, with only the better of two proposals for one hand.
fn insert(proposals: &mut Proposals, new: Proposal) {
    let same = |old: &Proposal| old.square.is_like(new.square, 0.3, 1.6);
    if proposals.iter().any(|old| same(old) && old.score >= new.score) {
        return;
    }
    proposals.retain(|old| !same(old));
    let rank = proposals.partition_point(|old| old.score >= new.score);
    if rank < MOST_PROPOSALS {
        proposals.truncate(MOST_PROPOSALS - 1);
        proposals.insert(rank, new);
    }
}
