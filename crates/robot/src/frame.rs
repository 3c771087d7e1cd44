//! Frames from a monochrome source of the caller's own.

use roshambot_core::frame::Frame as ColourFrame;
use roshambot_core::picture::GreyView;
use roshambot_core::time::Timestamp;

/// A grey picture with its place in a stream. If the source has colour, use a [`ColourFrame`].
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// The pixels.
    pub picture: GreyView<'a>,
    /// Counts from 0, dropped frames included.
    pub index: u64,
    /// When it was captured.
    pub time: Timestamp,
}

impl<'a> From<Frame<'a>> for ColourFrame<'a> {
    fn from(Frame { picture, index, time }: Frame<'a>) -> Self {
        Self { picture: picture.into(), index, time }
    }
}
