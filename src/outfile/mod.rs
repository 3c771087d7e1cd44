//! The one way to a file that a command writes. A [`Guard`] judges what is there by what it holds, and the
//! [`OutFile`] that it grants is written whole or not at all.

mod guard;
mod write;

pub(crate) use guard::{Force, Guard, Kind, start_of};
pub(crate) use write::{OutFile, replace, sync_folder};
