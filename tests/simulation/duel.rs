use serde_json::Value;

use crate::common::Sandbox;
use crate::simulation::run;

fn duel(flags: &str) -> Vec<Value> {
    run(&Sandbox::new(), &format!("duel --json {flags}")).ok().json()
}

fn count(rounds: &[Value], result: &str) -> usize {
    rounds.iter().filter(|round| round["result"] == result).count()
}

#[test]
fn a_seed_gives_the_same_rounds_every_time() {
    let rounds = duel("--rounds 3 --fps 10 --mode fair --seed 5");
    assert_eq!(rounds.len(), 3);
    assert!(rounds.iter().all(|round| round["event"] == "round"));
    assert_eq!(rounds, duel("--rounds 3 --fps 10 --mode fair --seed 5"));
    assert_ne!(rounds, duel("--rounds 3 --fps 10 --mode fair --seed 6"));
    assert!(duel("--rounds 0").is_empty());
}

#[test]
fn a_cheat_beats_a_fair_robot_from_either_side() {
    assert_eq!(count(&duel("--rounds 5 --mode throw,fair --fps 60,15"), "robot"), 5);
    assert_eq!(count(&duel("--rounds 5 --mode fair,throw --fps 15,60"), "human"), 5);
}

#[test]
fn a_robot_that_cannot_see_in_time_has_no_edge_but_still_throws() {
    let rounds = duel("--rounds 24 --mode throw,fair --fps 1 --delay 1000");
    assert_eq!(count(&rounds, "void"), 0);
    assert!(["robot", "human", "tie"].iter().all(|result| count(&rounds, result) > 0), "{rounds:?}");
}

#[test]
fn fingers_that_are_still_moving_void_the_round() {
    let rounds = duel("--rounds 6 --mode fair --fps 1 --travel 60,1000");
    assert_eq!(rounds.len(), 6);
    let void: Vec<_> = rounds.iter().filter(|round| round["result"] == "void").collect();
    assert!(!void.is_empty());
    assert!(void.iter().all(|round| round["human"] == "none" && round["lead_ms"].is_null()));
}

#[test]
fn a_fist_is_no_throw_until_it_lands() {
    let rounds = duel("--rounds 6 --mode fair --fps 1 --seed 1");
    assert!(rounds.iter().any(|round| round["human"] == "rock"));
    assert!(rounds.iter().all(|round| round["lead_ms"].as_f64().unwrap().abs() <= 250.0), "{rounds:?}");
}

#[test]
fn the_terminal_names_the_sides_and_explains_two_cheats() {
    let printed = run(&Sandbox::new(), "duel --rounds 1 --fps 1").ok().stdout;
    assert!(
        ["Two cheats", "round   1: Blue ", " Amber landed\n"].iter().all(|words| printed.contains(words)),
        "{printed}"
    );
}

#[test]
fn bad_flags_are_refused() {
    for (flag, named) in [
        ("--mode throw,sly", "`sly`"),
        ("--fps 30,60,90", "one value"),
        ("--fps NaN", "`NaN`"),
        ("--delay 5000", "`5000`"),
        ("--deadline 300", "--grace"),
    ] {
        run(&Sandbox::new(), &format!("duel {flag}")).fails(2, named);
    }
}
