//! `eval`, `label` and `replay --annotate`, through the binary.

#[cfg(feature = "opencv")]
mod annotate;
mod gates;
mod label;

use std::fs;

use crate::common::{Sandbox, fixture};
use serde_json::{Value, json};

/// A throw of paper that needs no OpenCV, and its label.
fn throw() -> (String, Value) {
    let labels = fs::read_to_string(fixture("labels.jsonl")).unwrap();
    let mut label: Value =
        serde_json::from_str(labels.lines().find(|line| line.contains(".y4m")).unwrap()).unwrap();
    let path = fixture(label["file"].as_str().unwrap());
    label["file"] = json!(path);
    (path, label)
}

fn labelled(rows: &[Value]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("set/labels.jsonl", rows.iter().map(|row| format!("{row}\r\n")).collect::<String>());
    sandbox.write("set/wall.pgm", [&b"P5 64 48 255\n"[..], &[128; 64 * 48]].concat());
    sandbox
}

fn report(sandbox: &Sandbox) -> String {
    fs::read_to_string(sandbox.path("eval-report.html")).unwrap()
}

#[test]
fn a_clip_is_scored_on_the_moves_that_replay_sends() {
    let (path, label) = throw();
    let sandbox = labelled(std::slice::from_ref(&label));
    let commands = sandbox.run(&["replay", &path, "--json"]).ok().events("command");
    let winning = commands.iter().find(|command| command["move"] == "scissors").unwrap();
    let lead_ms = label["formed_ms"].as_f64().unwrap() - winning["t_ms"].as_f64().unwrap();

    let lines = sandbox.run(&["eval", "set", "--json"]).ok().json();
    assert_eq!((&lines[0]["event"], &lines[0]["right"]), (&json!("throw"), &json!(true)));
    assert!((lines[0]["lead_ms"].as_f64().unwrap() - lead_ms).abs() < 0.01);
    assert_eq!((&lines[1]["throws"]["right"], &lines[1]["photos"]), (&json!(1.0), &Value::Null));
    assert!(report(&sandbox).contains("<polyline class=throws"));
}

#[test]
fn games_lead_the_summary_and_can_be_needed() {
    let (_, mut label) = throw();
    label["person"] = json!("ana");
    label["hands"] = json!([{"frame": 0, "box": [0, 0, 1, 1]}]);
    let mut lost = label.clone();
    lost["shape"] = json!("rock");
    lost["person"] = json!(7);
    lost["look"] = json!("cartoon");
    let sandbox = labelled(&[label, lost, json!({"file": "absent.mp4", "kind": "unknown", "hands": []})]);
    let needs = ["games.won==0.5", "games.people.ana.won==1", "games.people.7.won==0", "games.on_time>=0"];
    let args: Vec<_> =
        ["eval", "set"].into_iter().chain(needs.into_iter().flat_map(|need| ["--need", need])).collect();
    let text = sandbox.run(&args).ok().stdout;
    let figures: Vec<_> = text.lines().skip(1).collect();
    assert!(figures[0].starts_with("Games: won 50.0%, on time "), "{text}");
    assert_eq!(figures[1], "Won against: 7 0.0%, ana 100.0%");
    assert!(report(&sandbox).contains("<h2>Games</h2><dl>\n<div><dt>won<dd>50.0%"));
    let throws = sandbox.run(&["eval", "set", "--json"]).ok().events("throw");
    assert!(
        throws[0]["game"]["on_time"].is_boolean() && throws[1]["game"]["on_time"].is_null(),
        "{throws:?}"
    );
}

#[test]
fn a_clip_with_no_wind_up_is_played_as_if_its_first_frame_were_held() {
    let (path, mut single) = throw();
    let clip = fs::read(path).unwrap();
    let mut starts = (0..clip.len()).filter(|&at| clip[at..].starts_with(b"FRAME\n"));
    let first = starts.next().unwrap();
    let second = starts.next().unwrap();
    let held = json!({"file": "held.y4m", "shape": "paper", "formed_ms": single["formed_ms"].as_f64().unwrap() + 600.0});
    single["strokes"] = json!(1);
    let sandbox = labelled(&[single, held]);
    sandbox.write("set/held.y4m", [&clip[..first], &clip[first..second].repeat(18), &clip[first..]].concat());
    let throws = sandbox.run(&["eval", "set", "--json"]).ok().events("throw");
    let [single, held] = [0, 1].map(|at| &throws[at]["game"]);
    assert!(
        single["won"] == true && single["on_time"].is_null() && held["on_time"].is_boolean(),
        "{throws:?}"
    );
    assert!((single["lead_ms"].as_f64().unwrap() - held["lead_ms"].as_f64().unwrap()).abs() < 0.01);
}

#[test]
fn each_miss_gets_a_film_strip() {
    let (path, mut label) = throw();
    label["shape"] = json!("Scissors");
    let sandbox = labelled(&[label, json!({"file": path, "kind": "idle"})]);
    let text = sandbox.run(&["eval", "set"]).ok().stdout;
    assert!(text.contains("moved with no throw") && text.contains("Throws: count 1, right 0.0%"), "{text}");
    let report = report(&sandbox);
    let strips: Vec<_> = report.split("<article").skip(1).collect();
    assert_eq!(strips.len(), 2);
    assert!(strips[0].matches("data:image/jpeg").count() >= 6);
    assert!(strips.iter().all(|strip| strip.contains("<b>sent scissors")));
}

#[test]
fn photos_are_scored_and_names_stay_text() {
    let sandbox = labelled(&[
        json!({"file": "wall.pgm", "shape": "none"}),
        json!({"file": "wall.pgm", "shape": "rock", "set": "<script>"}),
        json!({"file": "<img>.jpg", "shape": "rock"}),
    ]);
    // The labels are one folder down.
    let run = sandbox.run(&["eval", ".", "--json"]).fails(1, "1 of 3 files could not be scored");
    assert!(run.events("error")[0]["file"].as_str().unwrap().ends_with("<img>.jpg"));
    let photos = json!({"photos": 2, "right": 0.0, "false_hands": 0.0, "shapes": {"rock": 0.0}, "sets": {"<script>": 0.0}});
    assert_eq!(run.events("eval")[0]["photos"], photos);
    let report = report(&sandbox);
    assert!(report.contains("&lt;script&gt;") && !report.contains("<script") && !report.contains("<img"));
}

#[test]
fn mistakes_are_explained() {
    let (_, mut late) = throw();
    late["formed_ms"] = json!(60_000);
    labelled(&[late]).run(&["eval", "set"]).fails(1, "correct the label");
    labelled(&[]).run(&["eval", "set"]).fails(1, "there are no labels");
    labelled(&[]).run(&["eval", "missing"]).fails(1, "cannot open the folder missing");
    labelled(&[json!({"file": "a.jpg", "shape": "well"})]).run(&["eval", "set"]).fails(2, "line 1: \"well\"");

    let sandbox = labelled(&[json!({"file": "wall.pgm", "shape": "none"})]);
    sandbox.run(&["eval", "set", "--report", "set/labels.jsonl"]).fails(2, "left alone");
    sandbox.run(&["eval", "set", "--mode", "fair"]).fails(2, "leave out --mode");
    sandbox
        .run(&["eval", "set", "--report", "missing/report.html"])
        .fails(1, "cannot write missing/report.html");
}
