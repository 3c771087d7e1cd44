//! The finder: a shrunken frame and its difference from an earlier one in; likely hands out.

use std::sync::Arc;

use arrayvec::ArrayVec;
use ndarray::s;

use super::input::{Levels, Patch};
use super::reader::SPAN;
use crate::colour::ColourView;
use crate::geometry::{Point, Rect, Square};
use crate::maths::{exp, ln};
use crate::models::Models;
use crate::network::{Network, Runner};
use crate::resample::{Filled, Resampler};
use crate::stopwatch::Stopwatch;

/// The network answers once for each square of this many pixels.
const CELL: usize = 8;
/// As in training.
const USUAL_SIZE: f32 = 32.0;
/// The network knows hands of 11 to 76 pixels. At this size that starts at a twentieth of a frame's width.
pub(crate) const VIDEO_PIXELS: f32 = 192.0 * 144.0;
/// Larger hands are found in a copy this many times smaller.
const COARSER: f32 = 2.6;
/// A place that scores less is not worth reading.
const WEAKEST_SCORE: f32 = 0.18;
pub(super) const MOST_PROPOSALS: usize = 6;
/// Luma changes by this much where nothing moves. The smallest moving hand adds this much to that, over its pixels.
const NOISE: u8 = 6;
const LEAST_CHANGE: u32 = 20;

/// A place that may hold a hand.
#[derive(Clone, Copy, Debug)]
pub struct Proposal {
    pub square: Square,
    pub score: f32,
}

impl Proposal {
    pub fn crop(self) -> Square {
        self.square.scaled(SPAN)
    }
}

/// The best first.
pub type Proposals = ArrayVec<Proposal, MOST_PROPOSALS>;

/// One scale of the search, with the area at that scale.
struct Level {
    runner: Runner,
    patch: Patch,
}

pub(super) struct Finder {
    network: Arc<Network>,
    pixels: f32,
    area: Rect,
    levels: [Level; 2],
    resampler: Resampler,
}

fn padded(side: usize) -> usize {
    side.next_multiple_of(CELL)
}

impl Finder {
    /// A finder that shrinks its area to about `pixels` pixels.
    pub fn new(models: &Models, pixels: f32) -> Self {
        let network = models.finder.clone();
        let area = Rect::default();
        Self {
            levels: Level::both(&network, area, pixels),
            network,
            pixels,
            area,
            resampler: Resampler::default(),
        }
    }

    /// Sets the part of each picture to search, and allocates for it.
    pub fn set_area(&mut self, area: Rect) {
        self.area = area;
        self.levels = Level::both(&self.network, area, self.pixels);
    }

    pub fn area(&self) -> Rect {
        self.area
    }

    /// Searches `picture`. If it `follows_on` from the last one searched, what has moved since is a help.
    pub fn find(
        &mut self,
        picture: ColourView<'_>,
        follows_on: bool,
        stopwatch: &mut Stopwatch,
    ) -> Proposals {
        stopwatch.time(|times| &mut times.prepare, || self.shrink(picture, follows_on));
        let mut proposals = Proposals::new();
        for level in &mut self.levels {
            stopwatch.time(|times| &mut times.prepare, || level.fill_input());
            stopwatch.time(|times| &mut times.find, || level.propose(self.area, &mut proposals));
        }
        proposals
    }

    fn shrink(&mut self, picture: ColourView<'_>, follows_on: bool) {
        let [fine, coarse] = self.levels.each_mut().map(|Level { patch, .. }| {
            std::mem::swap(&mut patch.now, &mut patch.before);
            patch
        });
        fine.cut(picture, self.area, &mut self.resampler);
        coarse.cut(fine.view(), Rect::of_size(fine.now.width(), fine.now.height()), &mut self.resampler);
        if !follows_on {
            [fine, coarse].into_iter().for_each(Patch::hold_still);
        }
    }

    /// The fraction of `square` that changed markedly just before the last search.
    pub fn motion_in(&self, square: Square) -> f32 {
        let now = &self.levels[0].patch.now;
        let area = self.area;
        let part = square.rect().within(self.area);
        let column = |x: f32| ((x - area.x0) / area.width() * now.width() as f32) as usize;
        let row = |y: f32| ((y - area.y0) / area.height() * now.height() as f32) as usize;
        self.changed_fraction(&Filled {
            columns: column(part.x0)..column(part.x1),
            rows: row(part.y0)..row(part.y1),
        })
    }

