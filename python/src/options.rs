//! From a `Robot`'s keyword arguments to the library's options, which checks their ranges.

use std::path::PathBuf;
use std::time::Duration;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use roshambot::{Mode, Options};

use crate::errors::one_of;

/// Above the slowest wrist or camera.
const LONGEST_MS: f64 = 10_000.0;

/// Each that is `None` keeps the library's default.
pub(crate) struct Keywords<'a> {
    pub mode: Option<&'a str>,
    pub certainty: Option<f32>,
    pub play_area: Option<Vec<f32>>,
    pub strokes: Option<i128>,
    pub lead_in: Option<bool>,
    pub model: Option<PathBuf>,
    pub seed: Option<i128>,
    pub wrist_travel_ms: Option<f64>,
    pub camera_delay_ms: Option<f64>,
}

impl Keywords<'_> {
    pub fn options(self) -> PyResult<Options> {
        let mut options = Options::default();
        if let Some(mode) = self.mode {
            options.mode = one_of("mode", mode, &[Mode::Throw, Mode::React, Mode::Fair], Mode::name)?;
        }
        if let Some(edges) = self.play_area {
            options.play_area =
                narrowed("play_area", &edges[..], "four numbers: left, top, right and bottom")?;
        }
        if let Some(strokes) = self.strokes {
            options.strokes = narrowed("strokes", strokes, "from 2 to 6")?;
        }
        options.certainty = self.certainty.unwrap_or(options.certainty);
        options.lead_in = self.lead_in.unwrap_or(options.lead_in);
        options.models = self.model;
        options.seed = self.seed.map(|seed| narrowed("seed", seed, "from 0 to 2**64 - 1")).transpose()?;
        options.wrist_travel = self.wrist_travel_ms.map(|ms| span("wrist_travel_ms", ms)).transpose()?;
        if let Some(ms) = self.camera_delay_ms {
            options.camera_delay = span("camera_delay_ms", ms)?;
        }
        Ok(options)
    }
}

fn span(argument: &str, ms: f64) -> PyResult<Duration> {
    if !(0.0..=LONGEST_MS).contains(&ms) {
        return Err(PyValueError::new_err(format!(
            "{argument} is {ms:?}, but must be from 0 to {LONGEST_MS}"
        )));
    }
    Ok(Duration::from_micros((ms * 1000.0).round() as u64))
}

fn narrowed<T>(argument: &str, value: impl TryInto<T> + Copy + std::fmt::Debug, wanted: &str) -> PyResult<T> {
    value
        .try_into()
        .map_err(|_| PyValueError::new_err(format!("{argument} is {value:?}, but must be {wanted}")))
}
