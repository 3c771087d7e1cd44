//! Every command's outputs, sent where they could do harm.

use std::fs;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;

use crate::common::{Finished, Running, Sandbox, fixture};
use crate::files::{empty_scene, throw};

/// Each command up to the name of its output, and an input of it.
const WRITERS: &[(&str, &str)] = &[
    ("stats log --csv", "log"),
    ("eval set --report", "set/labels.jsonl"),
    ("eval set --report /dev/null --junit", "set/clip.y4m"),
    ("latency --scene empty --camera-size 64x48 --frames 20 --csv", "roshambot.toml"),
    ("latency --scene empty --camera-size 64x48 --frames 20 --trace", "roshambot.toml"),
    #[cfg(feature = "opencv")]
    ("replay set/clip.y4m --annotate", "set/clip.y4m"),
];

/// Only `--annotate` cares about the name.
const OUT: &str = "out.mp4";

fn furnished() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("log", fs::read(fixture("formats/rounds-v1.jsonl")).unwrap());
    sandbox.write("set/labels.jsonl", r#"{"version": 1, "file": "clip.y4m", "kind": "idle"}"#);
    sandbox.write("set/clip.y4m", empty_scene("F30:1"));
    sandbox.write("roshambot.toml", "version = 1\n");
    sandbox
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn run(sandbox: &Sandbox, line: &str) -> Finished {
    sandbox.run(&words(line))
}

/// With the signal ignored, a write past the limit stops part-way and then fails, as on a full disk.
fn run_with_room(sandbox: &Sandbox, args: &[&str], bytes: libc::rlim_t) -> Finished {
    let mut command = sandbox.command(args);
    // SAFETY: both calls are safe between fork and exec.
    unsafe {
        command.pre_exec(move || {
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: bytes, rlim_max: bytes });
            Ok(())
        });
    }
    Running::start(command).finish()
}

#[test]
fn a_file_of_another_kind_is_refused_until_forced_and_an_earlier_output_is_replaced() {
    for (writer, _) in WRITERS {
        let sandbox = furnished();
        for other in ["formats/rounds-v1.jsonl", "paper-30.mp4"].map(|name| fs::read(fixture(name)).unwrap())
        {
            let out = sandbox.write(OUT, &other);
            run(&sandbox, &format!("{writer} {OUT}")).fails(2, "--force");
            assert!(fs::read(out).unwrap() == other, "{writer}");
        }
        run(&sandbox, &format!("{writer} {OUT} --force")).ok();
        run(&sandbox, &format!("{writer} {OUT}")).ok();
        let out = sandbox.write(OUT, "");
        run(&sandbox, &format!("{writer} {OUT}")).ok();
        assert!(fs::metadata(out).unwrap().len() > 100, "{writer}");
    }
}

#[test]
fn an_input_is_spared_under_any_name_even_when_forced() {
    for (writer, input) in WRITERS {
        let sandbox = furnished();
        let before = fs::read(sandbox.path(input)).unwrap();
        fs::hard_link(sandbox.path(input), sandbox.path("hard.mp4")).unwrap();
        symlink(input, sandbox.path("soft.mp4")).unwrap();
        for name in ["hard.mp4", "soft.mp4"] {
            run(&sandbox, &format!("{writer} {name} --force")).fails(2, "is this command's input");
            assert!(fs::read(sandbox.path(name)).unwrap() == before, "{writer}");
        }
    }
    let sandbox = furnished();
    fs::rename(sandbox.path("log"), sandbox.path("rounds.csv")).unwrap();
    run(&sandbox, "stats rounds.csv --csv rounds.csv").fails(2, "left alone");
    run(&sandbox, "replay set/clip.y4m --log set/clip.y4m --force").fails(2, "left alone");
    run(&sandbox, "eval set --report a --junit ./a").fails(2, "two outputs");
}

#[test]
fn a_full_disk_is_named_and_leaves_the_earlier_output_and_no_draft() {
    for (writer, _) in WRITERS {
        let sandbox = furnished();
        let line = format!("{writer} {OUT}");
        run(&sandbox, &line).ok();
        let state =
            || (fs::read(sandbox.path(OUT)).unwrap(), fs::read_dir(sandbox.path("")).unwrap().count());
        let before = state();
        for room in [10, before.0.len() / 2] {
            run_with_room(&sandbox, &words(&line), room as libc::rlim_t).fails(1, "cannot write out.mp4");
            assert!(state() == before, "{writer}");
        }
    }
}

