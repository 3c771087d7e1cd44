//! Drafts labels for clips, with hindsight: the shape that a hand settles in is easy to read, and says what its blur was.
//!
//! ```text
//! reel -> detect -> link -> follow -> tracks -> path, opinion -> holds -> strokes -> verdict -> row, page
//! ```

mod detect;
mod draft;
mod follow;
mod frames;
mod hand;
mod holds;
mod link;
mod opinion;
mod page;
mod path;
mod reel;
mod row;
mod sources;
mod strips;
mod strokes;
#[cfg(test)]
mod tests;
mod throw;
mod track;
mod verdict;
mod views;

pub(crate) use draft::{Draft, Labeller};
pub(crate) use page::{PAGE, Page};
pub(crate) use row::Row;
pub(crate) use sources::{clips, name_of};
