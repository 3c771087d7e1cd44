//! What the pages show, as JSON. Scripts read it too, so fields are only ever added.

use std::mem::{replace, take};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::health::{Monitor, Part};
use super::latency_chart::Chart;
use super::snapshot::{Played, Showing, Snapshot};
use super::today::Today;
use crate::web::{Published, RecentStills, Still, json_line};
use roshambot_core::event::Round;
use roshambot_core::round::WristTiming;

/// The least time between live pictures, so about 30 a second.
const PICTURE_GAP: Duration = Duration::from_millis(28);
/// An update goes out this often even when nothing happens, so that a page can tell a dead link.
const PULSE: Duration = Duration::from_millis(500);

pub(super) struct Duellists {
    /// As in "fair, 30 fps".
    pub captions: [String; 2],
    /// The same as numbers, which the page puts in its own language.
    pub rigs: [Value; 2],
    pub both_cheat: bool,
}

pub(super) struct PageJson {
    pub chart: Chart,
    duel: Option<Duellists>,
    monitor: Monitor,
    today: Today,
    snapshot: Snapshot,
    outage: Option<(Part, String)>,
    stop_sent: Option<String>,
    stills: [RecentStills; 2],
    /// What is to replace the slow motion.
    slow_motion: Option<Value>,
    has_news: bool,
    has_picture: bool,
    updated: Instant,
    pulsed: Option<Instant>,
}

impl PageJson {
    pub fn new(snapshot: Snapshot, duel: Option<Duellists>, monitor: Monitor, today: Today) -> Self {
        let now = Instant::now();
        Self {
            chart: Chart::new(now),
            duel,
            monitor,
            today,
            snapshot,
            outage: None,
            stop_sent: None,
            stills: Default::default(),
            slow_motion: None,
            has_news: true,
            has_picture: false,
            updated: now,
            pulsed: None,
        }
    }

    pub fn add_still(&mut self, side: usize, still: Still) {
        self.has_picture = true;
        self.stills[side].push(still);
    }

    pub fn set_snapshot(&mut self, snapshot: Snapshot) {
        let old = replace(&mut self.snapshot, snapshot);
        let number = snapshot.totals.total();
        if snapshot.showing == Showing::Nothing {
            self.slow_motion = Some(Value::Null);
        } else if let Some(played) = snapshot.last.filter(|_| number != old.totals.total()) {
            self.slow_motion = Some(slow_motion(&mut self.stills[0], number, &played.round).into());
        }
        self.has_news = true;
    }

    /// Brings `published` up to date, and says whether viewers should hear of it.
    pub fn update(&mut self, published: &mut Published, now: Instant, viewers: usize) -> bool {
        if let Some(slow_motion) = self.slow_motion.take() {
            published.slow_motion = json_line(&slow_motion);
        }
        let outage = self.monitor.outage();
        let stop_sent = self.monitor.stop_sent();
        self.has_news |= outage != self.outage || stop_sent != self.stop_sent;
        self.outage = outage;
        self.stop_sent = stop_sent;
        let pulse = self.pulsed.is_none_or(|pulsed| now - pulsed >= PULSE);
        if pulse {
            self.pulsed = Some(now);
            self.chart.advance(now);
            published.health = json_line(&self.health(viewers));
        }
        if (pulse && viewers == 0) || matches!(self.outage, Some((Part::Camera, _))) {
            self.stills = Default::default();
        }
        let picture_due = self.has_picture && now - self.updated >= PICTURE_GAP;
        if !(take(&mut self.has_news) || picture_due || (pulse && now - self.updated >= PULSE / 2)) {
            return false;
        }
        self.updated = now;
        self.has_picture = false;
        let mut state = self.public_state();
        published.public = json_line(&state);

        let Snapshot { setup, usual, stopped, .. } = self.snapshot;
        state["operator"] = json!({
            "outcome": setup.aim,
            "play_area": setup.play_area(),
            "changed": setup.unlike(usual).to_string(),
            "usual": usual.unlike(setup).to_string(),
            "fault": self.outage.as_ref().map(|(_, text)| text),
            "stop_sent": self.stop_sent.as_ref().filter(|_| stopped),
            "stop_unsaved": self.monitor.stop_unsaved().filter(|_| stopped),
            "pictures": self.stills.each_mut().map(RecentStills::newest_json),
        });
        published.full = json_line(&state);
        true
    }

