//! Pictures in which nothing can be seen, as behind a lens cover.

use roshambot_core::picture::GreyView;

/// This many pixels are looked at each way, which puts several on a hand.
const GRID: usize = 32;
/// Video's black is 16, and a sensor's noise adds to that.
const DARKEST_SEEN: u8 = 32;
/// Hot pixels, and a stream's time stamp.
const SPECKS: usize = 3;

pub(crate) const NEARLY_BLACK: &str = "the picture is nearly black";

/// A lit hand before a black cloth is not.
pub(crate) fn is_nearly_black(picture: GreyView<'_>) -> bool {
    let rows = picture.array();
    let middle = |cell: usize, side: usize| (2 * cell + 1) * side / (2 * GRID);
    let grid = ndarray::indices((GRID, GRID)).into_iter();
    let greys = grid.map(|(y, x)| rows[[middle(y, rows.nrows()), middle(x, rows.ncols())]]);
    greys.filter(|&grey| grey >= DARKEST_SEEN).nth(SPECKS).is_none()
}
