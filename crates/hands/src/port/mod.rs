//! The ways to a device.

pub mod access;
pub mod connection;
pub mod listener;
pub mod serial;
pub mod transport;
pub mod udp;
