//! Which hand, on which port: the value of `--hand`.

use std::fmt;
use std::num::NonZeroU16;
use std::str::FromStr;

use crate::bus::Dialogue;
use crate::calibration::{Calibration, Make};
use crate::drivers::DRIVERS;
use crate::own_settings::{Form, Setting};
use crate::port::transport::Transport;
use crate::status::HandError;
use roshambot_core::rules::Wrist;

/// A make of hand or servo controller, by its place in the list of drivers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct HandKind(usize);

impl HandKind {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..DRIVERS.len()).map(Self)
    }

    /// What this kind is and can do.
    pub fn make(self) -> &'static Make {
        DRIVERS[self.0].make
    }

    pub fn name(self) -> &'static str {
        self.make().name
    }

    pub(crate) fn dialogue(self) -> Box<dyn Dialogue> {
        (DRIVERS[self.0].dialogue)()
    }
}

impl fmt::Display for HandKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for HandKind {
    type Err = HandError;

    fn from_str(word: &str) -> Result<Self, HandError> {
        let word = word.trim();
        Self::all().find(|kind| kind.name().eq_ignore_ascii_case(word)).ok_or_else(|| {
            let kinds = Vec::from_iter(Self::all().map(Self::name)).join(", ");
            HandError(format!(
                "`{word}` is not a kind of hand; write KIND or KIND:PORT, with KIND one of {kinds}"
            ))
        })
    }
}

/// `KIND[:PORT]`. Without a port, the one USB serial port that suits the kind is used.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HandSpec {
    pub kind: HandKind,
    pub port: Option<String>,
}

impl HandSpec {
    /// The `HOST:PORT` of a port that is written `udp://HOST:PORT`.
    pub fn udp_address(&self) -> Option<&str> {
        let (scheme, address) = self.port.as_ref()?.split_once("://")?;
        scheme.eq_ignore_ascii_case("udp").then_some(address)
    }

    fn has_sound_address(&self) -> bool {
        let parts = self.udp_address().and_then(|address| address.rsplit_once(':'));
        parts.is_some_and(|(host, port)| !host.is_empty() && port.parse::<NonZeroU16>().is_ok())
    }
}

impl FromStr for HandSpec {
    type Err = HandError;

    fn from_str(text: &str) -> Result<Self, HandError> {
        // Names under /dev/serial/by-path hold colons of their own.
        let (kind, port) =
            text.split_once(':').map_or((text, None), |(kind, port)| (kind, Some(port.trim())));
        let kind: HandKind = kind.parse()?;
        let spec = Self { kind, port: port.map(str::to_owned) };
        let mistake = match port {
            Some(_) if kind.make().is_simulated => {
                format!("the `{kind}` hand has no port; write just `{kind}`")
            }
            Some("") => format!("the port after `{kind}:` is missing; `roshambot hand list` shows the ports"),
            Some(port) if port.contains("://") && !(kind.make().takes_udp && spec.has_sound_address()) => {
                let networked = HandKind::all().filter(|kind| kind.make().takes_udp);
                let forms: Vec<_> = networked.map(|kind| format!("`{kind}:udp://HOST:PORT`")).collect();
                format!(
                    "`{text}` is not a port that can be used; a hand on a network is {}, with PORT from 1 to 65535",
                    forms.join(" or ")
                )
            }
            _ => return Ok(spec),
        };
        Err(HandError(mistake))
    }
}

impl fmt::Display for HandSpec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.kind)?;
        self.port.iter().try_for_each(|port| write!(formatter, ":{port}"))
    }
}

impl Calibration {
    /// The values for a hand that has not been calibrated.
    pub fn preset(kind: HandKind) -> Self {
        Self::of(kind.make())
    }

    /// A calibrated hand, for comparing kinds. Bytes that the owner chooses are as short as the example sketch's,
    /// and add no wrist.
    pub fn typical(kind: HandKind) -> Self {
        let mut hand = Self::preset(kind);
        hand.mark_calibrated();
        let places = [Wrist::Up, Wrist::Down].map(Wrist::name);
        let writes =
            hand.make.settings.iter().filter(|(key, form)| *form == Form::Bytes && !places.contains(key));
        hand.own.0.extend(writes.map(|(key, _)| (*key, Setting::Bytes(b"R\n".into()))));
        hand
    }

    /// The same hand on the port of `spec`.
    pub fn reached_by(self, spec: &HandSpec) -> Self {
        match spec.udp_address() {
            Some(address) => Self { transport: Transport::Udp { address: address.into() }, ..self },
            None => self,
        }
    }
}

/// Runs `data` through every decoder of device bytes.
#[cfg(any(test, fuzzing))]
pub fn fuzz(data: &[u8]) {
    HandKind::all().for_each(|kind| kind.dialogue().fuzz(data));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_keeps_its_own_colons() {
        let spec: HandSpec = " LEAP:/dev/serial/by-path/pci-0000:00:14.0-usb-0:2".parse().unwrap();
        assert_eq!(spec.to_string(), "leap:/dev/serial/by-path/pci-0000:00:14.0-usb-0:2");
    }

    #[test]
    fn only_a_custom_hand_takes_an_address_and_only_a_whole_one() {
        assert_eq!("custom:UDP://[::1]:5005".parse::<HandSpec>().unwrap().udp_address(), Some("[::1]:5005"));
        for text in
            ["native:udp://a:1", "custom:tcp://a:1", "custom:udp://a", "custom:udp://:1", "custom:udp://a:0"]
        {
            assert!(text.parse::<HandSpec>().unwrap_err().0.contains("custom:udp://HOST:PORT"), "{text}");
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (text, named) in [("/dev/ttyUSB0", "KIND:PORT"), ("sim:x", "no port"), ("native:", "missing")] {
            assert!(text.parse::<HandSpec>().unwrap_err().0.contains(named), "{text}");
        }
    }
}
