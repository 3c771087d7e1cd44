//! The one way to a file that a command writes. [`Outputs`] judges what is there by what it holds, and the
//! [`OutFile`] that it grants is written whole or not at all.

mod outputs;
mod write;

pub(crate) use outputs::{Force, Kind, Outputs, start_of};
pub(crate) use write::{OutFile, replace, sync_folder};
