//! What the forecasts of one hand amount to in a round.

use super::verdict::Play;
use crate::forecaster::{Forecast, LIKELY, Showing, UNLIKELY};
use crate::geometry::Square;
use crate::time::{Timestamp, blend};
use crate::track::HandId;

/// Longer than a wind-up's last two strokes and the wait for a late player.
const KEPT_MS: f32 = 3500.0;
/// A shape is named from this chance up.
const SURE: f32 = 0.6;
/// A hand may finish its part this long before the first throw that was recognised.
const EARLIEST_MS: f32 = 600.0;
/// A wind-up counts once it has been likely for this long.
const WOUND_MS: f32 = 100.0;

pub(super) struct Entrant {
    pub hand: HandId,
    /// When and where it was first and last seen.
    pub ends: [(Timestamp, Square); 2],
    /// Where it wound up, or else where it was.
    pub column: f32,
    column_weight: f32,
    /// When it was last pumping to a beat, and for how long it had been.
    winding: (Timestamp, f32),
    /// The throw in progress.
    showing: Option<Showing>,
    /// The latest that has stood, until it is judged.
    pub thrown: Option<Showing>,
}

impl Entrant {
    pub fn new(hand: HandId, now: Timestamp, square: Square) -> Self {
        let (ends, column) = ([(now, square); 2], square.centre.x);
        Self { hand, ends, column, column_weight: 0.0, winding: (now, 0.0), showing: None, thrown: None }
    }

    pub fn see(&mut self, now: Timestamp, square: Square, forecast: &Forecast) {
        let elapsed_ms = now.millis_since(self.ends[1].0);
        self.ends[1] = (now, square);
        self.column_weight += forecast.wind_up + 1e-3 - self.column_weight * blend(elapsed_ms, KEPT_MS / 2.0);
        self.column += (square.centre.x - self.column) * (forecast.wind_up + 1e-3) / self.column_weight;
        if forecast.wind_up > LIKELY && forecast.strokes > 0.8 {
            let (then, ms) = self.winding;
            self.winding = (now, if now.millis_since(then) < EARLIEST_MS { ms + elapsed_ms } else { 0.0 });
        }
        match &mut self.showing {
            _ if forecast.throwing() < UNLIKELY => self.showing = None,
            Some(showing) => showing.hear(forecast, now),
            None => self.showing = (forecast.throwing() > LIKELY).then(|| Showing::new(forecast, now)),
        }
        if forecast.throwing() > LIKELY {
            self.thrown = self.showing.filter(|showing| showing.has_stood(now)).or(self.thrown);
        }
    }

    pub fn is_forgotten(&self, now: Timestamp) -> bool {
        now.millis_since(self.ends[1].0) > KEPT_MS
    }

    /// Whether it is in the middle of a wind-up or a throw.
    pub fn is_busy(&self, now: Timestamp) -> bool {
        let is_pumping = self.wound_up(now) && self.winding.0 == self.ends[1].0;
        is_pumping || self.showing.is_some_and(|showing| !showing.has_stood(now))
    }

    /// Whether it pumped to a beat for a round whose first throw landed at `first`.
    pub fn wound_up(&self, first: Timestamp) -> bool {
        self.winding.1 > WOUND_MS && first.millis_since(self.winding.0) < EARLIEST_MS
    }

    /// Its part in a round whose first throw landed at `first`, if it threw or wound up.
    pub fn play(&self, first: Timestamp) -> Option<Play> {
        let is_of_round =
            |thrown: &Showing| thrown.settled().is_some_and(|at| first.millis_since(at) < EARLIEST_MS);
        let thrown = self.thrown.filter(is_of_round);
        let (shape, settled) =
            thrown.map_or((None, None), |thrown| (thrown.shape_beyond(SURE), thrown.settled()));
        (thrown.is_some() || self.wound_up(first)).then_some(Play { hand: self.hand, shape, settled })
    }
}
