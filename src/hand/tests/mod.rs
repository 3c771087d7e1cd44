//! Every driver against an emulated device on a pseudo-terminal.

mod devices;
mod faults;
mod rig;

use std::time::Duration;

use rig::{Rig, until};

use super::*;

const REAL: [&str; 8] = ["native", "dextra", "maestro", "firmata", "lsc", "amazinghand", "leap", "inspire"];
/// The kinds that can switch their servos off.
const LIMP: [&str; 5] = ["native", "maestro", "firmata", "amazinghand", "leap"];

/// Runs `test` for each kind at once, on a thread with the kind's name.
fn each(kinds: &[&'static str], test: impl Fn(&'static str) + Sync) {
    std::thread::scope(|scope| {
        for kind in kinds {
            std::thread::Builder::new().name((*kind).into()).spawn_scoped(scope, || test(kind)).unwrap();
        }
    });
}

/// A hand in live play, and the device that it drives.
struct Bench {
    hand: Hand,
    calibration: Calibration,
    rig: Rig,
}

impl Bench {
    fn start(rig: Rig, adjust: impl FnOnce(&mut Calibration)) -> Self {
        let spec: HandSpec = rig.spec().parse().unwrap();
        let mut calibration = Calibration { relax_after: Duration::ZERO, ..Calibration::preset(spec.kind) };
        adjust(&mut calibration);
        Self { hand: Hand::start(&spec, calibration.clone()).unwrap(), calibration, rig }
    }

    fn ready(kind: &'static str) -> Self {
        let bench = Self::start(Rig::new(kind), |_| {});
        bench.await_state(HandState::Ready);
        bench
    }

    fn status(&self) -> HandStatus {
        self.hand.monitor().status()
    }

    #[track_caller]
    fn await_state(&self, state: HandState) -> String {
        let mut status = self.status();
        until(&format!("{state:?}"), || {
            status = self.status();
            status.state == state
        });
        status.message
    }

    #[track_caller]
    fn await_warning(&self, words: &str) {
        until(words, || self.status().warning.is_some_and(|warning| warning.contains(words)));
    }

    #[track_caller]
    fn await_pose(&self, pose: Pose) {
        until(pose.name(), || self.rig.goals() == goals(&self.calibration, pose));
    }

    #[track_caller]
    fn show(&mut self, pose: Pose) {
        self.hand.send(pose);
        self.await_pose(pose);
    }
}

/// What the emulated device holds in `pose`.
fn goals(calibration: &Calibration, pose: Pose) -> Vec<u16> {
    match calibration.kind {
        HandKind::Dextra => vec![b"312 1"[pose as usize].into()],
        _ => calibration.positions(pose),
    }
}

/// The poses that the device has been given since the last call. A pose that was sent again counts once.
fn take_poses(rig: &Rig, calibration: &Calibration) -> Vec<Pose> {
    let moves: Vec<_> = rig.board().device.moves.drain(..).map(|(_, goal)| goal).collect();
    let name = |chunk: &[u16]| Pose::ALL.into_iter().find(|&pose| goals(calibration, pose) == chunk).unwrap();
    let mut poses: Vec<_> = moves.chunks(calibration.joints.len().max(1)).map(name).collect();
    poses.dedup();
    poses
}

#[test]
fn a_replay_delivers_every_pose_in_order_and_relaxes_at_its_end() {
    each(&REAL, |kind| {
        let rig = Rig::new(kind);
        let spec: HandSpec = rig.spec().parse().unwrap();
        let calibration = Calibration { travel: Duration::from_millis(1), ..Calibration::preset(spec.kind) };
        let mut hand = Hand::open(&spec, calibration.clone()).unwrap();
        let mut poses = [Pose::Ready, Pose::Paper, Pose::Scissors, Pose::Rock].repeat(10);
        poses.iter().for_each(|&pose| hand.send_in_order(pose).unwrap());
        drop(hand);
        match kind {
            "dextra" => {
                until("the last digit", || rig.board().received.len() == 30);
                poses.retain(|&pose| pose != Pose::Ready);
            }
            "lsc" | "inspire" => {
                until("an open hand", || rig.board().device.moves.len() > 40 * calibration.joints.len());
                poses.push(Pose::Paper);
            }
            _ => until("a limp hand", || rig.goals().is_empty()),
        }
        assert_eq!(take_poses(&rig, &calibration), poses);
    });
}

