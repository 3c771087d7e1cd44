//! The tests of the whole program. They are one binary, since each takes seconds to link.

mod booth;
mod cameras;
mod common;
mod eval;
mod files;
mod hands;
mod play;
mod rules;
mod simulation;
