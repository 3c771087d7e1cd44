//! Emulated robot hands and their faults, for the tests of the drivers and of the whole program.
//!
//! A `Device` speaks one make's protocol, a [`Board`] adds the faults of its adapter and supply, and a [`Rig`]
//! puts that on a pseudo-terminal. A check that fails in here panics, and so fails its test.

#![forbid(unsafe_code)]

mod board;
mod device;
#[cfg(unix)]
mod poses;
#[cfg(unix)]
mod rig;
#[cfg(unix)]
pub mod soak;
mod testing;

pub use board::Board;
pub use device::{KINDS, WRIST};
#[cfg(unix)]
pub use poses::{Move, PoseLog, pose_of};
#[cfg(unix)]
pub use rig::Rig;
pub use testing::{each, until};