#[test]
fn the_operators_stop_relaxes_the_hand_and_drops_poses_until_it_is_released() {
    each(&REAL, |kind| {
        let mut bench = Bench::ready(kind);
        bench.show(Pose::Rock);
        bench.hand.monitor().set_stopped(true);
        let relaxed = if LIMP.contains(&kind) { Vec::new() } else { goals(&bench.calibration, Pose::Paper) };
        until("the stop", || bench.rig.goals() == relaxed);
        bench.await_state(HandState::Stopped);
        assert!(!bench.hand.send(Pose::Scissors));
        bench.hand.monitor().set_stopped(false);
        bench.await_state(HandState::Ready);
        bench.show(Pose::Rock);
        assert!(!take_poses(&bench.rig, &bench.calibration).contains(&Pose::Scissors));
    });
}

#[test]
fn an_idle_or_resting_hand_goes_limp_and_the_next_pose_wakes_it() {
    each(&LIMP, |kind| {
        for (pose, relax_after) in [(Pose::Rock, 700), (Pose::Rest, 0)] {
            let mut bench =
                Bench::start(Rig::new(kind), |hand| hand.relax_after = Duration::from_millis(relax_after));
            for _ in 0..2 {
                bench.rig.board().device.moves.clear();
                bench.hand.send(pose);
                until("a move", || !bench.rig.board().device.moves.is_empty());
                until("a limp hand", || bench.rig.goals().is_empty());
            }
            assert_eq!(bench.status().restarts, 0);
        }
    });
}

#[test]
fn unverified_poses_move_slowly_and_at_low_current_until_calibrated() {
    // The kind, a servo, a register, and its value before and after.
    let cases: [(_, _, _, [u16; 2]); 6] = [
        ("leap", 15, 102, [150, 300]),
        ("leap", 3, 112, [70, 0]),
        ("inspire", 1, 1522, [300, 1000]),
        ("inspire", 1, 1498, [200, 500]),
        ("lsc", 0, 0, [500, 20]),
        ("maestro", 4, 0x87, [0x010C, 0]),
    ];
    for (kind, servo, register, values) in cases {
        for (calibrated, value) in [false, true].into_iter().zip(values) {
            let mut bench = Bench::start(Rig::new(kind), |hand| hand.calibrated = calibrated);
            bench.show(Pose::Rock);
            assert_eq!(bench.rig.board().device.read(servo, register, 2), value.to_le_bytes(), "{kind}");
        }
    }
}

#[test]
fn a_leap_hand_gets_the_capped_mode_and_its_makers_gains() {
    let mut bench = Bench::ready("leap");
    bench.show(Pose::Paper);
    let device = &bench.rig.board().device;
    assert!((0..16).all(|id| device.read(id, 11, 1) == [5]));
    assert_eq!(device.read(4, 80, 6), [150, 0, 450].map(u16::to_le_bytes).concat());
    assert_eq!(device.read(12, 80, 6), [200, 0, 600].map(u16::to_le_bytes).concat());
}

#[test]
fn errors_that_a_device_reports_become_warnings_while_play_goes_on() {
    let reported = |kind| match kind {
        "maestro" => (0x10, "a serial protocol error"),
        "firmata" => (1, "the board says \"No\""),
        "lsc" => (0, "fallen from 7.5 V to 5.9 V"),
        "inspire" => (0x01, "middle reports a stall"),
        _ => (0x04, "reports overheating"),
    };
    each(&REAL[2..], |kind| {
        let mut bench = Bench::ready(kind);
        bench.rig.board().device.errors = reported(kind).0;
        bench.rig.board().device.millivolts = Some(5900);
        bench.await_warning(reported(kind).1);
        bench.show(Pose::Scissors);
    });
}

