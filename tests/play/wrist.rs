//! The wrist, from a clip to the wire.

use roshambot_emulator::{Rig, until};
use serde_json::Value;

use crate::common::{Sandbox, fixture};

const CUSTOM: &str = r#"[hands.custom]
boot_ms = 0
rock = "R\n"
paper = "P\n"
scissors = "S\n"
up = "U\n"
down = "D\n"
"#;

/// When each stroke lands, for a wrist that takes `travel_ms` one way.
fn landings(turns: &[Value], travel_ms: f64) -> Vec<f64> {
    let landing = |stroke: &[Value]| {
        assert_eq!([&stroke[0]["to"], &stroke[1]["to"]], ["up", "down"]);
        let [up, down] = [0, 1].map(|turn| stroke[turn]["t_ms"].as_f64().unwrap());
        down + (down - up).min(travel_ms)
    };
    turns.chunks(2).map(landing).collect()
}

fn true_landing(clip: &str) -> f64 {
    let labels = std::fs::read_to_string(fixture("labels.jsonl")).unwrap();
    let mut labels = labels.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    labels.find(|label| label["file"] == clip).unwrap()["formed_ms"].as_f64().unwrap()
}

#[test]
fn the_simulated_wrist_lands_with_the_throw_in_throw_and_fair_mode() {
    for mode in ["throw", "fair"] {
        let run = Sandbox::new().run(&["replay", &fixture("paper-small.y4m"), "--json", "--mode", mode]).ok();
        let landings = landings(&run.events("wrist"), 180.0);
        assert!(landings.len() >= 2, "{landings:?}");
        assert!((landings.last().unwrap() - true_landing("paper-small.y4m")).abs() <= 60.0, "{landings:?}");
    }
}

#[test]
fn a_slow_wrist_stays_in_phase_and_its_bytes_are_the_events() {
    let sandbox = Sandbox::new();
    let rig = Rig::new("custom");
    sandbox.write("roshambot.toml", format!("{CUSTOM}wrist.travel_ms = 450\n"));
    let run = sandbox.run(&["replay", &fixture("paper-small.y4m"), "--json", "--hand", &rig.spec()]).ok();
    let landings = landings(&run.events("wrist"), 450.0);
    assert!((landings.last().unwrap() - true_landing("paper-small.y4m")).abs() <= 100.0, "{landings:?}");

    let events = run.json();
    let words = events.iter().filter_map(|event| event["to"].as_str().or(event["move"].as_str()));
    let sent = words.filter(|&word| word != "ready" && word != "rest");
    let bytes: Vec<u8> = sent.flat_map(|word| [word.as_bytes()[0].to_ascii_uppercase(), b'\n']).collect();
    until("the bytes", || rig.board().received.len() >= bytes.len());
    assert_eq!(rig.board().received, bytes);
}

#[test]
fn a_hand_without_a_wrist_makes_the_same_moves_and_no_stroke() {
    let sandbox = Sandbox::new();
    let rig = Rig::new("custom");
    sandbox.write("roshambot.toml", CUSTOM.replace("up =", "#").replace("down =", "#"));
    let replay = |flag: &str| sandbox.run(&["replay", &fixture("paper-small.y4m"), "--json", flag]).ok();
    let without = replay(&format!("--hand={}", rig.spec()));
    assert_eq!(without.events("command"), replay("--hand=sim").events("command"));
    assert!(without.events("wrist").is_empty() && replay("--mode=react").events("wrist").is_empty());
}
