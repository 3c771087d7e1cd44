//! Resolves every round that two players can have: `cargo run --example resolve`.

use std::io::{self, Write};

use roshambot::{Outcome, Shape, resolve};

fn main() -> io::Result<()> {
    for first in Shape::ALL {
        for second in Shape::ALL {
            let verb = match resolve(first, second) {
                Outcome::Win => "beats",
                Outcome::Lose => "loses to",
                Outcome::Tie => "ties with",
            };
            writeln!(io::stdout(), "{first} {verb} {second}")?;
        }
    }
    Ok(())
}
