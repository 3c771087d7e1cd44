//! How well a hand could be seen in one try at a throw, and what most stood in the way.

use serde::Serialize;

/// The mean luma below which a hand, or a room, is dark.
pub(crate) const DARK: f32 = 40.0;

/// Of one try, from its wind-up until it was judged or missed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Sight {
    /// The side of the hand's box, as a fraction of the side of a square as large as the play area.
    pub size: f32,
    /// The same, in pixels.
    pub size_px: f32,
    /// The fraction of the try's frames in which the whole hand was in the play area.
    pub inside: f32,
    /// Roughly how much of its contrast along its path a fist lost in its strokes, from 0 to 1. `None` if none was seen.
    pub blur: Option<f32>,
    /// The mean luma of its box, from 0 to 255.
    pub brightness: f32,
}

/// What an operator can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Flaw {
    Small,
    Outside,
    Blurred,
    Dark,
}

impl Flaw {
    pub const ALL: [Self; 4] = [Self::Small, Self::Outside, Self::Blurred, Self::Dark];
}

impl Sight {
    /// How bad a flaw is: it starts to cost throws at about 1.
    pub fn severity(&self, flaw: Flaw) -> f32 {
        match flaw {
            Flaw::Small => (0.11 / self.size).max(28.0 / self.size_px),
            Flaw::Outside => (1.0 - self.inside) / 0.45,
            Flaw::Blurred => self.blur.unwrap_or(0.0) / 0.5,
            Flaw::Dark => DARK / self.brightness.max(1.0),
        }
    }

    /// What to change first, if anything.
    pub fn worst_flaw(&self) -> Option<Flaw> {
        let flaws = Flaw::ALL.into_iter().filter(|&flaw| self.severity(flaw) > 1.0);
        flaws.max_by(|&a, &b| self.severity(a).total_cmp(&self.severity(b)))
    }
}
