//! Runs the robot on one labelled clip or photo.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::judge::{LATEST_MS, Truth, Verdict, judge_clip, moves};
use super::labels::{Content, Label};
use super::strip::{Still, Strip};
use crate::console::say;
use crate::footage::{Clip, StoredFrame, load_photo};
use crate::text;
use roshambot_core::event::Event;
use roshambot_core::models::Models;
use roshambot_core::pipeline::Pipeline;
use roshambot_core::rules::{Mode, Seen, Shape};
use roshambot_core::tuning::Tuning;
use roshambot_core::vision::Classifier;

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
                format!("{} at {:.0} ms", truth.shape, truth.formed_ms)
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
        Content::Clip { truths, fps } => {
            let mode = if truths.iter().all(|truth| truth.is_throw) { Mode::Throw } else { Mode::React };
            let pipeline = Pipeline::new(models, Tuning { mode, ..tuning });
            let (events, stills) = play(label, truths, fps.or(usual_fps), pipeline)?;
            Ok(score_events(&label.name, truths, &events, stills))
        }
    }
}

fn score_photo(label: &Label, shape: Seen, set: Option<String>, models: &Models) -> Result<Scored> {
    let photo = load_photo(&label.path)?;
    let sighting = Classifier::new(models).classify(photo.view());
    let miss = match shape {
        Seen::None => sighting.seen.shape().map(|_| "false hand"),
        _ => (sighting.seen != shape).then_some("misread"),
    };
    let stills = miss.map(|_| Still::of(photo.view().luma(), sighting)).into_iter().collect();
    let finding = Finding::Photo { shape, seen: sighting.seen, set };
    Ok(Scored { finding, file: label.name.clone(), miss, moves: None, stills })
}

fn play(
    label: &Label,
    truths: &[Truth],
    fps: Option<f64>,
    mut pipeline: Pipeline,
) -> Result<(Vec<Event>, Vec<Still>)> {
    let mut clip = Clip::open(&label.path, fps)?;
    let (mut events, mut strip, mut end_ms) = (Vec::new(), Strip::new(truths), 0.0);
    while let Some(StoredFrame { frame, after_cut, .. }) = clip.next_stored()? {
        if after_cut {
            pipeline.reset();
        }
        let step = pipeline.step(frame, |_| {});
        events.extend(step.round.map(Event::Round));
        events.extend(step.command.map(Event::Command));
        strip.offer(frame, &step);
        end_ms = frame.time.as_millis();
    }
    clip.warnings().iter().for_each(say);
    events.extend(pipeline.finish().map(Event::Round));
    let last_ms = truths.last().map_or(0.0, |truth| truth.formed_ms);
    ensure!(
        last_ms <= end_ms + LATEST_MS,
        "{} ends at {end_ms:.0} ms, before its \"formed_ms\" of {last_ms}; correct the label",
        label.path.display()
    );
    Ok((events, strip.stills))
}

fn score_events(file: &str, truths: &[Truth], events: &[Event], mut stills: Vec<Still>) -> Vec<Scored> {
    if truths.is_empty() {
        let moves = moves(events);
        let miss = (!moves.is_empty()).then_some("moved with no throw");
        return vec![Scored { finding: Finding::Idle, file: file.into(), miss, moves: Some(moves), stills }];
    }
    let scored = judge_clip(truths, events).into_iter().map(|(truth, verdict, events)| {
        let (miss, moves) = (verdict.miss(&events), moves(&events));
        // The last still is the first frame at or after the deadline, which may be some way after it.
        let end_ms = moves.last().map_or(0.0, |&(time, _)| time).max(truth.formed_ms + 1.25 * LATEST_MS);
        let count = stills.partition_point(|still| still.t_ms <= Some(end_ms));
        let stills = stills.drain(..count).filter(|_| miss.is_some()).collect();
        let finding =
            if truth.is_throw { Finding::Throw } else { Finding::Opening }(Attempt { truth, verdict });
        Scored { finding, file: file.into(), miss, moves: Some(moves), stills }
    });
    scored.collect()
}
