//! A hand of the owner's own: the bytes that the settings give for each pose and the wrist, and no answers.

use std::time::Duration;

use crate::bus::{Bus, Dialogue, Fault};
use crate::calibration::{Make, WristDrive};
use crate::own_settings::Form;
use crate::port::transport::Transport;
use crate::status::Relaxing;

const RELAX: &str = "relax";
/// How long the board is deaf after its port is opened.
const BOOT_MS: &str = "boot_ms";
/// An Arduino's bootloader, with time to spare.
const USUAL_BOOT_MS: u16 = 2000;

pub static MAKE: Make = Make {
    name: "custom",
    description: "any hand on a serial or UDP port, with each pose's bytes from the settings",
    settings: &[
        ("rock", Form::Bytes),
        ("paper", Form::Bytes),
        ("scissors", Form::Bytes),
        ("ready", Form::Bytes),
        ("rest", Form::Bytes),
        (RELAX, Form::Bytes),
        ("up", Form::Bytes),
        ("down", Form::Bytes),
        // A replay waits 10 s for its hand.
        (BOOT_MS, Form::Number(0..=8000)),
    ],
    wrist: Some(WristDrive {
        servo: None,
        is_built_in: false,
        cautious_travel: |_| Duration::ZERO,
        encode: |step, bytes| bytes.extend(step.calibration.own.bytes(step.to.name())),
    }),
    takes_udp: true,
    // An unknown device may only count its bytes.
    survives_cut_packet: false,
    is_left_after_replay: |calibration| calibration.own.bytes(RELAX).is_empty(),
    after_stop: |relaxing| match relaxing {
        Relaxing::Relax => "was sent its `relax` bytes",
        Relaxing::Open => "has no `relax` bytes, so it was sent `rest` and may still be driven",
        Relaxing::Paper => "has no `relax` or `rest` bytes, so it was sent `paper` and may still be driven",
    },
    encode: |step| step.calibration.own.bytes(step.pose.name()).into(),
    relax: |calibration| calibration.own.bytes(RELAX).into(),
    ..Make::PLAIN
};

#[derive(Default)]
pub struct Custom;

#[async_trait::async_trait(?Send)]
impl Dialogue for Custom {
    async fn connect(&mut self, bus: &mut Bus<'_>) -> Result<String, Fault> {
        // Opening a socket restarts no board.
        if bus.must_await_boot && matches!(bus.calibration.transport, Transport::Serial { .. }) {
            let millis = bus.calibration.own.number(BOOT_MS).unwrap_or(USUAL_BOOT_MS);
            bus.pause(Duration::from_millis(millis.into())).await?;
        }
        Ok("a custom hand (it is asked nothing, so this is unconfirmed)".into())
    }
}
