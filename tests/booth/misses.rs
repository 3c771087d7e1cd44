//! Throws that cannot be seen: in the log, in `doctor`, and on both pages.

use std::process::Command;

use serde_json::{Value, json};

use crate::booth::browser::{Browser, Visit};
use crate::booth::rig::{Booth, Clip};
use crate::common::{Running, Sandbox, fixture, paper_throw};

pub const VISITS: &[Visit] = &[the_scoreboard_says_what_to_do, the_operator_is_helped_to_aim];

/// A way to spoil a throw, and what should be said of it.
struct Flaw {
    filter: &'static str,
    why: &'static str,
    to_the_visitor: &'static str,
    to_the_operator: &'static str,
}

const SMALL: Flaw = Flaw {
    filter: "scale=32:24,pad=320:240:-1:-1:gray",
    why: "too_small",
    to_the_visitor: "Come closer",
    to_the_operator: "move the camera closer",
};
const DARK: Flaw = Flaw {
    filter: "format=gray,lut=y=val*0.03,noise=alls=6:allf=t",
    why: "too_dark",
    to_the_visitor: "More light",
    to_the_operator: "put a lamp",
};
const CUT: Flaw = Flaw {
    filter: "crop=160:240:0:0,pad=320:240:160:0:gray",
    why: "cut_off",
    to_the_visitor: "Move into the picture",
    to_the_operator: "turn the camera",
};

impl Flaw {
    fn clip(&self) -> Clip {
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.args(["-nostdin", "-v", "error", "-i", &fixture("paper-30.mp4"), "-vf", self.filter]);
        let mut header =
            ffmpeg.args(["-pix_fmt", "gray", "-f", "yuv4mpegpipe", "-"]).output().unwrap().stdout;
        let body = header.split_off(header.iter().position(|&byte| byte == b'\n').unwrap() + 1);
        (header, body.chunks("FRAME\n".len() + 320 * 240).map(<[u8]>::to_vec).collect())
    }

    fn stream(&self) -> Vec<u8> {
        let (header, frames) = self.clip();
        [header, frames.concat()].concat()
    }
}

#[test]
fn a_miss_is_one_line_of_an_old_log_and_no_round() {
    for flaw in [SMALL, DARK, CUT] {
        let sandbox = Sandbox::new();
        let log = sandbox.write("log", std::fs::read(fixture("formats/rounds-v1.jsonl")).unwrap());
        let played = sandbox.run_with_input(&["replay", "-", "--log", "log"], flaw.stream()).ok();
        assert!(played.stdout.contains("no round was played; 1 missed"), "{}", played.stdout);
        assert_eq!(std::fs::read_to_string(log).unwrap().lines().count(), 8);
        let stats = sandbox.run(&["stats", "log", "--json"]).ok().json().remove(0);
        assert_eq!([&stats["rounds"], &stats["missed"], &stats["missed_by_cause"][flaw.why]], [7, 1, 1]);
    }
}

#[test]
fn doctor_fails_on_missed_throws_with_the_remedy_and_passes_a_good_one() {
    let doctor =
        |stream| Sandbox::new().run_with_input(&["doctor", "--json", "--seconds=600", "--camera=-"], stream);
    let aim = |checks: Vec<Value>| checks.into_iter().find(|check| check["check"] == "aim").unwrap();
    for flaw in [SMALL, DARK, CUT] {
        let run = doctor(flaw.stream()).fails(1, "the aim");
        let check = aim(run.events("check"));
        assert!(check["message"].as_str().unwrap().contains(flaw.to_the_operator), "{check}");
        assert_eq!(run.events("missed")[0]["why"], flaw.why);
    }
    let run = doctor(Flaw { filter: "null", ..SMALL }.stream()).ok();
    assert_eq!(aim(run.events("check"))["status"], "ok");
    let sight = run.events("sight").remove(0);
    assert_eq!(json!([sight["tries"], sight["remedy"], sight["median"]["inside"]]), json!([1, null, 1.0]));
}

fn the_scoreboard_says_what_to_do(sandbox: &Sandbox, browser: &mut Browser) {
    for flaw in [SMALL, DARK, CUT] {
        // These words know nothing of advice.
        let words = fixture("formats/words-v1.toml");
        let mut booth = Booth::play(sandbox, &["--words", &words]);
        browser.open(&booth.page(""));
        booth.keep_showing(flaw.clip());
        booth.process.event("missed");
        browser.wait_until(&format!("text('headline') === '{}' && !shown('beats')", flaw.to_the_visitor));
        browser.check("!!$('headline').closest('[role=status]') && text('total-robot') === '0'");
        if flaw.why != CUT.why {
            continue;
        }
        for (code, advice) in
            [("de", "Komm ins Bild"), ("ja", "画面の中に入ってね"), ("es", "Entra en la imagen")]
        {
            browser.choose_language(code);
            browser.wait_until(&format!("text('headline') === '{advice}'"));
        }
        browser.look("advice");
    }
}

fn the_operator_is_helped_to_aim(sandbox: &Sandbox, browser: &mut Browser) {
    // It is noon there, so that the day does not end during the test.
    let zone = format!("NOON{:+}", jiff::Timestamp::now().as_second() / 3600 % 24 - 12);
    let start = || {
        let mut command = sandbox.command(&["play", "--json", "--camera", "-", "--web", "0", "--log", "log"]);
        command.env("TZ", &zone);
        Booth::of(Running::start(command))
    };
    let sample = std::fs::read_to_string(fixture("formats/rounds-v1-marked.jsonl")).unwrap();
    let earlier = |hours: i64| {
        let time = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(hours);
        sample.replace("2026-12-01T12:00", &time.strftime("%Y-%m-%dT%H:%M").to_string())
    };
    sandbox.write("log", earlier(24) + &earlier(9));

    let mut booth = start();
    browser.open(&booth.page("operator"));
    browser.wait_until(
        "text('today') === 'Rounds: 4. On time: 2 of 4 (50%). Missed: 3 (cut off 1, too small 2).'",
    );
    browser
        .check("$('hours').firstChild.ariaLabel.startsWith('From 0') && text('remedy').startsWith('Throw')");
    booth.keep_showing(DARK.clip());
    browser.wait_until(&format!("text('remedy').includes('{}')", DARK.to_the_operator));
    browser.wait_until(
        "text('measures').includes('brightness: needs a look') && text('today').includes('too dark')",
    );
    browser.evaluate("$('aim').scrollIntoView()");
    browser.look("aim");
    booth.process.signal(libc::SIGTERM);
    let missed = 3 + booth.process.finish().ok().events("missed").len();

    let mut booth = start();
    browser.open(&booth.page("operator"));
    browser.wait_until(&format!(
        "text('today-title') === 'Today' && text('today').includes('Missed: {missed} (')"
    ));
    booth.keep_showing(paper_throw());
    browser.wait_until("$('measures').children.length === 4 && !text('today').startsWith('Rounds: 4.')");
}
