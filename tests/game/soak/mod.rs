//! Endurance runs of the whole program, which `scripts/soak` starts.

mod camera;
mod usage;

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::board::{Board, Trouble};
use crate::common::{Finished, Sandbox, wait_for};
use crate::film::write_frame;
use usage::Usage;

fn setting(name: &str) -> u64 {
    std::env::var(name).ok().and_then(|text| text.parse().ok()).expect("run this through scripts/soak")
}

/// What the threads of a run share.
#[derive(Clone, Default)]
struct Run {
    ended: Arc<AtomicBool>,
    faults: Arc<Mutex<BTreeMap<String, u64>>>,
}

impl Run {
    fn goes_on(&self) -> bool {
        !self.ended.load(Ordering::Relaxed)
    }

    fn end(&self) {
        self.ended.store(true, Ordering::Relaxed);
    }

    fn count(&self, part: &str, fault: impl std::fmt::Debug) {
        *self.faults.lock().unwrap().entry(format!("{part} {fault:?}")).or_default() += 1;
    }

    /// Troubles the hand every few seconds, each time for up to `longest_ms`.
    fn trouble(&self, board: &Board, longest_ms: u64) -> JoinHandle<()> {
        let (run, board) = (self.clone(), board.clone());
        let mut random = fastrand::Rng::with_seed(setting("SOAK_SEED"));
        thread::spawn(move || {
            let troubles = [Trouble::Unplugged, Trouble::Stalled, Trouble::Noisy, Trouble::BrownOut];
            for trouble in troubles.into_iter().cycle().take_while(|_| run.goes_on()) {
                thread::sleep(Duration::from_millis(random.u64(3000..9000)));
                run.count("hand", trouble);
                board.set(Some(trouble));
                thread::sleep(Duration::from_millis(random.u64(20..longest_ms)));
                board.set(None);
            }
        })
    }

    /// The checks that both halves end with. Returns the figures.
    fn check(&self, finished: &Finished, sandbox: &Sandbox, board: &Board, usage: Usage) -> Value {
        let outline = |round: &Value| ["human", "robot", "result"].map(|key| round[key].to_string());
        let rounds = finished.events("round");
        let log = std::fs::read_to_string(sandbox.path("rounds.jsonl")).unwrap();
        let logged = log.lines().map(|line| outline(&serde_json::from_str(line).unwrap()));
        assert!(
            logged.eq(rounds.iter().map(outline)),
            "the log differs from the {} rounds played",
            rounds.len()
        );
        wait_for("a limp hand", || board.state().pose().is_none().then_some(()));
        json!({
            "rounds": rounds.len(),
            "won": rounds.iter().filter(|round| round["result"] == "robot").count(),
            "moves": board.state().moves.len(),
            "faults": *self.faults.lock().unwrap(),
            "first_and_last_third": usage.check(),
        })
    }
}

/// `replay` on the frames' own clock, which sends every pose in order.
#[test]
#[ignore = "run by scripts/soak"]
fn simulated_time() {
    let (sandbox, run) = (Sandbox::new(), Run::default());
    let board = Board::start(sandbox.path("hand"), None);
    let mut footage = camera::Footage::new(&sandbox, "160x120", run.clone());
    let mut program =
        sandbox.spawn(&["replay", "-", "--json", "--log", "rounds.jsonl", "--hand", &board.flag()]);
    let (mut pipe, feeding) = (program.take_stdin(), run.clone());
    let feeder = thread::spawn(move || {
        pipe.write_all(footage.header().as_bytes()).unwrap();
        while feeding.goes_on() {
            footage.damaged_throw().iter().for_each(|frame| write_frame(&mut pipe, frame).unwrap());
        }
    });
    let (troubler, mut usage) = (run.trouble(&board, 800), Usage::of(program.id()));
    let rounds = setting("SOAK_ROUNDS");
    for round in 1..=rounds {
        program.event("round");
        if round % rounds.div_ceil(300) == 0 {
            usage.sample();
        }
        if round % 5000 == 0 {
            eprintln!("{round} of {rounds} rounds");
        }
    }
    run.end();
    let finished = program.finish().ok();
    [feeder, troubler].into_iter().for_each(|thread| thread.join().unwrap());

    let commands = finished.events("command");
    let mut sent: Vec<_> = commands.iter().filter_map(|command| command["move"].as_str()).collect();
    let mut made: Vec<_> = board.state().moves.iter().map(|&(_, pose)| pose).collect();
    for poses in [&mut sent, &mut made] {
        poses.retain(|&pose| pose != "rest");
        poses.dedup();
    }
    let parting = sent.iter().zip(&made).position(|(sent, made)| sent != made);
    assert_eq!((parting, made.len()), (None, sent.len()), "the hand's moves part from the commands");
    let hours = commands.last().unwrap()["t_ms"].as_f64().unwrap() / 3.6e6;
    println!("simulated time, {hours:.1} hours: {}", run.check(&finished, &sandbox, &board, usage));
}

