//! roshambot.toml: the defaults that flags override, and each hand's calibration.

mod files;
mod hand;
mod place;
mod read;
#[cfg(test)]
mod tests;
mod values;
mod wrist;
mod write;

pub(crate) use files::Files;
pub(crate) use read::FILE_NAME;
#[cfg(fuzzing)]
pub(crate) use read::fuzz;
pub(crate) use values::Settings;
pub(crate) use write::save_calibration;
