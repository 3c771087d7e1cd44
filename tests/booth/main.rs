//! The booth, through the real binary: matches and the log, the server, and the page in Chromium.

#![cfg(unix)]

mod browser;
#[path = "../common/mod.rs"]
mod common;
mod matches;
mod page;
mod rig;
mod server;
mod stats;
mod unattended;
