//! What one picture shows, for people and reports.

use crate::colour::ColourView;
use crate::detection::Reading;
use crate::geometry::Rect;
use crate::rules::Seen;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Classification {
    pub seen: Seen,
    pub confidence: f32,
    pub hand: Option<Rect>,
}

impl Default for Classification {
    /// No hand.
    fn default() -> Self {
        Self { seen: Seen::None, confidence: 1.0, hand: None }
    }
}

impl Classification {
    pub(crate) fn of(reading: &Reading, picture: ColourView<'_>) -> Self {
        let seen = reading.likeliest();
        let hand = reading.square.rect().within(Rect::of_size(picture.width(), picture.height()));
        Self { seen, confidence: reading.probabilities[seen as usize], hand: Some(hand) }
    }
}
