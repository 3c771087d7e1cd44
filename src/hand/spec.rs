//! Which hand, on which port: the value of `--hand`.

use std::fmt;
use std::str::FromStr;

use super::drivers::{self, Make};
use crate::usage::UsageError;

/// A make of hand or servo controller.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum HandKind {
    #[default]
    Sim,
    Native,
    Dextra,
    Maestro,
    Firmata,
    Lsc,
    AmazingHand,
    Leap,
    Inspire,
}

impl HandKind {
    pub const ALL: [Self; 9] = [
        Self::Sim,
        Self::Native,
        Self::Dextra,
        Self::Maestro,
        Self::Firmata,
        Self::Lsc,
        Self::AmazingHand,
        Self::Leap,
        Self::Inspire,
    ];

    pub fn make(self) -> &'static Make {
        match self {
            Self::Sim => &drivers::native::SIMULATED,
            Self::Native => &drivers::native::MAKE,
            Self::Dextra => &drivers::dextra::MAKE,
            Self::Maestro => &drivers::maestro::MAKE,
            Self::Firmata => &drivers::firmata::MAKE,
            Self::Lsc => &drivers::lsc::MAKE,
            Self::AmazingHand => &drivers::amazinghand::MAKE,
            Self::Leap => &drivers::leap::MAKE,
            Self::Inspire => &drivers::inspire::MAKE,
        }
    }

    pub fn name(self) -> &'static str {
        self.make().name
    }
}

impl fmt::Display for HandKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for HandKind {
    type Err = UsageError;

    fn from_str(word: &str) -> Result<Self, UsageError> {
        let word = word.trim();
        Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(word)).ok_or_else(|| {
            let kinds = Self::ALL.map(Self::name).join(", ");
            UsageError(format!(
                "`{word}` is not a kind of hand; write KIND or KIND:PORT, with KIND one of {kinds}"
            ))
        })
    }
}

/// `KIND[:PORT]`. Without a port, the one USB serial port that suits the kind is used.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct HandSpec {
    pub kind: HandKind,
    pub port: Option<String>,
}

impl FromStr for HandSpec {
    type Err = UsageError;

    fn from_str(text: &str) -> Result<Self, UsageError> {
        // Names under /dev/serial/by-path hold colons of their own.
        let (kind, port) =
            text.split_once(':').map_or((text, None), |(kind, port)| (kind, Some(port.trim())));
        match (kind.parse()?, port) {
            (HandKind::Sim, Some(_)) => {
                Err(UsageError("the `sim` hand has no port; write just `sim`".into()))
            }
            (kind, Some("")) => Err(UsageError(format!(
                "the port after `{kind}:` is missing; `roshambot hand list` shows the ports"
            ))),
            (kind, port) => Ok(Self { kind, port: port.map(str::to_owned) }),
        }
    }
}

impl fmt::Display for HandSpec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.kind)?;
        self.port.iter().try_for_each(|port| write!(formatter, ":{port}"))
    }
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
    fn mistakes_are_named() {
        for (text, named) in [("/dev/ttyUSB0", "KIND:PORT"), ("sim:x", "no port"), ("native:", "missing")] {
            assert!(text.parse::<HandSpec>().unwrap_err().0.contains(named), "{text}");
        }
    }
}