#[test]
fn record_claims_no_round_that_it_could_not_write() {
    let run = run_with_room(&Sandbox::new(), &["record", "kept", "--camera", &throw()], 1000);
    assert!(!run.fails(1, "cannot write kept/000001.rec").stderr.contains("rounds recorded"));
}

#[test]
fn a_pipe_standard_output_and_a_link_are_written_through() {
    let sandbox = furnished();
    let table = run(&sandbox, "stats log --csv").ok().stdout;
    assert_eq!(run(&sandbox, "stats log --csv /dev/stdout").ok().stdout, table);

    let mut command = sandbox.command(&words("stats log --csv /dev/stdout"));
    command.stdout(fs::File::options().append(true).open(sandbox.write("all", "before\n")).unwrap());
    Running::start(command).finish().ok();
    assert_eq!(fs::read_to_string(sandbox.path("all")).unwrap(), format!("before\n{table}"));

    nix::unistd::mkfifo(&sandbox.path("pipe"), nix::sys::stat::Mode::S_IRWXU).unwrap();
    let running = sandbox.spawn(&words("stats log --csv pipe"));
    assert_eq!(fs::read_to_string(sandbox.path("pipe")).unwrap(), table);
    running.finish().ok();

    symlink("set/table", sandbox.path("link")).unwrap();
    run(&sandbox, "stats log --csv link").ok();
    assert_eq!(fs::read_to_string(sandbox.path("set/table")).unwrap(), table);
}

#[test]
fn rounds_are_appended_only_to_a_round_log() {
    let sandbox = furnished();
    run(&sandbox, "replay set/clip.y4m --log log").ok();
    let compact = r#"{"version":1,"time":"noon","file":"a.mp4"}"#;
    let zeros_first = [vec![0; 9000], b"data".to_vec()].concat();
    for other in [&fs::read(sandbox.path("set/labels.jsonl")).unwrap(), compact.as_bytes(), &zeros_first] {
        let path = sandbox.write("other", other);
        for command in ["replay set/clip.y4m", "play --camera set/clip.y4m", "demo"] {
            run(&sandbox, &format!("{command} --log other")).fails(2, "other is not a round log");
        }
        assert!(fs::read(path).unwrap() == other);
    }
    // The size cap would put the log's older half there.
    sandbox.write("log.1", "notes");
    run(&sandbox, "replay set/clip.y4m --log log").fails(2, "log.1 is not a round log");
}

#[test]
fn rendered_clips_spare_what_is_there_and_are_whole_or_absent() {
    let sandbox = Sandbox::new();
    let line = "simulate --kind throw --clips 1 --fps 5 --size 64x64 --write set";
    run_with_room(&sandbox, &words(line), 5000).fails(1, "cannot write set/throw-0-5fps.y4m");
    assert_eq!(fs::read_dir(sandbox.path("set")).unwrap().count(), 0);
    let clip = sandbox.write("set/throw-0-5fps.y4m", empty_scene("F30:1"));
    run(&sandbox, line).fails(2, "--force");
    assert!(fs::read(clip).unwrap() == empty_scene("F30:1"));
    run(&sandbox, &format!("{line} --force")).ok();
    fs::remove_file(sandbox.path("set/labels.jsonl")).unwrap();
    run(&sandbox, line).ok();
}

#[test]
fn labels_and_manual_pages_spare_what_is_there() {
    let sandbox = furnished();
    sandbox.write("new/labels.jsonl", r#"[{"file": "a.mp4", "kind": "idle"}]"#);
    run(&sandbox, "record new --prompt --camera set/clip.y4m").fails(2, "left alone");
    run(&sandbox, "generate man pages").ok();
    run(&sandbox, "generate man pages").ok();
    sandbox.write("pages/roshambot.1", "notes");
    run(&sandbox, "generate man pages").fails(2, "--force");
}
