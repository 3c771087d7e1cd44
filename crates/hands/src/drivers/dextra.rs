//! The Dextra hand: one digit for each shape, and no answers.

use std::time::Duration;

use crate::bus::{Bus, Dialogue, Fault};
use crate::calibration::Make;
use roshambot_core::rules::Pose;

/// Its firmware reads nothing for 2 s after a reset, and opening the port may cause one.
const BOOT: Duration = Duration::from_millis(2200);
/// The firmware of 2020 prints this as it starts, and then reads nothing during a show of 6 s.
const BANNER: &[u8] = b"Dextra RoShamBo";
const SHOW: Duration = Duration::from_millis(6200);
/// Short enough that the text after the banner cannot push it out of the inbox.
const GLANCE: Duration = Duration::from_millis(10);

pub static MAKE: Make = Make {
    name: "dextra",
    description: "Dextra, with its rock-paper-scissors firmware",
    baud: 115_200,
    travel: Duration::from_millis(60),
    gap: Duration::from_millis(3),
    // The firmware that can relax does so by itself.
    is_relaxed_when_idle: false,
    is_left_after_replay: |_| true,
    after_stop: |_| "was told to open; only its firmware of 2020 then switches the servos off",
    encode: |step| match step.pose {
        Pose::Paper | Pose::Rest => b"1".into(),
        Pose::Scissors => b"2".into(),
        Pose::Rock => b"3".into(),
        Pose::Ready => Vec::new(),
    },
    // The firmware of 2020 relaxes on 5. That of 2024 ignores it, and can only be opened.
    relax: |_| b"15".into(),
    ..Make::PLAIN
};

#[derive(Default)]
pub struct Dextra {
    /// Whether a banner has come whose show has not been waited out.
    is_showing: bool,
}

impl Dextra {
    fn hears_banner(&mut self, bus: &mut Bus) -> bool {
        self.is_showing |=
            bus.inbox.next(|bytes| bytes.starts_with(BANNER).then_some(((), BANNER.len()))).is_some();
        self.is_showing
    }
}

#[async_trait::async_trait(?Send)]
impl Dialogue for Dextra {
    async fn connect(&mut self, bus: &mut Bus<'_>) -> Result<String, Fault> {
        let booted = bus.clock.now() + if bus.must_await_boot { BOOT } else { Duration::ZERO };
        while !self.hears_banner(bus) && bus.clock.now() < booted {
            bus.pause(GLANCE).await?;
        }
        if std::mem::take(&mut self.is_showing) {
            bus.pause(SHOW).await?;
            return Ok("Dextra, with the firmware of 2020".into());
        }
        Ok("Dextra (it cannot answer, so this is unconfirmed)".into())
    }

    fn listen(&mut self, bus: &mut Bus) -> Result<(), Fault> {
        if self.hears_banner(bus) { Err(Fault::Restarted) } else { Ok(()) }
    }
}
