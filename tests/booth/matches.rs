//! Matches, fair mode and the round log.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::booth::rig::{Booth, write_long_pause, write_throws};
use crate::common::{Sandbox, wait_for};

fn entries(sandbox: &Sandbox, log: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(sandbox.path(log)).unwrap_or_default();
    text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

fn column(rows: &[Value], field: &str) -> Value {
    rows.iter().map(|row| row[field].clone()).collect()
}

#[test]
fn a_replay_logs_its_match_only_when_asked() {
    let sandbox = Sandbox::new();
    let clip = write_throws(&sandbox, 4);
    sandbox.run(&["replay", clip]).ok();
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 1, "nothing but the clip is stored");

    sandbox.run(&["replay", clip, "--best-of", "5", "--log", "rounds.jsonl"]).ok();
    let logged = entries(&sandbox, "rounds.jsonl");
    assert_eq!(column(&logged, "robot_score"), json!([1, 2, 3, 1]));
    assert_eq!(column(&logged, "match_round"), json!([1, 2, 3, 1]));
    assert_eq!(column(&logged, "on_time"), json!([true, true, true, true]));
    assert_eq!(column(&logged, "match_winner"), json!([null, null, "robot", null]));
}

#[test]
fn a_visitor_who_comes_48_seconds_later_starts_at_nil_although_the_robot_has_moved_to_rest() {
    let sandbox = Sandbox::new();
    let played = sandbox.run(&["replay", write_long_pause(&sandbox), "--json", "--log", "rounds.jsonl"]).ok();
    assert!(played.events("command").iter().any(|command| command["move"] == "rest"));
    assert_eq!(column(&entries(&sandbox, "rounds.jsonl"), "robot_score"), json!([1, 1]));
}

#[test]
fn the_robot_can_lose_or_tie_on_purpose() {
    let sandbox = Sandbox::new();
    let clip = write_throws(&sandbox, 2);
    for (outcome, robot, result) in [("lose", "rock", "human"), ("tie", "paper", "tie")] {
        let rounds = sandbox.run(&["replay", clip, "--json", "--outcome", outcome]).ok().events("round");
        assert_eq!(column(&rounds, "robot"), json!([robot, robot]));
        assert_eq!(column(&rounds, "result"), json!([result, result]));
    }
    sandbox.run(&["replay", clip, "--mode", "fair", "--outcome", "lose"]).fails(2, "drop --outcome");
    sandbox.run(&["replay", clip, "--best-of", "4"]).fails(2, "odd number");
}

#[test]
fn a_fair_replay_is_the_same_on_every_run_and_follows_its_seed() {
    let sandbox = Sandbox::new();
    let clip = write_throws(&sandbox, 5);
    let run = |seed| sandbox.run(&["replay", clip, "--json", "--mode", "fair", "--seed", seed]).ok();
    let first = run("1");
    assert_eq!(first.events("round").len(), 5);
    assert_eq!(first.stdout, run("1").stdout);
    assert!(["2", "3", "4"].into_iter().any(|seed| run(seed).stdout != first.stdout));
}

#[test]
fn the_hash_shown_before_a_fair_round_is_that_of_the_move_played() {
    let sandbox = Sandbox::new();
    let booth = Booth::with_player(&sandbox, &["--mode", "fair"]);
    let mut viewer = booth.watch(&[]);
    let (before, after) = wait_for("a round in which the robot threw", || {
        let before = viewer.until(|state| state["phase"] == "wind-up");
        let after = viewer.until(|state| state["rounds"] != before["rounds"]);
        let is_next = after["rounds"] == before["rounds"].as_u64().unwrap() + 1;
        (is_next && after["last"]["robot"] != "none").then_some((before, after))
    });
    let text = after["last"]["seal"]["text"].as_str().unwrap();
    let hash: String = Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect();
    let (shape, salt) = text.split_once(':').unwrap();
    assert_eq!(before["hash"], hash);
    assert_eq!(after["last"]["robot"], shape);
    assert!(!before.to_string().contains(salt));
    assert_ne!(after["hash"], hash);
}

#[test]
fn the_default_log_survives_a_kill_and_holds_no_picture() {
    const LOG: &str = ".local/state/roshambot/rounds.jsonl";
    let sandbox = Sandbox::new();
    let play_until_logged = |count| {
        let booth = Booth::with_player(&sandbox, &[]);
        booth.watch(&[]).until(|state| state["rounds"] != 0);
        wait_for("the round in the log", || (entries(&sandbox, LOG).len() >= count).then_some(()));
    };
    play_until_logged(1);
    let before = entries(&sandbox, LOG);
    let torn = [std::fs::read(sandbox.path(LOG)).unwrap(), br#"{"version":1,"ti"#.into()].concat();
    sandbox.write(LOG, torn);
    play_until_logged(before.len() + 1);

    let after = entries(&sandbox, LOG);
    assert_eq!(after[..before.len()], before);
    let stats = sandbox.run(&["stats", "--json"]).fails(0, "damaged lines skipped");
    assert_eq!(stats.json()[0]["rounds"], after.len());
    assert_eq!(std::fs::read_dir(sandbox.path(".local/state/roshambot")).unwrap().count(), 2, "and stops/");
}

#[test]
fn rounds_are_deleted_only_under_a_limit_and_then_it_is_said() {
    let sandbox = Sandbox::new();
    let sample = std::fs::read_to_string(crate::common::fixture("formats/rounds-v1.jsonl")).unwrap();
    let older = sandbox.write("log.1", &sample);
    let clip = write_throws(&sandbox, 1);
    // Sparse, and larger than any limit that a default might have.
    std::fs::File::options()
        .write(true)
        .open(sandbox.write("log", &sample))
        .unwrap()
        .set_len(1 << 30)
        .unwrap();
    sandbox.run(&["replay", clip, "--log", "log"]).ok();
    assert_eq!(std::fs::read_to_string(older).unwrap(), sample);
    let limited = sandbox.run(&["replay", clip, "--log", "log", "--log-limit", "1"]);
    limited.fails(0, "deleted the oldest of log: 7 rounds, from 2026-12-01T10:00:00.000Z to ");
}

#[test]
fn a_file_of_another_kind_is_never_logged_to() {
    let sandbox = Sandbox::new();
    let notes = sandbox.write("notes.txt", "buy servos\n");
    sandbox.run(&["play", "--camera", "-", "--log", "notes.txt"]).fails(2, "not a round log");
    assert_eq!(std::fs::read_to_string(notes).unwrap(), "buy servos\n");
    nix::unistd::mkfifo(&sandbox.path("pipe"), nix::sys::stat::Mode::S_IRWXU).unwrap();
    sandbox.run(&["demo", "--log", "pipe"]).fails(2, "named pipe");
    sandbox.run(&["demo", "--log", "notes.txt/rounds.jsonl"]).fails(1, "cannot write the round log");
}
