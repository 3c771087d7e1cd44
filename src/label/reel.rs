//! The frames of a clip that are in memory: a window which moves along it, so that a long clip needs no more.

use roshambot_core::colour::{ColourImage, ColourView};
use roshambot_core::frame::Frame;
use roshambot_core::geometry::Rect;
use roshambot_core::models::Models;
use roshambot_core::picture::{GreyImage, GreyView};
use roshambot_core::resample::Resampler;
use roshambot_core::sample::STEP_MS;

use super::detect::{Found, detect};

/// Twelve seconds at 30 fps, and 166 MB.
const MOST_FRAMES: usize = 360;
/// How far a full reel moves on.
const ADVANCE: usize = 180;
/// A wind-up that starts by this frame of a full reel also ends on it. The next reel has a second of what came before.
const SETTLED: usize = 210;
/// A larger frame is shrunk to as many.
const MOST_PIXELS: f32 = 640.0 * 480.0;

#[derive(Default)]
pub(super) struct Reel {
    pub pictures: Vec<ColourImage>,
    pub times_ms: Vec<f64>,
    /// Of the pictures that have been searched, which come first.
    pub found: Vec<Found>,
    resampler: Resampler,
}

impl Reel {
    /// Takes a frame, unless it follows the last more closely than the networks are used to.
    pub fn offer(&mut self, frame: Frame<'_>) {
        let ms = frame.time.as_millis();
        if self.times_ms.last().is_none_or(|last_ms| ms - last_ms >= f64::from(STEP_MS)) {
            self.pictures.push(shrunk(frame.picture, &mut self.resampler));
            self.times_ms.push(ms);
        }
    }

    /// If it is full, the time until which wind-ups start that it shows whole.
    pub fn settled_ms(&self) -> Option<f64> {
        (self.pictures.len() >= MOST_FRAMES).then(|| self.times_ms[SETTLED])
    }

    /// Searches the pictures that are new. There is at least one picture.
    pub fn search(&mut self, area: Rect, models: &Models) {
        // A frame is searched against the one before it.
        let known = self.found.len().min(1);
        let found = detect(&self.pictures[self.found.len() - known..], area, models);
        self.found.extend(found.into_iter().skip(known));
    }

    /// Makes room in a full reel.
    pub fn advance(&mut self) {
        self.pictures.drain(..ADVANCE);
        self.times_ms.drain(..ADVANCE);
        self.found.drain(..ADVANCE);
    }
}

/// A copy with chroma at no more than half the size each way.
fn shrunk(picture: ColourView<'_>, resampler: &mut Resampler) -> ColourImage {
    let scale = (MOST_PIXELS / (picture.width() * picture.height()) as f32).sqrt().min(1.0);
    let mut copy = |plane: GreyView<'_>, scale: f32| {
        let [width, height] =
            [picture.width(), picture.height()].map(|side| (side as f32 * scale).ceil() as usize);
        let mut copy = GreyImage::new(width, height);
        if (width, height) == (plane.width(), plane.height()) {
            copy.copy_from(plane);
        } else {
            resampler.resample(plane, Rect::of_size(plane.width(), plane.height()), &mut copy);
        }
        copy
    };
    let mut shrunk = ColourImage::from(copy(picture.luma(), scale));
    if let Some(chroma) = picture.chroma() {
        *shrunk.chroma_mut(1, 1) = chroma.map(|plane| copy(plane, scale / 2.0));
    }
    shrunk
}
