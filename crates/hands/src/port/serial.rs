//! Opening a serial port.

use std::io::{self, ErrorKind};
use std::path::Path;

use serialport::{ClearBuffer, SerialPort};

use super::access::access_remedy;
use super::connection::{Connection, Outlet};
use super::listener::{Inlet, Listener, READ_PATIENCE, is_transient};

struct SerialOutlet(Port);

impl Outlet for SerialOutlet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match write_now(&mut self.0, bytes) {
            Ok(0) => Err(ErrorKind::WouldBlock.into()),
            Err(error) if is_transient(&error) => Err(ErrorKind::WouldBlock.into()),
            other => other,
        }
    }

    fn is_backed_up(&self) -> bool {
        self.0.bytes_to_write().is_ok_and(|count| count > 0)
    }

    fn discard(&mut self) {
        // A port that refuses this is gone, which the next read reports.
        let _ = self.0.clear(ClearBuffer::Output);
    }
}

/// Opens the port for this program alone. The error names the remedy.
pub fn open(path: &str, baud: u32) -> Result<Connection, String> {
    let baud = if cfg!(target_os = "macos") && is_macos_terminal(path) { 0 } else { baud };
    // Linux raises DTR whatever is asked, and boards with native USB stay silent without it.
    let builder = serialport::new(path, baud).dtr_on_open(true).timeout(READ_PATIENCE);
    let (mut port, inlet) = split(builder).map_err(|error| explain(path, &error))?;
    let name = Some(path.into());
    let has_modem_lines = port.read_clear_to_send().is_ok();
    Ok(Connection {
        name,
        outlet: Box::new(SerialOutlet(port)),
        arrivals: Listener::start(inlet)?,
        has_modem_lines,
    })
}

/// macOS refuses a baud rate on a pseudo-terminal, and the library sets none when asked for zero.
fn is_macos_terminal(path: &str) -> bool {
    let device = std::fs::canonicalize(path).unwrap_or(path.into());
    device.to_string_lossy().strip_prefix("/dev/ttys").is_some_and(|number| number.parse::<u32>().is_ok())
}

#[cfg(unix)]
type Port = serialport::TTYPort;
#[cfg(not(unix))]
type Port = Box<dyn SerialPort>;

/// The library's own `write` polls first and can then still block. This is one system call.
fn write_now(port: &mut Port, bytes: &[u8]) -> io::Result<usize> {
    std::cfg_select! {
        unix => Ok(nix::unistd::write(std::os::fd::AsRawFd::as_raw_fd(port), bytes)?),
        _ => io::Write::write(port, bytes),
    }
}

#[cfg(unix)]
fn split(builder: serialport::SerialPortBuilder) -> serialport::Result<(Port, Inlet)> {
    use nix::fcntl::{F_SETFL, OFlag, fcntl};

    let port = builder.open_native()?;
    fcntl(std::os::fd::AsRawFd::as_raw_fd(&port), F_SETFL(OFlag::O_NONBLOCK)).map_err(io::Error::from)?;
    let inlet = Box::new(port.try_clone_native()?);
    Ok((port, inlet))
}

/// On Windows a waiting read holds up every write on the same port, so the reader only takes bytes that
/// are already there.
#[cfg(not(unix))]
fn split(builder: serialport::SerialPortBuilder) -> serialport::Result<(Port, Inlet)> {
    const STEP: std::time::Duration = std::time::Duration::from_millis(1);
    struct Polled(Box<dyn SerialPort>);

    impl io::Read for Polled {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            if self.0.bytes_to_read()? > 0 {
                return self.0.read(buffer);
            }
            std::thread::sleep(STEP);
            Err(ErrorKind::TimedOut.into())
        }
    }

    let port = builder.timeout(STEP).open()?;
    let inlet = Box::new(Polled(port.try_clone()?));
    Ok((port, inlet))
}

fn explain(path: &str, error: &serialport::Error) -> String {
    use serialport::ErrorKind::{Io, NoDevice};

    const LIST: &str = "`roshambot hand list` shows the ports";
    match error.kind() {
        Io(ErrorKind::NotFound) => {
            format!("the port {path} does not exist; check the hand's USB cable ({LIST})")
        }
        Io(ErrorKind::PermissionDenied) => {
            format!("no permission to open {path}; {}", access_remedy(path.as_ref()))
        }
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

    #[test]
    fn a_pseudo_terminal_of_macos_is_told_from_its_serial_ports() {
        assert_eq!(
            ["/dev/ttys004", "/dev/tty.usbserial-1", "/dev/cu.x"].map(is_macos_terminal),
            [true, false, false]
        );
    }

    /// The other remedies are tested on real ports, but root may open any port.
    #[test]
    fn a_forbidden_port_gets_the_remedy_for_that_device() {
        let error = io::Error::from(ErrorKind::PermissionDenied).into();
        assert!(explain("/dev/null", &error).ends_with(&access_remedy("/dev/null".as_ref())));
    }
}
