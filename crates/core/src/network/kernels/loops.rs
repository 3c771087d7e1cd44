//! The loops of a convolution. They are inlined into each instruction set's entry point.

use super::job::{Job, Sums, Target};
use super::memory::{BLOCK, Grid, Line, depthwise_taps};

/// Pixels computed together, so that each line of weights is loaded once for all of them.
const TILE: usize = 4;
const NARROW_TILE: usize = 2;

/// What the inner loops' addresses depend on.
#[derive(Clone, Copy, PartialEq)]
struct Form {
    depthwise: bool,
    kernel: usize,
    stride: usize,
    /// Words in a source pixel.
    depth: usize,
}

/// Runs one layer.
///
/// # Safety
/// The CPU must have the instructions of `S`, and `job.check` must have passed.
#[inline(always)]
pub unsafe fn convolve<S: Sums>(job: &Job<'_>, target: Target<'_>) {
    let shape = job.shape;
    let form = Form {
        depthwise: shape.depthwise,
        kernel: shape.kernel,
        stride: shape.stride,
        depth: job.source.1.depth,
    };
    // Each listed form gets a copy of the loops in which every offset is a constant.
    macro_rules! specialise {
        ($(($depthwise:expr, $kernel:expr, $stride:expr, $depth:expr)),*) => {$(
            let known = Form { depthwise: $depthwise, kernel: $kernel, stride: $stride, depth: $depth };
            if form == known {
                // SAFETY: the caller's promises are passed on.
                return unsafe { sweep::<S>(job, target, known) };
            }
        )*};
    }
    specialise!((false, 1, 1, BLOCK), (false, 3, 2, BLOCK), (false, 3, 2, 4));
    specialise!((true, 3, 1, BLOCK), (true, 3, 2, BLOCK), (true, 5, 1, BLOCK), (true, 5, 2, BLOCK));
    // SAFETY: as above.
    unsafe { sweep::<S>(job, target, form) }
}

/// A place in one plane of the result.
#[derive(Clone, Copy)]
struct Cursor {
    /// The corner of the source window.
    window: *const i16,
    residual: Option<*const i16>,
    /// The index of the result's first word.
    result: usize,
}

impl Cursor {
    #[inline(always)]
    fn moved(self, window: usize, residual: usize, result: usize) -> Self {
        Self {
            window: self.window.wrapping_add(window),
            residual: self.residual.map(|words| words.wrapping_add(residual)),
            result: self.result + result,
        }
    }
}

/// What computes some neighbouring planes of the result.
struct Block {
    form: Form,
    planes: usize,
    /// Words from one source row to the next, and from one plane to the next.
    row: usize,
    plane: usize,
    clip: (i16, i16),
    /// The first plane's parameters, and the lines from those to the next plane's.
    parameters: *const Line,
    lines: usize,
    /// The layouts of the result and of the residual.
    grid: Grid,
    added: Grid,
}

#[inline(always)]
unsafe fn sweep<S: Sums>(job: &Job<'_>, mut target: Target<'_>, form: Form) {
    let Job { shape, grid, source: (words, source), residual, clip, parameters } = *job;
    let lines = 2 + shape.pairs(source.depth);
    let added = residual.map_or(grid, |(_, added)| added);
    let first = Cursor {
        window: words.as_ptr().wrapping_add(source.at(0, 0) - shape.pad * (source.row() + source.depth)),
        residual: residual.map(|(words, _)| words.as_ptr().wrapping_add(added.at(0, 0))),
        result: grid.at(0, 0),
    };
    let planes = source.planes;
    let row = source.row();
    let plane = source.plane();
    let mut done = 0;
    while done < grid.planes {
        let parameters = parameters.as_ptr().wrapping_add(done * lines);
        let block = Block { form, planes, row, plane, clip, parameters, lines, grid, added };
        let skipped = if form.depthwise { done * plane } else { 0 };
        let top = first.moved(skipped, done * added.plane(), done * grid.plane());
        // SAFETY: no more planes are taken than are left, and only one of a depthwise layer.
        done += unsafe {
            match grid.planes - done {
                _ if form.depthwise || !S::HAS_SPARE_REGISTERS => block.fill::<S, 1>(top, &mut target),
                1 => block.fill::<S, 1>(top, &mut target),
                2 | 4 => block.fill::<S, 2>(top, &mut target),
                _ => block.fill::<S, 3>(top, &mut target),
            }
        };
    }
}

