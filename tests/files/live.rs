//! Live pipes.

use std::io::Write;
use std::thread;
use std::time::Duration;

use crate::common::{Sandbox, paper_throw};
use crate::files::empty_scene;

#[test]
fn a_throw_that_a_stall_held_back_is_not_answered_and_the_delay_is_shown() {
    let sandbox = Sandbox::new();
    let (header, frames) = paper_throw();
    let blank = [&b"FRAME\n"[..], &[90; 160 * 120]].concat();
    let mut play = sandbox.spawn(&["play", "--json", "--no-log", "--camera", "-"]);
    play.stdin().write_all(&[&header[..], &blank].concat()).unwrap();
    play.message("camera ready");
    for _ in 0..30 {
        play.stdin().write_all(&blank).unwrap();
        thread::sleep(Duration::from_millis(33));
    }
    play.message("sends no frames");
    // However slowly the test ran, the stall must outlast the throw.
    thread::sleep(Duration::from_secs(3));
    play.stdin().write_all(&frames.concat()).unwrap();
    let run = play.finish().fails(0, "old frames are dropped");
    let delay: f64 =
        run.stderr.split("delay of up to ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    assert!(delay > 4.5, "{}", run.stderr);
    assert_eq!(run.json().iter().map(|event| &event["event"]).collect::<Vec<_>>(), ["relax"]);
}

#[test]
fn play_ends_with_the_relax_event() {
    let run = Sandbox::new()
        .run_with_input(&["play", "--json", "--camera", "-"], std::fs::read(crate::files::throw()).unwrap());
    let events = run.ok().json();
    assert!(events.len() > 1 && events.last().unwrap()["event"] == "relax", "{events:?}");
}

#[test]
fn the_prompt_counts_the_strokes() {
    let scene = empty_scene("F1:1");
    for (strokes, prompt) in [("2", "Go: one, ROCK!"), ("4", "Go: one, two, three, ROCK!")] {
        let frames = &scene[scene.iter().position(|&byte| byte == b'\n').unwrap() + 1..];
        let args = ["record", "set", "--prompt", "--strokes", strokes, "--camera", "-"];
        let said = Sandbox::new().run_with_input(&args, [&scene, frames].concat()).ok().stdout;
        assert!(said.contains(prompt), "{said}");
    }
}
