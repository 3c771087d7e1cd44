//! Scores the robot on labelled clips and photos, and shows what it saw.

mod annotate;
mod judge;
pub(crate) mod labels;
mod parallel;
mod report;
mod score;
mod strip;
mod summary;

pub(crate) use annotate::Annotator;
pub(crate) use judge::{EARLIEST_MS, Figures, LATEST_MS, Truth, Verdict, judge, split_by_throw};
pub(crate) use parallel::map_on_all_cores;
pub(crate) use report::Report;
pub(crate) use score::{Scored, score};
pub(crate) use summary::Summary;
