//! Calibration's keys: single presses from a terminal, or the same characters from a pipe.

use std::io::{self, IsTerminal, Read, Write};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError};
use crossterm::event::{self, KeyCode, KeyModifiers};
use crossterm::{cursor, terminal};

use crate::cli::output;
use crate::run::Stop;
use roshambot_hands::Key;

pub const HELP: &str = "\
Up and Down (or + and -) move a little, Right and Left (or ] and [) five times as far.
Tab picks one joint of a finger, and r reverses a servo that turns the wrong way.
Enter accepts, Backspace (or b) goes back, and q leaves without saving.";

pub const WRIST_HELP: &str = "If the hand has a wrist, w adds it after the fingers.";

/// Puts the terminal back as it was when dropped.
pub struct Keyboard {
    keys: Receiver<Key>,
    stop: Stop,
    pub is_terminal: bool,
    shown: String,
}

impl Keyboard {
    pub fn open(stop: Stop) -> io::Result<Self> {
        let is_terminal = io::stdin().is_terminal();
        if is_terminal {
            terminal::enable_raw_mode()?;
        }
        let (sender, keys) = crossbeam_channel::bounded(16);
        thread::spawn(move || {
            if is_terminal {
                let events = std::iter::from_fn(|| event::read().ok());
                events
                    .filter_map(|event| pressed(event.as_key_press_event()?))
                    .try_for_each(|key| sender.send(key))
            } else {
                let bytes = io::stdin().lock().bytes().map_while(Result::ok);
                bytes.filter_map(|byte| typed(byte.into())).try_for_each(|key| sender.send(key))
            }
        });
        Ok(Self { keys, stop, is_terminal, shown: String::new() })
    }

    /// The next key, or `None` at `deadline`. A signal and the end of the input count as `Quit`.
    pub fn next(&self, deadline: Instant) -> Option<Key> {
        while !self.stop.is_set() {
            match self.keys.recv_deadline(deadline.min(Instant::now() + Duration::from_millis(50))) {
                Ok(key) => return Some(key),
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) if Instant::now() >= deadline => return None,
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        Some(Key::Quit)
    }

    /// Shows a line in place of the last one.
    pub fn show(&mut self, line: String) {
        let line = crate::console::escaped(&line).into_owned();
        if line == self.shown {
            return;
        }
        if self.is_terminal && io::stderr().is_terminal() {
            let columns =
                terminal::size().ok().filter(|size| size.0 > 0).map_or(80, |size| usize::from(size.0));
            let rows_above = (self.shown.chars().count().saturating_sub(1) / columns) as u16;
            let up = if rows_above > 0 { cursor::MoveUp(rows_above).to_string() } else { String::new() };
            // A terminal that has gone also ends the keys.
            let _ =
                write!(io::stderr(), "\r{up}{}{line}", terminal::Clear(terminal::ClearType::FromCursorDown));
        } else {
            output::message(&line);
        }
        self.shown = line;
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        if self.is_terminal {
            let _ = terminal::disable_raw_mode();
            output::message("");
        }
    }
}

fn pressed(press: event::KeyEvent) -> Option<Key> {
    typed(match press.code {
        KeyCode::Char('c' | 'd') if press.modifiers.contains(KeyModifiers::CONTROL) => 'q',
        KeyCode::Char(character) => character,
        KeyCode::Up => '+',
        KeyCode::Down => '-',
        KeyCode::Right => ']',
        KeyCode::Left => '[',
        KeyCode::Tab => '\t',
        KeyCode::Enter => '\n',
        KeyCode::Backspace => 'b',
        KeyCode::Esc => 'q',
        _ => return None,
    })
}

fn typed(character: char) -> Option<Key> {
    Some(match character.to_ascii_lowercase() {
        '+' | '=' => Key::Nudge(1),
        '-' => Key::Nudge(-1),
        ']' => Key::Nudge(5),
        '[' => Key::Nudge(-5),
        '\t' => Key::NextJoint,
        'r' => Key::Reverse,
        'w' => Key::Wrist,
        '\n' => Key::Accept,
        'b' => Key::Back,
        'q' => Key::Quit,
        _ => return None,
    })
}
