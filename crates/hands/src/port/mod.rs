//! The ways to a device.

pub mod access;
pub mod connection;
pub mod listener;
#[cfg(unix)]
pub mod pseudo_terminal;
pub mod serial;
pub mod transport;
pub mod udp;
