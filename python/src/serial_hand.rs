//! The program's robot hands. Each is relaxed when it is closed or collected, or the interpreter exits.
//!
//! A hand's lock is only taken with the GIL released, and its holder never needs the GIL.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use roshambot::{Pose, RobotHand};

use crate::errors::{exception, one_of};

/// Empty once the hand is closed.
type Slot = Mutex<Option<roshambot::SerialHand>>;

/// Python need not collect what is alive at exit, such as the hand of a daemon thread.
static OPENED: Mutex<Vec<Weak<Slot>>> = Mutex::new(Vec::new());

/// Any hand that `--hand KIND[:PORT]` drives. Making one waits until the hand is ready.
///
/// Its calibration comes from the user's configuration folder, and over that from the file `settings` or else
/// ./roshambot.toml. It reconnects by itself, and relaxes when it is closed or the interpreter exits.
#[pyclass(module = "roshambot", frozen)]
pub(crate) struct SerialHand(Arc<Slot>);

#[pymethods]
impl SerialHand {
    #[new]
    #[pyo3(signature = (hand, *, settings = None))]
    fn new(py: Python<'_>, hand: &str, settings: Option<PathBuf>) -> PyResult<Self> {
        let hand = py.detach(|| roshambot::SerialHand::open(hand, settings.as_deref())).map_err(exception)?;
        let slot = Arc::new(Mutex::new(Some(hand)));
        let mut opened = lock(&OPENED);
        opened.retain(|slot| slot.strong_count() > 0);
        opened.push(Arc::downgrade(&slot));
        Ok(Self(slot))
    }

    /// Starts the move to a shape, "ready" or "rest", and does not wait.
    #[pyo3(signature = (r#move, /))]
    fn show(&self, py: Python<'_>, r#move: &str) -> PyResult<()> {
        let pose = one_of("move", r#move, &Pose::ALL, Pose::name)?;
        Ok(py.detach(|| self.lend(|hand| hand.show(pose)))??)
    }

    /// Opens and relaxes the hand, and closes its port. A second call does nothing.
    fn close(&self, py: Python<'_>) {
        py.detach(|| close(&self.0));
    }

    fn __enter__(this: Py<Self>) -> Py<Self> {
        this
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&self, py: Python<'_>, _exception: &Bound<'_, PyTuple>) {
        self.close(py);
    }
}

impl SerialHand {
    /// Call it with the GIL released.
    pub fn lend<T>(&self, work: impl FnOnce(&mut dyn RobotHand) -> T) -> PyResult<T> {
        let closed = || PyValueError::new_err("the hand is closed; make a new SerialHand");
        Ok(work(lock(&self.0).as_mut().ok_or_else(closed)?))
    }
}

/// For `atexit`.
#[pyfunction]
pub(crate) fn close_all(py: Python<'_>) {
    let opened = std::mem::take(&mut *lock(&OPENED));
    py.detach(|| opened.iter().filter_map(Weak::upgrade).for_each(|slot| close(&slot)));
}

/// The lock is kept while the hand relaxes, so that a second caller waits for that too.
fn close(slot: &Slot) {
    *lock(slot) = None;
}

/// A hand must relax whatever has failed before.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
