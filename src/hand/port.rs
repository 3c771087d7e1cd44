//! The two ends of an open serial port.

use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::time::Duration;

use serialport::{ClearBuffer, SerialPort};

/// The longest that a read waits, and so the longest that closing waits for the reader.
pub(super) const READ_PATIENCE: Duration = Duration::from_millis(25);

/// The writing end. No call waits.
pub(super) trait Outlet: Send {
    /// Gives `WouldBlock` if the port takes nothing.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize>;

    /// Whether written bytes are still in the operating system's queue.
    fn is_backed_up(&self) -> bool {
        false
    }

    /// Takes back what is queued, as far as the driver allows.
    fn discard(&mut self) {}
}

/// The reading end. A read gives `TimedOut` after `READ_PATIENCE`.
pub(super) type Inlet = Box<dyn Read + Send>;

pub(super) struct Connection {
    pub outlet: Box<dyn Outlet>,
    pub inlet: Inlet,
    /// A pseudo-terminal has none, so opening it resets no board.
    pub has_modem_lines: bool,
}

struct SerialOutlet {
    port: Box<dyn SerialPort>,
    writer: Box<dyn Write + Send>,
}

impl Outlet for SerialOutlet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.writer.write(bytes) {
            Ok(0) => Err(ErrorKind::WouldBlock.into()),
            Err(error) if is_transient(&error) => Err(ErrorKind::WouldBlock.into()),
            other => other,
        }
    }

    fn is_backed_up(&self) -> bool {
        self.port.bytes_to_write().is_ok_and(|count| count > 0)
    }

    fn discard(&mut self) {
        // A port that refuses this is gone, which the next read reports.
        let _ = self.port.clear(ClearBuffer::Output);
    }
}

pub(super) fn is_transient(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
}

/// Opens the port for this program alone. The error names the remedy.
pub(super) fn open(path: &str, baud: u32) -> Result<Connection, String> {
    // Linux raises DTR whatever is asked, and boards with native USB stay silent without it.
    let builder = serialport::new(path, baud).dtr_on_open(true).timeout(READ_PATIENCE);
    let (mut port, writer, inlet) = split(builder).map_err(|error| explain(path, &error))?;
    let has_modem_lines = port.read_clear_to_send().is_ok();
    Ok(Connection { outlet: Box::new(SerialOutlet { port, writer }), inlet, has_modem_lines })
}

type Ends = (Box<dyn SerialPort>, Box<dyn Write + Send>, Inlet);

/// The library's own `write` polls first and can then still block, so writes go to a non-blocking
/// duplicate of the descriptor: one system call.
#[cfg(unix)]
fn split(builder: serialport::SerialPortBuilder) -> serialport::Result<Ends> {
    use std::os::fd::{AsRawFd, BorrowedFd};

    let port = builder.open_native()?;
    // SAFETY: `port` keeps the descriptor open for the whole borrow.
    let descriptor = unsafe { BorrowedFd::borrow_raw(port.as_raw_fd()) }.try_clone_to_owned()?;
    // SAFETY: the descriptor is open, and F_SETFL takes an integer.
    if unsafe { libc::fcntl(descriptor.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) } != 0 {
        return Err(io::Error::last_os_error().into());
    }
    let inlet = Box::new(port.try_clone_native()?);
    Ok((Box::new(port), Box::new(std::fs::File::from(descriptor)), inlet))
}

/// On Windows a waiting read holds up every write on the same port, so the reader only takes bytes that
/// are already there.
#[cfg(not(unix))]
fn split(builder: serialport::SerialPortBuilder) -> serialport::Result<Ends> {
    const STEP: Duration = Duration::from_millis(1);
    struct Polled(Box<dyn SerialPort>);

    impl Read for Polled {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            if self.0.bytes_to_read()? > 0 {
                return self.0.read(buffer);
            }
            std::thread::sleep(STEP);
            Err(ErrorKind::TimedOut.into())
        }
    }

    let port = builder.timeout(STEP).open()?;
    let (writer, reader) = (port.try_clone()?, port.try_clone()?);
    Ok((port, Box::new(writer), Box::new(Polled(reader))))
}

fn explain(path: &str, error: &serialport::Error) -> String {
    use serialport::ErrorKind::{Io, NoDevice};

    const LIST: &str = "`roshambot hand list` shows the ports";
    match error.kind() {
        Io(ErrorKind::NotFound) => {
            format!("the port {path} does not exist; check the hand's USB cable ({LIST})")
        }
        Io(ErrorKind::PermissionDenied) => format!(
            "no permission to open {path}; join its group with `sudo usermod -aG dialout $USER` and log in again"
        ),
        NoDevice if cfg!(unix) => format!(
            "the port {path} is busy; close the program that holds it, such as a serial monitor, ModemManager \
             or another roshambot"
        ),
        NoDevice => {
            format!("the port {path} is missing or busy; check the cable and close any serial monitor")
        }
        _ if Path::new(path).is_file() || Path::new(path).is_dir() => {
            format!("{path} is not a serial port; {LIST}")
        }
        _ => format!("cannot open {path} as a serial port ({error}); {LIST}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The other remedies are tested on real ports, but root may open any port.
    #[test]
    fn a_forbidden_port_names_the_group() {
        let error = io::Error::from(ErrorKind::PermissionDenied).into();
        assert!(explain("/dev/ttyUSB0", &error).contains("usermod -aG dialout"));
    }
}
