//! The chart of accuracy against time, as inline SVG.

use std::fmt::{self, Formatter};

use crate::eval::judge::{LATEST_MS, fraction, move_held};
use crate::eval::score::Scored;
use roshambot_booth::EARLIEST_MS;

/// The plot's size, inside its axes.
const WIDTH: f64 = 700.0;
const HEIGHT: f64 = 240.0;

fn x(after_ms: f64) -> f64 {
    WIDTH * (after_ms + EARLIEST_MS) / (EARLIEST_MS + LATEST_MS)
}

fn y(fraction: f64) -> f64 {
    HEIGHT * (1.0 - fraction)
}

fn times(step_ms: usize) -> impl Iterator<Item = f64> {
    (-EARLIEST_MS as i32..=LATEST_MS as i32).step_by(step_ms).map(f64::from)
}

/// The fraction of throws, or of openings, in which the winning move is in force at a time after the landing.
fn accuracy(scored: &[Scored], is_throw: bool, after_ms: f64) -> Option<f64> {
    fraction(scored.iter().filter_map(|scored| {
        let attempt = scored.attempt().filter(|attempt| attempt.truth.is_throw == is_throw)?;
        let wins = move_held(attempt.truth, scored.moves(), after_ms) == Some(attempt.truth.shape.counter());
        Some(wins && !attempt.verdict.false_start)
    }))
}

pub fn accuracy_against_time(page: &mut Formatter<'_>, scored: &[Scored]) -> fmt::Result {
    let mut curves = vec![("throws", true), ("openings", false)];
    curves.retain(|&(_, is_throw)| accuracy(scored, is_throw, 0.0).is_some());
    if curves.is_empty() {
        return Ok(());
    }
    write!(
        page,
        "<h2>Accuracy against time</h2><p class=note>The fraction of clips with the winning move sent."
    )?;
    curves.iter().try_for_each(|(name, _)| write!(page, " <span class='key {name}'>{name}</span>"))?;
    let width = WIDTH + 80.0;
    let height = HEIGHT + 66.0;
    writeln!(
        page,
        "</p><svg class=chart role=img aria-label='Accuracy against time' viewBox='-50 -12 {width} {height}'>"
    )?;
    for percent in (0..=100).step_by(25) {
        let y = y(f64::from(percent) / 100.0);
        writeln!(page, "<path d='M0 {y}H{WIDTH}'/><text x=-8 y={y} dy=4 text-anchor=end>{percent}%</text>")?;
    }
    for time in times(100) {
        let x = x(time);
        let class = if time == 0.0 { "landing" } else { "tick" };
        write!(page, "<path class={class} d='M{x} 0V{HEIGHT}'/>")?;
        writeln!(page, "<text x={x} y={HEIGHT} dy=20 text-anchor=middle>{}</text>", 0.0 - time)?;
    }
    let middle = WIDTH / 2.0;
    writeln!(
        page,
        "<text x={middle} y={HEIGHT} dy=44 text-anchor=middle>milliseconds before the landing</text>"
    )?;
    for (name, is_throw) in curves {
        write!(page, "<polyline class={name} points='")?;
        for time in times(2) {
            write!(page, "{:.0},{:.1} ", x(time), y(accuracy(scored, is_throw, time).unwrap_or_default()))?;
        }
        writeln!(page, "'/>")?;
    }
    writeln!(page, "</svg>")
}
