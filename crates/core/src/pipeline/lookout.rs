//! A second look for someone whom the stages cannot see: it runs stages of its own on a close-up of what moves, or on a
//! brightened copy of a dark room. What it reads there is too doubtful to play against, and only shows that they tried.

use super::stages::Stages;
use crate::detector::{Detector, Effort, Patch, VIDEO_PIXELS};
use crate::event::Cause;
use crate::frame::Frame;
use crate::geometry::{Point, Rect, Square};
use crate::models::Models;
use crate::resample::Resampler;
use crate::round::Phase;
use crate::sample::WHOLE_MARGIN;
use crate::sight::{DARK, Flaw, Sight};
use crate::time::Timestamp;
use crate::tuning::Tuning;
use crate::witness::{Hand, Testimony, Witness};

/// A close-up shows hands from about a hundredth of the play area's width, where the finder starts at a twentieth.
const ZOOM: f32 = 5.5;
/// Its picture has fewer pixels than the finder's. That is cheaper, and averages out more of a dark room's noise.
const DETAIL: f32 = 0.6;
const PIXELS: f32 = DETAIL * VIDEO_PIXELS;
/// It gives up on a view in which nothing has moved, and no hand has been, for this long;
const PATIENCE_MS: f32 = 1500.0;
/// or for this long, if there is something else to look at.
const LOYALTY_MS: f32 = 300.0;

/// A hand that only the lookout saw.
#[derive(Clone, Copy)]
pub(super) struct Glimpse {
    pub cause: Cause,
    pub sight: Sight,
}

/// What one look showed.
#[derive(Clone, Copy, Default)]
pub(super) struct Glimpses {
    /// Of a try that has ended.
    pub tried: Option<Glimpse>,
    pub offered: Option<Glimpse>,
}

/// What is being looked at.
#[derive(Clone, Copy)]
struct View {
    region: Rect,
    /// The whole play area, and its mean luma.
    area: Rect,
    brightness: f32,
    is_dark: bool,
    stirred: Timestamp,
}

pub(super) struct Lookout {
    stages: Stages,
    witness: Witness,
    tuning: Tuning,
    view: Option<View>,
    follows_search: bool,
    patch: Patch,
    resampler: Resampler,
}

impl Lookout {
    pub fn new(models: &Models, tuning: Tuning) -> Self {
        let tuning = own(tuning);
        Self {
            stages: Stages::new(models, tuning, DETAIL),
            witness: Witness::default(),
            tuning,
            view: None,
            follows_search: true,
            patch: Patch::new(1, 1),
            resampler: Resampler::default(),
        }
    }

    pub fn reset(&mut self, tuning: Tuning) {
        self.tuning = own(tuning);
        self.follows_search = true;
        self.rest();
    }

    /// Allocates for frames like this one, by taking a first look.
    pub fn prepare(&mut self, frame: Frame<'_>, area: Rect) {
        self.patch = Patch::of_proportions(area, PIXELS);
        self.patch.cut(frame.picture, area, &mut self.resampler);
        let first = Frame { picture: self.patch.view(), ..frame };
        self.stages.step(first, |_| {});
        self.stages.detector.read(
            first,
            Square { centre: Point::default(), side: PIXELS.sqrt() },
            Effort::Quick,
        );
        self.witness.prepare(first.picture.luma());
        self.rest();
    }

    /// Stops looking, and forgets what it saw.
    pub fn rest(&mut self) {
        self.view = None;
    }

    /// Whether it sees a hand, or is following a try.
    pub fn has_someone(&self) -> bool {
        let is_trying = matches!(self.stages.round.progress().phase, Phase::WindUp | Phase::Commit);
        self.view.is_some() && (is_trying || self.witness.hands().any(|hand| self.glimpse(hand).is_some()))
    }

    /// Call it once a frame. A look comes one frame after each search, since both at once would hold up a fast
    /// camera's next frame.
    pub fn is_due(&mut self, is_searched: bool) -> bool {
        std::mem::replace(&mut self.follows_search, is_searched)
    }

