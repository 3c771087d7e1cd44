//! A running booth, a player in front of its camera, and an HTTP client.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::ChildStdin;
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{RecvTimeoutError, Sender};
use serde_json::{Value, json};
use serialport::SerialPort;

use crate::common::{PATIENCE, Pty, Running, Sandbox, paper_throw};

/// A pipe's frames are timed by their count, so the tests play three times as fast as life.
const FRAME_GAP: Duration = Duration::from_millis(11);
/// Between scenes the camera repeats a frame this often, which is slow but no stall.
const HELD_FRAME_GAP: Duration = Duration::from_millis(100);

/// YUV4MPEG2: the header, and each frame with its marker.
pub type Clip = (Vec<u8>, Vec<Vec<u8>>);

/// Writes `throws.y4m`, in which paper is thrown `count` times.
pub fn write_throws(sandbox: &Sandbox, count: usize) -> &'static str {
    let (header, frames) = paper_throw();
    sandbox.write("throws.y4m", [header, frames.concat().repeat(count)].concat());
    "throws.y4m"
}

/// Writes `pause.y4m`, in which two throws are 48 seconds apart.
pub fn write_long_pause(sandbox: &Sandbox) -> &'static str {
    let (header, frames) = paper_throw();
    sandbox.write(
        "pause.y4m",
        [header, frames.concat(), still_hand().repeat(48 * 30), frames.concat()].concat(),
    );
    "pause.y4m"
}

/// A camera that sends what it is told to, and in between holds its last frame.
pub struct Camera(Sender<Option<(Vec<Vec<u8>>, Duration)>>);

impl Camera {
    fn start(mut pipe: ChildStdin) -> Self {
        let (sender, scenes) = crossbeam_channel::unbounded();
        let (header, frames) = paper_throw();
        let mut held = frames[0].clone();
        thread::spawn(move || {
            pipe.write_all(&header)?;
            loop {
                let (frames, pause) = match scenes.recv_timeout(HELD_FRAME_GAP) {
                    Ok(Some(scene)) => scene,
                    Err(RecvTimeoutError::Timeout) => (vec![held.clone()], Duration::ZERO),
                    Ok(None) | Err(RecvTimeoutError::Disconnected) => break,
                };
                for frame in frames {
                    thread::sleep(pause);
                    pipe.write_all(&frame)?;
                    held = frame;
                }
            }
            // A stall leaves the pipe open.
            scenes.iter().for_each(drop);
            std::io::Result::Ok(())
        });
        Self(sender)
    }

    fn send(&self, frames: Vec<Vec<u8>>, pause: Duration) {
        self.0.send(Some((frames, pause))).unwrap();
    }

    pub fn throw(&self) {
        self.send(paper_throw().1, FRAME_GAP);
    }

    /// Stops for good between the robot's move and the verdict.
    pub fn stall_in_a_throw(&self) {
        self.send(paper_throw().1[..69].into(), FRAME_GAP);
        self.0.send(None).unwrap();
    }

    pub fn show_a_still_hand(&self) {
        self.send(vec![still_hand()], Duration::ZERO);
    }

    /// Sent all at once.
    pub fn show_nobody(&self, seconds: usize) {
        let wall = [b"FRAME\n".as_slice(), &[110; 160 * 120]].concat();
        self.send(vec![wall; seconds * 30], Duration::ZERO);
    }
}

fn still_hand() -> Vec<u8> {
    paper_throw().1.pop().unwrap()
}

fn agent() -> ureq::Agent {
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
        Self::of(sandbox.spawn(&[args, web].concat()))
    }

    /// A program that was started with `--web`.
    pub fn of(mut process: Running) -> Self {
        Self { origin: origin_in(&process.message("scoreboard at ")), process }
    }

    /// With standard error on a terminal, once it says that it is waiting for a viewer.
    pub fn on_a_terminal(sandbox: &Sandbox, args: &[&str]) -> Self {
        let mut terminal = Pty::new();
        let mut command = sandbox.command(&[args, &["--web", "0"]].concat());
        command.stderr(File::options().write(true).open(&terminal.path).unwrap());
        let process = Running::start(command);
        let said =
            terminal.read_until(|bytes| String::from_utf8_lossy(bytes).contains("when the page is opened"));
        // A progress bar that nobody reads would fill the terminal, and block the program.
        terminal.far.set_timeout(PATIENCE).unwrap();
        thread::spawn(move || std::io::copy(&mut terminal.far, &mut std::io::sink()));
        Self { origin: origin_in(&String::from_utf8_lossy(&said)), process }
    }

    /// Live play, from a pipe that is silent so far.
    pub fn play(sandbox: &Sandbox, args: &[&str]) -> Self {
        Self::start(sandbox, &[&["play", "--json", "--camera", "-"], args].concat())
    }

    pub fn camera(&mut self) -> Camera {
        Camera::start(self.process.take_stdin())
    }

    pub fn page(&self, path: &str) -> String {
        format!("{}/{path}", self.origin)
    }

    /// Sends a control, which must be taken.
    pub fn order(&self, action: &str, value: impl Into<Value>) {
        assert_eq!(self.control(action, value.into(), &[]), 204, "{action}");
    }

    /// Live play, against someone who keeps throwing paper.
    pub fn with_player(sandbox: &Sandbox, args: &[&str]) -> Self {
        let mut booth = Self::play(sandbox, args);
        booth.keep_showing(paper_throw());
        booth
    }

    /// Shows a clip again and again, until the program ends.
    pub fn keep_showing(&mut self, (header, frames): Clip) {
        let mut camera = self.process.take_stdin();
        thread::spawn(move || {
            camera.write_all(&header)?;
            frames.iter().cycle().try_for_each(|frame| {
                thread::sleep(FRAME_GAP);
                camera.write_all(frame)
            })
        });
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

fn origin_in(messages: &str) -> String {
    let link = messages.split_once("scoreboard at ").unwrap().1.lines().next().unwrap();
    link.rsplit_once('/').unwrap().0.into()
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
