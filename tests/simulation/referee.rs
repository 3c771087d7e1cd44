//! `referee`, on rendered people.

use std::process::Command;

use serde_json::{Value, json};

use crate::common::{Sandbox, fixture};
use crate::simulation::run;

/// Renders a round. Gives its file, and each player's shape and landing.
fn render(sandbox: &Sandbox, party: &str, seed: u32) -> (String, Vec<Value>) {
    let line =
        format!("simulate --referee {party} --seed {seed} --clips 1 --fps 30 --size 480x360 --write .");
    let written = run(sandbox, &line).ok().json().remove(0);
    (written["file"].as_str().unwrap().into(), written["thrown"].as_array().unwrap().clone())
}

#[test]
fn each_party_gets_its_shapes_in_order_and_the_time_between_its_landings() {
    let sandbox = Sandbox::new();
    for (party, seed) in [("facing", 0), ("crossing", 0), ("three", 6), ("robot", 7)] {
        let (file, thrown) = render(&sandbox, party, seed);
        let verdicts = sandbox.run(&["referee", &file, "--json"]).ok().json();
        let [verdict] = &verdicts[..] else { panic!("{party}: {verdicts:?}") };
        assert_eq!(
            verdict["shapes"],
            Value::from_iter(thrown.iter().map(|throw| throw["shape"].clone())),
            "{party}"
        );
        let error = |player: usize| {
            verdict["landed_ms"][player].as_f64().unwrap() - thrown[player]["formed_ms"].as_f64().unwrap()
        };
        assert!(
            (1..thrown.len()).all(|player| (error(player) - error(0)).abs() < 50.0),
            "{verdict} {thrown:?}"
        );
    }
}

#[test]
fn a_late_player_is_named_unless_the_margin_allows_it_and_a_pipe_gives_the_same() {
    let sandbox = Sandbox::new();
    let (file, _) = render(&sandbox, "facing", 127);
    let verdict = sandbox.run(&["referee", &file, "--json"]).ok().json();
    let [shapes, late, winner] = ["shapes", "late", "winner"].map(|key| &verdict[0][key]);
    assert_eq!((shapes, late, winner), (&json!(["rock", "scissors"]), &json!([1]), &json!(0)));
    let frames = std::fs::read(sandbox.path(&file)).unwrap();
    assert_eq!(sandbox.run_with_input(&["referee", "-", "--json"], frames).ok().json(), verdict);

    let lenient = sandbox.run(&["referee", &file, "--late-ms", "500"]).ok().stdout;
    assert!(lenient.contains("player 1 wins") && !lenient.contains("late"), "{lenient}");
    sandbox.run(&["referee", &file, "--late-ms", "soon"]).fails(2, "milliseconds");
    sandbox.run(&["referee", "missing.mp4"]).fails(1, "missing.mp4");
}

#[test]
fn a_lone_thrower_and_a_fourth_get_a_message_and_no_verdict() {
    let sandbox = Sandbox::new();
    let alone = sandbox.run(&["referee", &fixture("paper-small.y4m"), "--json"]).ok();
    assert!(alone.stdout.is_empty() && alone.stderr.contains("only one hand"), "{}", alone.stderr);

    let mut doubled = Command::new("ffmpeg");
    doubled.args(["-nostdin", "-v", "error", "-i", &fixture("referee/two-players.mp4")]);
    doubled.args(["-filter_complex", "split,hstack"]).arg(sandbox.path("four.y4m"));
    assert!(doubled.status().unwrap().success());
    let four = sandbox.run(&["referee", "four.y4m", "--json"]).ok();
    assert!(four.stdout.is_empty() && four.stderr.contains("4 hands threw"), "{}", four.stderr);
}

#[cfg(feature = "opencv")]
#[test]
fn the_annotated_video_has_every_frame_and_frames_the_two_landings() {
    let sandbox = Sandbox::new();
    let clip = fixture("referee/two-players.mp4");
    sandbox.run(&["referee", &clip, "--annotate", &clip]).fails(2, "two-players.mp4");
    let annotate = || sandbox.run(&["referee", &clip, "--json", "--annotate", "out.mp4"]).ok().json();
    let verdicts = annotate();
    assert_eq!(annotate(), verdicts, "an earlier output is replaced");

    // The colour of each frame's top left corner, which is orange for a moment after a landing.
    let corners = |file: &std::path::Path| {
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.args(["-nostdin", "-v", "error", "-i"]).arg(file);
        let pixels =
            ffmpeg.args(["-vf", "crop=2:2:2:2,scale=1:1", "-pix_fmt", "rgb24", "-f", "rawvideo", "-"]);
        Vec::from_iter(
            pixels.output().unwrap().stdout.chunks(3).map(|rgb| rgb[0] > rgb[2].saturating_add(100)),
        )
    };
    let framed = corners(&sandbox.path("out.mp4"));
    assert_eq!(framed.len(), corners(clip.as_ref()).len());
    let starts: Vec<_> = (1..framed.len()).filter(|&frame| framed[frame] && !framed[frame - 1]).collect();
    let landings = verdicts[0]["landed_ms"].as_array().unwrap().iter();
    assert_eq!(starts, Vec::from_iter(landings.map(|ms| (ms.as_f64().unwrap() * 0.03).ceil() as usize)));
}
