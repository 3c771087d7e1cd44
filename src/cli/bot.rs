//! `roshambot bot`.

use std::io::{self, BufRead};

use anyhow::{Context, Result};

use super::output;
use super::resolve::{quoted, shape_named, words};
use crate::game::fair::FairPlayer;
use crate::game::rules::Shape;
use crate::usage::UsageError;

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

/// Passes on each line's move as soon as the line ends. The input may never end, so it is decoded as it
/// comes: UTF-8, or UTF-16 with a byte-order mark.
fn for_each_move(mut input: impl BufRead, mut play: impl FnMut(Shape) -> Result<()>) -> Result<()> {
    let mut decoder = encoding_rs::UTF_8.new_decoder();
    let (mut line, mut number, mut previous) = (String::new(), 1u64, '\n');
    loop {
        let bytes = input.fill_buf().context("cannot read standard input")?;
        let (length, at_end) = (bytes.len(), bytes.is_empty());
        let mut text = String::with_capacity(decoder.max_utf8_buffer_length(length).unwrap_or_default());
        // With that capacity it takes all the bytes, and what it cannot decode fails as a move.
        let _ = decoder.decode_to_string(bytes, &mut text, at_end);
        input.consume(length);

        for letter in text.chars().chain(at_end.then_some('\r')) {
            match (std::mem::replace(&mut previous, letter), letter) {
                ('\r', '\n') => {}
                (_, '\r' | '\n') => {
                    move_on(&line, number)?.map_or(Ok(()), &mut play)?;
                    line.clear();
                    number += 1;
                }
                _ if line.len() < MAX_LINE_BYTES => line.push(letter),
                _ => Err(UsageError(format!("line {number}: {} is too long for a move", quoted(&line))))?,
            }
        }
        if at_end {
            return Ok(());
        }
    }
}

/// `None` for a blank line.
fn move_on(line: &str, number: u64) -> Result<Option<Shape>, UsageError> {
    let (mut words, place) = (words(line), format!("line {number}"));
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
        let result = for_each_move(io::BufReader::with_capacity(piece, data), |shape| {
            moves.push(shape);
            Ok(())
        });
        (moves, result.map_err(|error| error.to_string()))
    };
    assert_eq!(read(1), read(4096));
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
