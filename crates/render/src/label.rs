//! The truth about an animation, as a row of `labels.jsonl`. docs/training.md specifies the format.

use std::ops::Range;

use roshambot_core::geometry::Rect;
use roshambot_core::rules::Seen;
use serde_json::{Value, json};

use crate::animation::{Animation, HandInFrame};
use crate::random::{Random, Topic};

/// Between these curls a finger is neither straight nor curled.
const UNCLEAR: Range<f32> = 0.3..0.7;
/// Between these fractions of their travel, opening fingers may be taken for the old shape or the new.
const DAWNING: Range<f32> = 0.05..0.17;
/// From the landmarks to the outline, in fractions of the hand's extent.
const FLESH: f32 = 0.07;

/// How much a label says of each frame's hands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Boxes,
    Landmarks,
}

fn shape_of(straight: [bool; 4]) -> Seen {
    match straight {
        [false, false, false, false] => Seen::Rock,
        [true, true, true, true] => Seen::Paper,
        [true, true, false, false] => Seen::Scissors,
        _ => Seen::Other,
    }
}

/// What fingers with these curls may fairly be called.
fn shapes_now([thumb, curls @ ..]: [f32; 5]) -> Vec<Seen> {
    let nearest = shape_of(curls.map(|curl| curl < 0.5));
    let is_unclear =
        curls.iter().any(|curl| UNCLEAR.contains(curl)) || nearest == Seen::Rock && thumb < UNCLEAR.start;
    if is_unclear && nearest != Seen::Other { vec![nearest, Seen::Other] } else { vec![nearest] }
}

impl HandInFrame<'_> {
    /// The future labels the past: fingers on their way to paper or scissors are that shape as soon as they show it.
    pub(crate) fn shapes(&self) -> Vec<Seen> {
        let mut shapes = shapes_now(self.curls);
        let Some(gesture) = self.motion.gesture_at(self.ms) else { return shapes };
        let [coming @ (Seen::Paper | Seen::Scissors)] = shapes_now(gesture.to)[..] else { return shapes };
        let progress = |finger: usize| {
            let travel = gesture.to[finger] - gesture.from[finger];
            if travel.abs() > 0.3 { (self.curls[finger] - gesture.from[finger]) / travel } else { 0.0 }
        };
        let progress = (1..5).map(progress).fold(0.0, f32::max);
        if progress >= DAWNING.end {
            shapes.clear();
        }
        if progress >= DAWNING.start && !shapes.contains(&coming) {
            shapes.push(coming);
        }
        shapes
    }

    /// In pixels. It may reach outside the picture.
    pub(crate) fn outline(&self) -> Rect {
        let empty = Rect { x0: f32::MAX, y0: f32::MAX, x1: f32::MIN, y1: f32::MIN };
        let Rect { x0, y0, x1, y1 } = self.landmarks.iter().fold(empty, |area, mark| Rect {
            x0: area.x0.min(mark.x),
            y0: area.y0.min(mark.y),
            x1: area.x1.max(mark.x),
            y1: area.y1.max(mark.y),
        });
        let flesh = FLESH * (x1 - x0).max(y1 - y0);
        Rect { x0: x0 - flesh, y0: y0 - flesh, x1: x1 + flesh, y1: y1 + flesh }
    }
}

fn rounded(fraction: f32) -> f64 {
    (f64::from(fraction) * 1e4).round() / 1e4
}

impl Animation {
    /// The label of the whole animation, without its `file`. One of several throws lists them under `throws`.
    pub fn label(&self) -> Value {
        let script = self.script();
        let (kind, mut label) = match &script.throws()[..] {
            [] => ("idle", json!({})),
            [only] => (if script.is_opening { "opening" } else { "throw" }, json!(only)),
            several => ("series", json!({"throws": several})),
        };
        let wind_ups = script.roles.iter().enumerate().flat_map(|(number, role)| {
            role.wind_ups.iter().map(move |wind_up| {
                let mut wind_up = json!(wind_up);
                wind_up["hand"] = json!(2 * number);
                wind_up
            })
        });
        label["kind"] = json!(kind);
        label["fps"] = json!(self.optics().fps);
        label["person"] = json!(format!("rendered-{}", self.seed()));
        label["wind_ups"] = wind_ups.collect();
        label["lead_in"] = json!(script.has_lead_in());
        label
    }

    /// A label's `frames`: for each of these, every hand that reaches into the picture.
    pub fn label_frames(&self, frames: Range<u64>, detail: Detail) -> Value {
        let width = self.optics().width as f32;
        let height = self.optics().height as f32;
        let describe = |hand: HandInFrame<'_>| {
            let outline = hand.outline().in_fractions(self.optics().width, self.optics().height);
            let mut label = json!({"hand": hand.id, "shapes": hand.shapes()});
            match detail {
                Detail::Boxes => label["box"] = json!(outline.edges().map(rounded)),
                Detail::Landmarks => {
                    let wrist = hand.landmarks[0];
                    let fractions = hand
                        .landmarks
                        .map(|mark| [mark.x / width, mark.y / height, (wrist.z - mark.z) / width]);
                    label["landmarks"] = json!(fractions.map(|mark| mark.map(rounded)));
                }
            }
            (outline.right > 0.0 && outline.bottom > 0.0 && outline.left < 1.0 && outline.top < 1.0)
                .then_some(label)
        };
        frames.map(|index| self.hands_in(index).filter_map(describe).collect::<Value>()).collect()
    }

    /// A label's `hands`: for each frame, the box of the player's hand in whole pixels, and its curls.
    pub fn label_player(&self) -> Value {
        let describe = |hand: HandInFrame<'_>| {
            let Rect { x0, y0, x1, y1 } = hand.outline();
            let curls = hand.curls.map(|curl| (f64::from(curl) * 100.0).round() / 100.0);
            json!({"box": ([x0, y0, x1, y1].map(|edge| edge.round() as i32)), "curls": curls})
        };
        (0..self.frames()).filter_map(|index| self.hands_in(index).next().map(describe)).collect()
    }

    /// A run of frames that its seed picks, most often from where a throw is decided.
    pub fn excerpt(&self, length: u64) -> Range<u64> {
        let mut random = Random::new(self.seed(), Topic::Excerpt);
        let throws = self.script().throws();
        let anywhere = self.script().length_ms * random.millis(0.0..1.0);
        let end_ms = throws.get(random.below(throws.len().max(1))).map_or(anywhere, |thrown| {
            let onset_ms = thrown.onset_ms.unwrap_or(thrown.landed_ms - 180.0);
            let opening = onset_ms + random.millis(20.0..200.0);
            let held = thrown.landed_ms + random.millis(0.0..400.0);
            random.pick([(opening, 5.0), (held, 2.5), (anywhere, 2.5)])
        });
        let end = ((end_ms * self.optics().fps / 1000.0) as u64 + 1).max(length).min(self.frames());
        end.saturating_sub(length)..end
    }
}
