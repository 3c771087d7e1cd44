use std::fs;
use std::io::Write;

use crate::cameras::{blank, decisions};
use crate::common::{Sandbox, fixture, paper_throw, wait_for};

/// Two throws with 18 s of an empty scene between them.
fn two_throws() -> Vec<u8> {
    let (header, frames) = paper_throw();
    [header, frames.concat(), blank(&frames[0], 90).repeat(540), frames.concat()].concat()
}

#[test]
fn replaying_a_recording_gives_the_live_decisions_without_being_told_the_tuning() {
    for tuning in [&["--certainty", "0.9"], &["--mode", "react"], &["--mode", "fair"]] {
        let sandbox = Sandbox::new();
        let args = [&["play", "--json", "--camera", "-", "--record", "kept"][..], tuning].concat();
        let live = sandbox.run_with_input(&args, two_throws()).ok();
        assert!(live.events("command").len() >= 3, "{}", live.stdout);
        assert_eq!(
            decisions(&sandbox.run(&["replay", "kept", "--json"]).ok()),
            decisions(&live),
            "{tuning:?}"
        );
    }
}

#[test]
fn recording_changes_no_move_and_the_hand_still_comes_to_rest() {
    let [without, with] = [&[][..], &["--record", "kept"]].map(|flags| {
        let args = [&["play", "--json", "--camera", "-"], flags].concat();
        let commands = Sandbox::new().run_with_input(&args, two_throws()).ok().events("command");
        commands.iter().map(|command| command["move"].clone()).collect::<Vec<_>>()
    });
    assert!(with == without && with.contains(&"rest".into()), "{with:?} {without:?}");
}

#[test]
fn a_recording_of_a_real_time_source_replays_alike_whatever_was_dropped() {
    let sandbox = Sandbox::new();
    let clip = fixture("paper-small.y4m");
    let args = ["record", "kept", "--json", "--mode", "react", "--camera", &clip, "--camera-fps", "200"];
    let live = sandbox.run(&args).ok();
    // A very busy machine may drop the whole throw, and then nothing is kept.
    let replayed = sandbox.run(&["replay", "kept", "--json"]);
    assert_eq!(decisions(&replayed), decisions(&live));
}

#[test]
fn a_kill_keeps_the_finished_rounds() {
    let sandbox = Sandbox::new();
    let (header, frames) = paper_throw();
    let mut record = sandbox.spawn(&["record", "kept", "--json", "--camera", "-"]);
    let held = frames.last().unwrap().repeat(30);
    record.stdin().write_all(&[header, frames.concat(), held].concat()).unwrap();
    let round = record.event("round");
    let stretch = sandbox.path("kept/000001.rec");
    let on_disk = || fs::read(&stretch).ok()?.windows(7).any(|word| word == b"\"round\"").then_some(());
    wait_for("the round to be written", on_disk);
    drop(record);
    let replayed = sandbox.run(&["replay", "kept", "--json"]).ok().events("round");
    assert_eq!((&replayed[0]["t_ms"], &replayed[0]["human"]), (&round["t_ms"], &round["human"]));
}

#[test]
#[cfg(unix)]
fn play_goes_on_when_the_disk_takes_no_more() {
    use std::os::unix::process::CommandExt;

    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["play", "--json", "--camera", "-", "--record", "kept"]);
    // SAFETY: both calls are safe between fork and exec. With the signal ignored, a write past the limit stops
    // part-way and then fails, as on a full disk.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: 600_000, rlim_max: 600_000 });
            Ok(())
        });
    }
    let mut play = crate::common::Running::start(command);
    play.stdin().write_all(&two_throws()).unwrap();
    let live = play.finish().ok();
    assert_eq!(
        (live.events("round").len(), live.stderr.matches("is paused").count()),
        (2, 1),
        "{}",
        live.stderr
    );
    let replayed = sandbox.run(&["replay", "kept", "--json"]).ok();
    assert_eq!(decisions(&replayed)[0], decisions(&live)[0]);
    assert!(!replayed.stderr.contains("truncated"), "{}", replayed.stderr);
}

#[test]
fn a_folder_that_cannot_be_made_is_refused_at_the_start() {
    let sandbox = Sandbox::new();
    sandbox.write("file", "");
    sandbox.run(&["record", "file/kept", "--camera", "-"]).fails(1, "cannot record in file/kept");
}

#[test]
fn prompted_throws_make_a_set_that_eval_takes() {
    let sandbox = Sandbox::new();
    let (header, frames) = paper_throw();
    let first = &frames[0];
    let mut ffmpeg = sandbox.command_of("ffmpeg", &["-v", "error", "-i", &fixture("rock-30.mp4")]);
    let rock = ffmpeg.args("-s 160x120 -pix_fmt gray -f rawvideo -".split(' ')).output().unwrap().stdout;
    let rock: Vec<_> = rock.chunks(160 * 120).map(|pixels| [b"FRAME\n", pixels].concat()).collect();
    // The first prompt comes after 145 frames and each later one 182 frames on. The first is missed, the second
    // gets paper for rock, and the stream ends in the middle of the fifth.
    let throw = |frames: &[Vec<u8>], next: &[u8]| {
        [frames.concat(), frames.last().unwrap().repeat(140 - frames.len()), next.repeat(42)].concat()
    };
    let throws = [throw(&frames, &rock[0]), throw(&rock, first), throw(&frames, first)].concat();
    let stream = [header, first.repeat(145 + 182 + 3), throws, first.repeat(30)].concat();
    let args = ["record", "set", "--prompt", "--json", "--person", "Ana, \"A\"", "--camera", "-"];
    let run = sandbox.run_with_input(&args, stream).ok();
    let prompts: Vec<_> = run.events("prompt").iter().map(|prompt| prompt["shape"].clone()).collect();
    assert_eq!(prompts, ["none", "rock", "rock", "rock", "paper", "scissors"]);
    for reason in ["nothing moved", "another shape", "cut short"] {
        assert!(run.stderr.contains(reason), "{}", run.stderr);
    }

    let count = |folder: &str| fs::read_dir(sandbox.path("set").join(folder)).unwrap().count();
    assert_eq!([count(""), count("train/venue"), count("backgrounds/venue")], [5, 6, 4]);
    let labels = run.events("label");
    assert_eq!([&labels[0]["shape"], &labels[1]["shape"]], ["rock", "paper"]);
    let scores = sandbox.run(&["eval", "set", "--json"]).ok().json().pop().unwrap();
    assert_eq!(scores["throws"]["right"], 1.0, "{scores}");
}
