//! What carries a hand's bytes.

use std::time::Duration;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Transport {
    Serial {
        baud: u32,
    },
    /// One datagram for each write, to `HOST:PORT`.
    Udp {
        address: String,
    },
}

impl Transport {
    /// How long this many bytes take: ten bits each on a serial line, and too little to count on a network.
    pub fn wire_time(&self, bytes: usize) -> Duration {
        match self {
            Self::Serial { baud } => {
                (Duration::from_secs(10) * bytes as u32).checked_div(*baud).unwrap_or_default()
            }
            Self::Udp { .. } => Duration::ZERO,
        }
    }

    /// Whether a write can be cut in two, as a datagram cannot.
    pub(crate) fn is_stream(&self) -> bool {
        matches!(self, Self::Serial { .. })
    }

    /// What to check when the connection is lost.
    pub(crate) fn medium(&self) -> &'static str {
        match self {
            Self::Serial { .. } => "its USB cable",
            Self::Udp { .. } => "the network",
        }
    }

    /// The fault and its remedy, when writes do not get through.
    pub(crate) fn if_stalled(&self) -> &'static str {
        match self {
            Self::Serial { .. } => "takes no data; check its power, and replug its USB cable",
            Self::Udp { .. } => "refuses data; start the program that listens there",
        }
    }
}