    /// The same fraction, of the whole area.
    pub fn motion_energy(&self) -> f32 {
        self.changed_fraction(&Filled::whole(&self.levels[0].patch.now))
    }

    /// The mean luma of the area.
    pub fn brightness(&self) -> f32 {
        let now = &self.levels[0].patch.now;
        Levels::of(now, &Filled::whole(now)).mean
    }

    /// The middle of what changed the most just before the last search, if anything did.
    pub fn busiest_place(&self) -> Option<Point> {
        let Patch { now, before, .. } = &self.levels[0].patch;
        let change_in = |x: usize, y: usize, side: usize| -> u32 {
            let rows =
                (y..(y + side).min(now.height())).map(|y| [now, before].map(|copy| &copy.view().row(y)[x..]));
            let pixels = rows.flat_map(|[now, before]| now.iter().zip(before).take(side));
            pixels.map(|(now, before)| u32::from(now.abs_diff(*before).saturating_sub(NOISE))).sum()
        };
        let cells = |length: usize| (0..length).step_by(CELL);
        let corners = cells(now.height()).flat_map(|y| cells(now.width()).map(move |x| (x, y)));
        let (change, x, y) = corners.map(|(x, y)| (change_in(x, y, 2 * CELL), x, y)).max()?;
        (change >= LEAST_CHANGE).then(|| Point {
            x: self.area.x0 + (x + CELL) as f32 * self.area.width() / now.width() as f32,
            y: self.area.y0 + (y + CELL) as f32 * self.area.height() / now.height() as f32,
        })
    }

    fn changed_fraction(&self, part: &Filled) -> f32 {
        let Patch { now, before, .. } = &self.levels[0].patch;
        let marked = ((0.3 / Levels::of(now, part).gain) as i32).max(4);
        let changed_in = |y: usize| {
            let [now, before] = [now, before].map(|copy| &copy.pixels()[y * copy.width()..][..copy.width()]);
            let change = |(&now, &before): (&u8, &u8)| i32::from(now) - i32::from(before);
            // Flickering lamps and a hunting exposure change whole rows, and are no motion.
            let flicker = now.iter().zip(before).map(change).sum::<i32>() / now.len() as i32;
            let changes = now[part.columns.clone()].iter().zip(&before[part.columns.clone()]).map(change);
            changes.map(|change| u32::from((change - flicker).abs() > marked)).sum::<u32>()
        };
        part.rows.clone().map(changed_in).sum::<u32>() as f32
            / (part.rows.len() * part.columns.len()).max(1) as f32
    }
}

impl Level {
    /// The fine one, and the coarse one.
    fn both(network: &Arc<Network>, area: Rect, pixels: f32) -> [Self; 2] {
        [1.0, COARSER].map(|shrink| {
            let patch = Patch::of_proportions(area, pixels / (shrink * shrink));
            let runner = Runner::new(network.clone(), padded(patch.now.height()), padded(patch.now.width()));
            Self { runner: runner.expect("the finder takes any small multiple of its cell"), patch }
        })
    }

    fn fill_input(&mut self) {
        self.patch.write(self.runner.input_mut(), padded(self.patch.now.width()));
    }

    fn propose(&mut self, area: Rect, proposals: &mut Proposals) {
        let across = area.width() / self.patch.now.width() as f32;
        let down = area.height() / self.patch.now.height() as f32;
        let output = self.runner.run();
        let scores = output.slice(s![.., .., 0]);
        let weakest = ln(WEAKEST_SCORE / (1.0 - WEAKEST_SCORE));
        for ((row, column), &score) in scores.indexed_iter().filter(|&(_, &score)| score > weakest) {
            let around = |at: usize, length: usize| at.saturating_sub(1)..(at + 2).min(length);
            let neighbours = scores.slice(s![around(row, scores.nrows()), around(column, scores.ncols())]);
            if neighbours.iter().any(|&neighbour| neighbour > score) {
                continue;
            }
            let [x, y, size] = [1, 2, 3].map(|channel| output[[row, column, channel]].clamp(-2.0, 2.0));
            let side = USUAL_SIZE * exp(size);
            let middle = |cell: usize| (cell as f32 + 0.5) * CELL as f32;
            let centre = Point {
                x: area.x0 + (middle(column) + x * side) * across,
                y: area.y0 + (middle(row) + y * side) * down,
            };
            let square = Square { centre, side: side * across.max(down) };
            insert(proposals, Proposal { square, score: 1.0 / (1.0 + exp(-score)) });
        }
    }
}

/// Non-maximum suppression: keeps the list in order, with only the better of two proposals for one hand.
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
