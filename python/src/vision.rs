//! What a picture shows, with no game around it.

use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::prelude::*;

use crate::errors::{exception, unless_busy};
use crate::picture::{self, Converter};
use crate::results::{self, Object};

/// Finds the hand in a picture and reads its shape, as `roshambot classify` does.
///
/// It studies each picture for far longer than a Robot does. `model` names a folder of networks.
#[pyclass(module = "roshambot", frozen)]
pub(crate) struct Vision(Mutex<(roshambot::Vision, Converter)>);

#[pymethods]
impl Vision {
    #[new]
    #[pyo3(signature = (*, model = None))]
    fn new(py: Python<'_>, model: Option<PathBuf>) -> PyResult<Self> {
        let vision = py.detach(|| roshambot::Vision::new(model.as_deref())).map_err(exception)?;
        Ok(Self(Mutex::new((vision, Converter::default()))))
    }

    /// Studies a grey or BGR picture. Of several hands, it takes the large one in a game shape.
    fn look<'py>(&self, py: Python<'py>, picture: &Object<'py>) -> PyResult<Object<'py>> {
        let picture = picture::checked(picture)?;
        let pixels = picture.as_array();
        let (vision, converter) = &mut *unless_busy(&self.0, "Vision")?;
        let sighting = py.detach(|| converter.view(pixels.view()).map(|view| vision.look(view)))?;
        results::sighting(py, sighting)
    }
}
