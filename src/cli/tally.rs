//! `roshambot tally`.

use std::cmp::Ordering;

use anyhow::Result;

use super::output;
use super::resolve::{quoted, shape_named, words};
use crate::usage_error::UsageError;
use roshambot_core::puzzles::{Counts, tally};

#[derive(clap::Args)]
pub struct Args {
    /// How often the first player showed each shape, such as rock=3,scissors=6,paper=1
    player1: String,
    /// The same for the second player; no round may be a tie
    player2: String,
}

pub fn run(args: Args) -> Result<()> {
    let first = counts(&args.player1, "player1")?;
    let second = counts(&args.player2, "player2")?;
    let tally = tally(first, second).map_err(|error| UsageError(error.to_string()))?;
    let (wins, most) = tally.first_wins.into_inner();
    let losses = tally.rounds - wins;
    output::line(match wins.cmp(&losses) {
        _ if most > wins => format!("undecided from {wins}-{losses} to {most}-{}", tally.rounds - most),
        Ordering::Greater => format!("player1 wins {wins}-{losses}"),
        Ordering::Less => format!("player2 wins {losses}-{wins}"),
        Ordering::Equal => format!("tie {wins}-{losses}"),
    })
}

/// Reads `rock=3,paper=1`. A shape that is left out was never shown.
fn counts(text: &str, player: &str) -> Result<Counts, UsageError> {
    let problem =
        |what: String| UsageError(format!("{player}: {what}; write counts like rock=3,scissors=6,paper=1"));
    let mut counts = [None; 3];
    for entry in text.split([',', ';']).filter(|entry| words(entry).next().is_some()) {
        let spaced = entry.replace('=', " = ");
        let [name, "=", number] = words(&spaced).collect::<Vec<_>>()[..] else {
            return Err(problem(format!("{} is not a shape and its count", quoted(entry.trim()))));
        };
        let shape = shape_named(name, player)?;
        let not_a_count =
            |_| problem(format!("{} is not a whole number from 0 to {}", quoted(number), u64::MAX));
        if counts[shape as usize].replace(number.parse().map_err(not_a_count)?).is_some() {
            return Err(problem(format!("{shape} is counted twice")));
        }
    }
    if counts == [None; 3] {
        return Err(problem("there are no counts".into()));
    }
    Ok(counts.map(Option::unwrap_or_default))
}
