//! `replay` and `play` with each kind of hand.

use std::io::Write;

use roshambot_emulator::{KINDS, Rig, each, until};

use crate::common::{Running, Sandbox, fixture};
use crate::hands::custom::SETTINGS;
use crate::play::grey_clip::GreyClip;

const CLIP: &str = "paper-small.y4m";

fn play(sandbox: &Sandbox, rig: &Rig) -> Running {
    sandbox.spawn(&["play", "--json", "--mode", "react", "--camera", "-", "--hand", &rig.spec()])
}

/// Feeds the end of the clip, waits until the robot has answered its paper, and leaves the camera open.
fn throw_paper(play: &mut Running) {
    let mut clip = GreyClip::paper();
    clip.frames.drain(..GreyClip::LAST_STROKE);
    play.stdin().write_all(&clip.bytes()).unwrap();
    while play.event("command")["move"] != "scissors" {}
}

#[test]
fn replay_writes_exactly_its_commands_to_a_dextra() {
    let rig = Rig::new("dextra");
    let run = Sandbox::new().run(&["replay", &fixture(CLIP), "--json", "--hand", &rig.spec()]).ok();
    let digit = |command: &serde_json::Value| match command["move"].as_str().unwrap() {
        "ready" => None,
        "scissors" => Some(b'2'),
        "rock" => Some(b'3'),
        _ => Some(b'1'),
    };
    let digits: Vec<_> = run.events("command").iter().filter_map(digit).collect();
    assert!(digits.contains(&b'2'));
    until("the digits", || rig.board().received.len() >= digits.len());
    assert_eq!(rig.board().received, digits);
}

#[test]
fn a_round_says_when_the_fingers_arrive() {
    let arrival = |travel_ms: u32| {
        let sandbox = Sandbox::new();
        sandbox.write("roshambot.toml", format!("[hands.sim]\ntravel_ms = {travel_ms}"));
        let round = sandbox.run(&["replay", &fixture(CLIP), "--json"]).ok().events("round").remove(0);
        round["arrival_ms"].as_f64().unwrap()
    };
    assert!(arrival(400) > arrival(80) + 150.0);
}

#[test]
fn a_signal_relaxes_every_kind_of_hand() {
    let signals = [libc::SIGINT, libc::SIGTERM].into_iter().cycle();
    each(&Vec::from_iter(KINDS.into_iter().zip(signals)), |(kind, signal)| {
        let sandbox = Sandbox::new();
        let rig = Rig::new(kind);
        sandbox.write("roshambot.toml", SETTINGS);
        let mut play = play(&sandbox, &rig);
        throw_paper(&mut play);
        until("a pose", || !rig.goals().is_empty());
        let camera = play.take_stdin();
        play.signal(signal);
        play.finish().ok();
        drop(camera);
        until("a relaxed hand", || match kind {
            "dextra" => rig.goals() == [u16::from(b'1')],
            "lsc" => rig.goals() == [980, 1920, 1876, 1856, 1800],
            "inspire" => rig.goals() == [1000; 6],
            _ => rig.goals().is_empty(),
        });
        // The servo that is written last is closed in scissors.
        let (_, last) = *rig.board().device.moves.last().unwrap();
        let open =
            [("native", 1000), ("firmata", 1000), ("maestro", 1000), ("leap", 2048), ("custom", b'P'.into())];
        assert!(open.iter().all(|&(of, goal)| of != kind || last == goal), "{kind}: {last:?}");
    });
}

#[test]
fn play_waits_for_a_missing_hand_and_follows_it_to_its_next_name() {
    let sandbox = Sandbox::new();
    let rig = Rig::unplugged("native");
    sandbox.write("roshambot.toml", "[hands.native]\nrelax_after_s = 0");
    let mut play = play(&sandbox, &rig);
    throw_paper(&mut play);
    play.message("does not exist; check the hand's USB cable");
    for name in ["ttyUSB0", "ttyUSB1"] {
        rig.plug_in(name);
        play.message("is ready");
        until("the newest pose", || rig.goals() == [2000, 1000, 1000, 2000, 2000]);
        rig.unplug();
        play.message("USB cable");
    }
    play.finish().ok();
}

#[test]
fn replay_fails_on_a_hand_that_cannot_be_opened() {
    Sandbox::new()
        .run(&["replay", &fixture(CLIP), "--hand", "leap:./nowhere"])
        .fails(1, "./nowhere does not exist");
}
