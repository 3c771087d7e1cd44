//! Every driver against an emulated device: in pretend time, and a few times on a pseudo-terminal.

mod bench;
mod faults;
mod play;
#[cfg(target_os = "linux")]
mod ports;
mod wrist;
