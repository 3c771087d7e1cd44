//! Serving a live page: its flags, who may see what, and the routes. It knows no game.

mod access;
mod flags;
mod routes;
mod server;

#[cfg(fuzzing)]
pub(crate) use access::fuzz as fuzz_headers;
pub(crate) use flags::WebArgs;
#[cfg(any(test, fuzzing))]
pub(crate) use flags::fuzz as fuzz_flags;
pub(crate) use routes::{Published, Refusal, files, json_line};
pub(crate) use server::{Listener, Server};
