//! Scores the robot on labelled clips and photos, and shows what it saw.

mod annotate;
mod judge;
mod parallel;

pub(crate) use annotate::Annotator;
pub(crate) use judge::{EARLIEST_MS, Figures, LATEST_MS, Truth, Verdict, judge};
pub(crate) use parallel::map_on_all_cores;