/// `play` from a network camera, with the page served and the recorder on.
#[cfg(feature = "opencv")]
#[test]
#[ignore = "run by scripts/soak"]
fn real_time() {
    /// How far apart in time an event and the hand's move may be seen, on a busy computer.
    const SLACK: Duration = Duration::from_secs(1);
    /// By then a hand that answers again must have been set right.
    const RECOVERY: Duration = Duration::from_secs(2);

    let (sandbox, run) = (Sandbox::new(), Run::default());
    let board = Board::start(sandbox.path("hand"), None);
    let address = camera::Footage::new(&sandbox, "320x240", run.clone()).serve();
    let mut command = sandbox.command(&["play", "--json", "--camera", &address, "--hand", &board.flag()]);
    command.args("--log rounds.jsonl --web 0 --record recording --record-max-mb 20".split(' '));
    command.env("no_proxy", "127.0.0.1");
    let mut program = crate::common::Running::start(command);
    let (troubler, mut usage) = (run.trouble(&board, 3000), Usage::of(program.id()));

    let (started, length) = (Instant::now(), Duration::from_secs(setting("SOAK_SECONDS")));
    let (mut wanted, mut held, mut last_round) = (vec![(started, "rest".to_owned())], Vec::new(), started);
    let mut follow = |program: &mut crate::common::Running| {
        for line in program.lines_within(Duration::from_millis(100)) {
            let event: Value = serde_json::from_str(&line).unwrap();
            match event["event"].as_str().unwrap() {
                "round" => last_round = Instant::now(),
                _ => wanted.push((Instant::now(), event["move"].as_str().unwrap_or("rest").to_owned())),
            }
        }
        assert!(last_round.elapsed() < Duration::from_secs(90), "play has hung");
    };
    while started.elapsed() < length {
        follow(&mut program);
        usage.sample();
        let state = board.state();
        if state.trouble.is_none() && state.well_since.elapsed() > RECOVERY {
            held.extend(state.pose().map(|pose| (Instant::now(), pose)));
        }
    }
    run.end();
    while !troubler.is_finished() {
        follow(&mut program);
    }
    let ended = Instant::now();
    follow(&mut program);
    program.signal(libc::SIGTERM);
    let finished = program.finish().ok();

    let moves = board.state().moves.clone();
    for &(at, pose) in held.iter().chain(&moves).filter(|&&(at, pose)| pose != "rest" && at < ended) {
        let first = wanted.partition_point(|(since, _)| *since + SLACK < at).saturating_sub(1);
        let mut current = wanted[first..].iter().take_while(|(since, _)| *since < at + SLACK);
        assert!(current.any(|(_, wanted)| wanted == pose), "a stale {pose} after {:?}", at - started);
    }
    let figures = run.check(&finished, &sandbox, &board, usage);
    assert!(figures["rounds"].as_u64() >= Some(length.as_secs() / 20) && !held.is_empty(), "{figures}");
    println!(
        "real time, {} s, {} lines of messages: {figures}",
        length.as_secs(),
        finished.stderr.lines().count()
    );
}
