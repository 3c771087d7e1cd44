//! The part of the public API that needs the program's cameras. `roshambot-robot` has the rest.

pub(crate) mod camera;
