use serde_json::Value;

use crate::cameras::blank;
use crate::common::{Finished, Sandbox, fixture, paper_throw, wait_for};

fn check(run: &Finished, name: &str) -> Value {
    run.events("check").into_iter().find(|event| event["check"] == name).unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

#[test]
fn bad_light_is_named_with_its_fix() {
    let sandbox = Sandbox::new();
    let (header, frames) = paper_throw();
    let cases =
        [([10, 10], "lamp beside"), ([250, 250], "burnt out"), ([110, 130], "flickers"), ([120, 120], "120")];
    for (greys, named) in cases {
        let stream = [header.clone(), greys.map(|grey| blank(&frames[0], grey)).concat().repeat(10)].concat();
        let args = ["doctor", "--json", "--seconds", "600", "--camera", "-", "--camera-fps", "1"];
        let light = check(&sandbox.run_with_input(&args, stream).ok(), "light");
        assert!(light["message"].as_str().unwrap().contains(named), "{light}");
        assert_eq!(light["status"] == "ok", named == "120");
    }
}

#[test]
fn a_camera_whose_pictures_are_sent_twice_is_given_its_true_rate() {
    let rate = |filter: &str| {
        let mut ffmpeg = std::process::Command::new("ffmpeg");
        ffmpeg.args(["-nostdin", "-v", "error", "-i", &fixture("paper-small.y4m"), "-vf", filter]);
        let stream = ffmpeg.args(["-pix_fmt", "yuv420p", "-f", "yuv4mpegpipe", "-"]).output().unwrap().stdout;
        let args = ["doctor", "--json", "--seconds", "600", "--camera", "-"];
        check(&Sandbox::new().run_with_input(&args, stream).ok(), "rate")
    };
    let slow = rate("fps=15,fps=30");
    let said = "granted 30 fps, measured 15 fps, because each picture is sent 2 times";
    assert!(slow["status"] == "warning" && slow["message"].as_str().unwrap().starts_with(said), "{slow}");
    let sound = rate("null");
    assert!(!sound["message"].as_str().unwrap().contains("each picture"), "{sound}");
}

#[test]
#[cfg(unix)]
fn it_ends_with_a_budget_that_tells_measured_from_modelled() {
    let sandbox = Sandbox::new();
    let (header, frames) = paper_throw();
    let port = crate::common::Pty::new();
    let hand = format!("dextra:{}", port.path);
    let args = ["doctor", "--json", "--seconds", "600", "--camera", "-", "--hand", &hand];
    let run = sandbox.run_with_input(&args, [header, frames.concat()].concat()).ok();
    assert!(check(&run, "hand")["message"].as_str().unwrap().contains(&port.path));
    let budget = run.json().pop().unwrap();
    let stages = budget["stages"].as_array().unwrap();
    let measured: Vec<_> =
        stages.iter().filter(|stage| stage["measured"] == true).map(|stage| &stage["stage"]).collect();
    assert_eq!(measured, ["computing"]);
    let sum: f64 = stages.iter().map(|stage| stage["ms"].as_f64().unwrap()).sum();
    assert!((sum + number(&budget["lead_ms"]) - number(&budget["head_start_ms"])).abs() < 0.1, "{budget}");
}

#[test]
fn a_missing_camera_and_hand_are_both_reported_before_it_fails() {
    let sandbox = Sandbox::new();
    let hand = format!("native:{}", sandbox.path("no-port").display());
    let run = sandbox
        .run(&["doctor", "--camera", "no-camera", "--hand", &hand])
        .fails(1, "the camera and the hand");
    for said in ["no-camera was not found", "no-port", "With a webcam at 30 fps", "What would help most"] {
        assert!(run.stdout.contains(said), "no {said:?} in {}", run.stdout);
    }
}

#[test]
fn without_devices_it_answers_for_the_camera_and_hand_that_are_named() {
    let args = ["doctor", "--json", "--camera", "no-camera", "--camera-fps", "187", "--hand", "dextra"];
    let run = Sandbox::new().run(&args).fails(1, "the camera and the hand");
    let budget = run.json().pop().unwrap();
    let comparison = run.events("comparison").remove(0);
    // 2.7 + 5.3 for the camera, 1 to compute, 0.1 on the wire and 60 for a whole stroke.
    assert!(
        (number(&budget["command_lead_ms"]) - number(&budget["lead_ms"]) - 69.1).abs() < 0.01,
        "{budget}"
    );
    assert!(budget["verdict"].as_str().unwrap().starts_with("With a camera at 187 fps"), "{budget}");
    let row = comparison["hands"].as_array().unwrap().iter().find(|row| row["hand"] == "dextra").unwrap();
    assert_eq!([&row["lead_ms"][3], &row["rock_lead_ms"][3]], [&budget["lead_ms"], &budget["rock_lead_ms"]]);
}

#[test]
fn the_manuals_line_succeeds_and_its_table_agrees_with_its_budget() {
    let manual = include_str!("../../docs/cameras.md");
    let line = manual.split('`').find_map(|code| code.strip_prefix("roshambot doctor --camera-fps")).unwrap();
    let args: Vec<_> =
        ["doctor", "--seconds=1", "--camera-fps"].into_iter().chain(line.split_whitespace()).collect();
    let text = Sandbox::new().run(&args).ok().stdout;
    let rows = |text: &str| -> String {
        let rows = text.lines().skip_while(|line| !line.starts_with("| hand"));
        rows.take_while(|line| line.starts_with('|')).flat_map(|line| [line, "\n"]).collect()
    };
    assert!(rows(manual) == rows(&text), "docs/cameras.md needs:\n{}", rows(&text));

    let budget = Sandbox::new().run(&[&args, &["--json"][..]].concat()).ok().json().pop().unwrap();
    let [lead, rock_lead] = ["lead_ms", "rock_lead_ms"].map(|key| number(&budget[key]).round() as i32);
    let row =
        |start: &str| manual.lines().find(|line| line.starts_with(start)).unwrap().split('|').map(str::trim);
    let (_, cell) =
        row("| hand").zip(row("| custom")).find(|(camera, _)| *camera == "187 fps, 2 ms").unwrap();
    assert_eq!(cell, format!("{lead:+} / {rock_lead:+}"));
}

#[test]
fn with_no_hand_named_it_answers_for_hobby_servos() {
    let budget = |flags: &[&str]| {
        let args = [&["doctor", "--json", "--camera", "no-camera"], flags].concat();
        Sandbox::new().run(&args).fails(1, "the camera first").json().pop().unwrap()
    };
    let unnamed = budget(&[]);
    assert!(unnamed["verdict"].as_str().unwrap().contains("hobby servos"), "{unnamed}");
    // Half a stroke of 150 ms, against 0.6 of 60.
    let slower_ms = number(&budget(&["--hand", "sim"])["lead_ms"]) - number(&unnamed["lead_ms"]);
    assert_eq!(slower_ms.round(), 39.0);
}

#[test]
fn doctor_play_replay_and_stats_give_one_verdict_for_one_hand_and_one_clip() {
    let sandbox = Sandbox::new();
    sandbox.write("roshambot.toml", "hands.sim.travel_ms = 600");
    let (header, frames) = paper_throw();
    let clip = [header, frames.concat()].concat();
    let stored = sandbox.run_with_input(&["replay", "-", "--json"], &clip).ok();
    let replayed = stored.events("round").remove(0);
    // A busy machine may drop a frame of a live run, which is then a run of another clip.
    let live = |args: &[&str], kind: &str| {
        wait_for("a run that used every frame", || {
            let _ = std::fs::remove_file(sandbox.path("log"));
            let run =
                sandbox.run_with_input(&[args, &["--json", "--camera=-", "--hand=sim"]].concat(), &clip).ok();
            let event = run.events(kind).pop().filter(|event| event["timing"].is_object())?;
            (event["lead_ms"] == replayed["lead_ms"]).then_some((run, event))
        })
    };
    let (doctor, throw) = live(&["doctor", "--seconds=600"], "throw");
    let (_, round) = live(&["play", "--log=log"], "round");
    let budget = doctor.json().pop().unwrap();
    assert!(doctor.stderr.contains("throw rock, paper and scissors"), "{}", doctor.stderr);
    assert_eq!([&budget["throws"], &budget["rock_throws"]], [1, 0]);
    assert_eq!([&budget["timing"], &budget["lead_ms"]], [&throw["timing"], &throw["timing"]["lead_ms"]]);
    assert_eq!(
        [&budget["timing"]["camera"], &budget["timing"]["hand"]],
        [&round["timing"]["camera"], &round["timing"]["hand"]]
    );
    for timing in [&budget["timing"], &round["timing"], &replayed["timing"]] {
        // Each run has its own computing time. The camera takes 50 ms, the wire 0.3 and half a stroke 300.
        let lead_ms = number(&timing["lead_ms"]) + number(&timing["computing"]["ms"]);
        assert!(
            (number(&replayed["lead_ms"]) - 350.3 - lead_ms).abs() < 0.11 && timing["verdict"] == "late",
            "{timing}"
        );
    }
    assert_eq!(
        [&round["timing"]["camera"]["basis"], &replayed["timing"]["camera"]["basis"]],
        ["modelled", "assumed"]
    );
    let stats = sandbox.run(&["stats", "log", "--json"]).ok().json().remove(0);
    assert_eq!(number(&stats["timing"]["lead_ms"]["p50"]), number(&round["timing"]["lead_ms"]).round());
}

#[test]
fn flags_that_a_source_cannot_obey_are_named() {
    let (header, frames) = paper_throw();
    let flags = "--camera-size 999x999 --camera-format mjpeg --exposure-ms 4 --camera-backend nokhwa";
    for command in ["doctor --seconds 600", "play"] {
        let line = format!("{command} --camera - {flags}");
        let args: Vec<_> = line.split(' ').collect();
        let run = Sandbox::new().run_with_input(&args, [header.clone(), frames.concat()].concat()).ok();
        let said = run.stdout + &run.stderr;
        assert!(
            said.contains("does not obey --camera-size, --camera-format, --exposure-ms, --camera-backend"),
            "{said}"
        );
    }
}
