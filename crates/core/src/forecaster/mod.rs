//! A track in, a forecast out. A small recurrent network, learned from rendered people, does the judging.

mod features;
mod forecast;
mod recurrent;
#[cfg(test)]
mod tests;
mod throw;

pub use features::Hints;
pub use forecast::Forecast;
pub(crate) use forecast::{LIKELY, UNLIKELY};
pub use recurrent::Forecaster;
pub(crate) use throw::Throw;
