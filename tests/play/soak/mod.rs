//! Endurance runs of the whole program, which `scripts/soak` starts.
//!
//! No pose may be stale. In a replay the board makes exactly the moves that were sent. In real time, each pose
//! was current when it was written, and so is the one held from 2 s after a fault, both to within a second.
//! The host cannot take back a pose that a stalled board already has, so those are only counted, as
//! `outdated_inside_a_stalled_board`. V4L2 and viewers of the page are left out.

mod camera;

use std::io::Write;
use std::sync::Arc;
use std::thread;

use roshambot_emulator::soak::{Resources, Run, setting};

use crate::common::Sandbox;
use crate::play::grey_clip::write_frame;
use crate::play::native::calibrated_board;

/// `replay` on the frames' own clock, which sends every pose in order.
#[test]
#[ignore = "run by scripts/soak"]
fn replayed() {
    let sandbox = Sandbox::new();
    let run = Run::default();
    let rig = Arc::new(calibrated_board(&sandbox));
    let mut footage = camera::Footage::new(&sandbox, "160x120", run.clone());
    let mut program =
        sandbox.spawn(&["replay", "-", "--json", "--log", "rounds.jsonl", "--hand", &rig.spec()]);
    let mut pipe = program.take_stdin();
    let feeding = run.clone();
    let feeder = thread::spawn(move || {
        pipe.write_all(footage.header().as_bytes()).unwrap();
        while feeding.goes_on() {
            footage.damaged_throw().iter().for_each(|frame| write_frame(&mut pipe, frame).unwrap());
        }
    });
    let troubler = run.trouble(&rig, 800);
    let mut resources = Resources::of(program.id());
    let rounds = setting("SOAK_REPLAYED");
    for round in 1..=rounds {
        program.event("round");
        if round % rounds.div_ceil(300) == 0 {
            resources.sample();
        }
        if round % 5000 == 0 {
            eprintln!("{round} of {rounds} rounds");
        }
    }
    run.end();
    let finished = program.finish().ok();
    [feeder, troubler].into_iter().for_each(|thread| thread.join().unwrap());

    let commands = finished.events("command");
    rig.poses().check_order(&commands);
    let hours = commands.last().unwrap()["t_ms"].as_f64().unwrap() / 3.6e6;
    let figures = run.check(&finished.events("round"), &sandbox.path("rounds.jsonl"), &rig, resources);
    assert!(figures["won"].as_u64() >= Some(rounds * 4 / 5), "{figures}");
    println!("replayed, {hours:.1} simulated hours: {figures}");
}

/// `play` from a network camera, with the page served and the recorder on.
#[cfg(feature = "opencv")]
#[test]
#[ignore = "run by scripts/soak"]
fn live() {
    use std::time::{Duration, Instant};

    use roshambot_emulator::{Move, pose_of};
    use serde_json::Value;

    /// How far apart in time an event and the hand's move may be seen, on a busy computer.
    const SLACK: Duration = Duration::from_secs(1);
    /// By then a hand that answers again must have been set right.
    const RECOVERY: Duration = Duration::from_secs(2);

    let sandbox = Sandbox::new();
    let run = Run::default();
    let rig = Arc::new(calibrated_board(&sandbox));
    let address = camera::Footage::new(&sandbox, "320x240", run.clone()).serve();
    let mut command = sandbox.command(&["play", "--json", "--camera", &address, "--hand", &rig.spec()]);
    command.args("--log rounds.jsonl --web 0 --record recording --record-max-mb 20".split(' '));
    command.env("no_proxy", "127.0.0.1");
    let mut program = crate::common::Running::start(command);
    let troubler = run.trouble(&rig, 3000);
    let mut resources = Resources::of(program.id());

    let started = Instant::now();
    let length = Duration::from_secs(setting("SOAK_LIVE"));
    let mut wanted = Vec::new();
    let mut held = Vec::new();
    let mut last_round = started;
    let mut follow = |program: &mut crate::common::Running| {
        for line in program.lines_within(Duration::from_millis(100)) {
            let event: Value = serde_json::from_str(&line).unwrap();
            match pose_of(&event) {
                Some(pose) => wanted.push((Instant::now(), pose.to_owned())),
                None => last_round = Instant::now(),
            }
        }
        assert!(last_round.elapsed() < Duration::from_secs(90), "play has hung");
    };
    while started.elapsed() < length {
        follow(&mut program);
        resources.sample();
        if run.has_been_well_for(RECOVERY) {
            held.extend(rig.poses().held.map(|pose| Move { pose, between: [Instant::now(); 2] }));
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

    let around = |[from, to]: [Instant; 2]| {
        let first = wanted.partition_point(|(since, _)| *since + SLACK < from).saturating_sub(1);
        wanted[first..].iter().take_while(move |(since, _)| *since < to + SLACK)
    };
    let was_wanted =
        |pose, between: [Instant; 2]| between[1] > ended || around(between).any(|(_, wanted)| wanted == pose);
    let moves = rig.poses().moves.clone();
    let mut in_transit = 0;
    for &Move { pose, between } in held.iter().chain(&moves) {
        assert!(
            was_wanted(pose, between),
            "a stale {pose} after {:?}, when {:?} was asked for",
            between[1] - started,
            Vec::from_iter(around(between).map(|(since, pose)| (*since - started, pose)))
        );
        // What a stalled board has been handed already, the host cannot take back.
        in_transit += usize::from(!was_wanted(pose, [between[1]; 2]));
    }
    let mut figures = run.check(&finished.events("round"), &sandbox.path("rounds.jsonl"), &rig, resources);
    assert!(figures["won"].as_u64() >= Some(length.as_secs() / 20) && !held.is_empty(), "{figures}");
    figures["outdated_inside_a_stalled_board"] = in_transit.into();
    figures["message_lines"] = finished.stderr.lines().count().into();
    println!("live, {} s: {figures}", length.as_secs());
}
