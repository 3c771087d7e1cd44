//! Finding a hand's port, and finding it again after it comes back under another name.

use std::fs;
use std::path::{Path, PathBuf};

use serialport::SerialPortType;

use crate::port::connection::{Connection, Port};
use crate::port::serial;
use crate::spec::{HandKind, HandSpec};

/// A serial port of this computer.
#[derive(Clone, Debug, serde::Serialize)]
pub struct PortInfo {
    pub port: String,
    /// A name that survives replugging.
    pub stable: Option<String>,
    /// The USB vendor and product numbers, as in `1ffb:0089`.
    pub usb: Option<String>,
    pub product: Option<String>,
    /// The kinds of hand that usually sit behind this USB vendor's chips.
    pub suits: Vec<&'static str>,
}

/// Every serial port, sorted by name. None is opened.
pub fn list_ports() -> Vec<PortInfo> {
    let describe = |found: serialport::SerialPortInfo| {
        let (usb, product) = match found.port_type {
            SerialPortType::UsbPort(usb) => (Some((usb.vid, usb.pid)), usb.product),
            _ => (None, None),
        };
        let suits =
            |kind: &HandKind| usb.is_some_and(|(vendor, _)| kind.make().usb_vendors.contains(&vendor));
        let suits = HandKind::all().filter(suits).map(HandKind::name).collect();
        let usb = usb.map(|(vendor, product)| format!("{vendor:04x}:{product:04x}"));
        PortInfo { stable: stable_name(&found.port_name), port: found.port_name, usb, product, suits }
    };
    let mut ports: Vec<_> =
        serialport::available_ports().unwrap_or_default().into_iter().map(describe).collect();
    // macOS lists every port twice, and the tty name waits for a carrier.
    ports.retain(|info| !info.port.starts_with("/dev/tty."));
    ports.sort_by(|a, b| (a.port.len(), &a.port).cmp(&(b.port.len(), &b.port)));
    ports
}

/// The link that udev keeps to `port`: by the adapter's identity, or else by its USB socket.
pub fn stable_name(port: &str) -> Option<String> {
    let device = fs::canonicalize(port).ok()?;
    let links = Path::new(port).parent()?.join("serial");
    let entries = ["by-id", "by-path"].into_iter().filter_map(|folder| fs::read_dir(links.join(folder)).ok());
    let mut paths = entries.flatten().filter_map(|entry| Some(entry.ok()?.path()));
    paths
        .find(|link| fs::canonicalize(link).is_ok_and(|target| target == device))?
        .to_str()
        .map(str::to_owned)
}

/// The latency timer of the FTDI adapter behind `port` in milliseconds, and the file that sets it.
pub fn ftdi_timer(port: &str) -> Option<(u32, PathBuf)> {
    let device = fs::canonicalize(port).ok()?;
    let file = Path::new("/sys/bus/usb-serial/devices").join(device.file_name()?).join("latency_timer");
    Some((fs::read_to_string(&file).ok()?.trim().parse().ok()?, file))
}

/// Remembers which device a hand is.
pub struct Locator {
    spec: HandSpec,
    baud: u32,
    stable: Option<String>,
    /// The name that was opened, and the device that it then led to.
    opened: Option<(String, PathBuf)>,
}

impl Locator {
    pub fn new(spec: HandSpec, baud: u32) -> Self {
        Self { spec, baud, stable: None, opened: None }
    }
}

impl Port for Locator {
    fn open(&mut self) -> Result<Connection, String> {
        let stable = self.stable.as_ref().filter(|link| Path::new(link).exists());
        let known = stable.or(self.spec.port.as_ref()).cloned();
        let name = known.map_or_else(|| choose(self.spec.kind, &list_ports()), Ok)?;
        let connection = serial::open(&name, self.baud)?;
        self.stable = stable_name(&name).or(self.stable.take());
        self.opened = fs::canonicalize(&name).ok().filter(|_| cfg!(unix)).map(|device| (name, device));
        Ok(connection)
    }

    fn has_moved(&self) -> bool {
        self.opened
            .as_ref()
            .is_some_and(|(name, device)| fs::canonicalize(name).ok().as_ref() != Some(device))
    }
}

fn choose(kind: HandKind, ports: &[PortInfo]) -> Result<String, String> {
    let suited: Vec<_> = ports.iter().filter(|info| info.suits.contains(&kind.name())).collect();
    match suited[..] {
        [] => Err(format!(
            "no USB serial port suits a `{kind}` hand; check its cable, or name the port as `--hand {kind}:PORT` \
             (`roshambot hand list` shows the ports)"
        )),
        [only] => Ok(only.port.clone()),
        [first, _] if kind.make().shows_two_ports => Ok(first.port.clone()),
        _ => {
            let names: Vec<_> = suited.iter().map(|info| info.port.as_str()).collect();
            Err(format!("the hand could be on {}; choose one with `--hand {kind}:PORT`", names.join(" or ")))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn port(name: &str, kind: &'static str) -> PortInfo {
        PortInfo { port: name.into(), stable: None, usb: None, product: None, suits: vec![kind] }
    }

    #[test]
    fn a_port_is_chosen_only_when_there_is_no_doubt() {
        let ports = [
            port("a", "maestro"),
            port("b", "maestro"),
            port("c", "leap"),
            port("d", "native"),
            port("e", "native"),
        ];
        let chosen = |kind: &str| choose(kind.parse().unwrap(), &ports);
        assert_eq!(chosen("maestro").unwrap(), "a");
        assert_eq!(chosen("leap").unwrap(), "c");
        assert!(chosen("native").unwrap_err().contains("d or e"));
        assert!(chosen("lsc").unwrap_err().contains("--hand lsc:PORT"));
    }
}
