//! The parts of the public API that need the program's cameras or settings. `roshambot-robot` has the rest.

pub(crate) mod camera;
pub(crate) mod serial_hand;
