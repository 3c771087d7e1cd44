//! Odd inputs that need no video decoder.

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;

use crate::common::{Running, Sandbox, paper_throw};
use crate::files::{empty_scene, throw};

#[test]
fn a_folder_whose_size_changes_abandons_the_round_and_plays_on() {
    let sandbox = Sandbox::new();
    let (_, frames) = paper_throw();
    let whole = sandbox.run(&["replay", &throw(), "--json"]).ok().events("command");
    // The first throw is cut off just after its first command.
    let cut = whole[0]["frame"].as_u64().unwrap() as usize + 1;
    for (index, frame) in frames[..cut].iter().chain(&frames).enumerate() {
        let rows = if index < cut { 120 } else { 119 };
        let header = format!("P5 160 {rows} 255\n");
        sandbox
            .write(&format!("frames/{index}.pgm"), [header.as_bytes(), &frame[6..6 + 160 * rows]].concat());
    }
    let run = sandbox.run(&["replay", "frames", "--json"]).ok();
    assert_eq!(run.json().iter().filter(|event| event["event"] != "wrist").nth(1).unwrap()["event"], "relax");
    let turns = run.events("wrist");
    assert!(turns.chunks(2).all(|stroke| stroke[0]["to"] == "up" && stroke[1]["to"] == "down"), "{turns:?}");
    assert_eq!(run.events("round").iter().map(|round| &round["human"]).collect::<Vec<_>>(), ["paper"]);
}

#[test]
fn text_in_a_windows_code_page_opens_and_an_unreadable_value_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("zo\u{eb}.pgm", [&b"P5 8 8 255\n"[..], &[128; 64]].concat());
    sandbox.write("roshambot.toml", b"# caf\xE9\r\ncertainty\xA0=\xA00.5\r\n");
    sandbox
        .write("labels.jsonl", b"{\"file\": \"zo\\u00eb.pgm\", \"shape\": \"none\", \"person\": \"Zo\xEB\"}");
    sandbox.run(&["eval", "."]).ok();
    sandbox.write("labels.jsonl", b"{\"file\": \"zo\xEB.pgm\", \"shape\": \"none\"}");
    sandbox.run(&["eval", "."]).fails(1, "labels.jsonl as UTF-8");
    sandbox.write("roshambot.toml", b"camera = \"caf\xE9.mp4\"");
    sandbox.run(&["eval", "."]).fails(2, "`camera` has a letter that cannot be read");
}

#[test]
fn a_rate_that_is_assumed_is_told() {
    let sandbox = Sandbox::new();
    sandbox.write("bare.y4m", empty_scene("Ip"));
    sandbox.run(&["replay", "bare.y4m"]).fails(0, "30 fps is assumed; give the true rate with --fps");
    assert_eq!(sandbox.run(&["replay", "bare.y4m", "--fps", "60"]).ok().stderr, "");
    sandbox.run_with_input(&["play", "--camera", "-"], empty_scene("F0:0")).fails(0, "--camera-fps");
}

#[test]
fn only_slow_motion_gets_the_hint_about_it() {
    let sandbox = Sandbox::new();
    let (header, frames) = paper_throw();
    sandbox.write("empty.y4m", empty_scene("F30:1"));
    sandbox.write("cut.y4m", [header, frames[..40].concat()].concat());
    for clip in ["empty.y4m", "cut.y4m", &throw()] {
        assert_eq!(sandbox.run(&["replay", clip]).ok().stderr, "", "{clip}");
    }
}

#[test]
fn a_nearly_black_picture_is_named_in_files_and_live_where_the_warning_clears() {
    let sandbox = Sandbox::new();
    let header = b"YUV4MPEG2 W64 H48 F30:1 Cmono\n".to_vec();
    let frames = |grey: u8, count| [&b"FRAME\n"[..], &[grey; 64 * 48]].concat().repeat(count);
    sandbox.write("black.y4m", [header.clone(), frames(16, 9)].concat());
    sandbox.write("black.pgm", [&b"P5 8 8 255\n"[..], &[3; 64]].concat());
    for args in [["replay", "black.y4m"], ["referee", "black.y4m"], ["classify", "black.pgm"]] {
        sandbox.run(&args).fails(0, "nearly black");
    }
    let mut play = sandbox.spawn(&["play", "--camera", "-"]);
    play.stdin().write_all(&[header, frames(16, 75)].concat()).unwrap();
    play.message("camera warning: standard input: the picture is nearly black");
    play.stdin().write_all(&frames(128, 5)).unwrap();
    play.message("camera ready");
}

