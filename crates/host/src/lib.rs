//! What roshambot and its library both use of the computer that they run on: the user's settings and folders, text
//! files and standard error. It serves the `roshambot` crate, and changes with it.

#![forbid(unsafe_code)]

pub mod console;
pub mod folders;
pub mod outfile;
pub mod private;
pub mod settings;
pub mod text;
pub mod usage_error;
