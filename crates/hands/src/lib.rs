//! The robot hands of roshambot: poses in, bytes out. It knows nothing of vision or rounds.
//!
//! The caller's thread writes prepared bytes straight to the port (`hand`, `line`, `wire`). Everything that can wait
//! belongs to the link (`supervisor`, `bus`), which has a thread of its own and takes the time as an argument
//! (`clock`). What differs between makes is one file each under `drivers`.
//!
//! ```
//! use roshambot_hands::{Calibration, Hand, HandSpec, Pose, RobotHand};
//!
//! let spec: HandSpec = "sim".parse()?; // or "maestro:/dev/ttyACM0"
//! let mut hand = Hand::open(&spec, Calibration::preset(spec.kind))?;
//! hand.show(Pose::Rock)?;
//! assert_eq!(hand.arrival().as_millis(), 60);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod bus;
mod calibration;
mod calibrator;
mod clock;
mod discover;
mod drivers;
mod glide;
mod hand;
mod inbox;
mod joint;
mod line;
mod link_state;
mod monitor;
mod motion;
mod order;
mod own_settings;
mod packets;
mod port;
mod probe;
mod spec;
mod status;
mod supervisor;
#[cfg(test)]
mod tests;
mod virtual_hand;
mod wire;
mod wrist_line;
mod wrist_servo;

pub use calibration::{Calibration, LONGEST_WRITE, Make, TRAVEL_MS, WristDrive};
pub use calibrator::{Calibrator, Key};
pub use discover::{list_ports, stable_name};
pub use hand::{Hand, RobotHand};
pub use joint::Joint;
pub use monitor::HandMonitor;
pub use own_settings::{Form, OwnSettings, Setting};
pub use port::access::access_remedy;
#[cfg(unix)]
pub use port::pseudo_terminal::PseudoTerminal;
pub use port::transport::Transport;
pub use probe::Probe;
pub use roshambot_core::rules::{Pose, Wrist};
#[cfg(fuzzing)]
pub use spec::fuzz;
pub use spec::{HandKind, HandSpec};
pub use status::{HandError, HandState, HandStatus, Relaxing};
pub use virtual_hand::VirtualHand;
pub use wrist_servo::WristServo;
