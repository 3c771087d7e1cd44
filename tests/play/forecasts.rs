//! `--forecasts`, and the wall clock of live events.

use std::time::SystemTime;

use crate::common::{Sandbox, fixture};

#[test]
fn each_frame_with_a_hand_has_one_forecast_and_the_moves_do_not_change() {
    let sandbox = Sandbox::new();
    let clip = fixture("paper-small.y4m");
    let plain = sandbox.run(&["replay", &clip, "--json"]).ok().json();
    let all = sandbox.run(&["replay", &clip, "--json", "--forecasts"]).ok().json();
    let (forecasts, others): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|event| event["event"] == "forecast");
    assert_eq!(others, plain);
    assert!(
        forecasts.len() > 50
            && forecasts.iter().is_sorted_by(|a, b| a["frame"].as_u64() < b["frame"].as_u64())
    );

    let commit = plain.iter().find(|event| event["move"] == "scissors").unwrap();
    let then = forecasts.iter().find(|forecast| forecast["frame"] == commit["frame"]).unwrap();
    let number = |name: &str| then[name].as_f64().unwrap();
    assert!(number("paper") > 0.6 && number("rock") + number("scissors") < 0.4, "{then}");
    assert!((1.5..3.5).contains(&number("strokes")) && number("lands_in_ms").abs() < 200.0, "{then}");
    assert!(then["t_ms"] == commit["t_ms"] && then["wind_up"].is_f64() && then.get("unix_ms").is_none());
}

#[test]
fn live_events_say_when_their_frame_was_captured() {
    let now_ms = || SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64() * 1000.0;
    let frames = std::fs::read(fixture("paper-small.y4m")).unwrap();
    let before = now_ms();
    let run = Sandbox::new().run_with_input(&["play", "--camera", "-", "--json", "--forecasts"], frames).ok();
    let span = before..now_ms();
    assert!(!run.events("forecast").is_empty() && !run.events("relax").is_empty());
    for event in run.json() {
        assert!(span.contains(&event["unix_ms"].as_f64().unwrap()), "{event} is not in {span:?}");
    }
}
