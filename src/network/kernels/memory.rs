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

/// A tensor's layout: by row, column and channel, inside a border of zero pixels, so that padding
/// needs no special case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub height: usize,
    pub width: usize,
    pub channels: usize,
    pub border: usize,
}

impl Grid {
    /// Words from one row to the next.
    #[inline(always)]
    pub fn row(&self) -> usize {
        (self.width + 2 * self.border) * self.channels
    }

    pub fn len(&self) -> usize {
        (self.height + 2 * self.border).saturating_mul(self.row())
    }

    /// The first word of a pixel.
    #[inline(always)]
    pub fn at(&self, y: usize, x: usize) -> usize {
        (y + self.border) * self.row() + (x + self.border) * self.channels
    }

    pub fn clear_border(&self, words: &mut [i16]) {
        if self.border == 0 {
            return;
        }
        let mut start = 0;
        for y in 0..self.height {
            words[start..self.at(y, 0)].fill(0);
            start = self.at(y, self.width);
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
