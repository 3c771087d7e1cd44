//! What the pages show, as JSON. Scripts read it too, so fields are only ever added.

use std::mem::{replace, take};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::health::{Monitor, Part};
use super::latency_chart::Chart;
use super::today::Today;
use crate::web::{Published, json_line};
use roshambot_booth::Snapshot;
use roshambot_booth::stills::{RecentStills, Still};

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
        self.slow_motion = snapshot.film_since(&old, &mut self.stills[0]).or(self.slow_motion.take());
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
        let mut state = self.snapshot.to_json();
        state["duel"] = json!(self.duel.as_ref().map(|duel| &duel.captions));
        state["rigs"] = json!(self.duel.as_ref().map(|duel| &duel.rigs));
        state["both_cheat"] = json!(self.duel.as_ref().is_some_and(|duel| duel.both_cheat));
        state["fault"] = json!(self.outage.as_ref().map(|(part, _)| part.name()));
        state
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
