//! The program's robot hands, for the library.

use std::path::Path;
use std::time::Duration;
use std::{fmt, io};

use crate::error::Error;
use roshambot_core::rules::{Pose, Wrist};
use roshambot_hands::{Hand, RobotHand};
use roshambot_host::settings::Files;

/// Any hand that `--hand` drives. It reconnects by itself, and opens and relaxes when it is dropped.
pub struct SerialHand(Hand);

impl SerialHand {
    /// Opens `KIND[:PORT]`, and waits until the hand is ready. Its calibration comes from the user's
    /// configuration folder, and over that from `settings` or else `./roshambot.toml`. What is risky about it is said on standard error.
    ///
    /// # Errors
    ///
    /// If `hand` or the settings are wrong, or the hand cannot be opened or does not answer.
    pub fn open(hand: &str, settings: Option<&Path>) -> Result<Self, Error> {
        let open = || -> anyhow::Result<Hand> {
            let settings = Files::find(settings).load()?;
            let spec = settings.choose_hand(Some(hand.parse()?));
            // As an I/O error, a binding can tell it from a mistake in `hand` or the settings.
            Ok(Hand::open(&spec, settings.for_opening(&spec)?).map_err(io::Error::other)?)
        };
        open().map(Self).map_err(Error)
    }
}

impl RobotHand for SerialHand {
    /// A pose that the hand cannot take now goes out when it can, so this never fails.
    fn show(&mut self, pose: Pose) -> io::Result<()> {
        self.0.show(pose)
    }

    fn wrist_travel(&self) -> Option<Duration> {
        self.0.wrist_travel()
    }

    fn move_wrist(&mut self, to: Wrist) -> io::Result<()> {
        self.0.move_wrist(to)
    }
}

impl fmt::Debug for SerialHand {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("SerialHand").field(&self.0.monitor().status().message).finish()
    }
}
