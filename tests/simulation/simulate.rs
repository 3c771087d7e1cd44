use std::fs;

use serde_json::Value;

use crate::common::Sandbox;
use crate::simulation::run;

#[test]
fn written_clips_score_the_same_as_in_memory() {
    let sandbox = Sandbox::new();
    let clips = "simulate --kind throw --clips 3 --seed 21 --fps 30";
    let in_memory = run(&sandbox, &format!("{clips} --json")).ok().events("simulation");
    run(&sandbox, &format!("{clips} --write clips")).ok();
    let from_files = run(&sandbox, "eval clips --json").ok().json();

    let in_memory = in_memory.last().unwrap();
    let from_files = from_files.last().unwrap();
    assert_eq!(in_memory["clips"], 3);
    assert!(in_memory["right"].as_f64().unwrap() > 0.5, "{in_memory}");
    for figure in ["right", "clean", "judged", "lead_ms", "rock_lead_ms"] {
        assert_eq!(in_memory[figure], from_files["throws"][figure], "{figure}");
    }
}

#[test]
fn labels_describe_every_frame_and_are_never_overwritten() {
    let sandbox = Sandbox::new();
    let line = "simulate --kind throw --clips 1 --seed 2 --fps 29.97 --size 65x64 --write clips --per-frame";
    run(&sandbox, line).ok();
    let text = fs::read_to_string(sandbox.path("clips/labels.jsonl")).unwrap();
    let label: Value = serde_json::from_str(&text).unwrap();
    assert_eq!((label["kind"].as_str(), label["shape"].as_str()), (Some("throw"), Some("scissors")));

    let hands = label["hands"].as_array().unwrap();
    assert_eq!((&hands[0]["curls"][1], &hands[hands.len() - 1]["curls"][1]), (&1.0.into(), &0.0.into()));
    let clip = fs::read(sandbox.path("clips").join(label["file"].as_str().unwrap())).unwrap();
    let header = b"YUV4MPEG2 W65 H64 F29970:1000 Ip A1:1 C420jpeg XCOLORRANGE=FULL\n";
    assert!(clip.starts_with(header));
    assert_eq!(clip.len(), header.len() + hands.len() * ("FRAME\n".len() + 65 * 64 + 2 * 33 * 32));

    run(&sandbox, line).fails(1, "already has a labels.jsonl");
    assert_eq!(fs::read_to_string(sandbox.path("clips/labels.jsonl")).unwrap(), text);
}

#[test]
fn a_venue_has_one_room_for_every_visitor() {
    let sandbox = Sandbox::new();
    // Cr, which has no sensor noise.
    let redness = |venue: u32, seed: u32| {
        let flags = format!("--venue {venue} --seed {seed} --write {venue}-{seed}");
        run(&sandbox, &format!("simulate --kind throw --clips 1 --fps 30 --excerpt 1 {flags}")).ok();
        let clip = fs::read(sandbox.path(format!("{venue}-{seed}/throw-{seed}-30fps.y4m"))).unwrap();
        clip[clip.len() - 160 * 120..].to_vec()
    };
    let first = redness(1, 0);
    let alike = |other: Vec<u8>| first.iter().zip(other).filter(|&(a, b)| *a == b).count();
    assert!(alike(redness(1, 1)) > first.len() / 2);
    assert!(alike(redness(2, 0)) < first.len() / 10);
}

#[test]
fn each_throw_and_each_clip_without_one_can_have_its_event() {
    let line = "simulate --kind rematch,wave --clips 4 --fps 30 --json --each";
    let games = run(&Sandbox::new(), line).ok().events("game");
    assert_eq!(games.iter().filter(|game| game["on_time"].is_boolean()).count(), 6);
    assert_eq!((games.len(), &games[6]["kind"], &games[6]["ignored"]), (7, &"wave".into(), &true.into()));
}

#[test]
fn a_miss_names_the_flags_that_repeat_it() {
    // The hand never enters this corner.
    let line = "simulate --kind throw --clips 1 --seed 7 --fps 30 --play-area 0,0,0.01,0.01";
    let report = run(&Sandbox::new(), line).ok().stdout;
    assert!(report.contains("--kind throw --seed 7 --fps 30: no move; threw paper@"), "{report}");
}

#[test]
fn bad_flags_are_refused() {
    for (flag, named) in [
        ("--size 9000x10", "4096"),
        ("--fps 0", "frame rate"),
        ("--kind juggle", "juggle"),
        ("--clips 0", "--clips"),
    ] {
        run(&Sandbox::new(), &format!("simulate {flag}")).fails(2, named);
    }
}

#[test]
fn the_robots_hand_does_not_steal_the_round_as_it_closes() {
    let line = "simulate --kind robot-in-view --clips 2 --seed 406 --json";
    let rows = run(&Sandbox::new(), line).ok().events("simulation");
    assert_eq!((&rows[0]["right"], &rows[0]["judged"]), (&1.0.into(), &1.0.into()), "{rows:?}");
}

#[test]
fn every_style_is_answered_and_judged_with_default_settings() {
    let styles = "one-stroke,two-strokes,teasing,just-opens,into-palm,gentle,sideways,at-camera,from-outside,rematch,lead-in";
    let line = format!("simulate --kind {styles} --clips 33 --fps 30 --json");
    let rows = run(&Sandbox::new(), &line).ok().events("simulation");
    assert_eq!(rows.len(), 12);
    for row in rows {
        assert!(row["right"].as_f64() > Some(0.6) && row["judged"].as_f64() > Some(0.6), "{row}");
    }
}
