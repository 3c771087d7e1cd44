//! The protocol through its public API, in pretend time.

mod device;
mod noise;
mod worked_session;