#[test]
fn frames_that_are_named_by_their_time_play_as_numbered_ones_do() {
    let sandbox = Sandbox::new();
    for (index, frame) in paper_throw().1.iter().enumerate() {
        let photo = [b"P5 160 120 255\n", &frame[6..]].concat();
        sandbox.write(&format!("numbered/{index}.pgm"), &photo);
        sandbox.write(&format!("timed/{:?}.pgm", 1_700_000_000.01 + index as f64 / 30.0), &photo);
    }
    let [numbered, timed] = ["numbered", "timed"].map(|folder| sandbox.run(&["replay", folder]).ok());
    assert_eq!((&timed.stdout, timed.stderr.as_str()), (&numbered.stdout, ""));
    std::fs::remove_file(sandbox.path("numbered/5.pgm")).unwrap();
    sandbox.run(&["replay", "numbered"]).fails(0, "frames are missing, first between `4` and `6`");
}

#[test]
fn standard_input_may_be_a_socket() {
    for command in ["replay", "referee", "tracks"] {
        let sandbox = Sandbox::new();
        let (mut near, far) = std::os::unix::net::UnixStream::pair().unwrap();
        near.write_all(&empty_scene("F30:1")).unwrap();
        near.shutdown(std::net::Shutdown::Write).unwrap();
        let mut command = sandbox.command(&[command, "-"]);
        command.stdin(std::os::fd::OwnedFd::from(far));
        Running::start(command).finish().ok();
    }
}

#[test]
fn control_characters_are_shown_escaped() {
    let sandbox = Sandbox::new();
    let name = "\u{1b}[2J\u{9b}\r\u{202e}.pgm";
    sandbox.write(name, [&b"P5 8 8 255\n"[..], &[128; 64]].concat());
    let label = serde_json::json!({"file": name, "shape": "rock", "set": name});
    sandbox.write("labels.jsonl", label.to_string());
    let json = ["classify", "--json", name];
    for args in
        [&["replay", name][..], &["classify", name], &json, &["eval", "."], &["replay", "a", "--fps", name]]
    {
        let run = sandbox.run(args);
        let shown = run.stdout + &run.stderr;
        assert!(
            shown.contains("\\u009b") && !shown.contains(['\u{1b}', '\u{9b}', '\r', '\u{202e}']),
            "{shown:?}"
        );
    }
    assert_eq!(sandbox.run(&json).json()[0]["file"], name);
}

/// A grey PNG of 8x8 whose colour profile inflates to a gigabyte.
fn photo_with_a_huge_profile() -> Vec<u8> {
    let chunk = |name: &[u8], body: &[u8]| {
        let named = [name, body].concat();
        let sum = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(&named);
        [&(body.len() as u32).to_be_bytes()[..], &named, &sum.to_be_bytes()].concat()
    };
    // Once the window holds only zeros, each further megabyte of them packs to the same bytes.
    let mut packer = ZlibEncoder::new(Vec::new(), Compression::best());
    let [first, second] = [(); 2].map(|()| {
        packer.write_all(&vec![0; 1 << 20]).and_then(|()| packer.flush()).unwrap();
        std::mem::take(packer.get_mut())
    });
    let adler_of_zeros = ((1_u32 << 30) % 65_521) << 16 | 1;
    let profile =
        [&b"p\0\0"[..], &first, &second.repeat(1023), &[3, 0], &adler_of_zeros.to_be_bytes()].concat();
    let mut pixels = ZlibEncoder::new(Vec::new(), Compression::fast());
    pixels.write_all(&[0; 9 * 8]).unwrap();
    [
        b"\x89PNG\r\n\x1a\n".to_vec(),
        chunk(b"IHDR", &[0, 0, 0, 8, 0, 0, 0, 8, 8, 0, 0, 0, 0]),
        chunk(b"iCCP", &profile),
        chunk(b"IDAT", &pixels.finish().unwrap()),
        chunk(b"IEND", &[]),
    ]
    .concat()
}

#[test]
#[cfg(target_os = "linux")]
fn a_huge_colour_profile_is_passed_over_in_little_memory() {
    let sandbox = Sandbox::new();
    sandbox.write("small.png", photo_with_a_huge_profile());
    // The program then waits for a second picture, so that its peak can be read.
    let mut running = Running::start(sandbox.command(&["classify", "--json", "small.png", "/dev/stdin"]));
    assert!(running.line().contains(r#""shape":"none""#));
    let status = std::fs::read_to_string(format!("/proc/{}/status", running.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    let peak_kb: u64 = peak.trim_end_matches("kB").trim().parse().unwrap();
    assert!(peak_kb < 200_000, "{peak_kb} kB");
}
