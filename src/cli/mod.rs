//! The command line: one file or folder for each subcommand.

mod bot;
mod classify;
mod demo;
mod doctor;
mod duel;
mod eval;
mod generate;
mod hand;
mod label;
mod latency;
mod options;
mod output;
mod play;
mod record;
mod referee;
mod replay;
mod resolve;
mod simulate;
mod stats;
mod tally;
mod tracks;

#[cfg(fuzzing)]
pub(crate) use {bot::fuzz as fuzz_bot, resolve::fuzz as fuzz_resolve};

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::usage_error::UsageError;

/// A controller for a robot hand that wins rock-paper-scissors.
#[derive(Parser)]
#[command(name = "roshambot", version)]
struct Cli {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Play built-in throws through the real pipeline; needs no camera or hand
    Demo(demo::Args),
    /// Play live, from a camera to a hand
    Play(play::Args),
    /// Play a video file, a folder of frames or a recording
    Replay(replay::Args),
    /// Say who wins between two or three people on camera, and who was late
    Referee(referee::Args),
    /// Read the shape in photos
    Classify(classify::Args),
    /// Check the camera, the hand and the computer, and say what would help most
    Doctor(doctor::Args),
    /// Find, test and calibrate a robot hand
    Hand(hand::Args),
    /// Measure each stage from frame to serial byte
    Latency(latency::Args),
    /// Record throws, with labels for eval and the trainer
    Record(record::Args),
    /// Draft the labels of clips or recordings, and a page on which to check them
    Label(label::Args),
    /// Score labelled clips and write a report
    Eval(eval::Args),
    /// Summarise the round log, or export it as CSV
    Stats(stats::Args),
    /// Play two simulated robots against each other
    Duel(duel::Args),
    /// Play the fair player on standard input and output
    Bot(bot::Args),
    /// Say who wins a round of two or three players
    Resolve(resolve::Args),
    /// Work out a score from how often each player showed each shape
    Tally(tally::Args),
    /// Render throws, and score the robot on them
    Simulate(simulate::Args),
    /// Write the hands' tracks in a clip, or play such tracks without the pictures
    Tracks(tracks::Args),
    /// Write the manual pages and shell completions
    Generate(generate::Args),
}

/// Runs the command line, and turns an error into a message and an exit status.
pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // The complaint quotes the arguments.
        Err(error) if error.use_stderr() => {
            output::message(error.render().to_string().trim_end());
            return ExitCode::from(2);
        }
        Err(help) => help.exit(),
    };
    let result = match cli.action {
        Action::Demo(args) => demo::run(args),
        Action::Play(args) => play::run(args),
        Action::Replay(args) => replay::run(args),
        Action::Referee(args) => referee::run(args),
        Action::Classify(args) => classify::run(args),
        Action::Doctor(args) => doctor::run(args),
        Action::Hand(args) => hand::run(args),
        Action::Latency(args) => latency::run(args),
        Action::Record(args) => record::run(args),
        Action::Label(args) => label::run(args),
        Action::Eval(args) => eval::run(args),
        Action::Stats(args) => stats::run(args),
        Action::Duel(args) => duel::run(args),
        Action::Bot(args) => bot::run(args),
        Action::Resolve(args) => resolve::run(args),
        Action::Tally(args) => tally::run(args),
        Action::Simulate(args) => simulate::run(args),
        Action::Tracks(args) => tracks::run(args),
        Action::Generate(args) => generate::run(args, Cli::command()),
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    if error.is::<output::OutputClosed>() {
        return ExitCode::SUCCESS;
    }
    crate::console::say(format_args!("{error:#}"));
    ExitCode::from(if error.chain().any(|cause| cause.is::<UsageError>()) { 2 } else { 1 })
}
