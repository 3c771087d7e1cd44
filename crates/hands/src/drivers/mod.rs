//! One file for each make of hand, and the list of them.
//!
//! To add a make, write its file and name it here. Its `Make` declares its joints, bytes, settings and quirks,
//! and its `Dialogue` is the set-up and the health poll. Reconnection, settings and calibration follow from those.

mod amazinghand;
mod common;
mod custom;
mod dextra;
mod firmata;
mod inspire;
mod leap;
mod lsc;
mod maestro;
pub mod native;
#[cfg(test)]
mod tests;

use common::Driver;

/// In the order in which they are shown. The first is the default.
pub static DRIVERS: &[Driver] = &[
    Driver::of::<native::Native>(&native::SIMULATED),
    Driver::of::<native::Native>(&native::MAKE),
    Driver::of::<dextra::Dextra>(&dextra::MAKE),
    Driver::of::<maestro::Maestro>(&maestro::MAKE),
    Driver::of::<firmata::Firmata>(&firmata::MAKE),
    Driver::of::<lsc::Lsc>(&lsc::MAKE),
    Driver::of::<amazinghand::AmazingHand>(&amazinghand::MAKE),
    Driver::of::<leap::Leap>(&leap::MAKE),
    Driver::of::<inspire::Inspire>(&inspire::MAKE),
    Driver::of::<custom::Custom>(&custom::MAKE),
];
