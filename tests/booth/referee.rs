//! Visits to the referee's scoreboard.

use std::io::Write;

use crate::booth::browser::{Browser, Visit};
use crate::booth::rig::Booth;
use crate::common::{Sandbox, fixture};

pub const VISITS: &[Visit] =
    if cfg!(feature = "opencv") { &[a_round_with_a_late_player, a_stall_and_a_new_game] } else { &[] };

/// The top row of the slow motion, which is grey, has two amber runs.
const HAS_NUMBERS: &str = "[...$('film').getContext('2d').getImageData(0, 1, $('film').width, 1).data]
    .flatMap((value, at, all) => (at % 4 ? [] : Number(value > all[at + 2] + 100))).join('').match(/1+/g).length === 2";

fn a_round_with_a_late_player(sandbox: &Sandbox, browser: &mut Browser) {
    let booth = Booth::on_a_terminal(sandbox, &["referee", &fixture("referee/two-players.mp4")]);
    browser.open(&booth.page(""));
    browser.wait_until("text('notice') === 'That was the last round' && shown('replay') && painted('film')");
    booth.process.finish().ok();
    browser.check("text('headline') === 'Player 1 wins!' && !shown('camera')");
    browser.check(r"/^Player 11rockPlayer 20scissors \+\d+ ms, late$/.test(text('players'))");
    browser.check("[...$('marks').children].map((mark) => mark.textContent).join() === '1,2'");
    browser.wait_until("text('film-mark') === 'Player 2 has landed'");
    browser.look("referee");
    browser.check(HAS_NUMBERS);
    browser.evaluate("($('language').value = 'ja', $('language').dispatchEvent(new Event('change')))");
    browser.wait_until("text('headline') === 'プレイヤー1の勝ち！' && text('players').includes('チョキ')");
    browser.look("referee-ja");
}

fn a_stall_and_a_new_game(sandbox: &Sandbox, browser: &mut Browser) {
    let args = ["-v", "error", "-i", &fixture("referee/two-players.mp4"), "-f", "yuv4mpegpipe", "-"];
    let frames = sandbox.command_of("ffmpeg", &args).output().unwrap().stdout;
    let (header, frames) = frames.split_at(frames.iter().position(|&byte| byte == b'\n').unwrap() + 1);
    let mut process = sandbox.spawn(&["referee", "-", "--web", "0"]);
    process.stdin().write_all(header).unwrap();
    let mut booth = Booth::of(process);
    browser.open(&booth.page(""));
    browser.wait_until("text('headline') === 'Check the camera'");
    booth.process.stdin().write_all(frames).unwrap();
    booth.process.line();
    browser.wait_until("text('headline') === 'Check the camera' && text('players') === 'Player 11Player 20'");
    browser.wait_until("!shown('replay') && !document.querySelector('.winner')");
    browser.press("n");
    browser.wait_until("text('players') === ''");
    drop(booth);
    browser.wait_until("text('headline') === 'Not connected'");
}
