//! Messages for the operator, from any layer.

use std::fmt::Display;
use std::io::{self, Write};

/// Prints a line to standard error under the program's name. Play goes on if nobody reads it.
pub(crate) fn say(message: impl Display) {
    let _ = io::stderr().write_all(format!("roshambot: {message}\n").as_bytes());
}
