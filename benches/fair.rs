//! Times the fair player's moves through `roshambot bot`, pipes included: `cargo bench --bench fair`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::Context;

const ROUNDS: usize = 100_000;
const SAMPLE: usize = 1000;

fn main() -> anyhow::Result<()> {
    let mut bot = Command::new(env!("CARGO_BIN_EXE_roshambot"));
    let mut bot = bot.args(["bot", "--seed", "1"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut input, output) = bot.stdin.take().zip(bot.stdout.take()).context("the bot has no pipes")?;
    let mut moves = BufReader::new(output).lines();
    moves.next().context("the bot did not start")??;

    let mut random = fastrand::Rng::with_seed(2);
    let mut times = Vec::new();
    for _ in 0..ROUNDS {
        let start = Instant::now();
        input.write_all(["rock\n", "paper\n", "scissors\n"][random.usize(..3)].as_bytes())?;
        moves.next().context("the bot stopped")??;
        times.push(start.elapsed().as_micros());
    }
    drop(input);
    bot.wait()?;

    for first in [0, SAMPLE, ROUNDS - SAMPLE] {
        let sample = &mut times[first..first + SAMPLE];
        sample.sort_unstable();
        let p50 = sample[SAMPLE / 2];
        let p99 = sample[SAMPLE * 99 / 100];
        println!("rounds {} to {}: p50 {p50} us, p99 {p99} us", first + 1, first + SAMPLE);
    }
    Ok(())
}