impl Block {
    /// Computes `P` whole planes, and returns `P`.
    #[inline(always)]
    unsafe fn fill<S: Sums, const P: usize>(&self, mut left: Cursor, target: &mut Target<'_>) -> usize {
        // SAFETY: `Job::check` covers the parameters of every plane.
        let mut shifts = [unsafe { S::load_shifts(&*self.parameters.add(1)) }; P];
        for (plane, shifts) in shifts.iter_mut().enumerate().skip(1) {
            // SAFETY: as above.
            *shifts = unsafe { S::load_shifts(&*self.parameters.add(plane * self.lines + 1)) };
        }
        let tile = if S::HAS_FEW_REGISTERS { NARROW_TILE } else { TILE };
        for _ in 0..self.grid.height {
            let mut cursor = left;
            // SAFETY: the cursor moves over exactly one row of the grid.
            unsafe {
                for _ in 0..self.grid.width / tile {
                    cursor = match S::HAS_FEW_REGISTERS {
                        true => self.compute::<S, P, NARROW_TILE>(cursor, &shifts, target),
                        false => self.compute::<S, P, TILE>(cursor, &shifts, target),
                    };
                }
                for _ in 0..self.grid.width % tile {
                    cursor = self.compute::<S, P, 1>(cursor, &shifts, target);
                }
            }
            left = left.moved(self.form.stride * self.row, self.added.row(), self.grid.row());
        }
        P
    }

    /// Computes `N` pixels of `P` planes. They must lie in one row. Returns the place after them.
    #[inline(always)]
    unsafe fn compute<S: Sums, const P: usize, const N: usize>(
        &self,
        at: Cursor,
        shifts: &[S::Shifts; P],
        target: &mut Target<'_>,
    ) -> Cursor {
        // SAFETY: `Job::check` covers the windows, parameters, residuals and results of the whole grid.
        unsafe {
            let sums: [[S; N]; P] =
                if self.form.depthwise { [self.depthwise(at.window); P] } else { self.dense(at.window) };
            for (plane, sums) in sums.iter().enumerate() {
                let at = at.moved(0, plane * self.added.plane(), plane * self.grid.plane());
                match target {
                    Target::Words(words) => {
                        let to = words.as_mut_ptr().add(at.result);
                        for (pixel, sums) in sums.iter().enumerate() {
                            let residual = at.residual.map(|words| words.add(pixel * BLOCK));
                            sums.store_words(shifts[plane], residual, self.clip, to.add(pixel * BLOCK));
                        }
                    }
                    Target::Sums(lines) => {
                        for (pixel, sums) in sums.iter().enumerate() {
                            sums.store(lines.get_unchecked_mut(at.result / BLOCK + pixel));
                        }
                    }
                }
            }
        }
        at.moved(N * self.form.stride * self.form.depth, N * BLOCK, N * BLOCK)
    }

    /// In each source plane, a row of a dense window is one run of words, which is taken in pairs.
    #[inline(always)]
    unsafe fn dense<S: Sums, const P: usize, const N: usize>(&self, window: *const i16) -> [[S; N]; P] {
        let Form { kernel, stride, depth, .. } = self.form;
        // SAFETY: see `compute`. An odd run reads one word further, into the buffer's slack at worst.
        unsafe {
            let mut sums = [[S::load(&*self.parameters); N]; P];
            for (plane, sums) in sums.iter_mut().enumerate() {
                *sums = [S::load(&*self.parameters.add(plane * self.lines)); N];
            }
            let mut line = self.parameters.add(2);
            for source in 0..if depth == BLOCK { self.planes } else { 1 } {
                for row in 0..kernel {
                    let run = window.add(source * self.plane + row * self.row);
                    for pair in 0..(kernel * depth).div_ceil(2) {
                        for (plane, sums) in sums.iter_mut().enumerate() {
                            let weights = S::load_weights(&*line.add(plane * self.lines));
                            for (pixel, sums) in sums.iter_mut().enumerate() {
                                *sums = sums.add_dense(weights, run.add(pixel * stride * depth + 2 * pair));
                            }
                        }
                        line = line.add(1);
                    }
                }
            }
            sums
        }
    }

    #[inline(always)]
    unsafe fn depthwise<S: Sums, const N: usize>(&self, window: *const i16) -> [S; N] {
        let kernel = self.form.kernel;
        // SAFETY: see `compute`. An odd kernel reads one pixel further, into the buffer's slack at worst.
        unsafe {
            let mut sums = [S::load(&*self.parameters); N];
            // Short nested loops are unrolled, which lets neighbouring pixels share their pairs of words.
            for rows in 0..kernel / 2 {
                for column in 0..kernel {
                    self.add_taps(&mut sums, window.add(2 * rows * self.row), rows * kernel + column, column);
                }
            }
            for pair in kernel / 2 * kernel..(kernel * kernel).div_ceil(2) {
                self.add_taps(&mut sums, window, pair, pair);
            }
            sums
        }
    }

    /// Adds the products of one pair of depthwise weights, with the taps of pair `taps` in `window`.
    #[inline(always)]
    unsafe fn add_taps<S: Sums>(&self, sums: &mut [S], window: *const i16, pair: usize, taps: usize) {
        let [first, second] = depthwise_taps(self.form.kernel, taps);
        // SAFETY: see `depthwise`.
        unsafe {
            let weights = S::load_weights(&*self.parameters.add(2 + pair));
            for (pixel, sums) in sums.iter_mut().enumerate() {
                let tap =
                    |(row, column)| window.add(row * self.row + (pixel * self.form.stride + column) * BLOCK);
                *sums = sums.add_depthwise(weights, tap(first), tap(second));
            }
        }
    }
}
