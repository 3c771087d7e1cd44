//! A hand with a camera pointed at it: a real pair, or a simulated one of known delay.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{bail, ensure};

use super::stages::PATIENCE;
use super::summary::Scope;
use crate::camera::{Arrival, Capture};
use crate::delays::{CameraMode, Signal};
use crate::run::{POLL, Stop};
use roshambot_core::picture::{GreyImage, GreyView};
use roshambot_core::rules::Pose;
use roshambot_core::time::Timestamp;
use roshambot_hands::{Hand, VirtualHand};
use roshambot_render::{Optics, Portrait};

fn pose(on: bool) -> Pose {
    if on { Pose::Paper } else { Pose::Rock }
}

/// Times are on the rig's own clock.
pub(crate) trait Rig {
    fn signal(&self) -> Signal;

    /// Lets some time pass, switches the signal, and says when it did.
    fn switch(&mut self, after: Duration, on: bool) -> anyhow::Result<Duration>;

    /// Shows the next frame to `see`, and says when the program had it.
    fn look(&mut self, see: &mut dyn FnMut(GreyView<'_>)) -> anyhow::Result<Duration>;

    fn scope(&self) -> Scope;
}

pub(crate) struct RealRig {
    signal: Signal,
    hand: Hand,
    capture: Capture,
    stop: Stop,
    started: Instant,
    /// Of the frames so far, unless they are a clip's.
    pub camera: Option<CameraMode<'static>>,
}

impl RealRig {
    pub fn new(signal: Signal, hand: Hand, capture: Capture, stop: Stop) -> Self {
        Self { signal, hand, capture, stop, started: Instant::now(), camera: None }
    }
}

impl Rig for RealRig {
    fn signal(&self) -> Signal {
        self.signal
    }

    fn switch(&mut self, after: Duration, on: bool) -> anyhow::Result<Duration> {
        thread::sleep(after);
        let now = self.started.elapsed();
        match self.signal {
            Signal::Led => ensure!(self.hand.set_led(on), "{}", self.hand.monitor().status().message),
            Signal::Fingers => drop(self.hand.send(pose(on))),
        }
        Ok(now)
    }

    fn look(&mut self, see: &mut dyn FnMut(GreyView<'_>)) -> anyhow::Result<Duration> {
        let asked = Instant::now();
        let mut cause = "`roshambot doctor` checks the camera".to_owned();
        while asked.elapsed() < PATIENCE {
            ensure!(!self.stop.is_set(), "interrupted");
            match self.capture.next(POLL)? {
                Arrival::Frame(live) => {
                    if let Some(source) = live.new_source.filter(|source| !source.is_footage) {
                        let mode = source.camera().mode.into_owned();
                        let is_same = *self.camera.get_or_insert_with(|| mode.clone()) == mode;
                        ensure!(is_same, "the camera changed its mode; measure again");
                    }
                    see(live.frame.picture.luma());
                    return Ok(live.arrived.saturating_duration_since(self.started));
                }
                Arrival::Status(status) if !status.condition.is_working() => cause = status.message,
                Arrival::Status(_) | Arrival::Quiet => {}
                Arrival::End => bail!("the frames ended before the measurement did"),
            }
        }
        bail!("no frame came for {PATIENCE:?}; {cause}")
    }

    fn scope(&self) -> Scope {
        let hand = match self.signal {
            Signal::Led => "the serial line and the board",
            Signal::Fingers => "the serial line, the board and the fingers",
        };
        Scope {
            measured: vec![hand, "the wait for an exposure, its readout and transfer, and the driver"],
            modelled: Vec::new(),
            not_measured: vec!["computing (run without --loop for that)"],
        }
    }
}

/// A virtual hand with an LED, a rendered camera and a clock of its own.
pub(crate) struct SimulatedRig {
    signal: Signal,
    optics: Optics,
    delay: Duration,
    hand: VirtualHand,
    portrait: Portrait,
    picture: GreyImage,
    is_lit: bool,
    /// A switch that the camera cannot see yet.
    on_its_way: Option<(Timestamp, bool)>,
    now: Timestamp,
    next_frame: u64,
}

impl SimulatedRig {
    /// A switch shows in the first frame taken `delay` after it.
    pub fn new(signal: Signal, optics: Optics, delay: Duration, travel: Duration) -> Self {
        Self {
            signal,
            optics,
            delay,
            hand: VirtualHand::new(travel),
            portrait: Portrait::new(optics.width, optics.height),
            picture: GreyImage::new(optics.width, optics.height),
            is_lit: false,
            on_its_way: None,
            now: Timestamp::ZERO,
            next_frame: 0,
        }
    }
}

impl Rig for SimulatedRig {
    fn signal(&self) -> Signal {
        self.signal
    }

    fn switch(&mut self, after: Duration, on: bool) -> anyhow::Result<Duration> {
        self.now = self.now + after;
        self.on_its_way = Some((self.now + self.delay, on));
        Ok(self.now - Timestamp::ZERO)
    }

    fn look(&mut self, see: &mut dyn FnMut(GreyView<'_>)) -> anyhow::Result<Duration> {
        while self.optics.time_of(self.next_frame) <= self.now {
            self.next_frame += 1;
        }
        self.now = self.optics.time_of(self.next_frame);
        match (self.on_its_way.take_if(|(due, _)| *due <= self.now), self.signal) {
            (Some((_, on)), Signal::Led) => self.is_lit = on,
            (Some((due, on)), Signal::Fingers) => self.hand.show(pose(on), due),
            (None, _) => {}
        }
        self.picture.copy_from(self.portrait.draw(self.hand.curls(self.now)).luma());
        let width = self.optics.width;
        let side = self.optics.width.div_ceil(80);
        for row in self.picture.pixels_mut().chunks_exact_mut(width).take(side) {
            row[..side].fill(if self.is_lit { 250 } else { 60 });
        }
        see(self.picture.view());
        Ok(self.now - Timestamp::ZERO)
    }

    fn scope(&self) -> Scope {
        Scope {
            measured: vec!["the delay of a simulated rig, from its pictures alone"],
            modelled: vec!["the hand, the camera and the clock"],
            not_measured: vec!["any real device (give --camera and --hand for that)"],
        }
    }
}
