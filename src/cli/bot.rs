//! `roshambot bot`.

use std::io::{self, Read};

use anyhow::{Context, Result, ensure};

use super::output;
use super::resolve::{quoted, shape_named, words};
use crate::text;
use crate::usage_error::UsageError;
use roshambot_core::fair::FairPlayer;
use roshambot_core::rules::Shape;

const MAX_LINE_BYTES: usize = 4096;

#[derive(clap::Args)]
pub struct Args {
    /// Makes the game repeatable [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

pub fn run(args: Args) -> Result<()> {
    let mut player = FairPlayer::new(args.seed.unwrap_or_else(|| fastrand::u64(..)));
    let mut own = player.choose();
    output::line(own)?;
    for_each_move(io::stdin().lock(), |opponent| {
        player.observe(own, opponent);
        own = player.choose();
        output::line(own)
    })
}

/// Passes on each line's move as soon as the line ends, since the input may never end.
fn for_each_move(input: impl Read, mut play: impl FnMut(Shape) -> Result<()>) -> Result<()> {
    for (line, number) in text::lines(text::stream(input), MAX_LINE_BYTES + 1).zip(1..) {
        let line = line.context("cannot read standard input")?;
        ensure!(
            line.len() <= MAX_LINE_BYTES,
            UsageError(format!("line {number}: {} is too long for a move", quoted(&line)))
        );
        move_on(&line, number)?.map_or(Ok(()), &mut play)?;
    }
    Ok(())
}

/// `None` for a blank line.
fn move_on(line: &str, number: u64) -> Result<Option<Shape>, UsageError> {
    let mut words = words(line);
    let place = format!("line {number}");
    let shape = words.next().map(|word| shape_named(word, &place)).transpose()?;
    match words.next() {
        Some(extra) => {
            Err(UsageError(format!("{place}: {} is one word too many; give one move a line", quoted(extra))))
        }
        None => Ok(shape),
    }
}

/// Checks that arbitrary bytes mean the same however they arrive.
#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz(data: &[u8]) {
    let read = |piece: usize| {
        let mut moves = Vec::new();
        let (start, rest) = data.split_at(piece.min(data.len()));
        let result = for_each_move(start.chain(rest), |shape| {
            moves.push(shape);
            Ok(())
        });
        (moves, result.map_err(|error| error.to_string()))
    };
    assert_eq!(read(data.len() / 2), read(data.len()));
}

#[cfg(test)]
mod tests {
    #[test]
    fn input_means_the_same_however_it_is_cut_up() {
        let pieces = ["rock\r\n", "Paper\r", "scissors", "\n", " ", "\u{FEFF}", "é"];
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..500 {
            let text: String = (0..length % 10).map(|_| pieces[random.usize(..7)]).collect();
            super::fuzz(text.as_bytes());
            super::fuzz(&text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        }
    }
}
