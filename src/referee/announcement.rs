//! A verdict as people and scripts get it.

use std::fmt;

use roshambot_core::referee::{MOST_PLAYERS, Seat, Verdict};
use roshambot_core::rules::Seen;
use roshambot_core::time::Timestamp;
use serde::Serialize;

/// About a person's quickest reaction, so a shape that lands later may be an answer to another.
pub(crate) const LATE_MS: f64 = 200.0;

/// The `verdict` event. Its lists have an entry a player, and players count from 0.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "event", rename = "verdict")]
pub(crate) struct Announcement {
    pub t_ms: f64,
    pub shapes: Vec<Seen>,
    pub landed_ms: Vec<Option<f64>>,
    pub late: Vec<usize>,
    pub winner: Option<usize>,
    pub void: bool,
    #[serde(skip)]
    pub seats: Vec<Seat>,
    /// Where each wound up, in pixels from the left.
    #[serde(skip)]
    pub columns: Vec<f32>,
}

impl Announcement {
    pub fn of(verdict: &Verdict, late_ms: f64) -> Self {
        let rounded = |time: Timestamp| (time.as_millis() * 10.0).round() / 10.0;
        Self {
            t_ms: rounded(verdict.time),
            shapes: verdict.plays.iter().map(|play| play.shape.into()).collect(),
            landed_ms: verdict.plays.iter().map(|play| play.landing.map(rounded)).collect(),
            late: verdict.late(late_ms as f32).collect(),
            winner: verdict.winner(),
            void: verdict.is_void(),
            seats: verdict.plays.iter().map(|play| play.seat).collect(),
            columns: verdict.plays.iter().map(|play| play.column).collect(),
        }
    }

    pub fn first_landing_ms(&self) -> Option<f64> {
        self.landed_ms.iter().flatten().copied().min_by(f64::total_cmp)
    }

    /// How long after the first a player's shape landed.
    pub fn behind_ms(&self, player: usize) -> Option<f64> {
        Some(self.landed_ms[player]? - self.first_landing_ms()?)
    }

    /// People count players from 1.
    pub fn headline(&self) -> String {
        match self.winner {
            Some(winner) => format!("player {} wins", winner + 1),
            None if self.void => "void: a shape could not be read".into(),
            None if self.shapes.len() == 2 => "tie".into(),
            None => "nobody beats both others".into(),
        }
    }

    /// A player's shape, and how long after the first it landed.
    pub fn part(&self, player: usize) -> String {
        let shape = self.shapes[player].shape().map_or("unread", |shape| shape.name());
        let behind = self.behind_ms(player).filter(|&ms| ms > 0.0);
        let behind = behind.map(|ms| format!(" +{ms:.0} ms")).unwrap_or_default();
        let late = if self.late.contains(&player) { ", late" } else { "" };
        format!("{shape}{behind}{late}")
    }
}

impl fmt::Display for Announcement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<_> = (0..self.shapes.len()).map(|player| self.part(player)).collect();
        write!(formatter, "{:7.2} s  {}  ->  {}", self.t_ms / 1000.0, parts.join(" | "), self.headline())
    }
}

/// Why a throw by so many people has no verdict.
pub(crate) fn miscount(time: Timestamp, players: usize) -> String {
    let seconds = time.as_millis() / 1000.0;
    match players {
        ..=MOST_PLAYERS => format!(
            "no verdict at {seconds:.1} s: only one hand was seen to throw; keep every player's hand in the picture"
        ),
        _ => format!("no verdict at {seconds:.1} s: {players} hands threw; play two or three at a time"),
    }
}
