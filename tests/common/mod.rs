//! What the whole-binary tests share.

mod loader;

use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError};
use serde_json::Value;

/// How long a test waits for something that must happen. It is long enough for a loaded machine.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// The soak may try a release build from a test build.
static PROGRAM: LazyLock<OsString> =
    LazyLock::new(|| std::env::var_os("SOAK_PROGRAM").unwrap_or(env!("CARGO_BIN_EXE_roshambot").into()));
static QUICK_START: LazyLock<[(&str, OsString); 2]> = LazyLock::new(|| loader::quick_start(&PROGRAM));

/// The path of a file under `fixtures/`.
pub fn fixture(name: &str) -> String {
    format!("{}/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// A throw of paper as grey YUV4MPEG2, 160x120 at 30 fps: the header, and each frame with its marker.
pub fn paper_throw() -> (Vec<u8>, Vec<Vec<u8>>) {
    let mut header = std::fs::read(fixture("paper-small.y4m")).unwrap();
    let body = header.split_off(header.iter().position(|&byte| byte == b'\n').unwrap() + 1);
    (header, body.chunks("FRAME\n".len() + 160 * 120).map(<[u8]>::to_vec).collect())
}

/// Waits until `ready` gives something.
pub fn wait_for<T>(what: &str, mut ready: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(value) = ready() {
            return value;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(20));
    }
}

/// A fresh folder that is the binary's working directory and home.
pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    /// The binary, with all three standard streams piped.
    pub fn command(&self, args: &[impl AsRef<OsStr>]) -> Command {
        let mut command = self.command_of(&*PROGRAM, args);
        command.envs(QUICK_START.clone());
        command
    }

    /// Any program, at home here.
    pub fn command_of(&self, program: impl AsRef<OsStr>, args: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(self.0.path()).env("HOME", self.0.path());
        for name in ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "STATE_DIRECTORY", "ROSHAMBOT_LOG"]
        {
            command.env_remove(name);
        }
        command.envs(
            ["APPDATA", "LOCALAPPDATA"]
                .map(|name| (name, self.0.path()))
                .into_iter()
                .filter(|_| cfg!(windows)),
        );
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn spawn(&self, args: &[impl AsRef<OsStr>]) -> Running {
        Running::start(self.command(args))
    }

    /// Runs the binary to its end with empty input.
    pub fn run(&self, args: &[impl AsRef<OsStr>]) -> Finished {
        self.spawn(args).finish()
    }

    pub fn run_with_input(&self, args: &[impl AsRef<OsStr>], input: impl AsRef<[u8]>) -> Finished {
        let mut running = self.spawn(args);
        // The program may rightly refuse its input without reading all of it.
        let _ = running.stdin().write_all(input.as_ref());
        running.finish()
    }
}

/// The lines of a stream, read on a thread so that the writer never blocks.
struct Lines {
    incoming: Receiver<String>,
    seen: String,
}

impl Lines {
    fn of(stream: Option<impl Read + Send + 'static>) -> Self {
        let (sender, incoming) = crossbeam_channel::unbounded();
        if let Some(stream) = stream {
            thread::spawn(move || {
                let mut lines = BufReader::new(stream).split(b'\n').map_while(Result::ok);
                lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
            });
        }
        Self { incoming, seen: String::new() }
    }

    /// The next line that is `wanted`, or `None` at the end of the stream.
    fn find(&mut self, wanted: impl Fn(&str) -> bool) -> Option<String> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let line = match self.incoming.recv_deadline(deadline) {
                Ok(line) => line,
                Err(RecvTimeoutError::Disconnected) => return None,
                Err(RecvTimeoutError::Timeout) => panic!("gave up waiting after:\n{}", self.seen),
            };
            self.seen += &format!("{line}\n");
            if wanted(&line) {
                return Some(line);
            }
        }
    }

    fn all(&mut self) -> String {
        while self.find(|_| true).is_some() {}
        self.seen.clone()
    }
}

/// A running binary. It is killed when dropped.
pub struct Running {
    child: Child,
    stdout: Lines,
    stderr: Lines,
}