    /// Aims by the last search of `detector`.
    pub fn look(&mut self, frame: Frame<'_>, detector: &Detector) -> Glimpses {
        self.aim(detector, frame.time);
        let Some(view) = self.view else { return Glimpses::default() };
        self.patch.cut(frame.picture, view.region, &mut self.resampler);
        if view.is_dark {
            self.patch.brighten();
        }
        let close_up = Frame { picture: self.patch.view(), ..frame };
        let step = self.stages.step(close_up, |_| {});
        self.witness.follow(&self.stages.samples, &self.stages.round, Some(close_up.picture.luma()));
        let testimony = self.witness.testify(step.round, step.progress.phase);
        self.report(testimony)
    }

    /// Ends a try that is still open when the frames end.
    pub fn finish(&mut self) -> Glimpses {
        let round = self.stages.round.finish();
        let testimony = self.witness.finish(round);
        self.report(testimony)
    }

    fn report(&self, testimony: Testimony) -> Glimpses {
        let stopped = testimony.stopped.filter(Hand::is_in_shape);
        Glimpses {
            tried: testimony.played.or(stopped).and_then(|hand| self.glimpse(&hand)),
            offered: testimony.offered.filter(Hand::is_in_shape).and_then(|hand| self.glimpse(&hand)),
        }
    }

    /// Chooses the view. One with a hand in it is kept.
    fn aim(&mut self, detector: &Detector, now: Timestamp) {
        let area = detector.area();
        let brightness = detector.brightness();
        let is_dark = brightness < DARK;
        let busiest = detector.busiest_place().filter(|_| !is_dark);
        let is_held = self.has_someone();
        if let Some(view) = &mut self.view {
            let is_in_view = |place| view.region.nearest(place) == place;
            if is_held || view.is_dark && is_dark || !view.is_dark && busiest.is_some_and(is_in_view) {
                view.stirred = now;
            }
            let patience_ms = if busiest.is_some() || is_dark { LOYALTY_MS } else { PATIENCE_MS };
            if now.millis_since(view.stirred) < patience_ms {
                return;
            }
        }
        let region = if is_dark { Some(area) } else { busiest.map(|centre| close_up(area, centre)) };
        self.view = region.map(|region| View { region, area, brightness, is_dark, stirred: now });
        self.stages.reset(self.tuning);
        self.witness.reset();
    }

    /// A hand as it is in the frame. `None` if nothing would hide it from the stages, so that it must be a mistake.
    fn glimpse(&self, hand: &Hand) -> Option<Glimpse> {
        let View { region, area, brightness, is_dark, .. } = self.view?;
        let pixel = region.width() / self.patch.now.width() as f32;
        let corner = Point { x: region.x0, y: region.y0 };
        let square = Square { centre: corner + hand.square.centre * pixel, side: hand.square.side * pixel };
        let seen = hand.sight();
        let sight = Sight {
            size: seen.size * region.width() / area.width(),
            size_px: seen.size_px * pixel,
            // A stroke that leaves a close-up need not leave the picture.
            inside: if is_dark { seen.inside } else { f32::from(square.margin(area) > WHOLE_MARGIN) },
            blur: None,
            brightness: if is_dark { brightness } else { seen.brightness },
        };
        let cause = if is_dark {
            Cause::TooDark
        } else if square.margin(area) < WHOLE_MARGIN {
            Cause::CutOff
        } else if sight.severity(Flaw::Small) > 1.0 {
            Cause::TooSmall
        } else {
            return None;
        };
        Some(Glimpse { cause, sight })
    }
}

/// The lookout's stages watch for a throw in all of their picture, whatever the robot plays.
fn own(tuning: Tuning) -> Tuning {
    Tuning { strokes: tuning.strokes, lead_in: tuning.lead_in, ..Tuning::default() }
}

/// The part of `area` that is magnified, as near as may be around `centre`.
fn close_up(area: Rect, centre: Point) -> Rect {
    let half = Point { x: area.width(), y: area.height() } * (0.5 / ZOOM);
    let centres =
        Rect { x0: area.x0 + half.x, y0: area.y0 + half.y, x1: area.x1 - half.x, y1: area.y1 - half.y };
    let Point { x, y } = centres.nearest(centre);
    Rect { x0: x - half.x, y0: y - half.y, x1: x + half.x, y1: y + half.y }
}
