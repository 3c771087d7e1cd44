//! An emulated board on a pseudo-terminal, in real time.

use std::os::fd::AsRawFd;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use nix::sys::termios::{FlowArg, tcflow};
use roshambot_hands::PseudoTerminal;

use crate::board::Board;
use crate::poses::PoseLog;

/// Well below the timers of the firmware and of an emulated adapter.
const TICK: Duration = Duration::from_millis(4);

pub struct Rig {
    kind: &'static str,
    /// Stands for /dev.
    folder: tempfile::TempDir,
    started: Instant,
    board: Arc<Mutex<Board>>,
    poses: Option<Arc<Mutex<PoseLog>>>,
    terminal: Mutex<Option<PseudoTerminal>>,
}

impl Rig {
    pub fn unplugged(kind: &'static str) -> Self {
        Self {
            kind,
            folder: tempfile::tempdir().unwrap(),
            started: Instant::now(),
            board: Arc::new(Mutex::new(Board::new(kind))),
            poses: None,
            terminal: Mutex::new(None),
        }
    }

    pub fn new(kind: &'static str) -> Self {
        let rig = Self::unplugged(kind);
        rig.plug_in("ttyUSB0");
        rig
    }

    /// A `native` board that keeps its [`poses`](Self::poses) in place of its bytes and each servo's moves.
    pub fn naming_poses() -> Self {
        let mut rig = Self::unplugged("native");
        rig.poses = Some(Arc::new(Mutex::new(PoseLog::new(rig.started))));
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

    pub fn poses(&self) -> MutexGuard<'_, PoseLog> {
        self.poses.as_ref().expect("a rig that names its poses").lock().unwrap()
    }

    /// The goals of the servos that are driven, by id.
    pub fn goals(&self) -> Vec<u16> {
        self.board().goals()
    }

    /// Makes the device appear under `name`, and under a link like udev's.
    pub fn plug_in(&self, name: &str) {
        let board = Arc::clone(&self.board);
        let poses = self.poses.clone();
        let started = self.started;
        let serve = move |bytes: &[u8], now| {
            let mut board = board.lock().unwrap();
            board.unread.extend(bytes);
            let answers = board.run(now - started);
            poses.iter().for_each(|poses| poses.lock().unwrap().take_from(&mut board, now));
            answers
        };
        let terminal = PseudoTerminal::start(TICK, serve).unwrap();
        std::fs::create_dir_all(self.path("serial/by-id")).unwrap();
        for link in ["serial/by-id/usb-hand", name] {
            symlink(&terminal.port, self.path(link)).unwrap();
        }
        *self.terminal.lock().unwrap() = Some(terminal);
    }

    /// The board loses its power too.
    pub fn unplug(&self) {
        self.disconnect();
        let mut board = self.board();
        board.device.restart();
        self.poses.iter().for_each(|poses| poses.lock().unwrap().take_from(&mut board, Instant::now()));
    }

    fn disconnect(&self) {
        // The links go first: the pseudo-terminal's name is about to be free for another test.
        for entry in std::fs::read_dir(self.folder.path()).unwrap() {
            std::fs::remove_dir_all(entry.unwrap().path()).unwrap();
        }
        self.terminal.lock().unwrap_or_else(PoisonError::into_inner).take();
    }

    /// Makes the host's writes block.
    pub fn block_writes(&self) {
        tcflow(self.terminal.lock().unwrap().as_ref().unwrap().as_raw_fd(), FlowArg::TCOOFF).unwrap();
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.disconnect();
        assert!(!self.board.is_poisoned() || std::thread::panicking(), "the device refused what it was sent");
    }
}
