//! Runs the robot on one labelled clip or photo.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::games::{Game, judge_games};
use super::judge::{LATEST_MS, Truth, Verdict, judge_clip, moves};
use super::labels::{Content, Label};
use super::strip::{Still, Strip};
use crate::console::say;
use crate::footage::{Clip, StoredFrame, load_photo};
use crate::text;
use roshambot_core::detector::Classifier;
use roshambot_core::event::Event;
use roshambot_core::frame::Frame;
use roshambot_core::models::Models;
use roshambot_core::pipeline::{Pipeline, Step};
use roshambot_core::rules::{Mode, Seen, Shape};
use roshambot_core::tuning::Tuning;

/// A clip with no wind-up starts just as the hand enters, whereas a live robot has been watching the scene. For its
/// game, the first frame is held this long.
const HOLD_MS: f64 = 600.0;

/// One throw, opening, idle clip or photo, and how it went. It serialises to a line of `--json`.
#[derive(Serialize)]
pub(crate) struct Scored {
    #[serde(flatten)]
    pub finding: Finding,
    pub file: String,
    /// What went wrong, if anything did.
    pub miss: Option<&'static str>,
    /// The time and shape of each move sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moves: Option<Vec<(f64, Shape)>>,
    /// Only a throw has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game: Option<Game>,
    /// Empty unless it is a miss.
    #[serde(skip)]
    pub stills: Vec<Still>,
}

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub(crate) enum Finding {
    Throw(Attempt),
    Opening(Attempt),
    Idle,
    Photo {
        shape: Seen,
        seen: Seen,
        #[serde(skip)]
        set: Option<String>,
    },
}

#[derive(Clone, Copy, Serialize)]
pub(crate) struct Attempt {
    #[serde(flatten)]
    pub truth: Truth,
    #[serde(flatten)]
    pub verdict: Verdict,
}

impl Scored {
    pub fn attempt(&self) -> Option<Attempt> {
        match self.finding {
            Finding::Throw(attempt) | Finding::Opening(attempt) => Some(attempt),
            _ => None,
        }
    }

    pub fn moves(&self) -> &[(f64, Shape)] {
        self.moves.as_deref().unwrap_or_default()
    }

    /// What was shown and what the robot did, in words.
    pub fn story(&self) -> String {
        const MAX_LISTED: usize = 12;
        let shown = match &self.finding {
            Finding::Photo { shape, seen, .. } => return format!("{shape}, read as {seen}"),
            Finding::Idle => "no throw".into(),
            Finding::Throw(Attempt { truth, .. }) | Finding::Opening(Attempt { truth, .. }) => {
                format!("{} at {:.0} ms", truth.shape, truth.landed_ms)
            }
        };
        let listed =
            self.moves().iter().take(MAX_LISTED).map(|(time, shape)| format!("{shape} at {time:.0} ms"));
        let listed = listed.collect::<Vec<_>>().join(", ");
        match self.moves().len() {
            0 => format!("{shown}; sent nothing"),
            1..=MAX_LISTED => format!("{shown}; sent {listed}"),
            count => format!("{shown}; sent {listed} and {} more", count - MAX_LISTED),
        }
    }
}

/// Scores a photo, or each throw in a clip. The mode follows from the label; the rest of `tuning` is used.
/// `usual_fps` is for a clip whose label gives no rate.
pub(crate) fn score(
    label: &Label,
    models: &Models,
    tuning: Tuning,
    usual_fps: Option<f64>,
) -> Result<Vec<Scored>> {
    ensure!(
        !label.name.contains(text::UNREAD) || label.path.exists(),
        "cannot find {}: save {} as UTF-8, so that the name can be read",
        label.name,
        label.listed_in.display()
    );
    match &label.content {
        Content::Photo { shape, set } => Ok(vec![score_photo(label, *shape, set.clone(), models)?]),
        Content::Clip { truths, fps, manner } => {
            let has_throws = truths.iter().all(|truth| truth.is_throw);
            let tuning = Tuning { mode: if has_throws { Mode::Throw } else { Mode::React }, ..tuning };
            let fps = fps.or(usual_fps);
            let played = play(label, truths, fps, Pipeline::new(models, tuning))?;
            let mut scored = score_events(&label.name, truths, &played.events, played.stills);
            if has_throws && !truths.is_empty() {
                let rate = fps.unwrap_or(played.fps);
                let games = if manner.lacks_wind_up {
                    let events =
                        play_held(Clip::open(&label.path, fps)?, rate, Pipeline::new(models, tuning))?;
                    let delayed = |&truth: &Truth| Truth { landed_ms: truth.landed_ms + HOLD_MS, ..truth };
                    judge_games(&truths.iter().map(delayed).collect::<Vec<_>>(), &events, manner, rate)
                } else {
                    judge_games(truths, &played.events, manner, rate)
                };
                scored.iter_mut().zip(games).for_each(|(scored, game)| scored.game = Some(game));
            }
            Ok(scored)
        }
        Content::Unknown => Ok(Vec::new()),
    }
}

