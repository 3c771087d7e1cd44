//! A hand of the user's own, with the settings and the script from `examples`.

use std::io::Write;
use std::process::{Command, Stdio};

use roshambot_emulator::{Rig, until};

use crate::common::{Pty, Running, Sandbox, fixture};
use crate::play::grey_clip::GreyClip;

/// What the emulated device takes.
pub const SETTINGS: &str = r#"[hands.custom]
boot_ms = 0
rock = "R\n"
paper = "P\n"
scissors = { hex = "53 0A" }
ready = "W\n"
rest = "P\n"
relax = "X\n"
"#;

fn example(name: &str) -> String {
    format!("{}/examples/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn replay_writes_exactly_its_commands_where_there_is_no_relax() {
    let sandbox = Sandbox::new();
    let rig = Rig::new("custom");
    sandbox.write("roshambot.toml", SETTINGS.replace("relax", "#"));
    let run = sandbox.run(&["replay", &fixture("paper-small.y4m"), "--json", "--hand", &rig.spec()]).ok();
    let line = |command: &serde_json::Value| match command["move"].as_str().unwrap() {
        "ready" => "W\n",
        "scissors" => "S\n",
        "rock" => "R\n",
        _ => "P\n",
    };
    let lines: String = run.events("command").iter().map(line).collect();
    assert!(lines.contains("W\nS\n"), "{lines}");
    until("the lines", || rig.board().received.len() >= lines.len());
    assert_eq!(rig.board().received, lines.as_bytes());
}

#[test]
fn live_play_leaves_a_hand_with_only_its_shapes_on_paper_and_says_so() {
    let sandbox = Sandbox::new();
    let rig = Rig::new("custom");
    sandbox.write("roshambot.toml", SETTINGS.replace("relax", "#").replace("rest", "#"));
    let run = sandbox.run(&["play", "--camera", &fixture("paper-small.y4m"), "--hand", &rig.spec()]).ok();
    assert!(run.stdout.ends_with("the hand is left on paper\n"), "{}", run.stdout);
    until("paper", || rig.board().received.ends_with(b"P\n"));
}

#[test]
fn what_is_missing_is_wrong_usage_and_a_udp_port_that_refuses_is_reported() {
    let sandbox = Sandbox::new();
    let test = |hand: &str| sandbox.run(&["hand", "test", "--hand", hand]);
    test("custom:./port").fails(2, "under [hands.custom]");
    sandbox.write("roshambot.toml", SETTINGS.replace("53 0A", "53 A"));
    test("custom:./port").fails(2, "line 5: `hands.custom.scissors.hex`");
    sandbox.write("roshambot.toml", SETTINGS);
    test("custom").fails(2, "--hand custom:PORT");
    test("custom:udp://127.0.0.1").fails(2, "udp://HOST:PORT");
    // A socket that listens only to itself holds the port, and refuses everyone else.
    let socket = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.connect(socket.local_addr().unwrap()).unwrap();
    let hand = format!("custom:udp://{}", socket.local_addr().unwrap());
    let mut play = sandbox.spawn(&["play", "--mode=react", "--camera=-", "--hand", &hand]);
    play.stdin().write_all(&GreyClip::paper().bytes()[..200_000]).unwrap();
    play.message("start the program that listens");
}

#[test]
fn calibration_stores_the_travel_time_and_keeps_the_bytes() {
    let sandbox = Sandbox::new();
    let rig = Rig::new("custom");
    let path = sandbox.write("roshambot.toml", SETTINGS);
    sandbox.run_with_input(&["hand", "calibrate", "--hand", &rig.spec()], "--\n").ok();
    assert!(std::fs::read_to_string(&path).unwrap().contains(SETTINGS));
    // The user's own file now knows the whole hand.
    std::fs::remove_file(path).unwrap();
    assert_eq!(
        sandbox.run(&["hand", "test", "--hold-ms=0", "--json"]).ok().events("connected")[0]["travel_ms"],
        130.0
    );
}

#[test]
fn the_python_example_gets_the_poses_and_latency_times_the_way_to_it() {
    let mut python = Command::new("python3");
    python.args([&example("udp_hand/udp_hand.py"), "0"]).stdout(Stdio::piped());
    let mut script = Running::start(python);
    let hand = format!("custom:{}", script.line().rsplit(' ').next().unwrap());
    let flags = ["--json", "--settings", &example("udp_hand/roshambot.toml"), "--hand", &hand];
    let run = |command: &[&str]| Sandbox::new().run(&[command, &flags].concat()).ok();
    assert_eq!(run(&["hand", "test", "--hold-ms=0"]).events("connected")[0]["wire_ms"], 0.0);
    // The script passes over a move that a newer one has overtaken.
    let mut poses = ["ready", "rock", "scissors", "paper", "relax"].into_iter();
    let mut places = ["up", "down"].into_iter();
    while poses.len() > 0 {
        let line = script.line();
        let is_in_turn = |sent| sent == line;
        let is_wrist = ["up", "down"].contains(&line.as_str());
        assert!(
            if is_wrist { places.any(is_in_turn) } else { poses.any(is_in_turn) },
            "{line} is out of turn"
        );
    }
    let report =
        run(&["latency", "--frames=20", "--scene=empty", "--camera-size=64x48"]).json().pop().unwrap();
    assert!(report["frame_to_serial_us"]["p50"].as_f64().unwrap() > 0.0, "{report}");
}

#[test]
fn the_python_example_loses_no_pose_to_the_wrist_and_moves_no_wrist_after_relax() {
    let mut python = Command::new("python3");
    python.args([&example("udp_hand/udp_hand.py"), "0"]).stdout(Stdio::piped());
    let mut script = Running::start(python);
    let socket = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.connect(script.line().rsplit("//").next().unwrap()).unwrap();
    let cases: [(&[&str], &[&str]); 3] = [
        (&["up", "rock", "down"], &["rock", "down"]),
        (&["up", "relax"], &["relax"]),
        (&["paper"], &["paper"]),
    ];
    for (waiting, moves) in cases {
        script.signal(libc::SIGSTOP);
        waiting.iter().for_each(|word| _ = socket.send(word.as_bytes()).unwrap());
        script.signal(libc::SIGCONT);
        moves.iter().for_each(|word| assert_eq!(script.line(), *word));
    }
}

#[test]
fn the_aero_hands_settings_give_whole_frames_that_set_positions() {
    let mut port = Pty::new();
    let settings = example("aero_hand/roshambot.toml");
    let hand = format!("custom:{}", port.path);
    let sandbox = Sandbox::new();
    sandbox.write(".config/roshambot/roshambot.toml", "hands.custom.boot_ms = 0");
    sandbox.run(&["hand", "test", "--hold-ms=0", "--settings", &settings, "--hand", &hand]).ok();
    let bytes = port.read_until(|bytes| bytes.len() >= 4 * 16);
    let values: Vec<_> = bytes.chunks(2).map(|pair| u16::from_le_bytes([pair[0], pair[1]])).collect();
    // The opcode, the thumb's three values, and the four fingers.
    let open = [0x11, 0, 0, 6013, 0, 0, 0, 0];
    let scissors = [0x11, 58981, 43460, 40382, 0, 0, 65526, 65526];
    let rock = [0x11, 58981, 43460, 40382, 65526, 65526, 65526, 65526];
    assert_eq!(values, [rock, scissors, open, open].concat());
}
