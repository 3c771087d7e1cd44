//! The operator's stop, on the serial line.

use std::os::unix::fs::symlink;

use serde_json::Value;

use crate::booth::rig::Booth;
use crate::common::{Pty, Running, Sandbox, wait_for};

const STOPS: &str = ".local/state/roshambot/stops";

fn starts_stopped(sandbox: &Sandbox, flags: &[&str]) -> bool {
    Booth::play(sandbox, flags).watch(&[]).until(|_| true)["stopped"] == true
}

#[test]
fn a_stop_of_any_kind_of_hand_outlives_the_sources_end_other_logs_other_programs_and_a_failed_resume() {
    for kind in roshambot_hands::HandKind::all().map(|kind| kind.name()) {
        let sandbox = Sandbox::new();
        let line = Pty::new();
        sandbox.write("roshambot.toml", "[hands.custom]\nrock = 'R'\npaper = 'P'\nscissors = 'S'");
        let hand = if kind == "sim" { kind.into() } else { format!("{kind}:{}", line.path) };
        let booth = Booth::play(&sandbox, &["--hand", &hand]);
        let other = Booth::play(&sandbox, &[]);
        booth.order("stop", Value::Null);
        drop(booth);
        other.order("best_of", 5);
        other.process.finish();

        let resume = ["play", "--camera", "-", "--hand", &hand, "--resume"];
        sandbox.run_with_input(&resume, "no video\n").fails(1, "YUV4MPEG2");
        for log in [&["--no-log"][..], &["--log", "other.jsonl"]] {
            assert!(starts_stopped(&sandbox, &[&["--hand", &hand], log].concat()), "{kind} {log:?}");
        }
        if kind != "sim" {
            sandbox.run(&["demo", "--hand", &hand]).fails(1, "the operator stopped the hand");
            assert!(!starts_stopped(&sandbox, &[]), "{kind}'s stop is not the simulated hand's");
        }
    }
}

#[test]
fn a_stop_outlives_a_disk_that_takes_no_byte() {
    let sandbox = Sandbox::new();
    let script = "trap '' XFSZ; ulimit -f 0; exec \"$0\" play --camera - --web 0";
    let command = sandbox.command_of("sh", &["-c", script, env!("CARGO_BIN_EXE_roshambot")]);
    Booth::of(Running::start(command)).order("stop", Value::Null);
    assert!(starts_stopped(&sandbox, &[]));
}

#[test]
fn a_stop_that_cannot_be_saved_says_so_and_is_saved_when_it_can_be() {
    let sandbox = Sandbox::new();
    let obstacle = sandbox.write(STOPS, "");
    let booth = Booth::play(&sandbox, &[]);
    let mut viewer = booth.watch(&[]);
    booth.order("stop", Value::Null);
    viewer.until(|state| state["operator"]["stop_unsaved"].is_string());
    std::fs::remove_file(obstacle).unwrap();
    viewer.until(|state| state["operator"]["stop_unsaved"].is_null());
    drop(booth);
    assert!(starts_stopped(&sandbox, &[]));
}

#[test]
fn every_stop_is_sent_by_a_new_process_even_to_a_board_that_does_not_answer() {
    let sandbox = Sandbox::new();
    let mut line = Pty::new();
    let booth = Booth::play(&sandbox, &["--hand", &format!("maestro:{}", line.path)]);
    let servos_off: Vec<u8> = (0..5).flat_map(|channel| [0x84, channel, 0, 0]).collect();
    for _ in 0..2 {
        booth.order("stop", Value::Null);
        line.read_until(|bytes| bytes.windows(servos_off.len()).any(|bytes| bytes == servos_off));
    }
    let state = booth.watch(&[]).until(|state| state["stopped"] == true);
    assert_eq!(state["operator"]["stop_sent"], Value::Null);
}

