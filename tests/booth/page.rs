//! The page in a real browser. One browser visits everything in turn, since starting it is slow.

use serde_json::json;

use crate::browser::Browser;
use crate::common::Sandbox;
use crate::rig::Booth;

/// An expression for whether something has been drawn at the centre of a canvas.
fn painted(id: &str) -> String {
    format!(
        "$('{id}').getContext('2d').getImageData($('{id}').width / 2, $('{id}').height / 2, 1, 1).data[3] > 0"
    )
}

fn assert_fits(browser: &Browser, screens: &[(u32, u32)]) {
    for &(width, height) in screens {
        browser.resize(width, height);
        let size =
            browser.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]");
        assert!(size[0].as_u64() <= Some(width.into()), "{size} on {width}x{height}");
        assert!(width < height || size[1] == height, "{size} on {width}x{height}");
    }
    browser.resize(960, 540);
}

#[test]
fn the_page_works_in_chromium() {
    let (sandbox, browser) = (Sandbox::new(), Browser::start());
    browser.resize(960, 540);
    for visit in [watch_the_demo, watch_a_game, operate_a_booth, watch_a_duel] {
        let booth = visit(&sandbox, &browser);
        assert_eq!(browser.errors(), json!([]));
        drop(booth);
        browser.wait_until("document.body.innerText.includes('Not connected')");
        browser.open("about:blank");
        browser.errors();
    }
}

fn watch_the_demo(sandbox: &Sandbox, browser: &Browser) -> Booth {
    let booth = Booth::start(sandbox, &["demo"]);
    browser.open(&booth.origin);
    browser.wait_until(&format!("{} && {}", painted("human-picture"), painted("robot-hand")));
    booth
}

/// The small clip, unlike the demo, loses no round to dropped frames on a busy machine.
fn watch_a_game(sandbox: &Sandbox, browser: &Browser) -> Booth {
    let booth = Booth::with_player(sandbox, &[]);
    browser.open(&booth.origin);
    browser.evaluate(
        "(window.tones = 0, OscillatorNode.prototype.start = new Proxy(OscillatorNode.prototype.start, \
                      {apply: (...call) => (window.tones++, Reflect.apply(...call))}), null)",
    );
    if browser.evaluate("text('sound')") == "Turn sound on" {
        browser.click("#sound");
    }
    browser.wait_until("document.querySelector('#beats .lit') !== null && window.tones > 0");
    browser.wait_until(
        "text('headline').startsWith('Robot wins') && text('robot-score') !== '0' && \
         text('human-shape') === 'paper' && text('robot-shape') === 'scissors'",
    );
    browser.wait_until(&format!(
        "text('film-mark') === 'The robot knew here' && /^\\d+ ms$/.test(text('lead-figure')) && {}",
        painted("film")
    ));
    assert_fits(browser, &[(1920, 1080), (1024, 768), (390, 844)]);
    booth
}

fn operate_a_booth(sandbox: &Sandbox, browser: &Browser) -> Booth {
    let mut booth = Booth::with_player(sandbox, &["--token", "open-sesame"]);
    browser.open(&format!("{}/operator", booth.origin));
    browser.wait_until("text('status') === 'Locked' && $('stop').disabled && $('panels').hidden");
    browser.open(&format!("{}/#token=open-sesame", booth.origin));
    browser.wait_until(&format!("location.hash === '' && {}", painted("human-picture")));

    browser.click("#operator");
    browser.wait_until("$('parts')?.innerText.includes('Hand: working') && !!$('p50_us').getAttribute('d')");
    assert_fits(browser, &[(390, 844)]);
    browser.resize(1100, 1000);
    browser.click("#stop");
    browser.wait_until("text('status') === 'Stopped'");
    browser.drag("#picture", 240, 185);
    browser.wait_until("text('area') === '--play-area 0.5,0.5,1,1'");
    browser.click("#whole");
    browser.click("#mode [value=fair]");
    browser.wait_until("$('outcome').disabled && text('area') === '--play-area 0,0,1,1'");
    browser.click("#stop");
    browser.wait_until("text('status') !== 'Stopped'");
    browser.press("d");
    booth.process.event("demonstration");

    browser.resize(960, 540);
    browser.open(&booth.origin);
    browser.wait_until("text('hash').length === 64 && text('verified') === '✓ matches'");
    assert_fits(browser, &[(1920, 1080), (390, 844)]);
    booth
}

fn watch_a_duel(sandbox: &Sandbox, browser: &Browser) -> Booth {
    let booth = Booth::start(sandbox, &["duel", "--rounds", "1000"]);
    browser.open(&booth.origin);
    for canvas in ["robot-picture", "human-picture", "robot-hand", "human-hand"] {
        browser.wait_until(&painted(canvas));
    }
    browser.wait_until("text('format') === 'Duel' && /wins|tie/.test(text('headline'))");
    assert_eq!(booth.control("stop", json!(null), &[]), 409);
    booth
}
