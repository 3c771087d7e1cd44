//! Robot hands: the drivers, and the link that keeps one connected.
//!
//! The deciding thread writes prepared bytes straight to the port (`handle`, `line`). Everything that
//! can wait belongs to a supervisor thread: opening, handshakes, health polls and recovery
//! (`supervisor`, `bus`). What differs between makes is one file each under `drivers`.

mod bus;
mod calibration;
mod discover;
mod drivers;
mod fingers;
mod handle;
mod inbox;
pub(crate) mod jog;
mod line;
mod port;
mod prepared;
mod probe;
mod reader;
mod shared;
mod sim;
mod spec;
mod status;
mod supervisor;
#[cfg(all(test, target_os = "linux"))]
mod tests;

use std::io;

pub(crate) use calibration::{Calibration, Joint, TRAVEL_MS};
pub(crate) use discover::list_ports;
#[cfg(fuzzing)]
pub(crate) use drivers::fuzz;
pub(crate) use handle::{Hand, HandMonitor};
pub(crate) use probe::{Probe, probe};
pub(crate) use sim::VirtualHand;
pub(crate) use spec::{HandKind, HandSpec};
pub(crate) use status::{HandState, HandStatus};

use crate::game::rules::Pose;

/// A hand of your own making.
pub trait RobotHand: Send {
    /// Starts the move to `pose`. It is called between a frame and the next, so it must not wait.
    fn show(&mut self, pose: Pose) -> io::Result<()>;

    /// Lets the fingers go limp when play ends or the operator stops it. By default it shows
    /// [`Pose::Rest`].
    fn relax(&mut self) -> io::Result<()> {
        self.show(Pose::Rest)
    }
}