#[test]
fn a_stop_outlives_a_kill_until_someone_resumes() {
    let sandbox = Sandbox::new();
    let start = |flags: &[&str]| {
        let line = Pty::new();
        let port =
            tempfile::Builder::new().make_in(sandbox.path(""), |link| symlink(&line.path, link)).unwrap();
        let hand = format!("dextra:{}", port.path().display());
        (Booth::play(&sandbox, &[&["--attract", "1", "--hand", &hand], flags].concat()), (line, port))
    };
    let (booth, line) = start(&[]);
    booth.order("stop", Value::Null);
    // The hand comes back on another port.
    drop((booth, line));

    let (mut booth, (mut line, _port)) = start(&["--heartbeat", "2"]);
    booth.process.message("start with --resume");
    booth.process.message("heartbeat");
    let sent = line.read_until(|bytes| bytes.ends_with(b"15"));
    assert!(sent.chunks(2).all(|bytes| bytes == b"15"), "{sent:?}");
    drop(booth);

    let (mut booth, _line) = start(&["--resume"]);
    let camera = booth.camera();
    camera.show_nobody(1);
    wait_for("the stop to go", || (sandbox.path(STOPS).read_dir().unwrap().count() == 0).then_some(()));
    booth.process.event("attract");
}

#[test]
fn a_round_whose_move_never_reached_the_hand_is_void_everywhere() {
    let sandbox = Sandbox::new();
    let mut booth = Booth::with_player(&sandbox, &["--hand", "maestro:unplugged", "--log", "rounds.jsonl"]);
    let state = booth.watch(&[]).until(|state| state["last"]["human"] == "paper");
    assert_eq!((&state["match"]["robot"], &state["totals"]["robot"]), (&0.into(), &0.into()));
    let event =
        wait_for("a throw", || Some(booth.process.event("round")).filter(|round| round["human"] == "paper"));
    let logged = wait_for("the log", || {
        let log = std::fs::read_to_string(sandbox.path("rounds.jsonl")).ok()?;
        serde_json::from_str(log.lines().find(|line| line.contains("paper"))?).ok()
    });
    for round in [&state["last"], &event, &logged] {
        let told = ["result", "robot", "void_reason"].map(|field| &round[field]);
        assert_eq!(told, ["void", "none", "move_not_delivered"]);
    }
    let table = sandbox.run(&["stats", "rounds.jsonl", "--csv"]).ok().stdout;
    assert!(table.contains(",false,move_not_delivered,"), "{table}");
}

#[test]
fn neither_a_long_stop_nor_the_chosen_length_wipes_a_match() {
    let sandbox = Sandbox::new();
    let mut booth = Booth::play(&sandbox, &[]);
    let camera = booth.camera();
    let mut viewer = booth.watch(&[]);
    let second = |state: &Value| state["operator"]["pictures"][0]["t_ms"].as_f64().unwrap_or(0.0) / 1000.0;
    camera.throw();
    viewer.until(|state| state["match"]["robot"] == 1);
    booth.order("best_of", 3);
    booth.order("stop", Value::Null);
    viewer.until(|state| state["stopped"] == true);
    camera.show_nobody(50);
    viewer.until(|state| second(state) > 52.0);
    booth.order("resume", Value::Null);
    let resumed = second(&viewer.until(|state| state["stopped"] == false));
    assert_eq!(viewer.until(|state| second(state) > resumed + 0.05)["match"]["robot"], 1);
}

#[test]
fn a_stop_holds_the_wrist_through_a_count_in() {
    let sandbox = Sandbox::new();
    let mut booth = Booth::play(&sandbox, &[]);
    let camera = booth.camera();
    booth.order("count_in", 550);
    assert_eq!(booth.process.event("wrist")["to"], "up");
    booth.order("stop", Value::Null);
    booth.order("count_in", 550);
    booth.watch(&[]).until(|state| state["stopped"] == true && state["wrists"][0] == "down");
    booth.order("resume", Value::Null);
    booth.watch(&[]).until(|state| state["stopped"] == false);
    camera.show_nobody(3);
    drop(camera);
    let events = booth.process.finish().json();
    let since_the_stop = events.iter().skip_while(|event| event["event"] != "relax");
    assert_eq!(since_the_stop.filter(|event| event["event"] == "wrist").count(), 0, "{events:?}");
}
