//! The page that plays in a browser. web/check builds it, names it in `SITE`, and may name real throws in `THROWS`.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::booth::browser::{Browser, ESCAPE};
use crate::booth::drivers::{Make, PLAIN_HOST};
use crate::common::{Running, Sandbox, fixture};

const NOTE_EVENTS: &str =
    "(window.events = [], addEventListener('roshambot', ({detail}) => events.push(detail)))";
const IS_OVER: &str = "/last round|No round/.test(document.querySelector('footer').textContent)";

/// A browser lists no pseudo-terminal, so this stands in for a port.
const FAKE_PORT: &str = "(window.written = '', window.port = {
    open: async ({baudRate}) => (port.baud = baudRate, port.writable = new WritableStream({
        write: (bytes) => void (written += new TextDecoder().decode(bytes).replace(/\\n$/, '')),
    })),
    close: async () => (port.isClosed = true),
}, navigator.serial.requestPort = async () => port, true)";

/// The site on a plain file server, in a folder as on GitHub Pages.
struct Site {
    _server: Running,
    link: String,
}

impl Site {
    fn serve(sandbox: &Sandbox) -> Self {
        let site = PathBuf::from(std::env::var_os("SITE").expect("run web/check"));
        let mut command =
            sandbox.command_of("python3", &["-u", "-m", "http.server", "0", "--bind", "127.0.0.1"]);
        command.current_dir(site.parent().unwrap());
        let mut server = Running::start(command);
        let line = server.line();
        let address = line.split(['(', ')']).nth(1).unwrap();
        Self { _server: server, link: format!("{address}{}/", site.file_name().unwrap().display()) }
    }

    fn visit(&self, make: Make, flags: &[&str]) -> Browser {
        let mut browser = Browser::start_with(make, flags);
        browser.open(&self.link);
        browser.evaluate(NOTE_EVENTS);
        browser
    }
}

/// Each clip, with its shape.
fn throws() -> Vec<(PathBuf, String)> {
    let folder = std::env::var_os("THROWS").map_or(fixture("").into(), PathBuf::from);
    let labels = std::fs::read_to_string(folder.join("labels.jsonl")).unwrap();
    let labels = labels.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let clips = labels.map(|label| (folder.join(label["file"].as_str().unwrap()), label));
    clips
        .filter(|(file, label)| label["fps"] == 30.0 && file.extension().unwrap() == "mp4")
        .map(|(file, label)| (file, label["shape"].as_str().unwrap().into()))
        .collect()
}

fn ffmpeg(input: &Path, arguments: &str, output: PathBuf) -> PathBuf {
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-nostdin", "-v", "error", "-y", "-i"]).arg(input).args(arguments.split(' ')).arg(&output);
    assert!(ffmpeg.status().unwrap().success());
    output
}

fn events(browser: &mut Browser, kind: &str) -> Vec<Value> {
    serde_json::from_value(browser.evaluate(&format!("events.filter(({{event}}) => event === '{kind}')")))
        .unwrap()
}

fn outcome(round: &Value) -> Value {
    json!([round["human"], round["result"]])
}

fn play_file(browser: &mut Browser, file: &Path) {
    browser.evaluate("events.length = 0");
    browser.choose_file("#file", file);
    browser.wait_until(&format!("events.length > 0 && {IS_OVER}"));
}

/// To the last bit of a forecast, which shows that the kernels agree. Firefox hands over RGB, so its pixels differ.
fn files_give_the_events_of_replay(sandbox: &Sandbox, browser: &mut Browser) {
    let is_same = |ours: &Value, theirs: &Value| match ours.as_f64().zip(theirs.as_f64()) {
        Some((ours, theirs)) => ours as f32 == theirs as f32,
        None => ours == theirs,
    };
    for (file, shape) in throws() {
        play_file(browser, &file);
        let replay = sandbox.run(&["replay", file.to_str().unwrap(), "--json", "--forecasts"]).ok();
        let rounds = Vec::from_iter(events(browser, "round").iter().map(outcome));
        assert_eq!(rounds, [json!([shape, "robot"])], "{file:?}");
        if browser.make() == Make::Firefox {
            continue;
        }
        for kind in ["forecast", "command", "wrist", "round", "missed"] {
            let (ours, theirs) = (events(browser, kind), replay.events(kind));
            assert_eq!(ours.len(), theirs.len(), "{kind} in {file:?}");
            for (ours, theirs) in ours.iter().zip(theirs) {
                let mut fields = ours.as_object().unwrap().iter();
                assert!(
                    fields.all(|(name, value)| is_same(value, &theirs[name])),
                    "{ours} {theirs} {file:?}"
                );
            }
        }
    }
}

