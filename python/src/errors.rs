//! The exceptions that more than one class raises.

use std::io;
use std::sync::{Mutex, MutexGuard};

use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

/// An `OSError` if a file or a port failed, and otherwise a `ValueError`.
pub(crate) fn exception(error: roshambot::Error) -> PyErr {
    match error.0.chain().any(|cause| cause.is::<io::Error>()) {
        true => PyOSError::new_err(error.to_string()),
        false => PyValueError::new_err(error.to_string()),
    }
}

/// The one of `choices` that has this `name`. `argument` is what the caller calls it.
pub(crate) fn one_of<T: Copy>(
    argument: &str,
    name: &str,
    choices: &[T],
    name_of: fn(T) -> &'static str,
) -> PyResult<T> {
    choices.iter().copied().find(|&choice| name_of(choice).eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names = Vec::from_iter(choices.iter().copied().map(name_of)).join(", ");
        PyValueError::new_err(format!("{argument} is {name:?}, but must be one of {names}"))
    })
}

/// The state of a `class`, unless a call is under way. To wait for that with the GIL held could deadlock.
pub(crate) fn unless_busy<'a, T>(state: &'a Mutex<T>, class: &str) -> PyResult<MutexGuard<'a, T>> {
    state.try_lock().map_err(|_| {
        PyRuntimeError::new_err(format!(
            "this {class} is in the middle of another call; give each thread a {class} of its own"
        ))
    })
}
