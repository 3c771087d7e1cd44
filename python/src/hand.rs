//! The hand that a step is given.

use std::io;

use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use roshambot::{Pose, RobotHand};

use crate::serial_hand::SerialHand;

pub(crate) enum Hand<'a> {
    /// Moves without the GIL.
    Serial(&'a SerialHand),
    Own(OwnHand),
}

impl<'a> Hand<'a> {
    pub fn of(hand: &'a Bound<'_, PyAny>) -> PyResult<Self> {
        if let Ok(serial) = hand.cast::<SerialHand>() {
            return Ok(Self::Serial(serial.get()));
        }
        match hand.getattr_opt(intern!(hand.py(), "show"))? {
            Some(show) if show.is_callable() => Ok(Self::Own(OwnHand { show: show.unbind() })),
            _ => Err(PyTypeError::new_err(format!(
                "hand is a {}, but must be a SerialHand or have a method show(move)",
                hand.get_type().name()?
            ))),
        }
    }

    /// Call it with the GIL released.
    pub fn lend<T>(&mut self, work: impl FnOnce(&mut dyn RobotHand) -> T) -> PyResult<T> {
        match self {
            Self::Serial(hand) => hand.lend(work),
            Self::Own(hand) => Ok(work(hand)),
        }
    }
}

/// A Python object of the caller's own.
pub(crate) struct OwnHand {
    show: Py<PyAny>,
}

impl RobotHand for OwnHand {
    /// The error holds the exception, which PyO3 raises again as it was.
    fn show(&mut self, pose: Pose) -> io::Result<()> {
        Ok(Python::attach(|py| self.show.call1(py, (pose.name(),)).map(drop))?)
    }
}
