//! `roshambot duel`: two simulated robots against each other.

use std::cmp::Ordering;
use std::thread;
use std::time::{Duration, Instant};

use clap::value_parser;
use serde_json::json;

use super::options::ModelOptions;
use super::output::Output;
use crate::booth::{DuelPage, PageArgs};
use crate::simulation::duel::{Duel, News, RELEASE_MS, Rig, Rules};
use crate::usage_error::UsageError;
use roshambot_core::event::{Event, Round, Winner};
use roshambot_core::pipeline::Step;
use roshambot_core::rules::Mode;
use roshambot_render::Optics;

const PICTURE: (usize, usize) = (320, 240);
const TWO_CHEATS: &str = "Two cheats chase each other: each answers the other's answer until time runs out, so \
                          equal ones mostly tie. Try --mode throw,fair, or --delay 10,410.";

#[derive(clap::Args)]
#[command(after_help = "A,B gives the two robots, Blue and Amber, their own values; one value serves both.")]
pub struct Args {
    /// How many rounds to play, ties and voids included
    #[arg(long, value_name = "N", default_value_t = 10)]
    rounds: u32,
    /// Picks the hands, the room, the tempos and the blind throws
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How each robot plays: throw, react or fair
    #[arg(long, value_name = "A,B", default_value = "throw", value_parser = modes)]
    mode: [Mode; 2],
    /// Each camera's frame rate
    #[arg(long, value_name = "A,B", default_value = "120", value_parser = rates)]
    fps: [f64; 2],
    /// Milliseconds from an exposure until its command is written
    #[arg(long, value_name = "A,B", default_value = "10", value_parser = spans)]
    delay: [Duration; 2],
    /// Milliseconds that a finger takes from open to closed
    #[arg(long, value_name = "A,B", default_value = "60", value_parser = spans)]
    travel: [Duration; 2],
    /// When a robot that has thrown nothing must throw, in milliseconds after the arms land
    #[arg(long, value_name = "MS", default_value_t = 50, allow_negative_numbers = true)]
    #[arg(value_parser = value_parser!(i32).range(-i64::from(RELEASE_MS)..=1000))]
    deadline: i32,
    /// When the hands are judged, in milliseconds after the arms land
    #[arg(long, value_name = "MS", default_value_t = 250, value_parser = value_parser!(u16).range(..=2000))]
    grace: u16,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    page: PageArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if args.deadline >= i32::from(args.grace) {
        let deadline = args.deadline;
        let grace = args.grace;
        let reason =
            format!("--deadline {deadline} leaves no time to throw; make it less than --grace {grace}");
        return Err(UsageError(reason).into());
    }
    let rigs = [0, 1].map(|side| Rig {
        mode: args.mode[side],
        optics: Optics::new(PICTURE.0, PICTURE.1, args.fps[side]),
        delay: args.delay[side],
        travel: args.travel[side],
    });
    let rules = Rules { deadline_ms: args.deadline, grace: Duration::from_millis(args.grace.into()) };
    let mut duel = Duel::new(rigs, rules, &args.model.load()?, args.seed);
    let both_cheat = !args.mode.contains(&Mode::Fair);
    let figures = rigs.map(|Rig { mode, optics, delay, travel }| {
        json!({"mode": mode, "fps": optics.fps, "delay_ms": delay.as_millis(), "travel_ms": travel.as_millis()})
    });
    let mut page = DuelPage::start(&args.page, rigs.map(|rig| rig.to_string()), figures, both_cheat)?;
    args.output.summary(format_args!("Blue:  {}\nAmber: {}", rigs[0], rigs[1]))?;
    if both_cheat {
        args.output.summary(TWO_CHEATS)?;
    }

    let started = Instant::now();
    let mut score = [0_u32; 4];
    for number in 1..=args.rounds {
        duel.play_round(|news| {
            if let Some(page) = &mut page {
                show(page, news, started);
            }
            let News::Round(round) = news else { return Ok(()) };
            score[round.result as usize] += 1;
            args.output.print(&Event::Round(round), describe(number, &round))
        })?;
    }
    page.into_iter().for_each(DuelPage::finish);
    let [blue, amber, tied, void] =
        [Winner::Robot, Winner::Human, Winner::Tie, Winner::Void].map(|result| score[result as usize]);
    let verdict = match blue.cmp(&amber) {
        Ordering::Greater => "Blue wins the duel",
        Ordering::Less => "Amber wins the duel",
        Ordering::Equal => "The duel is a draw",
    };
    args.output
        .summary(format_args!("{verdict}: Blue {blue}, Amber {amber}, {tied} tied, {void} void (simulated)"))
}

/// Passes news to the page, no sooner than it would happen in real time.
fn show(page: &mut DuelPage, news: News<'_>, started: Instant) {
    match news {
        News::Frame { side, frame, step } => {
            thread::sleep(Duration::from_micros(frame.time.as_micros()).saturating_sub(started.elapsed()));
            // A command reaches the hand later, or never; `News::Pose` says what really went out.
            page.observe(side, frame, &Step { command: None, ..*step });
        }
        News::Pose { side, pose } => page.pose(side, pose),
        News::Pump(to) => page.pump(to),
        News::Round(round) => page.end_round(round),
    }
}

fn describe(number: u32, round: &Round) -> String {
    let result = match round.result {
        Winner::Robot => "Blue wins",
        Winner::Human => "Amber wins",
        Winner::Tie => "tie",
        Winner::Void => "void",
    };
    let lead = match round.lead_ms.map(|ms| ms.round() as i64) {
        None => String::new(),
        Some(0) => "Blue threw as Amber landed".into(),
        Some(ms) => {
            format!("Blue threw {} ms {} Amber landed", ms.abs(), if ms < 0 { "after" } else { "before" })
        }
    };
    let line =
        format!("round {number:3}: Blue {:8}  Amber {:8}  {result:10}  {lead}", round.robot, round.human);
    line.trim_end().into()
}

/// One value for both robots, or two with a comma between.
fn pair<T: Copy>(text: &str, wanted: &str, parse: impl Fn(&str) -> Option<T>) -> Result<[T; 2], String> {
    let one = |text: &str| parse(text.trim()).ok_or_else(|| format!("`{}` is not {wanted}", text.trim()));
    match text.split(',').map(one).collect::<Result<Vec<_>, _>>()?[..] {
        [both] => Ok([both; 2]),
        [first, second] => Ok([first, second]),
        _ => Err("give one value for both robots, or two with a comma between".into()),
    }
}

fn modes(text: &str) -> Result<[Mode; 2], String> {
    pair(text, "throw, react or fair", Mode::named)
}

fn rates(text: &str) -> Result<[f64; 2], String> {
    pair(text, "a frame rate from 1 to 1000", |rate| {
        rate.parse().ok().filter(|rate| (1.0..=1000.0).contains(rate))
    })
}

fn spans(text: &str) -> Result<[Duration; 2], String> {
    pair(text, "a whole number of milliseconds from 0 to 1000", |ms| {
        ms.parse().ok().filter(|&ms| ms <= 1000).map(Duration::from_millis)
    })
}
