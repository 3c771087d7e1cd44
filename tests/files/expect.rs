//! `replay --expect`.

use serde_json::{Value, json};

use crate::common::Sandbox;
use crate::files::throw;

#[test]
fn the_first_difference_from_a_stored_run_is_told() {
    let sandbox = Sandbox::new();
    let mut events = sandbox.run(&["replay", &throw(), "--json"]).ok().json();
    events.retain(|event| event["event"] != "wrist");
    let replay = |stored: &[Value], tolerance: &str| {
        sandbox.write("stored", stored.iter().map(|event| format!("{event}\r\n")).collect::<String>());
        sandbox.run(&["replay", &throw(), "--expect", "stored", "--tolerance-ms", tolerance])
    };
    let changed = |at: usize, field: &str, value: Value| {
        let mut stored = events.clone();
        stored[at][field] = value;
        stored
    };
    replay(&[&events[..], &[json!({"event": "relax"})]].concat(), "0").ok();
    let later = changed(1, "t_ms", json!(events[1]["t_ms"].as_f64().unwrap() + 20.0));
    replay(&later, "20").ok();
    replay(&later, "19").fails(1, "differs from stored at event 2");
    replay(&changed(0, "move", json!("rest")), "1000").fails(1, "expected the move rest at");
    let round = events.iter().position(|event| event["event"] == "round").unwrap();
    replay(&changed(round, "human", json!("other")), "1000").fails(1, "(human other,");
    replay(&events[..events.len() - 1], "0").fails(1, "expected no more moves or rounds");
    replay(&[&events[..], &events[..1]].concat(), "0").fails(1, "got      no more moves or rounds");
}

#[test]
#[cfg(feature = "opencv")]
fn a_re_encoded_clip_has_the_same_rounds_at_other_times() {
    let sandbox = Sandbox::new();
    let clip = crate::common::fixture("paper-30.mp4");
    let stored = sandbox.run(&["replay", &clip, "--json"]).ok().stdout;
    sandbox.write("stored", &stored);
    let mut ffmpeg = sandbox.command_of("ffmpeg", &["-v", "error", "-i", &clip]);
    assert!(ffmpeg.args("-r 25 -c:v mpeg4 -q:v 5 again.avi".split(' ')).status().unwrap().success());
    sandbox.run(&["replay", "again.avi", "--expect", "stored"]).fails(1, "differs from stored at event");
    let rounds_only = |stored: &str| {
        sandbox.write("stored", stored);
        sandbox.run(&["replay", "again.avi", "--expect", "stored", "--rounds-only"])
    };
    rounds_only(&format!("{stored}{}", json!({"event": "missed", "t_ms": 1, "why": "unclear"}))).ok();
    for (field, right, wrong) in
        [("human", "paper", "rock"), ("robot", "scissors", "rock"), ("result", "robot", "tie")]
    {
        let changed = stored.replace(&format!(r#""{field}":"{right}""#), &format!(r#""{field}":"{wrong}""#));
        rounds_only(&changed).fails(1, "differs from stored at round 1");
    }
    rounds_only(&stored.repeat(2)).fails(1, "at round 2");
    rounds_only("").fails(1, "at round 1");
}

#[test]
fn what_is_no_stored_run_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.run(&["replay", &throw(), "--expect", "absent"]).fails(1, "cannot read absent");
    sandbox.run(&["replay", &throw(), "--expect", "/dev/zero"]).fails(2, "over 16 MiB");
    sandbox.write("labels", r#"{"file": "a.mp4"}"#);
    sandbox.run(&["replay", &throw(), "--expect", "labels"]).fails(2, "replay --json");
    sandbox
        .run(&["replay", &throw(), "--expect", "labels", "--tolerance-ms", "nan"])
        .fails(2, "milliseconds");
}
