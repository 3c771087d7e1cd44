//! Frames: pictures with a number and a capture time.

use crate::colour::ColourView;
use crate::time::Timestamp;

/// A colour picture with its place in a stream.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// The pixels. Those of a monochrome source have no chroma.
    pub picture: ColourView<'a>,
    /// Counts from 0, dropped frames included.
    pub index: u64,
    /// When it was captured.
    pub time: Timestamp,
}
