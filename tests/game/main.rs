//! The commands that play and time a game, and the library.

#[path = "../common/mod.rs"]
mod common;

#[cfg(unix)]
#[cfg_attr(not(feature = "opencv"), allow(dead_code, reason = "the live soak uses the rest"))]
mod board;
mod classify;
mod film;
#[cfg(unix)]
mod latency;
mod library;
#[cfg(unix)]
mod play;
#[cfg(unix)]
mod replay;
#[cfg(target_os = "linux")]
mod soak;
