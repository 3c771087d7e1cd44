//! `hand calibrate` and `hand test` with a wrist.

use std::fs;
use std::io::Write;

use roshambot_emulator::{Rig, until};

use crate::common::Sandbox;
use crate::hands::custom::SETTINGS;

fn path_of(rig: &Rig, servo: u8) -> Vec<u16> {
    let mut path: Vec<_> =
        rig.board().device.moves.iter().filter(|step| step.0 == servo).map(|step| step.1).collect();
    path.dedup();
    path
}

#[test]
fn calibration_adds_a_wrist_which_test_then_raises_and_lowers() {
    let sandbox = Sandbox::new();
    let rig = Rig::new("maestro");
    let path = sandbox.write("roshambot.toml", "");
    let mut calibrate = sandbox.spawn(&["hand", "calibrate", "--hand", &rig.spec()]);
    calibrate.message("If the hand has a wrist, w adds it");
    calibrate.stdin().write_all(format!("w{}++\n[\n]]]]", "\n".repeat(15)).as_bytes()).unwrap();
    until("the raised wrist", || rig.board().device.goals.get(&7) == Some(&1650));
    calibrate.stdin().write_all(b"\n\n\n--\n").unwrap();
    calibrate.finish().ok();
    let saved = fs::read_to_string(path).unwrap();
    assert!(saved.contains("wrist = { channel = 7, up = 1650, down = 1450, travel_ms = 160 }"), "{saved}");
    until("a limp hand", || rig.goals().is_empty());
    assert_eq!(path_of(&rig, 5), [0u16; 0], "a channel that was passed over is never driven");

    rig.board().device.moves.clear();
    let run = sandbox.run(&["hand", "test", "--hold-ms=0", "--json"]).ok();
    assert_eq!(run.events("connected")[0]["wrist_travel_ms"], 160.0);
    assert_eq!(Vec::from_iter(run.events("wrist").iter().map(|event| &event["to"])), ["up", "down"]);
    until("a limp hand", || rig.goals().is_empty());
    assert_eq!(path_of(&rig, 7), [1650, 1450]);
}

#[test]
fn calibration_stores_the_travel_time_of_a_custom_wrist() {
    let sandbox = Sandbox::new();
    let rig = Rig::new("custom");
    let path = sandbox.write("roshambot.toml", format!("{SETTINGS}up = \"U\\n\"\ndown = \"D\\n\""));
    sandbox.run_with_input(&["hand", "calibrate", "--hand", &rig.spec()], "\n+\n").ok();
    assert!(fs::read_to_string(path).unwrap().contains("wrist = { travel_ms = 190 }"));
    sandbox.run(&["hand", "test", "--hold-ms=0"]).ok();
    until("the lines", || rig.board().received == b"W\nU\nD\nR\nS\nP\nX\n");
}

#[test]
fn a_board_of_version_1_shows_its_poses_and_the_still_wrist_is_explained_once() {
    let sandbox = Sandbox::new();
    let rig = Rig::new("native");
    rig.board().device.is_other_model = true;
    sandbox.write("roshambot.toml", "[hands.native]\ncalibrated = true\nwrist = { up = 1700, down = 1300 }");
    let run = sandbox.run(&["hand", "test", "--hold-ms=0", "--json", "--hand", &rig.spec()]).ok();
    assert_eq!((run.events("pose").len(), run.events("wrist").len()), (4, 0));
    assert_eq!(run.stderr.matches("without its wrist: its firmware").count(), 1, "{}", run.stderr);
}
