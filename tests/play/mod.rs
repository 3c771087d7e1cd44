//! The commands that play and time a game, and the library.

mod classify;
#[cfg(unix)]
#[cfg_attr(not(feature = "opencv"), allow(dead_code, reason = "the live soak uses the rest"))]
mod firmware_emulator;
mod grey_clip;
#[cfg(unix)]
mod latency;
mod library;
#[cfg(unix)]
mod play;
#[cfg(unix)]
mod replay;
#[cfg(target_os = "linux")]
mod soak;
