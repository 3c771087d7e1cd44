//! What the operator chose, over a restart; and the files that a booth starts from.

use serde_json::{Value, json};

use crate::booth::rig::Booth;
use crate::common::{Sandbox, fixture, wait_for};

const STATE: &str = "rounds.jsonl.state.json";

fn sample(name: &str) -> String {
    std::fs::read_to_string(fixture(&format!("formats/{name}"))).unwrap()
}

fn setup(sandbox: &Sandbox, flags: &[&str]) -> Value {
    let state = Booth::play(sandbox, flags).watch(&[]).until(|_| true);
    let operator = &state["operator"];
    json!([
        state["stopped"],
        state["mode"],
        operator["outcome"],
        state["match"]["best_of"],
        operator["play_area"]
    ])
}

#[test]
fn choices_outlive_a_kill_yield_to_flags_and_are_reset_by_one_control() {
    let sandbox = Sandbox::new();
    let log = ["--log", "rounds.jsonl"];
    let await_file = |text: &str| {
        wait_for(text, || {
            std::fs::read_to_string(sandbox.path(STATE)).ok().filter(|file| file.contains(text))
        })
    };
    let booth = Booth::play(&sandbox, &log);
    let area = json!([0.25, 0.0, 1.0, 0.75]);
    for (action, value) in [
        ("mode", json!("react")),
        ("outcome", json!("lose")),
        ("best_of", json!(5)),
        ("play_area", area.clone()),
    ] {
        booth.order(action, value);
    }
    booth.order("stop", Value::Null);
    await_file(sample("state-v2.json").split_once("1796").unwrap().0);
    drop(booth);

    assert_eq!(setup(&sandbox, &log), json!([true, "react", "lose", 5, area]));
    let flags = [&log[..], &["--mode", "throw", "--outcome", "win", "--play-area", "0,0,1,1"]].concat();
    assert_eq!(setup(&sandbox, &flags), json!([true, "throw", "win", 5, [0.0, 0.0, 1.0, 1.0]]));

    let booth = Booth::play(&sandbox, &log);
    booth.order("reset", Value::Null);
    await_file(r#"{"mode":null,"outcome":null,"best_of":null,"play_area":null}"#);
    drop(booth);
    assert_eq!(setup(&sandbox, &log), json!([true, "throw", "win", 3, [0.0, 0.0, 1.0, 1.0]]));
}

#[test]
fn a_state_file_of_version_1_opens_whole_and_for_its_own_log_alone() {
    let sandbox = Sandbox::new();
    let area = [0.25, 0.0, 1.0, 0.75];
    sandbox.write("rounds.state.json", sample("state-v1.json"));
    for _ in 0..2 {
        assert_eq!(setup(&sandbox, &["--log", "rounds.jsonl"]), json!([true, "react", "lose", 5, area]));
    }
    for log in ["rounds.txt", "rounds"] {
        assert_eq!(setup(&sandbox, &["--log", log]), json!([true, "throw", "win", 3, [0.0, 0.0, 1.0, 1.0]]));
    }
}

#[test]
fn yesterdays_choice_to_lose_is_forgotten_and_the_others_are_kept() {
    let sandbox = Sandbox::new();
    sandbox.write(STATE, sample("state-v2.json").replace("1796169600", "1700000000"));
    assert_eq!(
        setup(&sandbox, &["--log", "rounds.jsonl"]),
        json!([false, "react", "win", 5, [0.25, 0.0, 1.0, 0.75]])
    );
}

#[test]
fn without_a_log_no_choice_is_kept() {
    let sandbox = Sandbox::new();
    let booth = Booth::play(&sandbox, &["--no-log"]);
    booth.order("best_of", 5);
    booth.watch(&[]).until(|state| state["match"]["best_of"] == 5);
    booth.process.finish();
    assert_eq!(std::fs::read_dir(sandbox.path(".local/state/roshambot")).unwrap().count(), 1, "only stops/");
}

#[test]
fn a_state_file_that_cannot_be_understood_is_refused_and_left_alone() {
    let sandbox = Sandbox::new();
    for (old, new, cause) in
        [(":1,", ":3,", "version 3"), (":5,", ":4,", "odd number"), ("}}", "", "delete it")]
    {
        let text = sample("state-v1.json").replace(old, new);
        let file = sandbox.write(STATE, &text);
        sandbox.run(&["play", "--camera", "-", "--log", "rounds.jsonl"]).fails(2, cause);
        assert_eq!(std::fs::read_to_string(file).unwrap(), text);
    }
}

#[test]
fn a_file_of_words_with_a_mistake_is_refused_with_its_name() {
    let sandbox = Sandbox::new();
    let mistakes = [
        ("= 1", "= 2", "upgrade"),
        ("rock", "rok", "try `rock`"),
        ("{rounds}", "{n}", "{n}"),
        ("[fr]", "", "[fr]"),
    ];
    for (old, new, cause) in mistakes {
        sandbox.write("words.toml", sample("words-v1.toml").replace(old, new));
        sandbox.run(&["demo", "--web", "0", "--words", "words.toml"]).fails(2, cause);
    }
    sandbox.write("words.toml", b"[fr]\nname = \"Fran\xE7ais\"\n");
    sandbox.run(&["demo", "--web", "0", "--words", "words.toml"]).fails(2, "UTF-8");
    sandbox.run(&["demo", "--web", "0", "--words", "/dev/zero"]).fails(2, "too large");
    sandbox.run(&["demo", "--web", "0", "--language", "fr"]).fails(2, "de, en, es, ja");
}

#[test]
fn a_pipe_with_no_writer_is_a_camera_fault() {
    let sandbox = Sandbox::new();
    nix::unistd::mkfifo(&sandbox.path("camera"), nix::sys::stat::Mode::S_IRWXU).unwrap();
    let booth = Booth::start(&sandbox, &["play", "--camera", "camera"]);
    assert_eq!(booth.watch(&[]).until(|_| true)["fault"], "camera");
}
