use std::fs::{self, File};
use std::io::Write;

use roshambot_emulator::{Rig, until};

use crate::common::{Pty, Running, Sandbox};

const USERS: &str = ".config/roshambot/roshambot.toml";

#[test]
fn a_calibration_holds_in_every_folder_and_under_other_settings() {
    let sandbox = Sandbox::new();
    let rig = Rig::new("lsc");
    let keys = format!("]]]]]]]]{}", "\n".repeat(17));
    let saved = sandbox.run_with_input(&["hand", "calibrate", "--hand", &rig.spec()], keys).ok().stdout;
    assert!(saved.contains(USERS) && !sandbox.path("roshambot.toml").exists(), "{saved}");
    sandbox.write("booth/roshambot.toml", "hands.lsc.travel_ms = 1");
    sandbox.write("booth/other.toml", "hands.lsc.travel_ms = 2");
    for (flags, nearer) in [(&[][..], "roshambot.toml"), (&["--settings", "other.toml"], "other.toml")] {
        until("the last run's end", || rig.board().unread.is_empty());
        rig.board().device.moves.clear();
        let mut command = sandbox.command(&[&["hand", "test", "--hold-ms=0"], flags].concat());
        command.current_dir(sandbox.path("booth"));
        Running::start(command).finish().fails(0, &format!("{USERS}, and over them {nearer}\n"));
        let thumb = rig.board().device.moves.iter().filter(|step| step.0 == 1).map(|step| step.1).min();
        assert_eq!(thumb, Some(980 + 8 * 50));
    }
}

#[test]
fn arrow_keys_on_a_terminal_move_the_finger_past_its_preset_and_the_result_is_used() {
    let sandbox = Sandbox::new();
    let rig = Rig::new("native");
    let mut terminal = Pty::new();
    let path = sandbox.write("roshambot.toml", "# the stand by the door\nstrokes = 4\n");
    let mut command = sandbox.command(&["hand", "calibrate", "--hand", &rig.spec()]);
    command.stdin(File::open(&terminal.path).unwrap());
    let mut calibrate = Running::start(command);

    calibrate.message("[1/16] thumb open, short of its stop: 1000");
    terminal.far.write_all(b"\x1B[D\x1B[B").unwrap();
    until("the jog", || rig.goals() == [940, 1000, 1000, 1000, 1000]);
    terminal.far.write_all(b"\r\x1B[C\r\x1B[A").unwrap();
    calibrate.message("thumb ready, about half open: 1505");
    terminal.far.write_all(&[b'\r'; 14]).unwrap();
    calibrate.message("travel time 150 ms");
    terminal.far.write_all(b"--\r").unwrap();
    calibrate.finish().ok();

    let saved = fs::read_to_string(path).unwrap();
    assert!(saved.starts_with("# the stand by the door\nstrokes = 4\n"), "{saved}");
    assert!(saved.contains("thumb = { open = 940, closed = 2050, ready = 1505 }"), "{saved}");
    rig.board().device.moves.clear();
    assert_eq!(
        sandbox.run(&["hand", "test", "--hold-ms=0", "--json"]).ok().events("connected")[0]["travel_ms"],
        130.0
    );
    assert!([940, 1505, 2050].iter().all(|&micros| rig.board().device.moves.contains(&(0, micros))));
}

#[test]
fn leaving_early_saves_nothing_and_relaxes_the_hand() {
    let sandbox = Sandbox::new();
    let rig = Rig::new("leap");
    for keys in ["]\n]q", "]\n]"] {
        sandbox
            .run_with_input(&["hand", "calibrate", "--hand", &rig.spec()], keys)
            .fails(1, "nothing was saved");
        until("a limp hand", || !rig.board().device.moves.is_empty() && rig.goals().is_empty());
        assert!(!sandbox.path(USERS).exists());
    }
}

#[test]
fn a_calibration_that_cannot_be_saved_is_kept_elsewhere() {
    let sandbox = Sandbox::new();
    sandbox.write("file", "");
    let mut command = sandbox.command(&["hand", "calibrate", "--settings", "file/hand.toml"]);
    command.env("TMPDIR", sandbox.path(""));
    let mut calibrate = Running::start(command);
    calibrate.stdin().write_all(format!("r{}", "\n".repeat(17)).as_bytes()).unwrap();
    let message = calibrate.message(" instead");
    let spare = message.split_once("saved to ").unwrap().1.split_once(" instead").unwrap().0;
    assert!(fs::read_to_string(spare).unwrap().contains("thumb = { open = 2000, closed = 1000"));
    calibrate.finish().fails(1, "file/hand.toml");
}

#[test]
fn piped_keys_that_adjust_nothing_calibrate_nothing_and_lift_no_limit() {
    let sandbox = Sandbox::new();
    let rig = Rig::new("leap");
    let calibrate =
        |keys: String| sandbox.run_with_input(&["hand", "calibrate", "--hand", &rig.spec()], keys);
    for keys in ["y\n".repeat(99), format!("{}+-\n", "\n".repeat(13))] {
        calibrate(keys).fails(1, "adjusted nothing");
        assert!(!sandbox.path(USERS).exists());
        assert_eq!(rig.board().device.read(0, 102, 2), 150u16.to_le_bytes());
    }
    calibrate(format!("{}+\n", "\n".repeat(13))).ok();
    let saved = fs::read_to_string(sandbox.path(USERS)).unwrap();
    assert!(saved.contains("calibrated = true\ntravel_ms = 180"), "{saved}");
}
