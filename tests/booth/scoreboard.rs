//! Visits to the scoreboard.

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::booth::browser::{Browser, Visit};
use crate::booth::drivers::{Make, PLAIN_HOST};
use crate::booth::rig::{Booth, write_throws};
use crate::common::{Sandbox, fixture};

pub const VISITS: &[Visit] =
    &[a_match, a_stall_and_a_kill, an_unplugged_hand, fair_play, a_replay_in_each_language, the_demo, a_duel];

const NO_LAST_THROW: &str = "!text('lead-words') && !painted('film')";
const COUNT_TONES: &str = "void (window.tones = 0, OscillatorNode.prototype.start = new Proxy(
    OscillatorNode.prototype.start, {apply: (...call) => (window.tones++, Reflect.apply(...call))}))";
/// Keeps what would run after half a minute or more, for the test to run.
const HOLD_LONG_TIMERS: &str = "void (window.timers = [], window.setTimeout = new Proxy(window.setTimeout,
    {apply: (set, _, call) => (call[1] < 30000 ? Reflect.apply(set, window, call) : void window.timers.push(call[0]))}))";
const WINNER: &str = "text('headline') === 'Robot wins the match!' && text('robot-score') === '2' && \
     text('human-shape') === 'paper' && text('robot-shape') === 'scissors' && \
     !!text('lead-words') && text('lead-figure') !== '0 ms' && painted('film')";

fn a_match(sandbox: &Sandbox, browser: &mut Browser) {
    let mut booth = Booth::play(sandbox, &[]);
    let camera = booth.camera();
    browser.open(&booth.page(""));
    browser.wait_until(
        "text('detail').startsWith('Pump your fist') && shown('beats') && painted('human-picture')",
    );
    browser.look("invitation");
    browser.evaluate(COUNT_TONES);
    if browser.evaluate("text('sound')") == "Turn sound on" {
        browser.click("#sound");
    }
    browser.press(" ");
    browser.wait_until("document.querySelector('#beats .lit') !== null");
    assert_eq!(booth.process.event("wrist")["to"], "up", "the wrist keeps the count");
    // Firefox stays silent on a computer with no sound card.
    if browser.make() == Make::Chromium {
        browser.wait_until("window.tones > 0");
    }

    camera.throw();
    camera.throw();
    camera.show_nobody(1);
    browser.wait_until(WINNER);
    browser.open(&booth.page(""));
    browser.wait_until(&format!("{WINNER} && text('film-mark') === 'The robot knew here'"));
    let timing = booth.watch(&[]).until(|_| true)["last"]["timing"].take();
    browser.check(&format!(
        "((timing) => !timing || Number(text('lead-figure').split(' ')[0]) === Math.round(Math.abs(timing.lead_ms)) && \
         /^Measured: computing.*\\nModelled: camera.\\d+.ms, hand.\\d+.ms$/.test(text('lead-delays')))({timing})"
    ));
    browser.look("winner");
    camera.show_nobody(5);
    camera.show_a_still_hand();
    browser.wait_until(&format!("text('robot-score') === '0' && {NO_LAST_THROW}"));

    booth.order("mode", "react");
    browser.wait_until("text('headline') === 'Show me a shape' && !shown('beats')");
    browser.look("react");
    booth.order("stop", Value::Null);
    browser.wait_until("text('headline') === 'Paused'");
    browser.look("paused");
}

fn a_stall_and_a_kill(sandbox: &Sandbox, browser: &mut Browser) {
    let mut booth = Booth::play(sandbox, &[]);
    let camera = booth.camera();
    browser.open(&booth.page(""));
    browser.wait_until("painted('human-picture')");
    camera.throw();
    browser.wait_until("text('robot-score') === '1' && painted('film')");
    browser.press("n");
    browser.wait_until(&format!("text('robot-score') === '0' && {NO_LAST_THROW}"));
    camera.throw();
    browser.wait_until("text('robot-score') === '1' && painted('film')");
    camera.stall_in_a_throw();
    browser.wait_until(
        "text('headline') === 'Check the camera' && !text('robot-shape') && !painted('human-picture')",
    );
    assert_eq!(booth.watch(&[]).until(|_| true)["poses"][0], "rest");

    let address = booth.origin.clone();
    drop(booth);
    browser.wait_until(&format!(
        "text('headline') === 'Not connected' && text('robot-score') === '–' && {NO_LAST_THROW}"
    ));
    browser.look("offline");
    let _booth = Booth::play(sandbox, &["--web", &address]);
    browser.wait_until(&format!(
        "text('headline') === 'Check the camera' && text('robot-score') === '0' && {NO_LAST_THROW}"
    ));
    browser.look("no-camera");
}

fn an_unplugged_hand(sandbox: &Sandbox, browser: &mut Browser) {
    let booth = Booth::with_player(sandbox, &["--hand", "maestro:unplugged"]);
    browser.open(&booth.page(""));
    browser.wait_until("text('headline') === 'Check the hand' && text('detail').includes('never reached')");
    browser.check("text('total-robot') === '0' && !text('robot-shape')");
    browser.look("void");
}

