//! A plane in which every sample has neighbours, and every row whole blocks.

use roshambot_core::picture::GreyView;

pub(crate) const BLOCK_WIDTH: usize = 16;
const BLOCK_HEIGHT: usize = 8;
pub(crate) const BLOCK_SAMPLES: usize = BLOCK_WIDTH * BLOCK_HEIGHT;

/// It has zeros above, to the left, and to the right up to the end of the last block.
pub(crate) struct Padded {
    pub samples: Vec<u8>,
    pub stride: usize,
    width: usize,
    height: usize,
}

impl Padded {
    /// A copy of `plane` if that has this size, and otherwise zeros.
    pub fn of(plane: GreyView<'_>, width: usize, height: usize) -> Self {
        let stride = 1 + width.next_multiple_of(BLOCK_WIDTH);
        let mut samples = vec![0; stride * (1 + height)];
        if (plane.width(), plane.height()) == (width, height) {
            for (y, row) in samples.chunks_mut(stride).skip(1).enumerate() {
                row[1..=width].copy_from_slice(plane.row(y));
            }
        }
        Self { samples, stride, width, height }
    }

    pub fn rows(&self) -> impl Iterator<Item = &[u8]> {
        self.samples.chunks(self.stride).skip(1).map(|row| &row[1..=self.width])
    }

    /// For each block in reading order, where its rows start. Those at the bottom may have fewer.
    pub fn blocks(
        &self,
    ) -> impl Iterator<Item = impl ExactSizeIterator<Item = usize> + Clone + use<>> + use<> {
        let Self { stride, height, .. } = *self;
        (1..=height).step_by(BLOCK_HEIGHT).flat_map(move |top| {
            let rows = top..(top + BLOCK_HEIGHT).min(height + 1);
            (1..stride).step_by(BLOCK_WIDTH).map(move |left| rows.clone().map(move |y| y * stride + left))
        })
    }

    /// The row of a block that starts at `start`, and the row above it.
    #[inline(always)]
    pub fn window(&self, start: usize) -> Window {
        let row = |start: usize| *self.samples[start - 1..].first_chunk().expect("blocks are whole");
        Window { above: row(start - self.stride), row: row(start) }
    }
}

/// Each row begins with the sample to the left of the block.
pub(crate) struct Window {
    pub above: [u8; 1 + BLOCK_WIDTH],
    pub row: [u8; 1 + BLOCK_WIDTH],
}

pub(crate) fn block_count(width: usize, height: usize) -> usize {
    width.div_ceil(BLOCK_WIDTH) * height.div_ceil(BLOCK_HEIGHT)
}
