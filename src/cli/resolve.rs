//! `roshambot resolve`.

use std::io::{self, IsTerminal, Read};

use anyhow::{Context, Result};

use super::output;
use crate::text;
use crate::usage_error::UsageError;
use roshambot_core::puzzles::sole_winner;
use roshambot_core::rules::{Shape, resolve};

const MAX_INPUT_BYTES: usize = 1 << 20;
/// Indexed by `Outcome`.
const RESULTS: [&str; 3] = ["player1 wins", "player2 wins", "tie"];
/// The initials of the three players in the original puzzle: Fyodor, Matroskin and Sharik.
const INITIALS: [&str; 3] = ["F", "M", "S"];

#[derive(clap::Args)]
pub struct Args {
    /// Two or three of rock, paper and scissors [default: read from standard input]
    #[arg(value_name = "MOVE")]
    moves: Vec<String>,
}

pub fn run(args: Args) -> Result<()> {
    if !args.moves.is_empty() {
        return output::line(answer(args.moves.iter().map(String::as_str), "argument")?);
    }
    if io::stdin().is_terminal() {
        output::message("Type two or three moves, then end the input (Ctrl-D; on Windows, Ctrl-Z).");
    }
    let mut bytes = Vec::new();
    io::stdin()
        .take(MAX_INPUT_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .context("cannot read standard input")?;
    if bytes.len() > MAX_INPUT_BYTES {
        Err(UsageError("the input is over 1 MiB; give just two or three moves".into()))?;
    }
    output::line(answer(text::decode(&bytes).lines(), "line")?)
}

/// The result for the moves in `pieces`, each of which is a `unit`: a line or an argument.
fn answer<'a>(pieces: impl Iterator<Item = &'a str>, unit: &str) -> Result<&'static str, UsageError> {
    let mut moves = Vec::new();
    let mut last = String::new();
    for (number, piece) in (1..).zip(pieces) {
        for word in words(piece) {
            let place = format!("{unit} {number}");
            moves.push(shape_named(word, &place)?);
            last = format!("{place}: {}", quoted(word));
            if moves.len() > 3 {
                return Err(UsageError(format!("{last} is a fourth move; give two or three")));
            }
        }
    }
    match moves[..] {
        [first, second] => Ok(RESULTS[resolve(first, second) as usize]),
        [first, second, third] => {
            Ok(sole_winner([first, second, third]).map_or("?", |player| INITIALS[player]))
        }
        [] => Err(UsageError("no moves were given; give two or three, such as `rock paper`".into())),
        _ => Err(UsageError(format!("{last} is the only move; give two or three"))),
    }
}

/// Splits at spaces, a code page's own included, and at the invisible marks that pasting or joining leaves behind.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_gap = |letter: char| {
        letter.is_whitespace() || ['\u{FEFF}', '\u{200B}', '\u{1A}', text::UNREAD].contains(&letter)
    };
    text.split(is_gap).filter(|word| !word.is_empty())
}

/// The shape that `word` names, in any letter case. The error starts with `place`.
pub(super) fn shape_named(word: &str, place: &str) -> Result<Shape, UsageError> {
    let shape = Shape::ALL.into_iter().find(|shape| word.eq_ignore_ascii_case(shape.name()));
    shape.ok_or_else(|| {
        UsageError(format!("{place}: {} is not a move; use rock, paper or scissors", quoted(word)))
    })
}

/// The user's word, shortened and made safe for a terminal.
pub(super) fn quoted(word: &str) -> String {
    let start: String = word.chars().take(40).collect();
    format!("`{}{}`", start.escape_debug(), if start.len() < word.len() { "..." } else { "" })
}

/// Resolves arbitrary bytes.
#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz(data: &[u8]) {
    if let Err(error) = answer(text::decode(data).lines(), "line") {
        assert!(!error.0.contains(char::is_control));
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_input_gives_an_answer_or_a_printable_error() {
        let pieces: [&[u8]; 8] = [b"rock", b"PAPER", b" ", b"\r", b"\n", b"\xFF\xFE", b"\x1B", b"\0"];
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..2000 {
            super::fuzz(
                &(0..length % 12).flat_map(|_| pieces[random.usize(..8)]).copied().collect::<Vec<_>>(),
            );
        }
    }
}