fn score_photo(label: &Label, shape: Seen, set: Option<String>, models: &Models) -> Result<Scored> {
    let photo = load_photo(&label.path)?;
    let classification = Classifier::new(models).classify(photo.view());
    let miss = match shape {
        Seen::None => classification.seen.shape().map(|_| "false hand"),
        _ => (classification.seen != shape).then_some("misread"),
    };
    let stills = miss.map(|_| Still::of(photo.view().luma(), classification)).into_iter().collect();
    let finding = Finding::Photo { shape, seen: classification.seen, set };
    Ok(Scored { finding, file: label.name.clone(), miss, moves: None, game: None, stills })
}

struct Played {
    events: Vec<Event>,
    stills: Vec<Still>,
    /// The clip's mean rate.
    fps: f64,
}

fn play(label: &Label, truths: &[Truth], fps: Option<f64>, mut pipeline: Pipeline) -> Result<Played> {
    let mut clip = Clip::open(&label.path, fps)?;
    let mut events = Vec::new();
    let mut strip = Strip::new(truths);
    let mut end_ms = 0.0;
    let mut start = None;
    let mut fps_so_far = 0.0;
    while let Some(StoredFrame { frame, after_cut, .. }) = clip.next_stored()? {
        strip.offer(frame, &step(&mut pipeline, frame, after_cut, &mut events));
        end_ms = frame.time.as_millis();
        let (first_index, first_ms) = *start.get_or_insert((frame.index, end_ms));
        fps_so_far = 1000.0 * frame.index.saturating_sub(first_index) as f64 / (end_ms - first_ms).max(1.0);
    }
    clip.warnings().iter().for_each(say);
    events.extend(pipeline.finish().events());
    let last_ms = truths.last().map_or(0.0, |truth| truth.landed_ms);
    ensure!(
        last_ms <= end_ms + LATEST_MS,
        "{} ends at {end_ms:.0} ms, before its \"formed_ms\" of {last_ms}; correct the label",
        label.path.display()
    );
    // Stored times are rounded, which must not make 24 fps less than 24.
    Ok(Played { events, stills: strip.stills, fps: (10.0 * fps_so_far).round() / 10.0 })
}

/// The events of a clip at `fps` whose first frame is held for `HOLD_MS`.
fn play_held(mut clip: Clip, fps: f64, mut pipeline: Pipeline) -> Result<Vec<Event>> {
    let fps = fps.clamp(1.0, 10_000.0);
    let held = (HOLD_MS * fps / 1000.0).round() as u64;
    let length_of = |frames: u64| Duration::from_secs_f64(frames as f64 / fps);
    let mut events = Vec::new();
    let mut repeats = 0..held;
    while let Some(StoredFrame { frame, after_cut, .. }) = clip.next_stored()? {
        let delayed = |frames: u64| Frame {
            index: frame.index.saturating_add(frames),
            time: frame.time + length_of(frames),
            ..frame
        };
        for repeat in repeats.by_ref() {
            step(&mut pipeline, delayed(repeat), false, &mut events);
        }
        step(&mut pipeline, delayed(held), after_cut, &mut events);
    }
    events.extend(pipeline.finish().events());
    Ok(events)
}

/// Shows the pipeline a frame, and adds what comes of it to `events`.
fn step(pipeline: &mut Pipeline, frame: Frame<'_>, after_cut: bool, events: &mut Vec<Event>) -> Step {
    if after_cut {
        pipeline.reset();
    }
    let step = pipeline.step(frame, |_| {});
    events.extend(step.events());
    step
}

fn score_events(file: &str, truths: &[Truth], events: &[Event], mut stills: Vec<Still>) -> Vec<Scored> {
    if truths.is_empty() {
        let moves = moves(events);
        let miss = (!moves.is_empty()).then_some("moved with no throw");
        return vec![Scored {
            finding: Finding::Idle,
            file: file.into(),
            miss,
            moves: Some(moves),
            game: None,
            stills,
        }];
    }
    let scored = judge_clip(truths, events).into_iter().map(|(truth, verdict, events)| {
        let miss = verdict.miss(&events);
        let moves = moves(&events);
        // The last still is the first frame at or after the deadline, which may be some way after it.
        let end_ms = moves.last().map_or(0.0, |&(time, _)| time).max(truth.landed_ms + 1.25 * LATEST_MS);
        let count = stills.partition_point(|still| still.t_ms <= Some(end_ms));
        let stills = stills.drain(..count).filter(|_| miss.is_some()).collect();
        let finding =
            if truth.is_throw { Finding::Throw } else { Finding::Opening }(Attempt { truth, verdict });
        Scored { finding, file: file.into(), miss, moves: Some(moves), game: None, stills }
    });
    scored.collect()
}
