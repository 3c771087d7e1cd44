//! The Dextra hand: one digit for each shape, and no answers.

use std::time::Duration;

use super::{Bus, Dialogue, Fault, Make};
use crate::game::rules::Pose;

/// Its firmware reads nothing for 2 s after a reset, and opening the port may cause one.
const BOOT: Duration = Duration::from_millis(2200);

pub(crate) static MAKE: Make = Make {
    name: "dextra",
    description: "Dextra, with its rock-paper-scissors firmware",
    baud: 115_200,
    usb_vendors: &[],
    joints: &[],
    unit: "",
    address: None,
    travel: Duration::from_millis(60),
    cautious_travel: None,
    gap: Duration::from_millis(3),
    turnaround: None,
    acknowledges: false,
    if_silent: "check its power",
    encode: |step| match step.pose {
        Pose::Paper | Pose::Rest => b"1".into(),
        Pose::Scissors => b"2".into(),
        Pose::Rock => b"3".into(),
        Pose::Ready => Vec::new(),
    },
    relax: None,
    dialogue: || Box::new(Dextra),
};

struct Dextra;

impl Dialogue for Dextra {
    fn connect(&mut self, bus: &mut Bus) -> Result<String, Fault> {
        if bus.must_await_boot {
            bus.pause(BOOT)?;
        }
        Ok("Dextra (it cannot answer, so this is unconfirmed)".into())
    }
}
