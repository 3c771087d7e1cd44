use std::io::Write;
use std::thread;
use std::time::Duration;

use roshambot_emulator::{Rig, each, pose_of};
use serde_json::{Value, json};

use crate::common::{Running, Sandbox, wait_for};
use crate::play::grey_clip::{GreyClip, write_frame};
use crate::play::native::calibrated_board;

/// Feeds the throw again and again, at its own rate, until the program ends.
fn throw_for_ever(running: &mut Running) {
    let mut camera = running.take_stdin();
    let clip = GreyClip::paper();
    thread::spawn(move || {
        camera.write_all(clip.header().as_bytes())?;
        clip.frames.iter().cycle().try_for_each(|frame| {
            thread::sleep(Duration::from_secs_f64(1.0 / GreyClip::FPS));
            write_frame(&mut camera, frame)
        })
    });
}

fn wait_for_pose(rig: &Rig, pose: Option<&str>) {
    wait_for("the hand's pose", || (rig.poses().held == pose).then_some(()));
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
    each(&[libc::SIGINT, libc::SIGTERM], |signal| {
        let sandbox = Sandbox::new();
        let rig = calibrated_board(&sandbox);
        let mut running = sandbox.spawn(&["play", "--camera", "-", "--hand", &rig.spec()]);
        throw_for_ever(&mut running);
        wait_for_pose(&rig, Some("scissors"));
        running.signal(signal);
        running.finish().ok();
        wait_for_pose(&rig, None);
    });
}

#[test]
fn the_operators_stop_lets_the_hand_go_limp_without_opening_it() {
    let sandbox = Sandbox::new();
    let rig = calibrated_board(&sandbox);
    let mut running =
        sandbox.spawn(&["play", "--json", "--camera", "-", "--web", "0", "--hand", &rig.spec()]);
    let link = running.message("scoreboard at ");
    let page = link.split_whitespace().find(|word| word.starts_with("http")).unwrap().to_owned();
    let agent = ureq::Agent::from(ureq::Agent::config_builder().proxy(None).build());
    let control =
        |action| agent.post(format!("{page}api/control")).send_json(json!({"action": action})).unwrap();
    throw_for_ever(&mut running);
    wait_for_pose(&rig, Some("scissors"));
    control("stop");
    let lines = std::iter::repeat_with(|| serde_json::from_str::<Value>(&running.line()).unwrap());
    let before: Vec<_> = lines.take_while(|event| event["event"] != "relax").collect();
    wait_for_pose(&rig, None);
    let openings = before.iter().filter(|event| pose_of(event) == Some("paper")).count();
    assert!(rig.poses().count("paper") <= openings);

    control("resume");
    wait_for_pose(&rig, Some("scissors"));
}

#[test]
fn with_no_terminal_it_waits_for_a_late_camera_and_a_late_hand() {
    let sandbox = Sandbox::new();
    let rig = calibrated_board(&sandbox);
    rig.unplug();
    let mut command = sandbox.command(&["play", "--json", "--camera", "./eye", "--hand", &rig.spec()]);
    command.stdin(std::process::Stdio::null());
    let mut running = Running::start(command);
    let first = running.message(" fault: ");
    running.message(if first.contains("camera fault") { "hand fault" } else { "camera fault" });
    rig.plug_in("ttyUSB0");
    running.message("hand ready");
    std::fs::rename(sandbox.write("clip", GreyClip::paper().bytes()), sandbox.path("eye")).unwrap();
    running.message("camera ready");
    assert_eq!(running.finish().ok().events("round").len(), 1);
    assert!(rig.poses().count("scissors") > 0);
}

#[test]
fn a_camera_that_stalls_in_mid_round_leaves_no_pose_held() {
    let sandbox = Sandbox::new();
    let rig = calibrated_board(&sandbox);
    let mut clip = GreyClip::paper();
    let mut running = sandbox.spawn(&["play", "--json", "--camera", "-", "--hand", &rig.spec()]);
    clip.frames.truncate(55);
    running.stdin().write_all(&clip.bytes()).unwrap();
    assert_eq!(running.event("command")["move"], "ready");
    running.event("relax");
    running.message("camera fault");
    wait_for("a resting hand", || matches!(rig.poses().held, None | Some("paper")).then_some(()));
    assert!(running.finish().ok().events("round").is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_is_full_or_unread_stops_no_move() {
    use std::os::fd::{AsFd, AsRawFd};

    let (_unread, mut pipe) = std::io::pipe().unwrap();
    // SAFETY: the descriptor is open, and the call takes no pointer.
    let capacity = unsafe { libc::fcntl(pipe.as_raw_fd(), libc::F_GETPIPE_SZ) };
    pipe.write_all(&vec![0; capacity as usize]).unwrap();
    let full_disk = std::fs::File::options().write(true).open("/dev/full").unwrap();
    each(&[pipe.as_fd(), full_disk.as_fd()], |stdout| {
        let sandbox = Sandbox::new();
        let rig = calibrated_board(&sandbox);
        let mut command = sandbox.command(&["play", "--json", "--camera", "-", "--hand", &rig.spec()]);
        command.stdout(stdout.try_clone_to_owned().unwrap());
        let mut running = Running::start(command);
        throw_for_ever(&mut running);
        wait_for("two answers", || (rig.poses().count("scissors") >= 2).then_some(()));
        running.signal(libc::SIGTERM);
        assert!(running.finish().ok().stderr.matches("events are lost").count() <= 1);
    });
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