fn files_as_people_have_them_play_or_are_explained(sandbox: &Sandbox, browser: &mut Browser) {
    let paper = PathBuf::from(fixture("paper-30.mp4"));
    let on_its_side = ffmpeg(&paper, "-vf transpose=clock", sandbox.path("side.mp4"));
    for (input, arguments, name) in [
        (&on_its_side, "-c copy -metadata:s:v rotate=90", "phone.mov"),
        (&paper, "-c:v libvpx-vp9 -deadline realtime -crf 20 -pix_fmt yuv420p10le", "deep.webm"),
        (&paper, "-vf scale=1920:1440 -preset ultrafast", "large.mkv"),
    ] {
        play_file(browser, &ffmpeg(input, arguments, sandbox.path(name)));
        browser.check("text('headline') === 'Robot wins 1:0' && text('human-shape') === 'paper'");
        browser.check("$('human-picture').width > $('human-picture').height");
    }
    browser.wait_until("$('replay').dataset.round === '1' && painted('film') && text('lead-figure') !== ''");
    browser.look("site-file");

    let far_away = "-vf scale=32:24,pad=320:240:-1:-1:gray -qp 1";
    browser.choose_file("#file", &ffmpeg(&paper, far_away, sandbox.path("far.mp4")));
    browser.wait_until("document.querySelector('footer').textContent.includes('Come closer')");
    browser.choose_file("#file", &sandbox.write("notes.mp4", "no video"));
    browser.wait_until("text('headline') === 'That file cannot be played' && shown('use-demo')");
}

#[test]
#[ignore = "run by web/check"]
fn with_no_camera_chromium_plays_files() {
    let sandbox = Sandbox::new();
    let site = Site::serve(&sandbox);
    let mut browser = site.visit(Make::Chromium, &["--use-fake-device-for-media-stream=device-count=0"]);
    browser
        .wait_until("text('headline') === 'No camera was found' && shown('use-demo') && shown('use-file')");
    for language in ["de", "es", "ja", "en"] {
        browser.choose_language(language);
        browser.look(&format!("site-no-camera-{language}"));
    }
    files_give_the_events_of_replay(&sandbox, &mut browser);
    files_as_people_have_them_play_or_are_explained(&sandbox, &mut browser);
    browser.check(&format!(
        "performance.getEntriesByType('resource').every(({{name}}) => name.startsWith('{}'))",
        site.link
    ));
    browser.leave();
}

#[test]
#[ignore = "run by web/check"]
fn firefox_shows_its_camera_and_plays_files() {
    let sandbox = Sandbox::new();
    let site = Site::serve(&sandbox);
    let mut browser = site.visit(Make::Firefox, &[]);
    browser.wait_until("text('headline') === 'Can you beat me?' && painted('human-picture')");
    files_give_the_events_of_replay(&sandbox, &mut browser);
    files_as_people_have_them_play_or_are_explained(&sandbox, &mut browser);
    browser.leave();
}

