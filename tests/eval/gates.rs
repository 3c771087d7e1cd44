//! `eval` as the gate of a test suite.

use std::fs;

use serde_json::json;

use crate::common::{Running, Sandbox};
use crate::eval::{labelled, report, throw};

/// A blank wall, labelled once rightly and once wrongly.
fn walls() -> Sandbox {
    labelled(&[
        json!({"file": "wall.pgm", "shape": "none"}),
        json!({"file": "wall.pgm", "shape": "rock", "set": "hall.b"}),
    ])
}

#[test]
fn the_unmet_needs_are_named_and_give_status_1() {
    let sandbox = walls();
    let met = [
        "eval",
        "set",
        "--need",
        "photos.photos>=2",
        "--need",
        "errors == 0",
        "--need",
        "photos.sets.hall.b<1",
    ];
    sandbox.run(&met).ok();
    let unmet = ["--json", "--need", "photos.right>=0.95", "--need", "throws.right>=0"];
    let run = sandbox.run(&[&met[..], &unmet].concat()).fails(1, "2 of 5 needs");
    assert_eq!(run.json().pop().unwrap()["event"], "eval");
    let told: Vec<_> =
        run.stderr.lines().filter_map(|line| line.strip_prefix("roshambot: need not met: ")).collect();
    assert_eq!(told, ["photos.right>=0.95, but it is 0", "throws.right>=0, but nothing was scored for it"]);
}

#[test]
fn a_reader_that_has_gone_does_not_turn_a_failure_into_a_pass() {
    let sandbox = walls();
    let mut command = sandbox.command(&["eval", "set", "--need", "photos.right>0"]);
    command.stdout(std::io::pipe().unwrap().1);
    Running::start(command).finish().fails(1, "need not met");
}

#[test]
fn an_unknown_figure_is_refused_before_any_work() {
    let sandbox = walls();
    for need in ["throws.rigth>=1", "throws>=1", "event==1", "photos.sets.garden>0"] {
        sandbox.run(&["eval", "set", "--need", need]).fails(2, "throws.right");
    }
    sandbox.run(&["eval", "set", "--need", "throws.right"]).fails(2, "in quotes");
    assert!(!sandbox.path("eval-report.html").exists());
}

#[test]
fn clips_with_no_label_are_named() {
    let sandbox = walls();
    for name in ["new.MOV", "other.pgm", "notes.txt", "._new.MOV"] {
        sandbox.write(&format!("set/{name}"), "");
    }
    let said = sandbox.run(&["eval", "set"]).ok().stderr;
    let named = ["new.MOV", "other.pgm", "notes.txt", "._new.MOV", "wall.pgm"];
    let named = named.map(|name| said.contains(&format!("set/{name} has no label")));
    assert_eq!(named, [true, true, false, false, false], "{said}");
}

#[test]
fn junit_has_a_case_for_each_file() {
    let sandbox = labelled(&[
        json!({"file": "wall.pgm", "shape": "none"}),
        json!({"file": "wall.pgm", "shape": "rock"}),
        json!({"file": "<\u{1b}\u{ffff}\"&.jpg", "shape": "rock"}),
    ]);
    for _again in 0..2 {
        sandbox
            .run(&["eval", "set", "--junit", "out.xml", "--need", "photos.right>0.9"])
            .fails(1, "1 of 3 files");
    }
    let xml = fs::read_to_string(sandbox.path("out.xml")).unwrap();
    assert_eq!(xml.matches("<testcase ").count(), 4);
    for part in [
        r#"<testsuite name="set" tests="4" failures="2" errors="1" time=""#,
        r#"<testcase name="wall.pgm" classname="set" time=""#,
        r#"<failure message="misread: rock, read as none">misread: rock, read as none</failure>"#,
        ">photos.right&gt;0.9, but it is 0</failure>",
        r#"<testcase name="&lt;\u001b\uffff&quot;&amp;.jpg""#,
    ] {
        assert!(xml.contains(part), "no {part} in {xml}");
    }
}

#[test]
fn a_video_is_timed_by_its_label_or_else_by_the_flag() {
    // At 1000 fps the clip ends long before the label's shape forms.
    let (path, mut label) = throw();
    let frames = fs::read(path).unwrap().windows(6).filter(|bytes| bytes == b"FRAME\n").count();
    let ending = format!("ends at {} ms", frames - 1);
    labelled(std::slice::from_ref(&label)).run(&["eval", "set", "--fps", "1000"]).ok();
    label["fps"] = json!(1000);
    labelled(std::slice::from_ref(&label)).run(&["eval", "set"]).fails(1, &ending);
    label["fps"] = json!(null);
    labelled(&[label]).run(&["eval", "set", "--fps", "1000"]).fails(1, &ending);
}

#[test]
fn a_strip_counts_time_as_a_lead_like_the_chart() {
    let sandbox = labelled(&[json!({"file": "still.y4m", "shape": "rock", "formed_ms": 500})]);
    let frame = [&b"FRAME\n"[..], &[128; 64 * 48]].concat();
    sandbox.write("set/still.y4m", [b"YUV4MPEG2 W64 H48 F10:1 Cmono\n".to_vec(), frame.repeat(10)].concat());
    sandbox.run(&["eval", "set"]).ok();
    let report = report(&sandbox);
    let times: Vec<_> =
        report.split("<figcaption>").skip(1).filter_map(|caption| caption.split(' ').next()).collect();
    assert_eq!(times, ["+300", "+200", "+100", "+0", "-100", "-300"]);
    assert!(report.contains("milliseconds before the landing"));
}
