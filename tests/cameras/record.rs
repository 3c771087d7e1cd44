use std::fs;
use std::io::Write;

use crate::cameras::{blank, decisions};
use crate::common::{Sandbox, fixture, paper_throw, wait_for};

/// Two throws with 18 s of an empty scene between them.
fn two_throws() -> Vec<u8> {
    let (header, frames) = paper_throw();
    [header, frames.concat(), blank(&frames[0], 90).repeat(540), frames.concat()].concat()
}

/// Frames like those of `paper_throw`.
fn rock_throw(sandbox: &Sandbox) -> Vec<Vec<u8>> {
    let mut ffmpeg = sandbox.command_of("ffmpeg", &["-v", "error", "-i", &fixture("rock-30.mp4")]);
    let rock = ffmpeg.args("-s 160x120 -pix_fmt gray -f rawvideo -".split(' ')).output().unwrap().stdout;
    rock.chunks(160 * 120).map(|pixels| [b"FRAME\n", pixels].concat()).collect()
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
fn a_missed_throw_is_printed_kept_and_replayed() {
    let (header, frames) = paper_throw();
    let darken =
        |frame: &Vec<u8>| [frame[..6].to_vec(), frame[6..].iter().map(|level| level / 60).collect()].concat();
    let dark = Vec::from_iter(frames.iter().map(darken));
    // The stream ends as the throw lands, so the miss follows the last frame.
    let stream = [header, dark[..70].concat()].concat();
    for line in ["record kept", "play --record kept"] {
        let sandbox = Sandbox::new();
        let args = Vec::from_iter(line.split(' ').chain(["--json", "--camera", "-"]));
        let live = sandbox.run_with_input(&args, &stream).ok();
        assert_eq!(live.events("advice")[0]["why"], "too_dark", "{line}");
        assert_eq!(live.events("missed")[0]["why"], "too_dark", "{line}");
        assert!(
            fs::read(sandbox.path("kept/000001.rec")).unwrap().windows(8).any(|word| word == b"too_dark")
        );
        sandbox.write("live", &live.stdout);
        sandbox.run(&["replay", "kept", "--expect", "live"]).ok();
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

    /// Enough for the wind-up, and not for the round.
    const ROOM: libc::rlim_t = 300_000;

    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["play", "--json", "--camera", "-", "--record", "kept"]);
    // SAFETY: both calls are safe between fork and exec. With the signal ignored, a write past the limit stops
    // part-way and then fails, as on a full disk.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: ROOM, rlim_max: ROOM });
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
fn stretches_expire_while_no_frame_comes() {
    let sandbox = Sandbox::new();
    sandbox.write("roshambot.toml", "record_max_days = 0.00001");
    let (header, frames) = paper_throw();
    let mut play = sandbox.spawn(&["play", "--json", "--camera", "-", "--record", "kept"]);
    play.stdin().write_all(&[header, frames.concat()].concat()).unwrap();
    play.event("command");
    let stretch = sandbox.path("kept/000001.rec");
    wait_for("the stretch to be written", || stretch.exists().then_some(()));
    wait_for("the stretch to be deleted", || (!stretch.exists()).then_some(()));
    play.finish().ok();
}

#[test]
fn an_age_that_would_not_be_kept_to_is_refused() {
    let sandbox = Sandbox::new();
    let run = |line: &str| sandbox.run(&Vec::from_iter(line.split(' ').chain(["--camera", "-"])));
    run("play --record-max-days 7").fails(2, "without --record");
    run("record kept --record-max-days 7 --prompt").fails(2, "--prompt");
    run("record kept --record-max-days 0").fails(2, "a number of days");
}

#[test]
#[cfg(unix)]
fn what_is_recorded_is_private_under_any_umask_and_the_users_folder_keeps_its_mode() {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::CommandExt;

    fn count_private_files(folder: &std::path::Path) -> usize {
        let count = |entry: std::io::Result<fs::DirEntry>| {
            let path = entry.unwrap().path();
            let mode = path.metadata().unwrap().permissions().mode() & 0o777;
            assert_eq!(mode, if path.is_dir() { 0o700 } else { 0o600 }, "{path:?}");
            if path.is_dir() { count_private_files(&path) } else { 1 }
        };
        fs::read_dir(folder).unwrap().map(count).sum()
    }

    let sandbox = Sandbox::new();
    let shared = sandbox.path("shared");
    fs::create_dir(&shared).unwrap();
    fs::set_permissions(&shared, fs::Permissions::from_mode(0o775)).unwrap();
    let rock = rock_throw(&sandbox);
    let stream =
        [paper_throw().0, rock[0].repeat(148), rock.concat(), rock.last().unwrap().repeat(90)].concat();
    for line in ["play --record shared/new/kept", "record shared --prompt --rounds 1 --json"] {
        let mut command = sandbox.command(&Vec::from_iter(line.split(' ').chain(["--camera", "-"])));
        // SAFETY: `umask` is safe between fork and exec.
        unsafe {
            command.pre_exec(|| {
                libc::umask(0);
                Ok(())
            });
        }
        let mut running = crate::common::Running::start(command);
        // It stops reading once it has its round.
        let _ = running.stdin().write_all(&stream);
        running.finish().ok();
    }
    // Two stretches, two files of labels, three stills and four backgrounds.
    assert_eq!(count_private_files(&shared), 11);
    assert_eq!(shared.metadata().unwrap().permissions().mode() & 0o777, 0o775);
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
    let rock = rock_throw(&sandbox);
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
