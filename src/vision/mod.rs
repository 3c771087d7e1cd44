//! Finds a hand and reads its shape.

use std::path::Path;

use crate::game::rules::Seen;
use crate::picture::{GreyView, Rect};

/// The finder and the reader. Cheap to clone.
#[derive(Clone)]
pub(crate) struct Models;

impl Models {
    /// The networks in `folder` (`finder.onnx`, `reader.onnx`), or those built into the binary.
    pub fn load(_folder: Option<&Path>) -> anyhow::Result<Self> {
        Ok(Self)
    }
}

/// What one picture shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sighting {
    pub seen: Seen,
    pub confidence: f32,
    /// The hand, in pixels.
    pub hand: Option<Rect>,
}

/// Reads single photos.
pub(crate) struct Classifier;

impl Classifier {
    pub fn new(_models: &Models) -> Self {
        Self
    }

    pub fn classify(&mut self, _picture: GreyView<'_>) -> Sighting {
        Sighting { seen: Seen::None, confidence: 0.0, hand: None }
    }
}
