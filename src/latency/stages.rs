//! Runs the live loop and times every frame.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{bail, ensure};

#[cfg(unix)]
use super::far_end::FarEnd;
use super::machine::Machine;
use super::timed_frame::TimedFrame;
use crate::booth::Booth;
use crate::camera::{Capture, Description};
use crate::delays::Delays;
use crate::run::{Advance, Delivery, Game, Live, Parts, RealtimeArgs, Stop};
use roshambot_core::models::Models;
use roshambot_core::rules::Pose;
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
    pub timed: Vec<TimedFrame>,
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
        let hand = Hand::open(&spec, calibration.clone())?;
        let monitor = hand.monitor();
        let wire_time = hand.wire_time();
        let mut ignore = |_| Ok(());
        let delays = Delays::new(&calibration.clone().reached_by(&spec), Vec::new());
        let parts = Parts { models, tuning, hand, delays, booth, recorder: None, forecasts: false };
        let mut live = Live::start(Game::new(parts, Delivery::EveryFrame, &mut ignore), realtime, open)?;
        let mut timed = collect(&mut live, &monitor, &calibration, frames, stop)?;
        let source = live.capture().description().cloned().unwrap_or_default();
        thread::sleep(LAST_POSE);
        note_acknowledgement(&mut timed, &monitor);
        live.finish()?;

        let heard = heard();
        for frame in &mut timed {
            frame.heard = heard.get(heard.partition_point(|&at| at < frame.turn.decided)).copied();
        }
        Ok(Measurement {
            timed,
            source,
            hand: spec,
            wire_time,
            travel: calibration.travel,
            realtime,
            machine,
        })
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
                let spec = HandSpec { kind: "native".parse()?, port: Some(far_end.terminal.port.clone()) };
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
    calibration: &Calibration,
    frames: usize,
    stop: &Stop,
) -> anyhow::Result<Vec<TimedFrame>> {
    let mut timed = Vec::with_capacity(frames);
    let mut warm_up = WARM_UP;
    let mut last_frame = Instant::now();
    let has_pose = Pose::ALL.map(|pose| calibration.has_pose(pose));
    let mut pose = Pose::Rest;
    while timed.len() < frames && !stop.is_set() {
        match live.advance()? {
            Advance::Played(journey, mut turn) => {
                last_frame = Instant::now();
                // Each frame repeats the last command, and nothing is written for a pose that the hand lacks.
                pose = turn.step.command.map_or(pose, |command| command.pose);
                turn.written = turn.written.filter(|_| has_pose[pose as usize]);
                match warm_up.checked_sub(1) {
                    Some(left) => warm_up = left,
                    None => timed.push(TimedFrame {
                        journey,
                        turn,
                        finished: last_frame,
                        heard: None,
                        acknowledged: None,
                    }),
                }
                note_acknowledgement(&mut timed, hand);
            }
            Advance::Waited if last_frame.elapsed() < PATIENCE => {}
            Advance::Waited => bail!("no frame came for {PATIENCE:?}; `roshambot doctor` checks the camera"),
            Advance::End => break,
        }
    }
    ensure!(!timed.is_empty(), "no frame was timed, as the first {WARM_UP} only warm up; give it more");
    Ok(timed)
}

/// Gives the hand's newest answer to the frame whose pose it answers.
fn note_acknowledgement(timed: &mut [TimedFrame], hand: &HandMonitor) {
    let Some(answer) = hand.status().last_acknowledgement else { return };
    let decided_before = timed.partition_point(|frame| frame.turn.decided <= answer.sent);
    if let Some(frame) = timed[..decided_before].last_mut() {
        frame.acknowledged.get_or_insert(answer.sent + answer.round_trip);
    }
}
