//! The referee as a program: its sources, what it says and shows, and its trial on rendered rounds.

mod announcement;
mod board;
mod page;
mod score;
mod source;
mod trial;
mod video;

pub(crate) use announcement::{Announcement, LATE_MS, miscount};
pub(crate) use page::Page;
pub(crate) use source::Source;
pub(crate) use trial::{Figures, Trial};
pub(crate) use video::Video;
