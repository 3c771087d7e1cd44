//! The finder and the reader for stored video, in which there is time to try several views, and frames may be read in
//! any order.

use super::finder::{Finder, Proposals, VIDEO_PIXELS};
use super::flip::Flip;
use super::reader::{Pictures, Reader};
use crate::colour::ColourView;
use crate::detection::Detection;
use crate::geometry::{Rect, Square};
use crate::models::Models;
use crate::picture::GreyView;
use crate::stopwatch::Stopwatch;

/// Searches consecutive frames of one size.
pub struct Search {
    finder: Finder,
    has_begun: bool,
}

impl Search {
    /// Searches `area` in `detail` times as many pixels as live play does.
    pub fn new(models: &Models, area: Rect, detail: f32) -> Self {
        let mut finder = Finder::new(models, VIDEO_PIXELS * detail);
        finder.set_area(area);
        Self { finder, has_begun: false }
    }

    pub fn propose(&mut self, picture: ColourView<'_>) -> Proposals {
        let follows_on = std::mem::replace(&mut self.has_begun, true);
        self.finder.find(picture, follows_on, &mut Stopwatch::default())
    }

    /// The fraction of `square` that changed just before the last frame.
    pub fn motion_in(&self, square: Square) -> f32 {
        self.finder.motion_in(square)
    }

    /// The same fraction, of the whole area.
    pub fn motion_energy(&self) -> f32 {
        self.finder.motion_energy()
    }
}

/// Reads crops as if the picture were mirrored or turned.
pub struct FlippedReader(Reader);

impl FlippedReader {
    pub fn new(models: &Models) -> Self {
        Self(Reader::new(models))
    }

    /// Each of eight values of `flip` is another way, and 0 is as filmed. `earlier` is the frame before.
    pub fn read(
        &mut self,
        now: ColourView<'_>,
        earlier: Option<GreyView<'_>>,
        crop: Square,
        flip: usize,
    ) -> Detection {
        self.0.read_flipped(Pictures { now, earlier }, crop, Flip::numbered(flip))
    }
}
