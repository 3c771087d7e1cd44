//! A check of a hand that does not move it.

use std::time::Duration;

use crate::discover::ftdi_timer;
use crate::hand::Hand;
use crate::status::HandStatus;

/// Enough answers for a median, and the longest wait for them.
const ANSWERS: usize = 7;
const PATIENCE: Duration = Duration::from_secs(2);
/// Between what a prompt adapter adds (under 2 ms) and the mean of a 16 ms timer.
const SLOW_ADAPTER: Duration = Duration::from_millis(5);

/// What `doctor` reports about a hand.
#[derive(Clone, Debug)]
pub struct Probe {
    /// With the port, the device's name and the round trip.
    pub status: HandStatus,
    /// How long a pose takes on the wire.
    pub wire_time: Duration,
    /// How long a finger takes from open to closed.
    pub travel: Duration,
    /// An FTDI adapter's latency timer.
    pub ftdi_timer_ms: Option<u32>,
    /// What would help, in plain words.
    pub advice: Vec<String>,
}

impl Probe {
    /// Listens to a hand that is ready for a few health polls.
    pub fn of(hand: &Hand) -> Self {
        let link = hand.monitor().0;
        let calibration = &link.calibration;
        let is_simulated = calibration.make.is_simulated;
        let heard_enough = |answers| answers == 0 || answers >= ANSWERS || is_simulated;
        let status = link.wait_for(PATIENCE, |known| heard_enough(known.answers)).status.clone();
        let timer = status.port.as_deref().and_then(ftdi_timer);

        let mut advice = Vec::from_iter(status.warning.clone());
        // No health question and its answer are longer than this together.
        let expected = calibration.transport.wire_time(32) + calibration.make.turnaround.unwrap_or_default();
        match (&timer, status.round_trip) {
            (Some((millis @ 2.., file)), _) => advice.push(format!(
                "the FTDI adapter holds answers for up to {millis} ms; `echo 1 | sudo tee {}` shortens that",
                file.display()
            )),
            (None, Some(round_trip)) if !is_simulated && round_trip > expected + SLOW_ADAPTER => {
                advice.push(format!(
                    "answers take {} ms, though no move waits for one; if the adapter is an FTDI, set its \
                     latency_timer to 1",
                    round_trip.as_millis()
                ));
            }
            _ => {}
        }
        if !calibration.calibrated && !is_simulated {
            let effect = match calibration.make.cautious_travel {
                Some(_) => "moves slowly",
                None if calibration.joints.is_empty() => "is reported with a preset travel time",
                None => "uses preset limits and travel time",
            };
            advice.push(format!("the hand {effect} until you run `roshambot hand calibrate`"));
        }
        let ftdi_timer_ms = timer.map(|(millis, _)| millis);
        Self {
            status,
            wire_time: calibration.pose_wire_time(),
            travel: calibration.travel,
            ftdi_timer_ms,
            advice,
        }
    }
}
