//! `roshambot._native`: the Rust library, for Python. It checks arguments and converts values, and decides nothing.
//!
//! `roshambot/_native.pyi` has the types of what is exported here.

#![deny(unsafe_code)]

mod errors;
mod hand;
mod options;
mod picture;
mod results;
mod robot;
mod rules;
mod serial_hand;
mod vision;

use pyo3::prelude::*;

#[pymodule(name = "_native")]
fn native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<robot::Robot>()?;
    module.add_class::<serial_hand::SerialHand>()?;
    module.add_class::<vision::Vision>()?;
    module.add_function(wrap_pyfunction!(rules::resolve, module)?)?;
    let close_all = wrap_pyfunction!(serial_hand::close_all, module)?;
    module.py().import("atexit")?.call_method1("register", (close_all,))?;
    Ok(())
}
