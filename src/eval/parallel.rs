//! Spreads independent jobs over all cores.

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

/// `work` on each item, in the items' order. A progress bar shows if standard error is a terminal.
pub(crate) fn map_on_all_cores<T: Sync, R: Send + Sync>(
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let bar = progress_bar(items.len());
    // Jobs differ widely in length, so each is handed out alone.
    let results = items.par_iter().with_max_len(1).map(&work).inspect(|_| bar.inc(1)).collect();
    bar.finish_and_clear();
    results
}

pub(crate) fn progress_bar(jobs: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}{msg}, {eta} left");
    ProgressBar::new(jobs as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
