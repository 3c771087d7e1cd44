//! The booth, through the real binary: matches and the log, the stop, the server, and the pages in browsers.

#![cfg(unix)]

mod browser;
mod drivers;
mod matches;
mod misses;
mod operator;
mod pages;
mod referee;
mod restarts;
mod rig;
mod scoreboard;
mod server;
mod site;
mod stats;
mod stop;
mod unattended;
