//! What a picture shows, with no game around it.

use std::fmt;
use std::path::Path;

use crate::error::Error;
use roshambot_core::colour::ColourView;
use roshambot_core::detector::Classifier;
use roshambot_core::geometry::Rect;
use roshambot_core::rules::Seen;

/// Finds the hand in a picture and reads its shape, as `roshambot classify` does. It keeps nothing between
/// pictures, and studies each for far longer than a [`Robot`](crate::Robot) does a frame.
pub struct Vision(Classifier);

/// What a picture shows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sighting {
    /// The hand's shape, or that there is no hand.
    pub seen: Seen,
    /// From 0 to 1.
    pub confidence: f32,
    /// The hand's box: left, top, right and bottom, in pixels.
    pub hand: Option<[f32; 4]>,
}

impl Vision {
    /// Loads the built-in networks, or those in a folder like [`Options::models`](crate::Options::models).
    ///
    /// # Errors
    ///
    /// If the networks in `models` cannot be used.
    pub fn new(models: Option<&Path>) -> Result<Self, Error> {
        Ok(Self(Classifier::new(&crate::models::load(models).map_err(Error)?)))
    }

    /// Studies a [`ColourView`] or a [`GreyView`](crate::GreyView). Of several hands, it takes the large one
    /// in a game shape.
    pub fn look<'a>(&mut self, picture: impl Into<ColourView<'a>>) -> Sighting {
        let found = self.0.classify(picture.into());
        let hand = found.hand.map(|Rect { x0, y0, x1, y1 }| [x0, y0, x1, y1]);
        Sighting { seen: found.seen, confidence: found.confidence, hand }
    }
}

impl fmt::Debug for Vision {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Vision").finish_non_exhaustive()
    }
}
