//! Guesses at a sample, from those before it in space and in time.

use crate::padded::Window;

#[derive(Clone, Copy)]
pub(crate) enum Predictor {
    /// The sample of the frame before, for what has not changed at all.
    Previous,
    /// For what moves.
    Spatial,
    /// The spatial predictor of the frame difference, for what changes smoothly.
    Difference,
    /// A mean of neighbours in space and time, for sensor noise.
    Mean,
}

impl Predictor {
    /// They are stored as their place in this list.
    pub const ALL: [Self; 4] = [Self::Previous, Self::Spatial, Self::Difference, Self::Mean];

    /// The guess at `now.row[x + 1]`. It never reads that row, which a decoder is still filling.
    #[inline(always)]
    pub fn predict(self, now: &Window, before: &Window, x: usize, left: u8) -> u8 {
        let previous = before.row[x + 1];
        let above = now.above[x + 1];
        let corner = now.above[x];
        match self {
            Self::Previous => previous,
            Self::Spatial => median_edge(left, above, corner),
            Self::Difference => {
                // The offset puts small changes of either sign side by side.
                let change = |now: u8, before: u8| now.wrapping_sub(before) ^ 128;
                let left = change(left, before.row[x]);
                let above = change(above, before.above[x + 1]);
                let corner = change(corner, before.above[x]);
                previous.wrapping_add(median_edge(left, above, corner) ^ 128)
            }
            Self::Mean => ((u16::from(left) + u16::from(above) + 2 * u16::from(previous) + 2) / 4) as u8,
        }
    }
}

/// The median edge detector of JPEG-LS.
#[inline(always)]
fn median_edge(left: u8, above: u8, corner: u8) -> u8 {
    let low = left.min(above);
    let high = left.max(above);
    low + (high - corner.max(low).min(high))
}
