//! The loops of a convolution. They are inlined into each instruction set's entry point.

use super::{BLOCK, Job, Line, Sums, Target};

/// Pixels computed together, so that each line of weights is loaded once for all of them.
const TILE: usize = 4;

/// Parameters up to this size stay in the first-level cache while the picture streams past. Larger
/// ones stream past the picture instead.
const RESIDENT_LINES: usize = 200;

/// Runs one layer.
///
/// # Safety
/// The CPU must have the instructions of `S`, and `job.check` must have passed.
#[inline(always)]
pub unsafe fn convolve<S: Sums>(job: &Job<'_>, target: Target<'_>) {
    // Constant sizes let the compiler unroll the common kernels.
    // SAFETY: the caller's promises are passed on.
    unsafe {
        match (job.shape.depthwise, job.shape.kernel) {
            (false, 1) => sweep::<S>(job, target, false, 1),
            (true, 3) => sweep::<S>(job, target, true, 3),
            (true, 5) => sweep::<S>(job, target, true, 5),
            (true, kernel) => sweep::<S>(job, target, true, kernel),
            (false, kernel) => sweep::<S>(job, target, false, kernel),
        }
    }
}

/// A place in the sweep: a block of channels, in one row of the result.
struct Cursor {
    depthwise: bool,
    kernel: usize,
    /// Words from one source pixel to the next, from one row to the next, and from one window to the next.
    pixel: usize,
    row: usize,
    window: usize,
    /// The corner of the next window.
    source: *const i16,
    parameters: *const Line,
    residual: Option<*const i16>,
    /// The index of the next result, and the distance to the one after it.
    result: usize,
    channels: usize,
    clip: (i16, i16),
}

#[inline(always)]
unsafe fn sweep<S: Sums>(job: &Job<'_>, mut target: Target<'_>, depthwise: bool, kernel: usize) {
    let Job { shape, grid, source: (words, source), residual, clip, parameters } = *job;
    let (blocks, block_lines) = (grid.channels / BLOCK, 2 + shape.pairs());
    let band = if blocks * block_lines <= RESIDENT_LINES { 1 } else { grid.height };
    let corner = source.at(0, 0) - shape.pad * (source.row() + source.channels);

    for top in (0..grid.height).step_by(band) {
        for block in 0..blocks {
            for y in top..top + band {
                let channel = block * BLOCK;
                let window = corner + y * shape.stride * source.row() + if depthwise { channel } else { 0 };
                let mut cursor = Cursor {
                    depthwise,
                    kernel,
                    pixel: source.channels,
                    row: source.row(),
                    window: shape.stride * source.channels,
                    source: words.as_ptr().wrapping_add(window),
                    parameters: parameters.as_ptr().wrapping_add(block * block_lines),
                    residual: residual
                        .map(|(words, added)| words.as_ptr().wrapping_add(added.at(y, 0) + channel)),
                    result: grid.at(y, 0) + channel,
                    channels: grid.channels,
                    clip,
                };
                // SAFETY: the cursor moves over exactly one row of the grid.
                unsafe {
                    for _ in 0..grid.width / TILE {
                        cursor.advance::<S, TILE>(&mut target);
                    }
                    for _ in 0..grid.width % TILE {
                        cursor.advance::<S, 1>(&mut target);
                    }
                }
            }
        }
    }
}

impl Cursor {
    /// Computes the next `N` pixels, which must lie in the row.
    #[inline(always)]
    unsafe fn advance<S: Sums, const N: usize>(&mut self, target: &mut Target<'_>) {
        // SAFETY: `Job::check` covers the windows, parameters, residuals and results of the whole grid.
        unsafe {
            let sums = if self.depthwise { self.depthwise::<S, N>() } else { self.dense::<S, N>() };
            match target {
                Target::Words(words) => {
                    let shifts = &*self.parameters.add(1);
                    for (index, sums) in sums.into_iter().enumerate() {
                        let offset = index * self.channels;
                        let residual = self.residual.map(|residual| residual.add(offset));
                        sums.store_words(
                            shifts,
                            residual,
                            self.clip,
                            words.as_mut_ptr().add(self.result + offset),
                        );
                    }
                }
                Target::Sums(lines) => {
                    for (index, sums) in sums.into_iter().enumerate() {
                        sums.store(lines.get_unchecked_mut((self.result + index * self.channels) / BLOCK));
                    }
                }
            }
        }
        self.source = self.source.wrapping_add(N * self.window);
        self.residual = self.residual.map(|residual| residual.wrapping_add(N * self.channels));
        self.result += N * self.channels;
    }

    /// A row of a dense window is one run of words, which is taken in pairs.
    #[inline(always)]
    unsafe fn dense<S: Sums, const N: usize>(&self) -> [S; N] {
        // SAFETY: see `advance`. An odd run reads one word further, which `Job::check` allows for.
        unsafe {
            let mut sums = [S::load(&*self.parameters); N];
            let mut line = self.parameters.add(2);
            for row in 0..self.kernel {
                let run = self.source.add(row * self.row);
                for pair in 0..(self.kernel * self.pixel).div_ceil(2) {
                    let weights = S::load_weights(&*line);
                    line = line.add(1);
                    for (index, sums) in sums.iter_mut().enumerate() {
                        *sums = sums.add_dense(weights, run.add(index * self.window + 2 * pair));
                    }
                }
            }
            sums
        }
    }

    /// The taps of a depthwise window are taken in pairs; an odd one out is paired with itself.
    #[inline(always)]
    unsafe fn depthwise<S: Sums, const N: usize>(&self) -> [S; N] {
        let taps = self.kernel * self.kernel;
        let offset = |tap: usize| tap / self.kernel * self.row + tap % self.kernel * self.pixel;
        // SAFETY: see `advance`.
        unsafe {
            let mut sums = [S::load(&*self.parameters); N];
            for pair in 0..taps.div_ceil(2) {
                let weights = S::load_weights(&*self.parameters.add(2 + pair));
                let (first, second) = (offset(2 * pair), offset((2 * pair + 1).min(taps - 1)));
                for (index, sums) in sums.iter_mut().enumerate() {
                    let window = self.source.add(index * self.window);
                    *sums = sums.add_depthwise(weights, window.add(first), window.add(second));
                }
            }
            sums
        }
    }
}
