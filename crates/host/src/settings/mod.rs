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

pub use files::Files;
pub use read::FILE_NAME;
#[cfg(fuzzing)]
pub use read::fuzz;
pub use values::{AGES, Settings, age_of_days};
pub use write::save_calibration;
