//! Labels one clip, a reel at a time.

use std::path::Path;

use anyhow::Result;
use roshambot_core::forecaster::Hints;
use roshambot_core::models::Models;
use roshambot_core::tuning::Tuning;

use super::follow::follow;
use super::frames::PerFrame;
use super::reel::Reel;
use super::strips::{self, Strip};
use super::throw::{Doubt, Standing, Throw};
use super::verdict::throws;
use crate::footage::darkness::is_nearly_black;
use crate::footage::{Clip, StoredFrame};

/// A longer gap between two frames is a cut.
const LONGEST_GAP_MS: f64 = 1500.0;

pub(crate) struct Labeller<'a> {
    pub models: &'a Models,
    /// Gives the tuning for a clip, from that of its recording if it has one.
    pub tuning: &'a (dyn Fn(Option<Tuning>) -> Tuning + Sync),
    /// The true rate of clips that are no recordings.
    pub fps: Option<f64>,
    pub per_frame: bool,
}

/// The labels of one clip.
#[derive(Default)]
pub(crate) struct Draft {
    /// In order of time.
    pub(super) throws: Vec<(Throw, Strip)>,
    /// For a clip with no throw.
    pub(super) overview: Option<Strip>,
    pub(super) per_frame: Option<PerFrame>,
    pub(super) fps: Option<f64>,
    pub(super) lead_in: bool,
    pub warnings: Vec<String>,
    is_recorded: bool,
    is_dark: bool,
    /// All before this time is labelled.
    done_ms: f64,
    /// How many tracks earlier reels had.
    hands: usize,
}

impl Labeller<'_> {
    /// `progress` is told of each frame.
    pub fn label(&self, path: &Path, progress: impl Fn()) -> Result<Draft> {
        let mut clip = Clip::open(path, self.fps)?;
        let mut draft = Draft { fps: self.fps, is_dark: true, ..Draft::default() };
        let mut tuning = (self.tuning)(None);
        let mut reel = Reel::default();
        while let Some(StoredFrame { frame, cues, after_cut }) = clip.next_stored()? {
            let ms = frame.time.as_millis();
            let restart = cues.and_then(|cues| cues.restart);
            let follows_on =
                reel.times_ms.last().is_some_and(|last_ms| (0.0..LONGEST_GAP_MS).contains(&(ms - last_ms)));
            if after_cut || restart.is_some() || !follows_on {
                self.study(&mut std::mem::take(&mut reel), f64::MAX, tuning, &mut draft);
                draft.done_ms = f64::MIN;
            } else if let Some(settled_ms) = reel.settled_ms() {
                self.study(&mut reel, settled_ms, tuning, &mut draft);
                reel.advance();
            }
            if restart.is_some() {
                tuning = (self.tuning)(restart);
                draft.is_recorded = true;
                draft.fps = None;
            }
            if self.per_frame {
                draft.per_frame.get_or_insert_with(|| PerFrame::new(frame)).times_ms.push(ms);
            }
            draft.is_dark = draft.is_dark && is_nearly_black(frame.picture.luma());
            reel.offer(frame);
            progress();
        }
        self.study(&mut reel, f64::MAX, tuning, &mut draft);
        draft.lead_in = tuning.lead_in;
        draft.warnings = clip.warnings();
        Ok(draft)
    }

    /// Adds the throws whose wind-ups start before `settled_ms`, and the frames until they end.
    fn study(&self, reel: &mut Reel, settled_ms: f64, tuning: Tuning, draft: &mut Draft) {
        let Some(first) = reel.pictures.first().map(|picture| picture.view()) else { return };
        let size = (first.width(), first.height());
        let area = tuning.play_area.in_pixels(size.0, size.1);
        reel.search(area, self.models);
        let scene = follow(reel, area, self.models);
        let mut throws =
            throws(&scene, self.models, Hints { strokes: tuning.strokes, lead_in: tuning.lead_in });
        throws.retain(|throw| throw.landed_ms >= draft.done_ms && throw.from_ms < settled_ms);
        draft.done_ms =
            throws.iter().map(|throw| throw.until_ms).fold(settled_ms.max(draft.done_ms), f64::max);
        if let Some(per_frame) = &mut draft.per_frame {
            per_frame.extend(&scene, size, &throws, draft.hands, draft.done_ms);
        }
        draft.overview.get_or_insert_with(|| strips::overview(&reel.pictures, &scene));
        for throw in throws {
            let strip = strips::of_throw(&reel.pictures, &scene, &throw);
            draft.throws.push((Throw { hand: draft.hands + throw.hand, ..throw }, strip));
        }
        draft.hands += scene.tracks.len();
    }
}

impl Draft {
    /// Those that are labelled as throws.
    pub(super) fn thrown(&self) -> impl Iterator<Item = &Throw> {
        self.throws.iter().map(|(throw, _)| throw).filter(|throw| throw.standing == Standing::Thrown)
    }

    /// Why its row needs checking.
    pub(super) fn doubt(&self) -> Option<Doubt> {
        let may_miss = self.throws.iter().any(|(throw, _)| throw.standing == Standing::Possible);
        if self.thrown().next().is_some() {
            return self.thrown().find_map(|throw| throw.doubt).or(may_miss.then_some(Doubt::MaybeMore));
        }
        let doubts =
            [(may_miss, Doubt::MaybeOne), (self.is_dark, Doubt::Dark), (self.is_recorded, Doubt::Tried)];
        doubts.into_iter().find_map(|(applies, doubt)| applies.then_some(doubt))
    }

    pub(super) fn kind(&self) -> &'static str {
        match self.thrown().count() {
            0 if self.doubt().is_some() => "unknown",
            0 => "idle",
            1 => "throw",
            _ => "series",
        }
    }

    pub fn is_doubtful(&self) -> bool {
        self.doubt().is_some()
    }

    /// The label in words.
    pub fn story(&self) -> String {
        let label = match self.thrown().collect::<Vec<_>>()[..] {
            [] => self.kind().to_owned(),
            [only] => format!("{} at {:.0} ms", only.shape, only.landed_ms),
            ref several => format!("{} throws", several.len()),
        };
        self.doubt().map_or(label.clone(), |doubt| format!("{label}; {}", doubt.reason()))
    }
}
