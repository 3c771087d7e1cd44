//! The live loop, with real threads, networks and a real port.

use std::io::Read;
use std::time::{Duration, Instant};

use serialport::{SerialPort, TTYPort};

use super::printer::Printer;
use super::*;
use crate::booth::{Booth, BoothArgs};
use crate::camera::{Buffer, Capture, Description, Fault, Grab, Shot, Source};
use crate::delays::Delays;
use roshambot_core::rules::Pose;
use roshambot_core::time::Timestamp;
use roshambot_core::tuning::Tuning;
use roshambot_hands::{Calibration, Hand, HandSpec};
use roshambot_render::{Animation, Optics};

const FPS: f64 = 30.0;

/// The built-in throws, as fast as they are taken and with none dropped.
struct Lockstep {
    animation: Animation,
    next: u64,
    /// Before this frame the computer sleeps for twelve hours.
    night: u64,
}

impl Lockstep {
    fn new(night: u64) -> Self {
        Self { animation: Animation::demo(Optics::new(320, 240, FPS)), next: 0, night }
    }

    fn frame_of_landing(&self, throw: usize) -> u64 {
        (self.animation.script().throws()[throw].landed_ms * FPS / 1000.0) as u64
    }
}

impl Source for Lockstep {
    fn describe(&self) -> Description {
        Description::default()
    }

    fn grab(&mut self, buffer: &mut Buffer, _arriving: &dyn Fn()) -> Result<Grab, Fault> {
        if self.next == self.animation.frames() {
            return Ok(Grab::End);
        }
        let slept = Duration::from_secs(if self.next >= self.night { 12 * 3600 } else { 0 });
        let mut time = Timestamp::ZERO;
        let made = allocation_counter::measure(|| {
            let frame = self.animation.frame(self.next);
            buffer.copy_from(frame.picture);
            time = frame.time + slept;
        });
        let is_warm = self.next >= self.frame_of_landing(1);
        assert!(!is_warm || made.count_total == 0, "on the capture thread, in frame {}", self.next);
        self.next += 1;
        let due = Some(Instant::now() + Duration::from_secs(60));
        Ok(Grab::Frame(Shot { time: Some(time), due, ..Shot::now() }))
    }
}

fn start<'a>(camera: Lockstep, hand: &HandSpec, sink: game::Sink<'a>) -> Live<'a> {
    let tuning = Tuning::default();
    let parts = Parts {
        models: crate::models::load(None).unwrap(),
        tuning,
        hand: Hand::open(hand, Calibration::preset(hand.kind)).unwrap(),
        delays: Delays::new(&Calibration::preset(hand.kind), Vec::new()),
        booth: Booth::start(&BoothArgs::default(), None, tuning, &HandSpec::default()).unwrap(),
        recorder: None,
        forecasts: true,
    };
    let game = Game::new(parts, Delivery::Newest, sink);
    Live::start(game, RealtimeArgs::default(), || Capture::start(camera, false)).unwrap()
}

#[test]
fn no_frame_allocates_between_capture_and_the_serial_write_or_after_it() {
    let (mut far, near) = TTYPort::pair().unwrap();
    let hand = HandSpec { kind: "dextra".parse().unwrap(), port: near.name() };
    let camera = Lockstep::new(u64::MAX);
    let warm = camera.frame_of_landing(1);
    let printer = Printer::start(|_| Ok(())).unwrap();
    let mut sink = |report| {
        printer.offer(report);
        Ok(())
    };
    let mut live = start(camera, &hand, &mut sink);

    let mut moves = 0;
    let mut rounds = 0;
    loop {
        let mut advance = Advance::End;
        let made = allocation_counter::measure(|| advance = live.advance().unwrap()).count_total;
        match advance {
            Advance::Played(journey, _) if journey.index < warm => {}
            Advance::Played(journey, Turn { step, .. }) => {
                assert_eq!(made, 0, "on the deciding thread, in frame {}", journey.index);
                moves += usize::from(step.command.is_some_and(|command| command.pose.shape().is_some()));
                rounds += usize::from(step.round.is_some());
            }
            Advance::Waited => {}
            Advance::End => break,
        }
    }
    live.finish().unwrap();
    let mut bytes = Vec::new();
    let _ = far.read_to_end(&mut bytes);
    let written = bytes.iter().filter(|byte| b"123".contains(byte)).count();
    assert!(moves >= 4 && rounds >= 4 && written >= 4, "{moves} moves, {rounds} rounds, {written} written");
}

#[test]
fn a_night_of_sleep_abandons_the_round_and_play_goes_on() {
    let landing = Lockstep::new(0).frame_of_landing(0);
    let mut reports = Vec::new();
    let mut sink = |report: Report| {
        reports.extend(
            Some(report.event).filter(|event| !matches!(event, GameEvent::Forecast(_) | GameEvent::Wrist(_))),
        );
        Ok(())
    };
    let mut live = start(Lockstep::new(landing), &HandSpec::default(), &mut sink);
    while !matches!(live.advance().unwrap(), Advance::End) {}
    live.finish().unwrap();

    let morning_ms = (Timestamp::ZERO + Duration::from_secs(12 * 3600)).as_millis();
    let relaxed = reports.iter().position(|report| matches!(report, GameEvent::Relax { .. })).unwrap();
    assert!(matches!(reports[relaxed - 1], GameEvent::Command(command) if command.pose != Pose::Rest));
    let rounds = reports.iter().filter_map(|report| match report {
        GameEvent::Round(report) => Some(report.round),
        _ => None,
    });
    let commits: Vec<_> = rounds.filter_map(|round| round.commit_ms).collect();
    assert!(commits.len() == 5 && commits.iter().all(|&ms| ms > morning_ms), "{commits:?}");
}
