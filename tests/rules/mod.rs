//! `resolve`, `tally` and `bot`, through the binary.

use std::io::Write;

use crate::common::{Finished, Sandbox};

const CASES: [(&str, &str); 15] = [
    ("scissors rock", "player2 wins"),
    ("rock scissors", "player1 wins"),
    ("paper paper", "tie"),
    ("paper rock", "player1 wins"),
    ("paper scissors", "player2 wins"),
    ("rock rock rock", "?"),
    ("paper rock rock", "F"),
    ("scissors rock rock", "?"),
    ("scissors paper rock", "?"),
    ("rock scissors scissors", "F"),
    ("paper paper rock", "?"),
    ("scissors paper paper", "F"),
    ("rock paper paper", "?"),
    ("rock paper rock", "M"),
    ("paper paper scissors", "S"),
];

fn run(args: &[&str], input: impl AsRef<[u8]>) -> Finished {
    Sandbox::new().run_with_input(args, input)
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn worked_cases_resolve_from_arguments_and_from_standard_input() {
    for (moves, answer) in CASES {
        let args: Vec<_> = ["resolve"].into_iter().chain(moves.split(' ')).collect();
        assert_eq!(run(&args, "").ok().stdout, format!("{answer}\n"), "{moves}");
        assert_eq!(run(&["resolve"], moves.replace(' ', "\n")).ok().stdout, format!("{answer}\n"), "{moves}");
    }
}

#[test]
fn moves_are_read_as_people_save_them() {
    let saved = [
        "\u{FEFF}  ROCK \r\n\r\n\tScissors".into(),
        b"rock\xA0scissors\r".to_vec(),
        utf16("rock\r\nscissors\r\n"),
    ];
    for input in saved {
        assert_eq!(run(&["resolve"], input).ok().stdout, "player1 wins\n");
    }
}

#[test]
fn a_bad_word_or_count_is_named_with_its_line() {
    run(&["resolve"], "rock\r\n\r\nlizard\r\n").fails(2, "line 3: `lizard` is not a move");
    run(&["resolve"], "\nrock\n").fails(2, "line 2: `rock` is the only move");
    run(&["resolve"], "rock rock\nrock Paper").fails(2, "line 2: `Paper` is a fourth move");
    run(&["resolve"], "").fails(2, "no moves");
    run(&["resolve"], " ".repeat(2 << 20)).fails(2, "over 1 MiB");
    run(&["resolve", "rock", "spock"], "").fails(2, "argument 2: `spock`");
}

#[test]
fn a_tally_gives_the_result_or_its_range() {
    for (first, second, answer) in [
        ("rock=3,scissors=6,paper=1", "rock=2,scissors=4,paper=4", "player1 wins 7-3"),
        (" Rock = 2, SCISSORS=4, paper=4,", "rock=3,scissors=6,paper=1", "player2 wins 7-3"),
        ("rock=10", "paper=5,scissors=5", "tie 5-5"),
        ("rock=1,paper=1,scissors=1", "rock=1,paper=1,scissors=1", "undecided from 0-3 to 3-0"),
        ("rock=9000000000000000000", "scissors=9000000000000000000", "player1 wins 9000000000000000000-0"),
    ] {
        assert_eq!(run(&["tally", first, second], "").ok().stdout, format!("{answer}\n"));
    }
}

#[test]
fn an_impossible_or_misspelt_tally_is_explained() {
    for (first, message) in [
        ("rock=3", "totals must be equal"),
        ("paper=1,rock=1", "paper is shown 3 times in 2 rounds"),
        ("rock=1,rock=1", "rock is counted twice"),
        ("rock=-2", "`-2` is not a whole number"),
        ("rock", "`rock` is not a shape and its count"),
        ("stone=2", "`stone` is not a move"),
        ("", "no counts"),
    ] {
        run(&["tally", first, "paper=2"], "").fails(2, message);
    }
}

#[test]
fn the_bot_moves_first_and_learns_a_habit() {
    let mut bot = Sandbox::new().spawn(&["bot", "--seed", "1"]);
    let moves: Vec<_> = (0..40).map(|_| (bot.line(), writeln!(bot.stdin(), "rock").unwrap()).0).collect();
    assert_eq!(moves[20..], ["paper"; 20]);
    assert_eq!(bot.finish().ok().stdout.lines().count(), 41);
}

#[test]
fn the_bot_repeats_a_seeded_game_however_the_moves_are_saved() {
    let game = |seed: &str, input: Vec<u8>| run(&["bot", "--seed", seed], input).ok().stdout;
    let plain = "rock\npaper\npaper\nscissors\nrock\nscissors\npaper\n";
    let moves = game("7", plain.into());
    assert_eq!(moves, game("7", utf16(plain.to_uppercase().replace('\n', " \r\n\r\n").trim_end())));
    assert!(["1", "2", "3"].iter().any(|seed| game(seed, plain.into()) != moves));
}

#[test]
fn the_bot_names_a_bad_line() {
    run(&["bot"], "rock\r\n\r\nwell\r\n").fails(2, "line 3: `well` is not a move");
    run(&["bot"], "rock paper\n").fails(2, "line 1: `paper` is one word too many");
    run(&["bot"], "x".repeat(100_000)).fails(2, "too long");
}
