use std::io::Write;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::common::{Running, Sandbox, wait_for};
use crate::play::firmware_emulator::{Board, Trouble, pose_of};
use crate::play::grey_clip::{GreyClip, write_frame};

/// Feeds the throw again and again, at its own rate, until the program ends.
fn throw_for_ever(running: &mut Running) {
    let (mut camera, clip) = (running.take_stdin(), GreyClip::paper());
    thread::spawn(move || {
        camera.write_all(clip.header().as_bytes())?;
        clip.frames.iter().cycle().try_for_each(|frame| {
            thread::sleep(Duration::from_secs_f64(1.0 / GreyClip::FPS));
            write_frame(&mut camera, frame)
        })
    });
}

fn wait_for_pose(board: &Board, pose: Option<&str>) {
    wait_for("the hand's pose", || (board.state().pose() == pose).then_some(()));
}

#[test]
fn a_stream_is_played_to_its_end_and_logged() {
    let sandbox = Sandbox::new();
    let args = ["play", "--camera", "-", "--json", "--log", "rounds.jsonl"];
    let rounds = sandbox.run_with_input(&args, GreyClip::paper().bytes()).ok().events("round");
    assert!(rounds.len() == 1 && rounds[0]["result"] == "robot", "{rounds:?}");
    assert!(rounds[0]["latency_us"].is_u64() && rounds[0]["finger_lead_ms"].is_f64(), "{rounds:?}");
    assert_eq!(std::fs::read_to_string(sandbox.path("rounds.jsonl")).unwrap().lines().count(), 1);
}

#[test]
fn a_signal_relaxes_the_hand_and_ends_play() {
    for signal in [libc::SIGINT, libc::SIGTERM] {
        let sandbox = Sandbox::new();
        let board = Board::start(sandbox.path("hand"), None);
        let mut running = sandbox.spawn(&["play", "--camera", "-", "--hand", &board.flag()]);
        throw_for_ever(&mut running);
        wait_for_pose(&board, Some("scissors"));
        running.signal(signal);
        running.finish().ok();
        wait_for_pose(&board, None);
    }
}

#[test]
fn the_operators_stop_lets_the_hand_go_limp_without_opening_it() {
    let sandbox = Sandbox::new();
    let board = Board::start(sandbox.path("hand"), None);
    let mut running =
        sandbox.spawn(&["play", "--json", "--camera", "-", "--web", "0", "--hand", &board.flag()]);
    let link = running.message("scoreboard at ");
    let page = link.split_whitespace().find(|word| word.starts_with("http")).unwrap().to_owned();
    let agent = ureq::Agent::from(ureq::Agent::config_builder().proxy(None).build());
    let control =
        |action| agent.post(format!("{page}api/control")).send_json(json!({"action": action})).unwrap();
    throw_for_ever(&mut running);
    wait_for_pose(&board, Some("scissors"));
    control("stop");
    let lines = std::iter::repeat_with(|| serde_json::from_str::<Value>(&running.line()).unwrap());
    let before: Vec<_> = lines.take_while(|event| event["event"] != "relax").collect();
    wait_for_pose(&board, None);
    let openings = before.iter().filter(|event| pose_of(event) == Some("paper")).count();
    assert!(board.state().poses().iter().filter(|&&pose| pose == "paper").count() <= openings);

    control("resume");
    wait_for_pose(&board, Some("scissors"));
}

#[test]
fn with_no_terminal_it_waits_for_a_late_camera_and_a_late_hand() {
    let sandbox = Sandbox::new();
    let board = Board::start(sandbox.path("hand"), Some(Trouble::Unplugged));
    let mut command = sandbox.command(&["play", "--json", "--camera", "./eye", "--hand", &board.flag()]);
    command.stdin(std::process::Stdio::null());
    let mut running = Running::start(command);
    let first = running.message(" fault: ");
    running.message(if first.contains("camera fault") { "hand fault" } else { "camera fault" });
    board.set(None);
    running.message("hand ready");
    std::fs::rename(sandbox.write("clip", GreyClip::paper().bytes()), sandbox.path("eye")).unwrap();
    running.message("camera ready");
    assert_eq!(running.finish().ok().events("round").len(), 1);
    assert!(board.state().poses().contains(&"scissors"));
}

#[test]
fn a_camera_that_stalls_in_mid_round_leaves_no_pose_held() {
    let sandbox = Sandbox::new();
    let (board, mut clip) = (Board::start(sandbox.path("hand"), None), GreyClip::paper());
    let mut running = sandbox.spawn(&["play", "--json", "--camera", "-", "--hand", &board.flag()]);
    clip.frames.truncate(55);
    running.stdin().write_all(&clip.bytes()).unwrap();
    assert_eq!(running.event("command")["move"], "ready");
    running.event("relax");
    running.message("camera fault");
    wait_for("a resting hand", || matches!(board.state().pose(), None | Some("paper")).then_some(()));
    assert!(running.finish().ok().events("round").is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_is_full_or_unread_stops_no_move() {
    use std::os::fd::AsRawFd;

    let (_unread, mut pipe) = std::io::pipe().unwrap();
    // SAFETY: the descriptor is open, and the call takes no pointer.
    let capacity = unsafe { libc::fcntl(pipe.as_raw_fd(), libc::F_GETPIPE_SZ) };
    pipe.write_all(&vec![0; capacity as usize]).unwrap();
    let full_disk = std::fs::File::options().write(true).open("/dev/full").unwrap();
    for stdout in [std::process::Stdio::from(pipe), full_disk.into()] {
        let sandbox = Sandbox::new();
        let board = Board::start(sandbox.path("hand"), None);
        let mut command = sandbox.command(&["play", "--json", "--camera", "-", "--hand", &board.flag()]);
        command.stdout(stdout);
        let mut running = Running::start(command);
        throw_for_ever(&mut running);
        let answers = || board.state().poses().into_iter().filter(|&pose| pose == "scissors").count();
        wait_for("two answers", || (answers() >= 2).then_some(()));
        running.signal(libc::SIGTERM);
        assert!(running.finish().ok().stderr.matches("events are lost").count() <= 1);
    }
}

#[test]
fn what_is_not_a_stream_is_refused() {
    Sandbox::new().run_with_input(&["play", "--camera", "-"], "GIF89a and so on\n").fails(1, "YUV4MPEG2");
}

#[test]
fn the_demo_wins_every_round_and_leaves_a_stored_hand_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("roshambot.toml", "version = 1\nhand = \"native:./gone\"\n");
    let rounds = sandbox.run(&["demo", "--json"]).ok().events("round");
    let thrown: Vec<_> = rounds.iter().map(|round| round["human"].as_str().unwrap()).collect();
    assert_eq!(thrown, ["paper", "scissors", "rock", "scissors", "rock", "paper"]);
    assert!(rounds.iter().all(|round| round["result"] == "robot"), "{rounds:?}");
}