fn fair_play(sandbox: &Sandbox, browser: &mut Browser) {
    let mut booth = Booth::play(sandbox, &["--mode", "fair", "--token", "open-sesame"]);
    let camera = booth.camera();
    let page = booth.page("#token=open-sesame");
    browser.open(&page);
    browser.wait_until("text('hash').length === 64 && !shown('opened')");
    camera.throw();
    browser.wait_until("text('verified') === '✓ matches'");
    browser.look("fair");

    browser.open(&page.replace("127.0.0.1", PLAIN_HOST));
    browser.wait_until("!crypto.subtle && text('hash').length === 64 && painted('human-picture')");
    let promised = browser.evaluate("text('hash')");
    camera.throw();
    browser.wait_until(&format!("text('hash') !== {promised} && !text('verified')"));
    browser.evaluate(HOLD_LONG_TIMERS);
    browser.click("#check-seal");
    let opened = browser.evaluate("text('seal-text')");
    camera.throw();
    browser.wait_until(&format!("text('seal-text') !== {opened}"));
    browser.check(&format!("shown('check') && text('check-command') === `printf ${{{opened}}} | sha256sum`"));
    assert_eq!(hex::encode(Sha256::digest(opened.as_str().unwrap())), promised);
    browser.look("check-seal");
    browser.check("(window.timers.forEach((timer) => timer()), !shown('check'))");
}

fn a_replay_in_each_language(sandbox: &Sandbox, browser: &mut Browser) {
    let french = std::fs::read_to_string(fixture("formats/words-v1.toml")).unwrap();
    sandbox.write("words.toml", french + "ties = \"<img src=x>{\"\n");
    let booth = Booth::on_a_terminal(sandbox, &["replay", write_throws(sandbox, 1), "--words", "words.toml"]);
    browser.open(&booth.page(""));
    booth.process.finish().ok();
    // The replay has ended, and its result stays.
    browser.wait_until("text('headline') === 'Robot wins 1:0' && text('robot-shape') === 'ciseaux'");
    browser.check("text('format') === 'Replay · Au meilleur des 3' && text('human-name') === 'Player'");
    browser.check("text('lead-words') === 'Robot threw before Player landed'");
    browser.check(
        "/^Modelled: hand.\\d+.ms\\nAssumed: camera.50.ms, computing.1.ms$/.test(text('lead-delays'))",
    );
    browser.check("text('totals').includes('<img src=x>{') && !document.images.length");
    for (code, scissors) in [("ja", "チョキ"), ("de", "Schere"), ("es", "tijera")] {
        browser.choose_language(code);
        browser.wait_until(&format!(
            "text('robot-shape') === '{scissors}' && !/camera|^$/.test(text('lead-delays'))"
        ));
        browser.look(code);
    }
}

fn the_demo(sandbox: &Sandbox, browser: &mut Browser) {
    let booth = Booth::start(sandbox, &["demo"]);
    browser.open(&booth.page(""));
    browser.wait_until("painted('human-picture') && painted('robot-hand')");
    browser.check("text('format').startsWith('Demo') && text('human-name') === 'Demo arm'");
    browser.look("demo");
}

fn a_duel(sandbox: &Sandbox, browser: &mut Browser) {
    // Blue sees too little to answer, so it throws at the deadline, just as Amber's shape lands.
    let flags =
        ["duel", "--rounds", "2", "--fps", "1", "--mode", "throw,fair", "--deadline", "0", "--delay", "1000"];
    let booth = Booth::on_a_terminal(sandbox, &flags);
    assert_eq!(booth.control("stop", Value::Null, &[]), 409);
    browser.open(&booth.page(""));
    let printed = booth.process.finish().ok().stdout;
    browser.wait_until(
        "text('detail') === 'That was the last round' && text('lead-words') === 'At the same moment'",
    );
    browser.check("['robot-picture', 'human-picture', 'robot-hand', 'human-hand'].every(painted)");
    browser.check("text('robot-caption') === `Amber's hand, seen by Blue`");
    browser.look("duel-ended");
    let [blue, amber] =
        ["robot", "human"].map(|side| browser.evaluate(&format!("Number(text('{side}-score'))")));
    assert!(printed.contains(&format!("Blue {blue}, Amber {amber},")), "{printed}");
    browser.check(
        "!['rock paper', 'paper scissors', 'scissors rock'].includes(
            ['.side.won', '.side:not(.won)'].map((side) => document.querySelector(`${side} .shape`)?.textContent).join(' '))",
    );
    browser.check("/^(Blue wins|Amber wins|A draw)/.test(text('headline'))");

    let booth = Booth::start(sandbox, &["duel", "--rounds", "1000", "--fps", "15"]);
    browser.open(&booth.page(""));
    browser.wait_until("text('detail').startsWith('Two cheats')");
    // A verdict goes when the fists close for the next round.
    browser.wait_until("/[1-9]/.test(text('totals')) && text('headline') === 'Robot against robot'");
    browser.choose_language("ja");
    browser.wait_until("text('robot-pips') === '先読み、15 fps、遅延10 ms、指60 ms'");
}