#[test]
fn a_leap_servo_that_has_tripped_is_rebooted_and_set_up_again() {
    let mut bench = Bench::ready("leap");
    bench.show(Pose::Rock);
    bench.rig.board().device.errors = 0x20;
    until("the set-up", || bench.status().reconnects > 0);
    assert_eq!(bench.rig.board().device.errors, 0);
    bench.await_pose(Pose::Rock);
}

#[test]
fn a_missing_bus_servo_is_named() {
    each(&["amazinghand", "leap"], |kind| {
        let rig = Rig::new(kind);
        rig.board().device.absent = Some(6);
        let message = Bench::start(rig, |_| {}).await_state(HandState::Unavailable);
        assert!(message.contains("servo 6 (") && message.contains("check its cable"), "{message}");
    });
}

#[test]
fn firmware_of_a_newer_protocol_is_refused_with_the_remedy() {
    use roshambot_firmware_protocol::{Command, Decoder, Packet, Reply};

    let rig = Rig::new("native");
    rig.board().deaf = true;
    let (bench, mut decoder) = (Bench::start(rig, |_| {}), Decoder::<Command>::new());
    until("the refusal", || {
        let mut board = bench.rig.board();
        for hello in
            std::mem::take(&mut board.received).into_iter().filter_map(|byte| decoder.push(byte)?.ok())
        {
            let welcome = Packet { sequence: hello.sequence, message: Reply::Welcome { version: 2 } };
            board.outgoing.extend(welcome.encode().iter());
        }
        bench.status().message.contains("protocol version 2, and this program 1; update roshambot")
    });
}

#[test]
fn a_uhand_that_never_answers_still_plays() {
    let rig = Rig::new("lsc");
    rig.board().device.millivolts = None;
    Bench::start(rig, |_| {}).show(Pose::Rock);
}

#[test]
fn health_polls_keep_off_the_wire_during_a_round() {
    let mut bench = Bench::ready("leap");
    bench.hand.set_in_round(true);
    bench.show(Pose::Ready);
    std::thread::sleep(Duration::from_millis(200));
    bench.rig.board().received.clear();
    std::thread::sleep(Duration::from_millis(600));
    assert_eq!(bench.rig.board().received, [0; 0]);
    bench.hand.set_in_round(false);
    until("a poll", || !bench.rig.board().received.is_empty());
}

#[test]
fn a_native_board_acknowledges_poses_and_switches_its_led() {
    let mut bench = Bench::ready("native");
    let acknowledged = [Pose::Rock, Pose::Paper].map(|pose| {
        let before = bench.status().acknowledged;
        bench.show(pose);
        until("an acknowledgement", || bench.status().acknowledged > before);
        bench.status().last_acknowledgement.unwrap()
    });
    assert!(acknowledged[0].board_micros < acknowledged[1].board_micros);
    until("the write", || bench.hand.set_led(true));
    until("the LED", || bench.rig.board().device.led());
}

#[test]
fn sending_allocates_nothing() {
    each(&REAL, |kind| {
        let mut bench = Bench::ready(kind);
        let mut poses = [Pose::Rock, Pose::Paper].into_iter().cycle();
        until("a pose that is written at once", || {
            let (pose, mut written) = (poses.next().unwrap(), false);
            assert_eq!(crate::allocations::count(|| written = bench.hand.send(pose)), 0);
            std::thread::sleep(Duration::from_millis(30));
            written
        });
    });
}

#[test]
fn the_virtual_hand_acknowledges_the_poses_and_arrival_is_wire_plus_travel() {
    let mut hand = Hand::open(&HandSpec::default(), Calibration::preset(HandKind::Sim)).unwrap();
    // Fourteen bytes at 500,000 baud, then half a stroke or a whole one.
    for (pose, micros) in [(Pose::Ready, 0), (Pose::Rock, 30_280), (Pose::Scissors, 60_280)] {
        hand.send_in_order(pose).unwrap();
        assert_eq!(hand.arrival(), Duration::from_micros(micros));
    }
    assert!(hand.monitor().status().acknowledged >= 3);
}
