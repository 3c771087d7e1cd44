//! A booth with nobody beside it.

use serde_json::Value;

use crate::booth::rig::Booth;
use crate::common::{Pty, Running, Sandbox, wait_for};

fn moves(process: &mut Running, event: &str, count: usize) -> Vec<Value> {
    (0..count).map(|_| process.event(event)["move"].take()).collect()
}

#[test]
fn attract_moves_reach_the_hand_and_stay_out_of_the_score() {
    let sandbox = Sandbox::new();
    let mut line = Pty::new();
    let hand = format!("dextra:{}", line.path);
    let mut booth = Booth::play(&sandbox, &["--hand", &hand, "--attract", "1", "--open-hours", "0-24"]);
    let camera = booth.camera();
    camera.show_nobody(1);
    let mut play = booth.process;
    play.message("attract moves play from 00:00 to 24:00");
    assert_eq!(moves(&mut play, "attract", 3), ["paper", "scissors", "rest"]);
    // Paper, scissors, and the open hand in which a Dextra rests.
    line.read_until(|bytes| bytes.windows(3).any(|moves| moves == b"121"));
    drop(camera);
    let finished = play.finish().ok();
    assert!(finished.events("command").is_empty(), "{}", finished.stdout);
    assert_eq!(sandbox.run(&["stats"]).ok().stdout, "No rounds yet.\n");
    sandbox.run(&["demo", "--attract", "1"]).fails(2, "--attract");
}

#[test]
fn a_signal_starts_the_demonstration_and_the_heartbeat_goes_on() {
    let sandbox = Sandbox::new();
    let mut play = sandbox.spawn(&["play", "--json", "--camera", "-", "--heartbeat", "1"]);
    play.message("heartbeat: up 0 min, 0 rounds");
    play.signal(libc::SIGUSR1);
    let expected = ["ready", "rock", "ready", "paper", "ready", "scissors", "rest"];
    assert_eq!(moves(&mut play, "demonstration", 7), expected);
    play.message("round log: ready");
}

#[test]
fn a_missing_hand_is_named_on_the_page_until_it_is_plugged_in() {
    let sandbox = Sandbox::new();
    let line = Pty::new();
    let port = sandbox.path("hand");
    let mut booth = Booth::with_player(&sandbox, &["--hand", &format!("dextra:{}", port.display())]);
    let mut viewer = booth.watch(&[]);
    let is_untried = |state: &Value| state["operator"]["fault"] == "connecting to the dextra hand";
    let state = viewer.until(|state| state["fault"] == "hand" && !is_untried(state));
    assert!(state["operator"]["fault"].as_str().unwrap().contains(port.to_str().unwrap()));
    booth.process.message("hand fault: ");
    std::os::unix::fs::symlink(&line.path, port).unwrap();
    viewer.until(|state| state["fault"].is_null());
    booth.process.message("hand ready: ");
}

#[test]
#[cfg(target_os = "linux")]
fn play_goes_on_with_a_full_disk_and_logs_its_rounds_afterwards() {
    let sandbox = Sandbox::new();
    let log = sandbox.path("rounds.jsonl");
    std::os::unix::fs::symlink("/dev/full", &log).unwrap();
    let mut booth = Booth::with_player(&sandbox, &["--log", "rounds.jsonl"]);
    let first = booth.process.event("round");
    booth.process.message("No space left");
    booth.process.event("round");

    std::fs::remove_file(&log).unwrap();
    booth.process.message("round log ready");
    let text = wait_for("both rounds", || {
        std::fs::read_to_string(&log).ok().filter(|text| text.lines().count() >= 2)
    });
    let oldest: Value = serde_json::from_str(text.lines().next().unwrap()).unwrap();
    assert_eq!(oldest["result"], first["result"]);
}
