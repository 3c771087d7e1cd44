//! Play on rendered frames: the fixtures, `simulate`, `duel` and `referee`.

mod duel;
mod fixtures;
mod referee;
mod simulate;
mod tracks;

use crate::common::{Finished, Sandbox};

/// Runs the binary with the words of `line`.
fn run(sandbox: &Sandbox, line: &str) -> Finished {
    sandbox.run(&line.split(' ').collect::<Vec<_>>())
}
