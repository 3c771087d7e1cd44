//! What the page shows, as JSON.

use std::mem::take;
use std::time::{Duration, Instant};

use axum::body::Bytes;
use serde_json::{Value, json};

use super::super::feed::Glimpse;
use super::super::health::Monitor;
use super::super::host::{Played, Standing};
use super::chart::Chart;
use super::film::Reel;

/// The least time between live pictures, so about 30 a second.
const PICTURE_GAP: Duration = Duration::from_millis(28);
/// An update goes out this often even when nothing happens, so that a page can tell a dead link.
const PULSE: Duration = Duration::from_millis(500);

/// The newest of everything that is served.
#[derive(Default)]
pub(super) struct Published {
    /// A line of state for visitors, without pictures or anything about the rig.
    pub public: Bytes,
    pub full: Bytes,
    pub film: Bytes,
    pub health: Bytes,
}

pub(super) struct Board {
    duel: Option<[String; 2]>,
    monitor: Monitor,
    standing: Option<Standing>,
    reels: [Reel; 2],
    chart: Chart,
    /// The slow motion of a round that has just ended.
    film: Option<Value>,
    new_standing: bool,
    new_picture: bool,
    updated: Instant,
    pulsed: Option<Instant>,
}

impl Board {
    pub fn new(duel: Option<[String; 2]>, monitor: Monitor) -> Self {
        let now = Instant::now();
        Self {
            duel,
            monitor,
            standing: None,
            reels: Default::default(),
            chart: Chart::new(now),
            film: None,
            new_standing: false,
            new_picture: false,
            updated: now,
            pulsed: None,
        }
    }

    pub fn is_duel(&self) -> bool {
        self.duel.is_some()
    }

    pub fn see(&mut self, glimpse: Glimpse) {
        self.new_picture = true;
        self.reels[glimpse.side].push(glimpse);
    }

    pub fn time(&mut self, latency: Duration) {
        self.chart.add(latency);
    }

    pub fn stand(&mut self, standing: Standing) {
        let number = standing.totals.total();
        if let Some(played) =
            standing.last.filter(|_| self.standing.map(|old| old.totals.total()) != Some(number))
        {
            self.film = Some(self.reels[0].film(number, &played.round));
        }
        (self.standing, self.new_standing) = (Some(standing), true);
    }

    /// Brings `published` up to date, and says whether viewers should hear of it.
    pub fn update(&mut self, published: &mut Published, now: Instant, viewers: usize) -> bool {
        if let Some(film) = self.film.take() {
            published.film = line(&film);
        }
        let pulse = self.pulsed.is_none_or(|pulsed| now - pulsed >= PULSE);
        if pulse {
            self.pulsed = Some(now);
            self.chart.advance(now);
            published.health = line(&self.health(viewers));
            if viewers == 0 {
                self.reels = Default::default();
            }
        }
        let picture_due = self.new_picture && now - self.updated >= PICTURE_GAP;
        let due = take(&mut self.new_standing) || picture_due || (pulse && now - self.updated >= PULSE / 2);
        let Some(standing) = self.standing.filter(|_| due) else { return false };
        (self.updated, self.new_picture) = (now, false);
        let outage = self.monitor.outage();
        let mut state = self.public_state(&standing);
        state["fault"] = json!(outage.as_ref().map(|(part, _)| part.name()));
        published.public = line(&state);

        let area = standing.tuning.play_area;
        state["operator"] = json!({
            "outcome": standing.aim,
            "play_area": [area.x0, area.y0, area.x1, area.y1],
            "fault": outage.map(|(_, text)| text),
            "pictures": self.reels.iter_mut().map(Reel::newest_picture).collect::<Vec<_>>(),
        });
        published.full = line(&state);
        true
    }

    fn public_state(&self, standing: &Standing) -> Value {
        let reading = self.reels[0].newest_reading();
        let progress = reading.map(|reading| reading.progress).unwrap_or_default();
        json!({
            "duel": self.duel,
            "mode": standing.tuning.mode,
            "stopped": standing.stopped,
            "routine": standing.routine,
            "poses": standing.poses,
            "phase": progress.phase,
            "strokes": progress.strokes,
            "throw_on": standing.tuning.strokes,
            "beat_ms": progress.beat_ms,
            "hand_in_view": reading.is_some_and(|reading| reading.hand.is_some()),
            "match": standing.game,
            "totals": standing.totals,
            "rounds": standing.totals.total(),
            "hash": standing.seal.map(|seal| seal.hash()),
            "last": standing.last.as_ref().map(finished),
        })
    }

    fn health(&self, viewers: usize) -> Value {
        let parts = self.monitor.parts().into_iter().map(|(part, health, faults)| {
            json!({"part": part.name(), "level": health.level, "text": health.text, "faults": faults})
        });
        json!({"parts": parts.collect::<Vec<_>>(), "latency": self.chart.points(), "viewers": viewers})
    }
}

fn finished(played: &Played) -> Value {
    let round = &played.round;
    json!({
        "human": round.human,
        "robot": round.robot,
        "result": round.result,
        "lead_ms": round.lead_ms,
        "seal": played.seal.map(|seal| json!({"text": seal.text(), "hash": seal.hash()})),
    })
}

fn line(value: &Value) -> Bytes {
    let mut bytes = serde_json::to_vec(value).unwrap_or_default();
    bytes.push(b'\n');
    bytes.into()
}
