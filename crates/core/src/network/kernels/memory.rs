//! How tensors and parameters lie in memory.

use std::ops::{Deref, DerefMut};

/// Output channels are computed this many at a time.
pub const BLOCK: usize = 16;

/// A cache line with a 32-bit value, or a pair of weights, for each channel of a block.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Line(pub [i32; BLOCK]);

/// Where in a [`Line`] a channel is; also the inverse. The middle quarters are swapped, because AVX2
/// packs and unpacks within each half of a register.
pub const fn lane(channel: usize) -> usize {
    (channel & 3) | (channel & 4) << 1 | (channel & 8) >> 1
}

/// Words that the kernels may read beyond a tensor, always with a weight of zero.
pub const SLACK: usize = BLOCK;

/// The row and column of the two taps in a pair of depthwise weights. Rows are paired where they can
/// be, so that neighbouring pixels need the same pairs of words. An odd kernel's last tap is paired
/// with one outside the kernel.
#[inline(always)]
pub const fn depthwise_taps(kernel: usize, pair: usize) -> [(usize, usize); 2] {
    let row = pair / kernel * 2;
    let column = pair % kernel;
    if row + 1 < kernel {
        [(row, column), (row + 1, column)]
    } else {
        [(row, 2 * column), (row, 2 * column + 1)]
    }
}

/// A tensor's layout: a plane for each block of channels, and in it rows of pixels inside a border of
/// zeros, so that padding needs no special case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub planes: usize,
    pub height: usize,
    pub width: usize,
    /// Channels in a plane: a block, except in the input, which is a single plane.
    pub depth: usize,
    pub border: usize,
}

impl Grid {
    /// Words from one row to the next.
    #[inline(always)]
    pub fn row(&self) -> usize {
        (self.width + 2 * self.border) * self.depth
    }

    /// Words from one plane to the next.
    #[inline(always)]
    pub fn plane(&self) -> usize {
        (self.height + 2 * self.border).saturating_mul(self.row())
    }

    pub fn len(&self) -> usize {
        self.planes.saturating_mul(self.plane())
    }

    /// The first word of a pixel within a plane.
    #[inline(always)]
    pub fn at(&self, y: usize, x: usize) -> usize {
        (y + self.border) * self.row() + (x + self.border) * self.depth
    }

    pub fn clear_border(&self, words: &mut [i16]) {
        if self.border == 0 {
            return;
        }
        let mut start = 0;
        for plane in 0..self.planes {
            for y in 0..self.height {
                let row = plane * self.plane() + self.at(y, 0);
                words[start..row].fill(0);
                start = row + self.width * self.depth;
            }
        }
        words[start..self.len()].fill(0);
    }
}

/// Words that start on a cache line, so that no vector straddles two.
#[derive(Default)]
pub struct Words {
    storage: Vec<i16>,
    start: usize,
}

impl Words {
    pub fn zeroed(length: usize) -> Self {
        let storage = vec![0; length + size_of::<Line>() / size_of::<i16>()];
        let start = storage.as_ptr().addr().wrapping_neg() % size_of::<Line>() / size_of::<i16>();
        Self { storage, start }
    }
}

impl Deref for Words {
    type Target = [i16];

    fn deref(&self) -> &[i16] {
        &self.storage[self.start..]
    }
}

impl DerefMut for Words {
    fn deref_mut(&mut self) -> &mut [i16] {
        &mut self.storage[self.start..]
    }
}