#[test]
#[ignore = "run by web/check"]
fn throws_at_the_webcam_are_won() {
    let sandbox = Sandbox::new();
    let site = Site::serve(&sandbox);
    let throws = throws();
    let mut webcam = Vec::new();
    for (file, _) in &throws {
        // Each thrower is gone for longer than a track lasts, or one's hand could be taken for the next one's.
        let held = "-vf tpad=start=20:start_mode=clone:stop=20:stop_mode=clone,tpad=stop=60:color=gray -pix_fmt yuv420p";
        let clip = std::fs::read(ffmpeg(file, held, sandbox.path("throw.y4m"))).unwrap();
        let header = clip.iter().position(|&byte| byte == b'\n').unwrap() + 1;
        webcam.extend(&clip[if webcam.is_empty() { 0 } else { header }..]);
    }
    let file = format!("--use-file-for-fake-video-capture={}", sandbox.write("webcam.y4m", webcam).display());
    let flags = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream", &file];
    let mut browser = site.visit(Make::Chromium, &flags);

    // The clip goes round, and the page may have joined its first throw late.
    for count in 0..=throws.len() {
        browser.wait_until(&format!("events.filter(({{event}}) => event === 'round').length > {count}"));
    }
    let rounds = &events(&mut browser, "round")[1..=throws.len()];
    let mut played = Vec::from_iter(rounds.iter().map(outcome));
    let wanted = Vec::from_iter(throws.iter().map(|(_, shape)| json!([shape, "robot"])));
    let is_in_turn = (0..throws.len()).any(|_| {
        played.rotate_left(1);
        played == wanted
    });
    assert!(is_in_turn, "{rounds:?}");
    browser.wait_until("/^(ahead of|behind) you|same moment/.test(text('lead-words')) && painted('film')");
    browser.look("site-webcam");
    browser.leave();
}

#[test]
#[ignore = "run by web/check"]
fn with_the_camera_refused_the_built_in_throws_drive_a_hand_until_it_is_stopped() {
    let sandbox = Sandbox::new();
    let site = Site::serve(&sandbox);
    let mut browser =
        site.visit(Make::Chromium, &["--use-fake-device-for-media-stream", "--deny-permission-prompts"]);
    browser.wait_until("text('headline') === 'The camera was refused'");
    browser.evaluate(FAKE_PORT);
    browser.click("#connect");
    browser.wait_until("text('note').includes('Moves go to the port')");
    browser.check("port.baud === 115200 && written === ''");
    browser.click("#use-demo");
    browser.wait_until("text('total-robot') >= 1");
    let first = events(&mut browser, "round")[0]["robot"].as_str().unwrap()[..1].to_uppercase();
    browser.check(&format!("/W(UD)+U?{first}/.test(written)"));

    browser.evaluate("($('language').focus(), true)");
    browser.press(ESCAPE);
    browser.wait_until("written.endsWith('X') && text('stop') === 'Resume'");
    let sent = browser.evaluate("written");
    browser.choose_language("de");
    browser.look("site-stopped");
    browser.choose_language("en");
    browser.click("#use-demo");
    browser.wait_until("text('total-robot') === '0'");
    browser.wait_until("text('total-robot') >= 1");
    assert_eq!(browser.evaluate("written"), sent, "a stop outlasts its game");

    browser.click("#stop");
    browser.wait_until(&format!("{IS_OVER} && /[RPS].*PD?X$/.test(written.slice({sent}.length))"));
    browser.check("text('headline') === 'Robot wins 6:0'");
    browser.evaluate("written = ''");
    browser.click("#stop");
    browser.wait_until("written.endsWith('X') && text('stop') === 'Resume'");
    browser.evaluate("port.ondisconnect()");
    browser.wait_until("text('note').includes('The port has gone') && port.isClosed && !shown('stop')");

    // A hand that is stopped in the middle of a stroke.
    browser.evaluate(&format!(
        "({FAKE_PORT}, import('./page/serial-hand.js').then(({{SerialHand}}) => \
            (window.hand = new SerialHand(() => {{}})).open()), true)"
    ));
    browser.wait_until("window.hand?.note === 'hand_open'");
    browser.evaluate("(hand.moveWrist('up'), hand.stop(), hand.resume(), hand.moveWrist('up'), true)");
    browser.wait_until("written === 'UXU'");

    // A phone that opens a computer's address gets no camera and no serial port.
    browser.leave();
    browser.open(&site.link.replace("127.0.0.1", PLAIN_HOST));
    browser.wait_until("text('headline') === 'No camera at this address' && !shown('connect')");
    browser.click("#use-demo");
    browser.wait_until("text('total-robot') >= 1");
    browser.leave();
}