impl Running {
    pub fn start(mut command: Command) -> Self {
        let mut child = command.spawn().unwrap();
        Self { stdout: Lines::of(child.stdout.take()), stderr: Lines::of(child.stderr.take()), child }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn stdin(&mut self) -> &mut ChildStdin {
        self.child.stdin.as_mut().unwrap()
    }

    /// Takes standard input, to feed it from another thread.
    pub fn take_stdin(&mut self) -> ChildStdin {
        self.child.stdin.take().unwrap()
    }

    /// Waits for the next line of standard output.
    pub fn line(&mut self) -> String {
        self.stdout.find(|_| true).unwrap_or_else(|| panic!("no more output:\n{}", self.stderr.all()))
    }

    /// The lines of standard output that come within `span`.
    #[cfg(all(target_os = "linux", feature = "opencv"))]
    pub fn lines_within(&mut self, span: Duration) -> Vec<String> {
        thread::sleep(span);
        let lines: Vec<_> = self.stdout.incoming.try_iter().collect();
        self.stdout.seen.extend(lines.iter().flat_map(|line| [line, "\n"]));
        lines
    }

    /// Waits for the next JSON event of this kind.
    pub fn event(&mut self, kind: &str) -> Value {
        let line = self.stdout.find(|line| parse(line)["event"] == kind);
        parse(&line.unwrap_or_else(|| panic!("no {kind} event:\n{}", self.stderr.all())))
    }

    /// Waits for the next line of standard error that contains `text`.
    pub fn message(&mut self, text: &str) -> String {
        let line = self.stderr.find(|line| line.contains(text));
        line.unwrap_or_else(|| panic!("no message with {text:?} in:\n{}", self.stderr.seen))
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: i32) {
        // SAFETY: `kill` touches no memory, and the child has not been reaped, so the id is its own.
        assert_eq!(unsafe { libc::kill(self.child.id() as i32, signal) }, 0);
    }

    /// Closes standard input, unless it was taken, and waits for the end.
    pub fn finish(mut self) -> Finished {
        drop(self.child.stdin.take());
        let stdout = self.stdout.all();
        let stderr = self.stderr.all();
        assert!(!stderr.contains("panicked at"), "{stderr}");
        Finished { status: self.child.wait().unwrap().code(), stdout, stderr }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// What a run left behind.
#[derive(Debug)]
pub struct Finished {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    /// Asserts status 0.
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self
    }

    /// Asserts the status, and that standard error contains `text`.
    #[track_caller]
    pub fn fails(self, status: i32, text: &str) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        assert!(self.stderr.contains(text), "no {text:?} in: {}", self.stderr);
        self
    }

    /// Every line of standard output, each of which must be JSON.
    pub fn json(&self) -> Vec<Value> {
        self.stdout.lines().map(parse).collect()
    }

    /// The events of one kind.
    pub fn events(&self, kind: &str) -> Vec<Value> {
        self.json().into_iter().filter(|event| event["event"] == kind).collect()
    }
}

fn parse(line: &str) -> Value {
    serde_json::from_str(line).unwrap_or_else(|error| panic!("not JSON ({error}): {line}"))
}

/// A pseudo-terminal: the binary opens `path`, and the test is the device at the `far` end.
#[cfg(unix)]
pub struct Pty {
    pub far: serialport::TTYPort,
    pub path: String,
    /// Held open, or `far` would read a hang-up whenever the binary has the port closed.
    _near: serialport::TTYPort,
}

#[cfg(unix)]
impl Pty {
    pub fn new() -> Self {
        use std::os::fd::AsRawFd;

        use serialport::SerialPort;

        let (far, near) = serialport::TTYPort::pair().unwrap();
        for end in [&far, &near] {
            // SAFETY: the descriptor is open. A child that inherited it would keep the device plugged in.
            unsafe { libc::fcntl(end.as_raw_fd(), libc::F_SETFD, libc::FD_CLOEXEC) };
        }
        Self { far, path: near.name().unwrap(), _near: near }
    }

    /// The bytes that have arrived, after a tenth of a second of silence.
    pub fn drain(&mut self) -> Vec<u8> {
        let mut bytes = Vec::new();
        // It always ends in a time-out, and keeps what it read until then.
        let _ = self.far.read_to_end(&mut bytes);
        bytes
    }

    /// Reads until the bytes so far are `enough`.
    pub fn read_until(&mut self, enough: impl Fn(&[u8]) -> bool) -> Vec<u8> {
        let mut bytes = Vec::new();
        wait_for("bytes on the serial line", || {
            bytes.extend(self.drain());
            enough(&bytes).then_some(())
        });
        bytes
    }
}
