//! A running booth, a player in front of its camera, and an HTTP client.

use std::io::{BufRead, BufReader, Write};
use std::process::ChildStdin;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::common::{PATIENCE, Running, Sandbox, fixture};

/// One throw of paper at 160x120 and 30 fps.
const CLIP: &str = "paper-small.y4m";
const FRAME_BYTES: usize = "FRAME\n".len() + 160 * 120;

/// The clip's header line and its frames.
fn clip() -> (Vec<u8>, Vec<u8>) {
    let mut header = std::fs::read(fixture(CLIP)).unwrap();
    let frames = header.split_off(header.iter().position(|&byte| byte == b'\n').unwrap() + 1);
    (header, frames)
}

/// Writes `throws.y4m`, in which paper is thrown `count` times.
pub fn write_throws(sandbox: &Sandbox, count: usize) -> &'static str {
    let (header, frames) = clip();
    sandbox.write("throws.y4m", [header, frames.repeat(count)].concat());
    "throws.y4m"
}

/// Throws paper in real time, again and again, until the program ends.
pub fn keep_throwing(mut camera: ChildStdin) {
    let (header, frames) = clip();
    thread::spawn(move || {
        camera.write_all(&header)?;
        frames.chunks(FRAME_BYTES).cycle().try_for_each(|frame| {
            thread::sleep(Duration::from_millis(33));
            camera.write_all(frame)
        })
    });
}

pub fn agent() -> ureq::Agent {
    let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
    config.timeout_global(Some(2 * PATIENCE)).build().into()
}

/// The binary, serving its page on a free port.
pub struct Booth {
    pub process: Running,
    /// Such as `http://127.0.0.1:4321`.
    pub origin: String,
}

impl Booth {
    pub fn start(sandbox: &Sandbox, args: &[&str]) -> Self {
        let web: &[&str] = if args.contains(&"--web") { &[] } else { &["--web", "0"] };
        let mut process = sandbox.spawn(&[args, web].concat());
        let message = process.message("scoreboard at ");
        let link = message.split_once("scoreboard at ").unwrap().1;
        Self { origin: link.rsplit_once('/').unwrap().0.into(), process }
    }

    /// Live play, against someone who keeps throwing paper.
    pub fn with_player(sandbox: &Sandbox, args: &[&str]) -> Self {
        let mut booth = Self::start(sandbox, &[&["play", "--json", "--camera", "-"], args].concat());
        keep_throwing(booth.process.take_stdin());
        booth
    }

    pub fn get(&self, path: &str, headers: &[(&str, &str)]) -> ureq::http::Response<ureq::Body> {
        let request = agent().get(format!("{}{path}", self.origin));
        headers.iter().fold(request, |request, &(name, value)| request.header(name, value)).call().unwrap()
    }

    /// Sends a control, and gives the status.
    pub fn control(&self, action: &str, value: Value, headers: &[(&str, &str)]) -> u16 {
        let request = agent().post(format!("{}/api/control", self.origin));
        let request = headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
        request.send_json(json!({"action": action, "value": value})).unwrap().status().as_u16()
    }

    pub fn watch(&self, headers: &[(&str, &str)]) -> Viewer {
        let response = self.get("/api/live", headers);
        assert_eq!(response.status(), 200);
        Viewer(BufReader::new(response.into_body().into_reader()))
    }
}

/// Reads the stream of states, as the page does.
pub struct Viewer(BufReader<ureq::BodyReader<'static>>);

impl Viewer {
    /// The next state that is `wanted`.
    pub fn until(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let mut line = String::new();
            assert!(self.0.read_line(&mut line).unwrap() > 0, "the stream ended");
            let state = serde_json::from_str(&line).unwrap();
            if wanted(&state) {
                return state;
            }
            assert!(Instant::now() < deadline, "gave up at {line}");
        }
    }
}
