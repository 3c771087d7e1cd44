//! Scores the robot on labelled clips and photos, and shows what it saw.

mod annotate;
mod games;
mod judge;
mod junit;
pub(crate) mod labels;
mod need;
mod parallel;
mod report;
mod score;
mod strip;
mod summary;

pub(crate) use annotate::{Annotator, GameNotes, Notes};
pub(crate) use games::{Game, Games, Manner, judge_games};
pub(crate) use judge::{Figures, Truth, Verdict, judge_clip, moves};
pub(crate) use junit::{Case, JUNIT, write_junit};
pub(crate) use need::Need;
#[cfg(fuzzing)]
pub(crate) use need::fuzz as fuzz_need;
pub(crate) use parallel::{map_on_all_cores, progress_bar};
pub(crate) use report::{REPORT, Report, escape, figure, head};
pub(crate) use score::{Scored, score};
pub(crate) use strip::Still;
pub(crate) use summary::Summary;
