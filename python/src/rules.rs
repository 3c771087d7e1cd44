//! The rules of the game.

use pyo3::prelude::*;
use roshambot::{Outcome, Shape};

use crate::errors::one_of;

/// How a round ends for the first player: "win", "lose" or "tie".
#[pyfunction]
pub(crate) fn resolve(first: &str, second: &str) -> PyResult<&'static str> {
    let shape = |argument, name| one_of(argument, name, &Shape::ALL, Shape::name);
    Ok(match roshambot::resolve(shape("first", first)?, shape("second", second)?) {
        Outcome::Win => "win",
        Outcome::Lose => "lose",
        Outcome::Tie => "tie",
    })
}
