//! The one way to a file that a command writes. [`Outputs`] judges what is there by what it holds, and the
//! [`OutFile`] that it grants is written whole or not at all.

mod outputs;

pub(crate) use outputs::{Force, Kind, Outputs, start_of};
pub(crate) use roshambot_host::outfile::{OutFile, replace, sync_folder};
