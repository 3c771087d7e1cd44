//! The commands that play and time a game, and the library.

mod classify;
mod forecasts;
pub mod grey_clip;
#[cfg(unix)]
mod latency;
mod library;
#[cfg(unix)]
mod live;
#[cfg(unix)]
mod native;
#[cfg(unix)]
mod replay;
#[cfg(target_os = "linux")]
mod soak;
#[cfg(unix)]
mod wrist;
