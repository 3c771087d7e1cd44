//! Each stored clip gives its stored events, and those events win the round.

use std::fs;

use serde_json::Value;

use crate::common::{Sandbox, fixture};

fn json_lines(name: &str) -> Vec<Value> {
    let text = fs::read_to_string(fixture(name)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn expected(label: &Value) -> Vec<Value> {
    let (stem, _) = label["file"].as_str().unwrap().rsplit_once('.').unwrap();
    json_lines(&format!("{stem}.events.jsonl"))
}

#[test]
fn the_stored_events_beat_each_throw_in_time() {
    for label in json_lines("labels.jsonl") {
        let events = expected(&label);
        let rounds: Vec<_> = events.iter().filter(|event| event["event"] == "round").collect();
        let [round] = rounds[..] else { panic!("{label}: {} rounds", rounds.len()) };
        assert_eq!((&round["human"], round["result"].as_str()), (&label["shape"], Some("robot")), "{label}");
        let lead_ms = label["formed_ms"].as_f64().unwrap() - round["commit_ms"].as_f64().unwrap();
        assert!((-100.0..400.0).contains(&lead_ms), "{label}: a lead of {lead_ms} ms");
    }
}

#[test]
fn each_clip_gives_its_stored_events() {
    for label in json_lines("labels.jsonl") {
        let file = label["file"].as_str().unwrap();
        let raw = file.ends_with(".y4m");
        if !raw && !cfg!(feature = "opencv") {
            continue;
        }
        let events = Sandbox::new().run(&["replay", &fixture(file), "--json"]).ok().json();
        let stored = expected(&label);
        let advice = format!("{file} changed; if that is meant, run scripts/refresh-fixtures");
        if raw {
            assert_eq!(events, stored, "{advice}");
            continue;
        }
        // Decoders round colours differently, which can move a decision by a frame.
        let words =
            |event: &Value| ["event", "move", "human", "robot", "result"].map(|key| event[key].clone());
        assert_eq!(
            events.iter().map(words).collect::<Vec<_>>(),
            stored.iter().map(words).collect::<Vec<_>>(),
            "{advice}"
        );
        for (event, stored) in events.iter().zip(&stored) {
            let shift_ms = event["t_ms"].as_f64().unwrap() - stored["t_ms"].as_f64().unwrap();
            assert!(shift_ms.abs() < 1500.0 / label["fps"].as_f64().unwrap(), "{advice}: {event}");
        }
    }
}
