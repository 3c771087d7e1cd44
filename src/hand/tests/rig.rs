//! An emulated device on a pseudo-terminal, with switches for the faults of real ones.

use std::io::{Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serialport::{SerialPort, TTYPort};

use super::devices::Device;

/// How long a test waits for something that must happen. It is long enough for a loaded machine.
const PATIENCE: Duration = Duration::from_secs(60);

#[track_caller]
pub fn until(what: &str, mut done: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !done() {
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

pub struct Board {
    pub device: Device,
    /// Drops what it is sent, as a bootloader does.
    pub deaf: bool,
    /// Leaves what it is sent in the port.
    pub hung: bool,
    /// The adapter returns every byte that it is sent.
    pub echoes: bool,
    /// One answer in this many has a bit flipped.
    pub damages_one_in: Option<u8>,
    /// The adapter releases answers on this timer.
    pub latency_timer: Duration,
    /// Restarts when three servos start together.
    pub weak_supply: bool,
    /// Bytes on their way to the host.
    pub outgoing: Vec<u8>,
    /// Every byte from the host.
    pub received: Vec<u8>,
    plugged: bool,
}

impl Board {
    pub fn restart(&mut self) {
        self.outgoing = self.device.restart();
    }

    fn take(&mut self, bytes: &[u8], random: &mut fastrand::Rng) {
        self.received.extend(bytes);
        self.outgoing.extend(bytes.iter().filter(|_| self.echoes));
        if self.deaf {
            return;
        }
        let before = self.device.goals.clone();
        let mut answer = self.device.receive(bytes);
        if !answer.is_empty() && self.damages_one_in.is_some_and(|count| random.u8(..count) == 0) {
            let at = random.usize(..answer.len());
            answer[at] ^= 1 << random.u8(..8);
        }
        self.outgoing.extend(answer);
        let starting = self.device.goals.iter().filter(|(servo, goal)| before.get(servo) != Some(goal));
        if self.weak_supply && starting.count() >= 3 {
            self.restart();
        }
    }
}

pub struct Rig {
    kind: &'static str,
    /// Stands for /dev.
    folder: tempfile::TempDir,
    board: Arc<Mutex<Board>>,
    /// The host's end is held open too, or the device would read a hang-up whenever the host closes it.
    port: Option<(TTYPort, JoinHandle<()>)>,
}

impl Rig {
    pub fn unplugged(kind: &'static str) -> Self {
        let board = Board {
            device: Device::new(kind),
            deaf: false,
            hung: false,
            echoes: false,
            damages_one_in: None,
            latency_timer: Duration::ZERO,
            weak_supply: false,
            outgoing: Vec::new(),
            received: Vec::new(),
            plugged: false,
        };
        Self { kind, folder: tempfile::tempdir().unwrap(), board: Arc::new(Mutex::new(board)), port: None }
    }

    pub fn new(kind: &'static str) -> Self {
        let mut rig = Self::unplugged(kind);
        rig.plug_in("ttyUSB0");
        rig
    }

    /// The value of `--hand`.
    pub fn spec(&self) -> String {
        format!("{}:{}", self.kind, self.path("ttyUSB0").display())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn board(&self) -> MutexGuard<'_, Board> {
        self.board.lock().unwrap()
    }

    /// The goals of the servos that are driven, by id.
    pub fn goals(&self) -> Vec<u16> {
        self.board().device.goals.values().copied().collect()
    }

    /// Makes the device appear under `name`, and under a link like udev's.
    pub fn plug_in(&mut self, name: &str) {
        let (far, near) = TTYPort::pair().unwrap();
        for end in [&far, &near] {
            // SAFETY: the descriptor is open. A child that inherited it would keep the device plugged in.
            unsafe { libc::fcntl(end.as_raw_fd(), libc::F_SETFD, libc::FD_CLOEXEC) };
        }
        std::fs::create_dir_all(self.path("serial/by-id")).unwrap();
        for link in ["serial/by-id/usb-hand", name] {
            symlink(near.name().unwrap(), self.path(link)).unwrap();
        }
        self.board().plugged = true;
        let board = Arc::clone(&self.board);
        self.port = Some((near, thread::spawn(move || run(far, &board))));
    }

    pub fn unplug(&mut self) {
        let Some((_, device)) = self.port.take() else { return };
        // The links go first: the pseudo-terminal's name is about to be free for another test.
        for entry in std::fs::read_dir(self.folder.path()).unwrap() {
            let path = entry.unwrap().path();
            std::fs::remove_dir_all(&path).unwrap();
        }
        if let Ok(mut board) = self.board.lock() {
            board.plugged = false;
            board.device.restart();
        }
        assert!(device.join().is_ok() || thread::panicking());
    }

    /// Makes the host's writes block, or lets them through again.
    pub fn block_writes(&self, blocked: bool) {
        let action = if blocked { libc::TCOOFF } else { libc::TCOON };
        // SAFETY: the descriptor is open.
        assert_eq!(unsafe { libc::tcflow(self.port.as_ref().unwrap().0.as_raw_fd(), action) }, 0);
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.unplug();
    }
}

fn run(mut far: TTYPort, board: &Mutex<Board>) {
    const STEP: Duration = Duration::from_millis(4);
    far.set_timeout(STEP).unwrap();
    let (mut random, mut released, mut buffer) = (fastrand::Rng::with_seed(5), Instant::now(), [0; 4096]);
    let mut unread = Vec::new();
    loop {
        let count = far.read(&mut buffer).unwrap_or(0);
        unread.extend(&buffer[..count]);
        let mut board = board.lock().unwrap();
        if !board.plugged {
            return;
        }
        if !board.hung {
            board.take(&std::mem::take(&mut unread), &mut random);
        }
        if released.elapsed() >= board.latency_timer {
            released = Instant::now();
            // A host that has stopped reading loses the answers.
            let _ = far.write_all(&std::mem::take(&mut board.outgoing));
        }
    }
}
