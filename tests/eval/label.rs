//! `label`, through the binary.

use std::fs::{self, File};

use crate::common::{Running, Sandbox, fixture, paper_throw};
use serde_json::{Value, json};

const LANDED_MS: f64 = 2166.0;

fn paper() -> Vec<u8> {
    fs::read(fixture("paper-small.y4m")).unwrap()
}

#[track_caller]
fn assert_throw(throw: &Value, shape: &str, landed_ms: f64) {
    assert_eq!((&throw["shape"], &throw["doubt"]), (&json!(shape), &Value::Null), "{throw}");
    assert!((throw["formed_ms"].as_f64().unwrap() - landed_ms).abs() <= 67.0, "{landed_ms}: {throw}");
}

#[cfg(feature = "opencv")]
#[test]
fn each_shape_is_labelled_at_any_rate() {
    let labels = fs::read_to_string(fixture("labels.jsonl")).unwrap();
    let truths = labels.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let truths: Vec<_> = truths.take(4).collect();
    let files = truths.iter().map(|truth| fixture(truth["file"].as_str().unwrap()));
    let rows = Sandbox::new().run(&Vec::from_iter(["label".into()].into_iter().chain(files))).ok().json();
    assert_eq!(rows.len(), truths.len());
    for (row, truth) in rows.iter().zip(&truths) {
        assert_throw(row, truth["shape"].as_str().unwrap(), truth["formed_ms"].as_f64().unwrap());
        assert_eq!((&row["strokes"], &row["labelled_by"]), (&json!(3), &json!("model")));
    }
}

#[test]
fn eval_reads_the_draft_wherever_it_is_put() {
    let sandbox = Sandbox::new();
    sandbox.write("set/day 1/a.y4m", paper());
    sandbox.write("set/cover.pgm", b"P5 1 1 255\n\0");
    for (number, frame) in paper_throw().1.iter().enumerate() {
        sandbox.write(
            &format!("set/frames/{number}.pgm"),
            [b"P5 160 120 255\n", &frame["FRAME\n".len()..]].concat(),
        );
    }
    sandbox.write("elsewhere/labels.jsonl", sandbox.run(&["label", "set", "set/frames"]).ok().stdout);
    let needs = ["--need", "games.won==1", "--need", "games.throws==2"];
    sandbox.run(&[&["eval", "elsewhere"][..], &needs].concat()).ok();

    let mut command = sandbox.command(&["label", "set"]);
    command.stdout(File::create(sandbox.path("set/labels.jsonl")).unwrap());
    Running::start(command).finish().ok();
    fs::rename(sandbox.path("set"), sandbox.path("moved")).unwrap();
    sandbox.run(&[&["eval", "moved"][..], &needs].concat()).ok();
}

#[test]
fn a_long_clip_is_a_series_with_every_frame_labelled() {
    let (header, frames) = paper_throw();
    let sandbox = Sandbox::new();
    sandbox.write("long.y4m", [header, frames.concat().repeat(7)].concat());
    let row = sandbox.run(&["label", "long.y4m", "--per-frame"]).ok().json().remove(0);
    let list = |field: &str| row[field].as_array().unwrap();
    assert_eq!((&row["kind"], list("throws").len()), (&json!("series"), 7), "{}", row["throws"]);
    assert_eq!([list("frames").len(), list("times_ms").len()], [7 * frames.len(); 2]);
    let thrown = list("wind_ups").iter().filter(|wind_up| wind_up["doubt"].is_null());
    for (number, (throw, wind_up)) in list("throws").iter().zip(thrown).enumerate() {
        let landed_ms = LANDED_MS + (number * frames.len()) as f64 * 1000.0 / 30.0;
        assert_throw(throw, "paper", landed_ms);
        for (after_ms, shape) in [(-600.0, "rock"), (-40.0, "paper"), (200.0, "paper")] {
            let hands = row["frames"][((landed_ms + after_ms) * 0.03) as usize].as_array().unwrap();
            let hand = hands.iter().find(|hand| hand["hand"] == wind_up["hand"]).unwrap();
            assert_eq!(hand["shapes"], json!([shape]), "throw {number}, {after_ms} ms");
        }
    }
}

#[test]
fn a_recording_has_a_row_for_each_stretch() {
    let sandbox = Sandbox::new();
    for _ in 0..2 {
        sandbox.run_with_input(&["record", "kept", "--camera", "-"], paper()).ok();
    }
    let rows = sandbox.run(&["label", "kept"]).ok().json();
    assert_eq!(rows.len(), 2);
    for row in rows {
        assert!(row["file"].as_str().unwrap().ends_with(".rec"));
        assert_throw(&row, "paper", LANDED_MS);
    }
}

#[test]
fn noise_and_a_held_shape_are_no_throw_and_darkness_is_unknown() {
    let (header, frames) = paper_throw();
    let mut random = fastrand::Rng::with_seed(1);
    let frame = |pixels: Vec<u8>| [b"FRAME\n".to_vec(), pixels].concat();
    let noise = (0..40).flat_map(|_| frame((0..160 * 120).map(|_| random.u8(..)).collect())).collect();
    let sandbox = Sandbox::new();
    for (name, body) in
        [("a", noise), ("b", frames[frames.len() - 1].repeat(40)), ("c", frame(vec![0; 160 * 120]).repeat(9))]
    {
        sandbox.write(&format!("set/{name}.y4m"), [header.clone(), body].concat());
    }
    let rows = sandbox.run(&["label", "set", "--per-frame"]).ok().json();
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| row["kind"].as_str().unwrap())),
        ["idle", "idle", "unknown"]
    );
    assert_eq!((&rows[2]["doubt"], &rows[2]["frames"][4]), (&json!("it is too dark to tell"), &Value::Null));
}

#[cfg(unix)]
#[test]
fn an_unreadable_file_stops_nothing_and_the_page_is_private() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new();
    sandbox.write("set/a.y4m", "not a video");
    sandbox.write("set/<b>.y4m", paper());
    sandbox.write("label-report.html", "");
    let rows =
        sandbox.run(&["label", "absent.mp4", "set"]).fails(1, "2 of 3 clips could not be labelled").json();
    assert_eq!(rows.len(), 1);
    let page = fs::read_to_string(sandbox.path("label-report.html")).unwrap();
    for part in ["&lt;b&gt;.y4m", "absent.mp4", "model-labelled", "class=landed", "data:image/jpeg"] {
        assert!(page.contains(part), "{part}");
    }
    assert_eq!(fs::metadata(sandbox.path("label-report.html")).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn the_page_replaces_no_input_and_no_other_file() {
    let sandbox = Sandbox::new();
    sandbox.write("set/a.y4m", paper());
    sandbox.write("notes.html", "mine");
    sandbox.run(&["label", "set", "--report", "set/a.y4m", "--force"]).fails(2, "input");
    sandbox.run(&["label", "set", "--report", "notes.html"]).fails(2, "left alone");
    sandbox.run(&["label", "-"]).fails(2, "standard input");
    assert_eq!(fs::read(sandbox.path("set/a.y4m")).unwrap(), paper());
    assert_eq!(fs::read(sandbox.path("notes.html")).unwrap(), b"mine");
}
