//! Visits to the operator's view.

use serde_json::json;

use crate::booth::browser::{Browser, ESCAPE, Visit};
use crate::booth::rig::Booth;
use crate::common::{Pty, Sandbox};

pub const VISITS: &[Visit] =
    &[stop_only_stops, the_worst_fault_leads, a_fault_keeps_the_headline, the_setup_is_shown, tokens];

const PLACES: &str =
    "JSON.stringify([...document.querySelectorAll('button')].map((one) => one.getBoundingClientRect()))";
const CUT_THE_POWER: &str = "text('alarm').includes('Cut the power')";

fn stop_only_stops(sandbox: &Sandbox, browser: &mut Browser) {
    let mut line = Pty::new();
    let mut booth = Booth::play(sandbox, &["--hand", &format!("dextra:{}", line.path)]);
    browser.open(&booth.page("operator"));
    browser.wait_until("text('status') === 'Check the camera' && text('detail').includes('no frame')");
    let _camera = booth.camera();
    browser.wait_until(
        "shown('parts') && /Hand: working/i.test($('parts').innerText) && !!$('p50_us').getAttribute('d')",
    );
    browser.look("operator");
    for _ in 0..2 {
        browser.click("#stop");
        line.read_until(|bytes| bytes.ends_with(b"15"));
        browser.wait_until("text('status') === 'Stopped' && text('stop-sent').includes('told to open')");
    }
    browser.check("text('stop') === 'Stop the hand' && !document.body.innerText.includes('limp')");
    browser.look("stopped");
    browser.click("#resume");
    browser.wait_until("$('resume').disabled");
    browser.on_a_phone(|browser| {
        let places = browser.evaluate(PLACES);
        booth.order("best_of", 5);
        booth.order("stop", json!(null));
        browser.wait_until("text('status') === 'Stopped' && shown('changes')");
        assert_eq!(browser.evaluate(PLACES), places);
        booth.order("resume", json!(null));
        browser.wait_until("$('resume').disabled");
    });

    // The request is held, and so is every other sign of life.
    booth.process.signal(libc::SIGSTOP);
    browser.press(ESCAPE);
    browser.wait_until(&format!("text('status') === 'Stop not confirmed' && {CUT_THE_POWER}"));
    browser.look("unconfirmed");
    booth.process.signal(libc::SIGCONT);
    browser.wait_until("text('status') === 'Stopped' && !text('alarm')");
}

fn the_worst_fault_leads(sandbox: &Sandbox, browser: &mut Browser) {
    // Neither a stop nor the log can be written, and the camera is slow.
    sandbox.write(".local/state/roshambot", "");
    let mut booth = Booth::play(sandbox, &[]);
    let _camera = booth.camera();
    browser.open(&booth.page("operator"));
    browser.wait_until(
        "text('status') === 'Check the round log' && text('parts').includes('camera: needs a look')",
    );
    browser.click("#stop");
    browser.wait_until("text('status') === 'Stop not saved' && text('detail').includes('A restart would')");
}

fn a_fault_keeps_the_headline(sandbox: &Sandbox, browser: &mut Browser) {
    let line = Pty::new();
    let port = sandbox.path("a-hand-with-a-long-name".repeat(5));
    let mut booth = Booth::play(sandbox, &["--hand", &format!("lsc:{}", port.display())]);
    let _camera = booth.camera();
    browser.open(&booth.page("operator"));
    browser.click("#stop");
    browser.wait_until(&format!("text('status') === 'Check the hand' && {CUT_THE_POWER}"));
    browser.check("text('stop-sent').includes('has not reached')");
    browser.look("unplugged");
    browser.on_a_phone(|browser| {
        let places = browser.evaluate(PLACES);
        std::os::unix::fs::symlink(&line.path, &port).unwrap();
        browser.wait_until("text('status') === 'Stopped' && text('stop-sent').includes('is still driven')");
        assert_eq!(browser.evaluate(PLACES), places);
    });
}

fn the_setup_is_shown(sandbox: &Sandbox, browser: &mut Browser) {
    let mut booth = Booth::play(sandbox, &[]);
    let camera = booth.camera();
    browser.open(&booth.page("operator"));
    browser.wait_until("text('verdict') === 'None yet.'");
    camera.throw();
    camera.throw();
    browser.wait_until(
        "/fingers landed \\d+ ms/.test(text('verdict')) && /camera .* ms, modelled/.test(text('delays'))",
    );
    browser.evaluate("$('timing').scrollIntoView()");
    browser.look("timing");
    browser.click("#outcome [value=lose]");
    browser.wait_until("text('status') === 'Losing on purpose' && text('changed') === '--outcome lose'");
    browser.look("losing");
    browser.click("#mode [value=fair]");
    browser.wait_until("$('outcome').disabled && text('usual') === '--mode throw'");
    browser.click("#mode [value=throw]");
    browser
        .wait_until("!shown('changes') && $('outcome').querySelector('[aria-pressed=true]').value === 'win'");

    browser.drag("#picture", 60, 50);
    browser.check("getComputedStyle($('picture')).touchAction === 'auto'");
    browser.click("#best_of [value=\"5\"]");
    browser.wait_until("text('changed') === '--best-of 5'");
    browser.click("#edit");
    browser.drag("#picture", 60, 50);
    browser.wait_until("/^--play-area 0.5\\d?,0.5\\d?,0.\\d+,0.\\d+$/.test(text('area'))");
    browser.click("#undo");
    browser.wait_until("text('changed') === '--best-of 5' && $('undo').disabled");
    browser.click("#reset");
    browser.wait_until("!shown('changes')");
    browser.press("d");
    booth.process.event("demonstration");
}

fn tokens(sandbox: &Sandbox, browser: &mut Browser) {
    let booth = Booth::play(sandbox, &["--token", "open+sesame="]);
    browser.open(&booth.page(""));
    browser.wait_until("text('picture-note').includes('needs') && !shown('replay')");
    browser.look("visitor");
    browser.open(&booth.page("operator#token=ses%C3%A1mo"));
    browser.wait_until("text('status') === 'Wrong token' && $('stop').disabled && !shown('panels')");
    browser.look("wrong-token");
    for token in ["open%2Bsesame%3D", "YOUR-TOKEN"] {
        browser.open(&booth.page(&format!("operator#token={token}")));
        browser.wait_until("shown('panels') && location.hash === ''");
    }
    browser.evaluate(
        "void ((tab) => (tab.onload = () => (tab.document.getElementById('sign-out').click(), tab.close())))(open(location.href))",
    );
    browser.wait_until("text('status') === 'Locked'");
    browser.click("#token");
    browser.press("open+sesame=\u{e007}");
    browser.wait_until("shown('panels')");
    assert_eq!(booth.control("stop", json!(null), &[]), 401);
}
