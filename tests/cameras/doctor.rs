use serde_json::Value;

use crate::cameras::blank;
use crate::common::{Finished, Sandbox, fixture, paper_throw};

fn check(run: &Finished, name: &str) -> Value {
    run.events("check").into_iter().find(|event| event["check"] == name).unwrap()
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
    assert!((sum + budget["lead_ms"].as_f64().unwrap() - 135.0).abs() < 0.1, "{budget}");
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
    // 2.7 + 5.3 + 35.3 for the camera, 1 to compute, 0.1 on the wire and 60 for a whole stroke.
    assert_eq!(budget["total_ms"], 104.4);
    assert!(budget["verdict"].as_str().unwrap().starts_with("With a camera at 187 fps"), "{budget}");
    let row = comparison["hands"].as_array().unwrap().iter().find(|row| row["hand"] == "dextra").unwrap();
    assert_eq!([&row["lead_ms"][3], &row["rock_lead_ms"][3]], [&budget["lead_ms"], &budget["rock_lead_ms"]]);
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
