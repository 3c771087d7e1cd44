//! What a kernel is given, and what an instruction set has to provide.

use super::memory::{BLOCK, Grid, Line, SLACK};
use crate::network::graph::Shape;

/// One layer's inputs.
pub struct Job<'a> {
    pub shape: Shape,
    /// Starts with this layer's parameters.
    pub parameters: &'a [Line],
    pub source: (&'a [i16], Grid),
    pub residual: Option<(&'a [i16], Grid)>,
    pub clip: (i16, i16),
    /// The layout of the result.
    pub grid: Grid,
}

/// Where a layer's result goes.
pub enum Target<'a> {
    /// Shifted, added to the residual and clipped.
    Words(&'a mut [i16]),
    /// The 32-bit sums as they are.
    Sums(&'a mut [Line]),
}

impl Job<'_> {
    /// Asserts everything that the loops rely on to stay in bounds.
    pub(super) fn check(&self, target: &Target<'_>) {
        let Self { shape, grid, source: (words, source), .. } = self;
        let reach = |side: usize| (side - 1) * shape.stride + shape.kernel;
        assert!(grid.height > 0 && grid.width > 0 && grid.depth == BLOCK && source.border >= shape.pad);
        assert!(words.len() >= source.len() + SLACK && source.planes * source.depth == shape.inputs);
        assert!(reach(grid.height) <= source.height + 2 * shape.pad);
        assert!(reach(grid.width) <= source.width + 2 * shape.pad);
        assert!(!shape.depthwise || (source.planes, source.depth) == (grid.planes, BLOCK));
        assert!(self.parameters.len() >= grid.planes * (2 + shape.pairs(source.depth)));
        assert!(self.residual.is_none_or(|(words, added)| {
            words.len() >= added.len() && Grid { border: grid.border, ..added } == *grid
        }));
        assert!(match target {
            Target::Words(words) => words.len() >= grid.len(),
            Target::Sums(lines) => lines.len() * BLOCK >= grid.len(),
        });
    }
}

/// The 32-bit sums of one pixel's block of channels, in registers.
///
/// # Safety
/// Every method needs the instruction set of its implementation. Pointers need no alignment beyond a
/// word's, and must be valid for `BLOCK` words, except where a method says otherwise.
pub(super) trait Sums: Copy {
    /// A line of weight pairs, in registers.
    type Weights: Copy;
    /// A line of shifts, made ready once for a whole plane.
    type Shifts: Copy;

    /// Whether the sums of three planes fit in registers. They then share each load of a dense window, and
    /// no multiplication waits for the one before.
    const HAS_SPARE_REGISTERS: bool = false;
    /// Whether the sums of only two pixels fit.
    const HAS_FEW_REGISTERS: bool = false;

    unsafe fn load(line: &Line) -> Self;

    unsafe fn load_weights(line: &Line) -> Self::Weights;

    unsafe fn load_shifts(line: &Line) -> Self::Shifts;

    /// Adds each channel's two weights times the same two words at `pair`.
    unsafe fn add_dense(self, weights: Self::Weights, pair: *const i16) -> Self;

    /// Adds each channel's two weights times its own words at `first` and `second`.
    unsafe fn add_depthwise(self, weights: Self::Weights, first: *const i16, second: *const i16) -> Self;

    /// Shifts, saturates to words, adds the residual with saturation, clips and stores.
    unsafe fn store_words(
        self,
        shifts: Self::Shifts,
        residual: Option<*const i16>,
        clip: (i16, i16),
        to: *mut i16,
    );

    unsafe fn store(self, to: &mut Line);
}