    fn public_state(&self) -> Value {
        let now = &self.snapshot;
        json!({
            "source": now.source,
            "duel": self.duel.as_ref().map(|duel| &duel.captions),
            "rigs": self.duel.as_ref().map(|duel| &duel.rigs),
            "both_cheat": self.duel.as_ref().is_some_and(|duel| duel.both_cheat),
            "mode": now.setup.tuning.mode,
            "stopped": now.stopped,
            "over": now.over,
            "fault": self.outage.as_ref().map(|(part, _)| part.name()),
            "routine": now.sequence,
            "poses": now.poses,
            "wrists": now.wrists,
            "wrist_travel_ms": now.progress.wrist_travel_ms.unwrap_or(WristTiming::USUAL.travel_ms),
            "phase": now.progress.phase,
            "strokes": now.progress.strokes,
            "throw_on": now.setup.tuning.strokes,
            "beat_ms": now.progress.beat_ms,
            "hand_in_view": now.has_visitor,
            "match": now.score,
            "totals": now.totals,
            "rounds": now.totals.total(),
            "missed": now.missed,
            "advice": now.advice,
            "hash": now.seal.map(|seal| seal.hash()),
            "last": now.last.as_ref().map(finished),
            "showing": now.showing,
        })
    }

    fn health(&self, viewers: usize) -> Value {
        let parts = self.monitor.parts().into_iter().map(|(part, health, faults)| {
            json!({"part": part.name(), "level": health.level, "text": health.text, "faults": faults})
        });
        json!({
            "parts": parts.collect::<Vec<_>>(),
            "latency": self.chart.points(),
            "viewers": viewers,
            "sight": self.snapshot.sights.summary(),
            "today": self.today.to_json(jiff::Timestamp::now()),
        })
    }
}

fn finished(Played { round, report, seal, missed, .. }: &Played) -> Value {
    json!({
        "human": round.human,
        "robot": round.robot,
        "result": round.result,
        "void_reason": report.void_reason,
        "missed": missed,
        "lead_ms": round.lead_ms,
        "timing": report.timing,
        "seal": seal.map(|seal| json!({"text": seal.text(), "hash": seal.hash()})),
    })
}

/// The throw of round `number`, if the frame of its command is among the stills.
fn slow_motion(stills: &mut RecentStills, number: u64, round: &Round) -> Option<Value> {
    let (knew_ms, lead_ms) = round.commit_ms.zip(round.lead_ms)?;
    let landed_ms = knew_ms + lead_ms;
    let frames = stills.slow_motion(knew_ms, landed_ms);
    // Event times may be rounded to a tenth of a millisecond.
    let knew = frames.iter().rposition(|frame| frame["t_ms"].as_f64() <= Some(knew_ms + 0.1))?;
    Some(
        json!({"round": number, "knew": knew, "settled_ms": landed_ms, "lead_ms": lead_ms, "frames": frames}),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use roshambot_core::picture::GreyImage;
    use roshambot_core::rules::Seen;
    use roshambot_core::time::Timestamp;

    #[test]
    fn the_slow_motion_marks_the_frame_of_the_command() {
        let mut stills = RecentStills::default();
        for index in 0..200 {
            let time = Timestamp::from_micros(index * 20_000);
            stills.push(Still { time, picture: GreyImage::new(16, 12), seen: Seen::Rock, hand: None });
        }
        let round = Round::new(3980.0, Seen::Rock, Seen::Paper).timed(Some(3500.0), Some(120.0));
        let cut = slow_motion(&mut stills, 1, &round).unwrap();
        let times: Vec<_> = cut["frames"].as_array().unwrap().iter().map(|frame| &frame["t_ms"]).collect();
        assert_eq!(times[cut["knew"].as_u64().unwrap() as usize], 3500.0);
        assert_eq!((times[0], times[times.len() - 1]), (&json!(3300.0), &json!(3720.0)));
        assert_eq!(slow_motion(&mut stills, 2, &round.timed(Some(100.0), round.lead_ms)), None);
    }
}
