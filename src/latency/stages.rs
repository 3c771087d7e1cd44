//! Runs the live loop and times every frame.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{bail, ensure};

#[cfg(unix)]
use super::far_end::FarEnd;
use super::machine::Machine;
use super::sample::Sample;
use crate::booth::Booth;
use crate::camera::{Capture, Description};
use crate::run::{Advance, Delivery, Game, Live, Parts, RealtimeArgs, Stop};
use roshambot_core::models::Models;
use roshambot_core::tuning::Tuning;
use roshambot_hands::{Calibration, Hand, HandMonitor, HandSpec};

/// Frames left out at the start, while buffers are made and the hand is found.
const WARM_UP: u32 = 30;
/// How long a camera may give nothing before the measurement is given up.
pub(super) const PATIENCE: Duration = Duration::from_secs(10);
/// For the last pose to be read at the far end.
const LAST_POSE: Duration = Duration::from_millis(50);

/// Where the poses go.
pub(crate) enum Target {
    /// The `native` driver on a pseudo-terminal, with the firmware's logic at the far end.
    Terminal,
    Hand(HandSpec, Box<Calibration>),
}

/// What is timed.
pub(crate) struct Bench {
    pub models: Models,
    pub tuning: Tuning,
    pub target: Target,
    pub booth: Booth,
    pub realtime: RealtimeArgs,
}

pub(crate) struct Measurement {
    pub samples: Vec<Sample>,
    pub(super) source: Description,
    pub(super) hand: HandSpec,
    pub(super) wire_time: Duration,
    pub(super) travel: Duration,
    pub(super) realtime: RealtimeArgs,
    pub(super) machine: Machine,
}

impl Bench {
    /// Times `frames` frames, or those until the source ends or `stop` is set.
    pub fn run(
        self,
        frames: usize,
        stop: &Stop,
        open: impl FnOnce() -> anyhow::Result<Capture>,
    ) -> anyhow::Result<Measurement> {
        let Self { models, tuning, target, booth, realtime } = self;
        // Before pinning hides the other cores.
        let machine = Machine::here();
        let (spec, calibration, heard) = target.connect()?;
        let travel = calibration.travel;
        let hand = Hand::open(&spec, calibration)?;
        let (monitor, wire_time) = (hand.monitor(), hand.wire_time());
        let mut ignore = |_| Ok(());
        let parts = Parts { models, tuning, hand, booth, recorder: None };
        let mut live = Live::start(Game::new(parts, Delivery::EveryFrame, &mut ignore), realtime, open)?;
        let mut samples = collect(&mut live, &monitor, frames, stop)?;
        let source = live.capture().description().cloned().unwrap_or_default();
        thread::sleep(LAST_POSE);
        note_acknowledgement(&mut samples, &monitor);
        live.finish()?;

        let heard = heard();
        for sample in &mut samples {
            sample.heard = heard.get(heard.partition_point(|&at| at < sample.turn.decided)).copied();
        }
        Ok(Measurement { samples, source, hand: spec, wire_time, travel, realtime, machine })
    }
}

/// Gives the times at which the far end read a pose.
type Heard = Box<dyn FnOnce() -> Vec<Instant>>;

impl Target {
    fn connect(self) -> anyhow::Result<(HandSpec, Calibration, Heard)> {
        match self {
            Self::Hand(spec, calibration) => Ok((spec, *calibration, Box::new(Vec::new))),
            #[cfg(unix)]
            Self::Terminal => {
                let far_end = FarEnd::start()?;
                let spec = HandSpec { kind: "native".parse()?, port: Some(far_end.port.clone()) };
                let mut calibration = Calibration::preset(spec.kind);
                calibration.mark_calibrated();
                Ok((spec, calibration, Box::new(move || far_end.heard())))
            }
            #[cfg(not(unix))]
            Self::Terminal => {
                let simulated = HandSpec::default();
                let calibration = Calibration::preset(simulated.kind);
                Self::Hand(simulated, calibration.into()).connect()
            }
        }
    }
}

fn collect(
    live: &mut Live<'_>,
    hand: &HandMonitor,
    frames: usize,
    stop: &Stop,
) -> anyhow::Result<Vec<Sample>> {
    let (mut samples, mut warm_up, mut last_frame) = (Vec::with_capacity(frames), WARM_UP, Instant::now());
    while samples.len() < frames && !stop.is_set() {
        match live.advance()? {
            Advance::Played(journey, turn) => {
                last_frame = Instant::now();
                match warm_up.checked_sub(1) {
                    Some(left) => warm_up = left,
                    None => samples.push(Sample {
                        journey,
                        turn,
                        finished: last_frame,
                        heard: None,
                        acknowledged: None,
                    }),
                }
                note_acknowledgement(&mut samples, hand);
            }
            Advance::Waited if last_frame.elapsed() < PATIENCE => {}
            Advance::Waited => bail!("no frame came for {PATIENCE:?}; `roshambot doctor` checks the camera"),
            Advance::End => break,
        }
    }
    ensure!(!samples.is_empty(), "no frame was timed, as the first {WARM_UP} only warm up; give it more");
    Ok(samples)
}

/// Gives the hand's newest answer to the frame whose pose it answers.
fn note_acknowledgement(samples: &mut [Sample], hand: &HandMonitor) {
    let Some(answer) = hand.status().last_acknowledgement else { return };
    let decided_before = samples.partition_point(|sample| sample.turn.decided <= answer.sent);
    if let Some(sample) = samples[..decided_before].last_mut() {
        sample.acknowledged.get_or_insert(answer.sent + answer.round_trip);
    }
}
