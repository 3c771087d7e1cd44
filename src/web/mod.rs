//! Serving a live page: its flags, who may see what, the routes, and pictures. It knows no game.

mod access;
mod flags;
mod pictures;
mod routes;
mod server;

#[cfg(fuzzing)]
pub(crate) use access::fuzz as fuzz_headers;
pub(crate) use flags::WebArgs;
#[cfg(any(test, fuzzing))]
pub(crate) use flags::fuzz as fuzz_flags;
pub(crate) use pictures::{LONGEST_SIDE, RecentStills, Still, shrink};
pub(crate) use routes::{Published, Refusal, files, json_line};
pub(crate) use server::{Listener, Server};
