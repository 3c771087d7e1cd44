//! Makes the dataclasses of `roshambot/_results.py`. Each tuple here is in the order of its class's fields.

use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyType;
use roshambot::{Cause, Forecast, Round, Sighting, Timestamp, Update, Winner, Wrist};

pub(crate) type Object<'py> = Bound<'py, PyAny>;

/// A dataclass, looked up once.
struct Class(&'static str, PyOnceLock<Py<PyType>>);

impl Class {
    const fn named(name: &'static str) -> Self {
        Self(name, PyOnceLock::new())
    }

    fn make<'py>(&self, py: Python<'py>, fields: impl PyCallArgs<'py>) -> PyResult<Object<'py>> {
        self.1.import(py, "roshambot._results", self.0)?.call1(fields)
    }
}

pub(crate) fn update(py: Python<'_>, time: Timestamp, frame: u64, update: Update) -> PyResult<Object<'_>> {
    static CLASS: Class = Class::named("Update");
    let fields = (
        time.as_millis(),
        frame,
        update.command.map(|command| command.pose.name()),
        update.command.map(|command| command.seen.name()),
        update.round.map(|ended| round(py, ended)).transpose()?,
        update.forecast.map(|latest| forecast(py, latest)).transpose()?,
        update.missed.map(|missed| missed.why.name()),
        update.advice.map(Cause::name),
        update.wrist.map(Wrist::name),
    );
    CLASS.make(py, fields)
}

pub(crate) fn round(py: Python<'_>, round: Round) -> PyResult<Object<'_>> {
    static CLASS: Class = Class::named("Round");
    let Round { t_ms, human, robot, result, lead_ms, commit_ms, .. } = round;
    let result = match result {
        Winner::Robot => "robot",
        Winner::Human => "human",
        Winner::Tie => "tie",
        Winner::Void => "void",
    };
    CLASS.make(py, (t_ms, human.name(), robot.name(), result, lead_ms, commit_ms))
}

fn forecast(py: Python<'_>, forecast: Forecast) -> PyResult<Object<'_>> {
    static CLASS: Class = Class::named("Forecast");
    let Forecast { t_ms, frame, rock, paper, scissors, wind_up, strokes, lands_in_ms, .. } = forecast;
    CLASS.make(py, (t_ms, frame, rock, paper, scissors, wind_up, strokes, lands_in_ms))
}

pub(crate) fn sighting(py: Python<'_>, sighting: Sighting) -> PyResult<Object<'_>> {
    static CLASS: Class = Class::named("Sighting");
    let edges = sighting.hand.map(<(f32, f32, f32, f32)>::from);
    CLASS.make(py, (sighting.seen.name(), sighting.confidence, edges))
}
