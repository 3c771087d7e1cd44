//! The server: who gets in, and what the controls do to the hand.

use std::io::Write;
use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};

use crate::booth::rig::Booth;
use crate::common::{Sandbox, wait_for};

#[test]
fn other_sites_reach_neither_the_picture_nor_the_controls() {
    let sandbox = Sandbox::new();
    let booth = Booth::start(&sandbox, &["play", "--camera", "-"]);
    assert!(booth.origin.starts_with("http://127.0.0.1:"));
    for sign in
        [("Origin", "http://other.example"), ("Host", "other.example"), ("Sec-Fetch-Site", "cross-site")]
    {
        for path in ["/api/live", "/api/film", "/api/health"] {
            assert_eq!(booth.get(path, &[sign]).status(), 403, "{path} with {sign:?}");
        }
        assert_eq!(booth.control("stop", Value::Null, &[sign]), 403);
    }
    // A form on any site can post text without asking first.
    assert_eq!(booth.control("stop", Value::Null, &[("Content-Type", "text/plain")]), 415);
    assert_eq!(booth.watch(&[]).until(|_| true)["stopped"], false);
    let page = booth.get("/operator", &[]);
    assert!(page.headers()["content-security-policy"].to_str().unwrap().contains("frame-ancestors 'none'"));
}

#[test]
fn without_the_token_a_visitor_gets_the_score_alone() {
    let sandbox = Sandbox::new();
    let booth = Booth::with_player(&sandbox, &["--token", "open-sesame"]);
    let key = [("Authorization", "Bearer open-sesame")];
    booth.watch(&key).until(|state| state["operator"]["pictures"][0]["jpeg"].is_string());
    for headers in [&[][..], &[("Authorization", "Bearer open-sesamf")]] {
        let state = booth.watch(headers).until(|_| true);
        assert!(
            state["match"].is_object() && state["operator"].is_null() && !state.to_string().contains("jpeg")
        );
        assert_eq!(booth.get("/api/film", headers).status(), 401);
        assert_eq!(booth.get("/api/health", headers).status(), 401);
        assert_eq!(booth.control("stop", Value::Null, headers), 401);
    }
    assert_eq!(booth.control("stop", Value::Null, &key), 204);
}

#[test]
fn off_loopback_the_printed_token_is_needed() {
    let sandbox = Sandbox::new();
    let mut booth = Booth::start(&sandbox, &["play", "--camera", "-", "--web", "0.0.0.0:0"]);
    let link = booth.process.message("operator's view at ");
    let key = format!("Bearer {}", link.split_once("#token=").unwrap().1);
    assert_eq!(booth.control("stop", Value::Null, &[]), 401);
    assert_eq!(booth.control("stop", Value::Null, &[("Authorization", &key)]), 204);
}

#[test]
fn bad_controls_and_a_busy_port_are_refused() {
    let sandbox = Sandbox::new();
    let booth = Booth::start(&sandbox, &["play", "--camera", "-"]);
    for (action, value) in [
        ("best_of", json!(4)),
        ("mode", json!("cheat")),
        ("play_area", json!([0.5, 0.0, 0.4, 1.0])),
        ("play_area", json!([0, 0, 640, 480])),
        ("dance", Value::Null),
    ] {
        assert_eq!(booth.control(action, value, &[]), 422, "{action}");
    }
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    sandbox.run(&["demo", "--web", &taken.local_addr().unwrap().to_string()]).fails(1, "a free port");
    sandbox.run(&["demo", "--web", "0", "--token", "short"]).fails(2, "8 to 200");
}

#[test]
fn twenty_viewers_follow_the_game_while_one_is_stalled() {
    let sandbox = Sandbox::new();
    let booth = Booth::with_player(&sandbox, &[]);
    let mut stalled = TcpStream::connect(booth.origin.strip_prefix("http://").unwrap()).unwrap();
    stalled.write_all(b"GET /api/live HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    let viewers = |count: u64| {
        let health: Value = booth.get("/api/health", &[]).body_mut().read_json().unwrap();
        (health["viewers"] == count).then_some(())
    };
    let readers: Vec<_> = (0..19).map(|_| booth.watch(&[])).collect();
    wait_for("twenty viewers", || viewers(20));
    std::thread::scope(|scope| {
        for mut viewer in readers {
            scope.spawn(move || viewer.until(|state| state["rounds"].as_u64() >= Some(3)));
        }
    });
    wait_for("the readers to be gone", || viewers(1));
}

#[test]
fn a_stopped_robot_plays_no_round_until_resumed() {
    let sandbox = Sandbox::new();
    let booth = Booth::with_player(&sandbox, &[]);
    let mut viewer = booth.watch(&[]);
    viewer.until(|state| state["poses"][0] != "rest");
    assert_eq!(booth.control("stop", Value::Null, &[]), 204);
    let stopped = viewer.until(|state| state["stopped"] == true);
    let time = |state: &Value| state["operator"]["pictures"][0]["t_ms"].as_f64().unwrap_or(0.0);
    // The picture goes on, through more than a whole throw.
    let later = viewer.until(|state| time(state) > time(&stopped) + 4000.0);
    assert_eq!((&later["poses"][0], &later["rounds"]), (&json!("rest"), &stopped["rounds"]));

    assert_eq!(booth.control("outcome", json!("lose"), &[]), 204);
    assert_eq!(booth.control("resume", Value::Null, &[]), 204);
    viewer.until(|state| state["last"]["robot"] == "rock" && state["last"]["result"] == "human");
}
