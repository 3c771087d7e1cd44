//! These check order and bookkeeping. The figures themselves belong to `scripts/bench`.

use std::io::Write;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use roshambot_emulator::{Rig, until};
use serde_json::Value;

use crate::common::{Running, Sandbox, fixture, wait_for};
use crate::play::grey_clip::{GreyClip, write_frame};
use crate::play::native::calibrated_board;

fn report(sandbox: &Sandbox, flags: &str) -> Value {
    let args: Vec<_> = ["latency", "--json"].into_iter().chain(flags.split(' ')).collect();
    sandbox.run(&args).ok().json().pop().unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

#[test]
fn the_report_the_table_and_the_trace_tell_of_the_same_frames() {
    let sandbox = Sandbox::new();
    let report =
        report(&sandbox, "--scene hand --frames 100 --camera-fps 100 --csv frames.csv --trace trace.json");
    assert_eq!((report["event"].as_str(), report["frames"].as_u64()), (Some("latency"), Some(100)));
    let total = &report["frame_to_serial_us"];
    let [p50, p99, max] = ["p50", "p99", "max"].map(|key| number(&total[key]));
    assert!(0.0 < p50 && p50 <= p99 && p99 <= max && total["samples"] == 100, "{total}");
    for stage in ["handover", "compute", "prepare", "read", "decide", "write", "line", "acknowledge"] {
        assert!(number(&report["stages"][stage]["p50"]) > 0.0, "{stage}");
    }
    assert!(number(&report["stages"]["compute"]["p50"]) < p50);
    assert!(number(&report["tracking_us"]["samples"]) > 50.0, "{report}");
    assert_eq!(
        report["histogram"].as_array().unwrap().iter().map(|bin| number(&bin["frames"])).sum::<f64>(),
        100.0
    );
    assert!(report["modelled"].to_string().contains("rendered frames") && report["measured"].is_array());

    let mut table = csv::Reader::from_path(sandbox.path("frames.csv")).unwrap();
    assert_eq!(&table.headers().unwrap()[4], "frame_to_serial_us");
    let rows: Vec<_> = table.records().map(Result::unwrap).collect();
    let column = |place: usize| rows.iter().map(move |row| row[place].parse::<f64>().unwrap());
    assert!((column(4).fold(0.0, f64::max) - max).abs() < 0.11);
    assert_eq!(column(0).next_back().unwrap() - column(0).next().unwrap(), 99.0 + number(&report["dropped"]));

    let trace: Value = serde_json::from_slice(&std::fs::read(sandbox.path("trace.json")).unwrap()).unwrap();
    let count = |name: &str, phase: &str| {
        let events = trace["traceEvents"].as_array().unwrap().iter();
        events.filter(|event| event["name"] == name && event["ph"] == phase).count()
    };
    assert_eq!([count("compute", "X"), count("line", "b"), count("line", "e")], [100; 3]);
}

#[test]
fn the_frames_that_commit_are_reported_apart() {
    let report = report(&Sandbox::new(), "--frames 75 --camera-fps 30 --camera-size 160x120");
    let committing = &report["committing_us"];
    assert!((1.0..10.0).contains(&number(&committing["samples"])), "{report}");
    assert!(number(&committing["max"]) <= number(&report["frame_to_serial_us"]["max"]), "{report}");
}

#[test]
fn an_empty_scene_is_searched_and_the_text_says_what_was_modelled() {
    let args =
        ["latency", "--frames", "40", "--scene", "empty", "--camera-format", "yuyv", "--camera-fps", "120"];
    let text = Sandbox::new().run(&args).ok().stdout;
    for wanted in ["YUYV 640x480", "searching", "power mode", "#", "Measured:", "Modelled:", "Not measured:"]
    {
        assert!(text.contains(wanted), "no {wanted} in {text}");
    }
}

#[test]
fn a_source_that_is_too_fast_gets_a_warning_and_ctrl_c_still_gives_the_report() {
    const POSE: u8 = 0x83;
    let sandbox = Sandbox::new();
    sandbox.write("roshambot.toml", "hands.native.calibrated = true");
    let rig = Rig::new("native");
    let mut command = sandbox.command(&["latency", "--json", "--scene=hand", "--frames=100000"]);
    command.args(["--camera-fps=10000", "--camera-size=320x240", "--hand", &rig.spec()]);
    let mut running = Running::start(command);
    running.message("falling behind");
    // The warning can come during the 30 frames of warming up. No frame writes more than one pose.
    until("timed frames", || rig.board().received.iter().filter(|&&byte| byte == POSE).count() > 60);
    running.signal(libc::SIGINT);
    let report = running.finish().ok().json().pop().unwrap();
    assert!(number(&report["dropped"]) > 0.1 * number(&report["frames"]), "{report}");
}

#[test]
fn with_a_given_camera_and_hand_it_times_up_to_the_write() {
    let sandbox = Sandbox::new();
    let rig = calibrated_board(&sandbox);
    std::fs::copy(fixture("paper-small.y4m"), sandbox.path("clip.y4m")).unwrap();
    let report = report(&sandbox, &format!("--camera clip.y4m --hand {}", rig.spec()));
    assert!(report["stages"]["line"].is_null() && report["stages"]["acknowledge"].is_object(), "{report}");
    assert!(report["measured"].to_string().contains("the end of the serial write"));
    assert!(!report["modelled"].to_string().contains("rendered"));
}

#[test]
fn a_pose_that_writes_nothing_is_not_timed_as_a_write() {
    let sandbox = Sandbox::new();
    let rig = Rig::new("custom");
    let shapes = r#"hands.custom = { boot_ms = 0, rock = "R\n", paper = "P\n", scissors = "S\n" }"#;
    sandbox.write("roshambot.toml", shapes);
    sandbox.write("clip.y4m", GreyClip::paper().bytes());
    let report = report(&sandbox, &format!("--camera clip.y4m --hand {}", rig.spec()));
    let timed = number(&report["frame_to_serial_us"]["samples"]);
    assert!(timed < number(&report["frames"]), "{report}");
    until("a write for each", || rig.board().device.moves.len() as f64 >= timed);
}

#[test]
fn the_loop_mode_recovers_the_delay_of_its_simulated_rig() {
    let sandbox = Sandbox::new();
    let report =
        report(&sandbox, "--loop led --rig-delay-ms 75 --trials 6 --camera-size 160x120 --csv a.csv");
    let mut table = csv::Reader::from_path(sandbox.path("a.csv")).unwrap();
    assert_eq!(table.headers().unwrap(), vec!["trial", "round_trip_ms", "complete_ms"]);
    let trips: Vec<f64> = table.records().map(|row| row.unwrap()[1].parse().unwrap()).collect();
    let slowest = trips.iter().copied().fold(0.0, f64::max);
    assert!(
        trips.len() == 6 && (slowest - number(&report["round_trip_ms"]["max"])).abs() < 0.11,
        "{trips:?}"
    );
    assert!(!sandbox.path(".config").exists(), "a simulated rig was stored");
    let p50 = number(&report["round_trip_ms"]["p50"]);
    let frame_ms = number(&report["frame_ms"]);
    assert!((75.0..=75.0 + frame_ms).contains(&p50) && (8.2..8.5).contains(&frame_ms), "{report}");
}

#[test]
fn the_loop_mode_sees_a_board_through_a_camera_that_lags() {
    let sandbox = Sandbox::new();
    let lag = Duration::from_millis(120);
    let rig = calibrated_board(&sandbox);
    let args =
        ["latency", "--json", "--loop", "led", "--trials", "2", "--camera", "-", "--hand", &rig.spec()];
    let mut running = sandbox.spawn(&args);
    let mut camera = running.take_stdin();
    let clip = GreyClip::paper();
    thread::spawn(move || -> std::io::Result<()> {
        camera.write_all(clip.header().as_bytes())?;
        let mut exposed = std::collections::VecDeque::new();
        loop {
            thread::sleep(Duration::from_secs_f64(1.0 / GreyClip::FPS));
            exposed.push_back((Instant::now(), rig.board().device.led()));
            if let Some((_, is_lit)) = exposed.pop_front_if(|(taken, _)| taken.elapsed() >= lag) {
                let mut pixels = clip.frames[0].clone();
                pixels[5000..5003].fill(if is_lit { 255 } else { 40 });
                write_frame(&mut camera, &pixels)?;
            }
        }
    });
    let report = running.event("loop");
    assert!(
        number(&report["round_trip_ms"]["min"]) >= 120.0 && report["modelled"] == Value::Array(vec![]),
        "{report}"
    );
    running.finish().ok();
}

/// A camera on a `custom` hand, whose fingers change the picture `LAG` after their byte and for `STROKE`.
fn film_the_fingers(rig: Arc<Rig>, mut camera: impl Write) -> std::io::Result<()> {
    const LAG: Duration = Duration::from_millis(200);
    const STROKE: Duration = Duration::from_millis(300);
    let clip = GreyClip::paper();
    camera.write_all(clip.header().as_bytes())?;
    let mut last = (Instant::now(), false);
    loop {
        thread::sleep(Duration::from_secs_f64(1.0 / GreyClip::FPS));
        let is_open = rig.board().received.ends_with(b"P\n");
        if is_open != last.1 {
            last = (Instant::now(), is_open);
        }
        let done = last.0.elapsed().saturating_sub(LAG).div_duration_f64(STROKE).min(1.0);
        let opened = if is_open { done } else { 1.0 - done };
        let mut pixels = clip.frames[0].clone();
        pixels[4800..6400].fill(40 + (200.0 * opened) as u8);
        write_frame(&mut camera, &pixels)?;
    }
}

#[test]
fn a_custom_hands_loop_is_stored_and_used_for_that_camera_mode_and_hand_alone() {
    let sandbox = Sandbox::new();
    let settings = r#"hands.custom = { boot_ms = 0, rock = "R\n", paper = "P\n", scissors = "S\n" }"#;
    sandbox.write("roshambot.toml", settings);
    let rig = Arc::new(Rig::new("custom"));
    let hand = rig.spec();
    let mut running =
        sandbox.spawn(&["latency", "--json", "--loop", "--trials=4", "--camera=-", "--hand", &hand]);
    let camera = running.take_stdin();
    let filmed = Arc::clone(&rig);
    thread::spawn(move || film_the_fingers(filmed, camera));
    running.message("stored in");
    running.finish().ok();
    let file = std::fs::read(sandbox.path(".config/roshambot/loops.json")).unwrap();
    let measured = serde_json::from_slice::<Value>(&file).unwrap()["loops"][0].take();
    let [begun, complete] = ["begun_ms", "complete_ms"].map(|key| number(&measured[key]));
    // A busy machine can only add to these.
    assert!(begun >= 200.0 + 0.14 * 300.0 && complete >= 200.0 + 0.84 * 300.0, "{measured}");

    let timing = |args: &[&str]| {
        let args = [args, &["--json", "--camera=-"]].concat();
        wait_for("a timed throw", || {
            let events = sandbox.run_with_input(&args, GreyClip::paper().bytes()).ok().json();
            events.into_iter().map(|mut event| event["timing"].take()).find(Value::is_object)
        })
    };
    // With no ready pose the fingers make a whole stroke, which ends 15% of it after `complete`.
    let whole_ms = complete + (complete - begun) * 0.15 / 0.7 - number(&measured["frame_ms"]) / 2.0;
    for command in ["play", "doctor"] {
        let timing = timing(&[command, "--hand", &hand]);
        let [camera, hand] = [&timing["camera"], &timing["hand"]];
        assert_eq!([&camera["basis"], &hand["basis"]], ["measured"; 2]);
        assert!((number(&camera["ms"]) + number(&hand["ms"]) - whole_ms).abs() < 0.3, "{timing} {measured}");
    }
    let another = Rig::new("custom");
    assert_eq!(timing(&["play", "--hand", &another.spec()])["camera"]["basis"], "modelled");
    assert_eq!(timing(&["play", "--hand", &hand, "--camera-fps=29"])["camera"]["basis"], "modelled");
    sandbox.write("roshambot.toml", settings.replace("boot_ms", "travel_ms = 90, boot_ms"));
    assert_eq!(timing(&["play", "--hand", &hand])["hand"]["basis"], "modelled");
}

#[test]
fn a_damaged_file_of_loops_is_named_and_stops_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write(".config/roshambot/loops.json", "{\"version\": 1, \"loops\": [{");
    for command in ["play", "doctor"] {
        let run = sandbox.run_with_input(&[command, "--camera=-"], GreyClip::paper().bytes()).ok();
        assert!(
            run.stderr.contains("loops.json: ") && run.stderr.contains("latency --loop"),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn mistakes_are_named_with_the_right_status() {
    let sandbox = Sandbox::new();
    for (flags, status, named) in [
        ("--frames 0", 2, "--frames"),
        ("--camera-format mjpeg", 2, "grey or yuyv"),
        ("--loop --camera -", 2, "--hand"),
        ("--loop led --camera - --hand dextra:./port", 2, "native"),
        ("--csv gone/frames.csv", 1, "gone/frames.csv"),
        ("--pin 5000 --scene empty --camera-size 64x48", 1, "core 5000"),
    ] {
        let args: Vec<_> = ["latency"].into_iter().chain(flags.split(' ')).collect();
        assert_eq!(sandbox.run(&args).fails(status, named).stdout, "");
    }
}
