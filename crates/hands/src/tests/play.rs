//! Play with a sound link.

use std::time::Duration;

use roshambot_core::rules::Pose;
use roshambot_emulator::{KINDS, each};

use super::bench::{Bench, goals, take_poses};
use crate::glide::STEP_MICROS;
use crate::{Calibration, HandState};

/// The kinds that can switch their servos off.
const LIMP: [&str; 6] = ["native", "maestro", "firmata", "amazinghand", "leap", "custom"];

#[test]
fn the_operators_stop_relaxes_the_hand_and_drops_poses_until_it_is_released() {
    each(&KINDS, |kind| {
        let mut bench = Bench::ready(kind);
        bench.show(Pose::Rock);
        bench.hand.monitor().set_stopped(true);
        let relaxed = if LIMP.contains(&kind) { Vec::new() } else { goals(&bench.calibration, Pose::Paper) };
        bench.pass(30);
        assert_eq!(bench.board().goals(), relaxed);
        assert!(!LIMP.contains(&kind) || take_poses(&mut bench.board(), &bench.calibration) == [Pose::Rock]);
        bench.await_state(HandState::Stopped);
        assert!(!bench.send(Pose::Scissors));
        bench.hand.monitor().set_stopped(false);
        bench.await_state(HandState::Ready);
        bench.show(Pose::Rock);
        assert!(!take_poses(&mut bench.board(), &bench.calibration).contains(&Pose::Scissors));
    });
}

#[test]
fn every_stop_is_sent_whatever_the_link_believes_and_says_only_what_it_sent() {
    each(&KINDS, |kind| {
        let mut bench = Bench::ready(kind);
        let relaxed = if LIMP.contains(&kind) { Vec::new() } else { goals(&bench.calibration, Pose::Paper) };
        let relax = (bench.calibration.make.relax)(&bench.calibration);
        for _ in 0..2 {
            bench.board().received.clear();
            bench.board().device.moves.clear();
            bench.hand.monitor().set_stopped(true);
            bench.pass(100);
            let message = bench.await_state(HandState::Stopped);
            assert_eq!(message.contains("to open"), !LIMP.contains(&kind), "{message}");
            let board = bench.board();
            assert_eq!(board.goals(), relaxed);
            assert_eq!(board.device.moves.is_empty(), LIMP.contains(&kind));
            assert!(relax.is_empty() || board.received.windows(relax.len()).any(|bytes| bytes == relax));
        }
    });
}

#[test]
fn an_unplugged_hand_misses_its_shape_and_gets_the_stop_when_it_is_back() {
    each(&KINDS, |kind| {
        let mut bench = Bench::ready(kind);
        bench.show(Pose::Rock);
        bench.pass(300);
        assert!(!bench.has_missed_shape());
        bench.board().plugged = false;
        bench.await_state(HandState::Unavailable);
        bench.send(Pose::Scissors);
        assert!(bench.has_missed_shape());
        bench.hand.monitor().set_stopped(true);
        bench.pass(1000);
        assert_eq!(bench.status().state, HandState::Unavailable);
        bench.board().plugged = true;
        bench.await_state(HandState::Stopped);
        bench.pass(100);
        let relaxed = if LIMP.contains(&kind) { Vec::new() } else { goals(&bench.calibration, Pose::Paper) };
        assert_eq!(bench.board().goals(), relaxed);
    });
}

#[test]
fn an_idle_or_resting_hand_goes_limp_and_the_next_pose_wakes_it() {
    each(&LIMP, |kind| {
        for (pose, relax_after) in [(Pose::Rock, 700), (Pose::Rest, 0)] {
            let mut bench = Bench::start(kind, |hand| hand.relax_after = Duration::from_millis(relax_after));
            for _ in 0..2 {
                bench.board().device.moves.clear();
                bench.send(pose);
                bench.until("a move", |bench| !bench.board().device.moves.is_empty());
                bench.until("a limp hand", |bench| bench.board().goals().is_empty());
            }
            assert_eq!(bench.status().restarts, 0);
        }
    });
}

#[test]
fn a_fist_has_time_to_open_before_its_servos_are_switched_off() {
    each(&LIMP, |kind| {
        for is_ending in [false, true] {
            let mut bench = Bench::start(kind, |hand| hand.relax_after = Duration::from_secs(2));
            bench.show(Pose::Rock);
            bench.hand.monitor().0.closing.store(is_ending, std::sync::atomic::Ordering::SeqCst);
            bench.await_pose(Pose::Paper);
            bench.pass(bench.calibration.travel.as_millis() as u32);
            assert_eq!(bench.board().goals(), goals(&bench.calibration, Pose::Paper));
            bench.until("a limp hand", |bench| bench.board().goals().is_empty());
            bench.board().run(bench.elapsed);
            assert_eq!(bench.board().goals(), [0u16; 0]);
        }
    });
}

#[test]
fn a_position_that_is_being_tried_out_is_not_followed_by_an_untried_one() {
    let mut bench = Bench::ready("native");
    bench.hand.try_out(&[1500; 5]);
    bench.await_pose(Pose::Ready);
    bench.end();
    assert_eq!(bench.board().goals(), [0u16; 0]);
    assert_eq!(take_poses(&mut bench.board(), &bench.calibration), [Pose::Ready]);
}

#[test]
fn an_uncalibrated_maestro_makes_no_move_at_full_speed() {
    let mut bench = Bench::start("maestro", |hand| hand.calibrated = false);
    bench.show(Pose::Rock);
    for pose in [Pose::Scissors, Pose::Paper] {
        bench.hand.monitor().set_stopped(true);
        bench.until("the stop", |bench| bench.board().goals().is_empty());
        assert_eq!(bench.board().device.unlimited_moves, 0);
        bench.board().restart();
        bench.hand.monitor().set_stopped(false);
        bench.show(pose);
    }
    assert_eq!(bench.board().device.unlimited_moves, 0);
}

#[test]
fn an_uncalibrated_arduino_gets_every_move_in_small_steps_even_when_it_is_turned_back_or_stopped() {
    each(&["native", "firmata"], |kind| {
        for stagger_ms in [0, 60] {
            let mut bench = Bench::start(kind, |hand| {
                hand.calibrated = false;
                hand.stagger = Duration::from_millis(stagger_ms);
            });
            bench.await_state(HandState::Ready);
            let start = bench.elapsed;
            bench.show(Pose::Rock);
            assert!(bench.elapsed - start >= Duration::from_millis(280 + 4 * stagger_ms));
            assert!(!bench.has_missed_shape());
            let mut random = fastrand::Rng::with_seed(1);
            for turn in 0..40 {
                bench.hand.monitor().set_stopped(turn % 7 == 3);
                bench.send(Pose::ALL[random.usize(..5)]);
                bench.pass(random.u32(1..200));
            }
            bench.show(Pose::Rock);
            bench.end();
            let board = bench.board();
            assert_eq!(board.goals(), [0u16; 0]);
            for joint in &bench.calibration.joints {
                let moves = board.device.moves.iter().filter(|(servo, _)| *servo == joint.address);
                let path: Vec<_> = [joint.open].into_iter().chain(moves.map(|&(_, micros)| micros)).collect();
                assert!(path.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= STEP_MICROS), "{path:?}");
                assert_eq!(path.last(), Some(&joint.open));
            }
        }
    });
}

fn keep_only_shapes(hand: &mut Calibration) {
    hand.own.0.retain(|key, _| ["rock", "paper", "scissors"].contains(key));
}

#[test]
fn a_custom_hand_with_only_its_shapes_is_stopped_on_paper_and_says_so() {
    let mut bench = Bench::start("custom", keep_only_shapes);
    bench.show(Pose::Rock);
    bench.hand.monitor().set_stopped(true);
    assert!(bench.await_state(HandState::Stopped).contains("was sent `paper`"));
    bench.end();
    assert_eq!(bench.board().received, b"R\nP\n");
}

#[test]
fn an_older_dextra_gets_no_backlog_during_its_show_and_is_relaxed_at_the_end() {
    let mut bench = Bench::start("dextra", |_| {});
    bench.board().has_modem_lines = true;
    bench.pass(1000);
    bench.board().device.is_other_model = true;
    for restarts in 0..2 {
        bench.board().restart();
        for pose in [Pose::Paper, Pose::Rock].repeat(5) {
            bench.pass(500);
            bench.send(pose);
        }
        bench.show(Pose::Scissors);
        assert_eq!(take_poses(&mut bench.board(), &bench.calibration), [Pose::Scissors]);
        assert_eq!(bench.status().restarts, restarts);
    }
    bench.end();
    assert!(bench.board().received.ends_with(b"2115") && bench.board().goals().is_empty());
}

#[test]
fn a_custom_board_is_given_time_to_boot_and_a_pose_that_is_left_out_sends_nothing() {
    let mut bench = Bench::start("custom", keep_only_shapes);
    bench.board().has_modem_lines = true;
    bench.send(Pose::Paper);
    bench.pass(1900);
    assert_eq!(bench.board().received, b"");
    for pose in [Pose::Rock, Pose::Ready, Pose::Rock, Pose::Rest, Pose::Scissors] {
        bench.send(pose);
        bench.pass(1000);
    }
    bench.end();
    assert_eq!(bench.board().received, b"R\nR\nP\nS\nP\n", "paper opens it after `rest`, and at the end");
    assert!(bench.status().message.contains("as far as is known"));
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
            let mut bench = Bench::start(kind, |hand| hand.calibrated = calibrated);
            bench.show(Pose::Rock);
            assert_eq!(bench.board().device.read(servo, register, 2), value.to_le_bytes(), "{kind}");
        }
    }
}

#[test]
fn a_leap_hand_gets_the_capped_mode_and_its_makers_gains() {
    let mut bench = Bench::ready("leap");
    assert!((0..16).all(|id| bench.board().device.read(id, 11, 1) == [5]));
    // A restart while limp loses the gains, and nothing shows it.
    bench.board().restart();
    bench.show(Pose::Paper);
    let device = &bench.board().device;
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
        "leap" => (0x01, "reports a wrong supply voltage"),
        _ => (0x04, "reports overheating"),
    };
    each(&KINDS[2..8], |kind| {
        let mut bench = Bench::ready(kind);
        bench.board().device.errors = reported(kind).0;
        bench.board().device.millivolts = Some(5900);
        bench.await_warning(reported(kind).1);
        bench.show(Pose::Scissors);
    });
}

#[test]
fn a_leap_servo_that_has_tripped_is_rebooted_and_set_up_again() {
    for (is_lite, errors, is_rebooted) in
        [(false, 0x20, true), (true, 0x01, true), (false, 0x01, false), (true, 0x24, false)]
    {
        let mut bench = Bench::ready("leap");
        bench.show(Pose::Rock);
        bench.board().device.is_other_model = is_lite;
        bench.board().device.errors = errors;
        bench.pass(2000);
        assert_eq!(bench.board().device.errors == 0, is_rebooted, "{errors:02X}");
        assert_eq!(bench.board().goals() == goals(&bench.calibration, Pose::Rock), errors != 0x24);
    }
}

#[test]
fn a_missing_bus_servo_is_named() {
    each(&["amazinghand", "leap"], |kind| {
        let mut bench = Bench::start(kind, |_| {});
        bench.board().device.absent = Some(6);
        let message = bench.await_state(HandState::Unavailable);
        assert!(message.contains("servo 6 (") && message.contains("check its cable"), "{message}");
    });
}

#[test]
fn firmware_of_a_newer_protocol_is_refused_with_the_remedy() {
    use roshambot_firmware_protocol::{Command, Decoder, Packet, Reply};

    let mut bench = Bench::start("native", |_| {});
    let decoder = &mut Decoder::<Command>::new();
    bench.board().deaf = true;
    while bench.pass(1) && bench.elapsed < Duration::from_millis(100) {
        let mut board = bench.board();
        for hello in
            std::mem::take(&mut board.received).into_iter().filter_map(|byte| decoder.push(byte)?.ok())
        {
            let welcome = Packet { sequence: hello.sequence, message: Reply::Welcome { version: 3 } };
            board.outgoing.extend(welcome.encode().iter());
        }
    }
    assert!(bench.status().message.contains("protocol version 3, and this program 2; update roshambot"));
}

#[test]
fn a_uhand_that_never_answers_still_plays() {
    let mut bench = Bench::start("lsc", |_| {});
    bench.board().device.millivolts = None;
    bench.show(Pose::Rock);
}

#[test]
fn health_polls_keep_off_the_wire_during_a_round() {
    let mut bench = Bench::ready("leap");
    bench.hand.set_in_round(true);
    bench.show(Pose::Ready);
    bench.pass(200);
    bench.board().received.clear();
    bench.pass(600);
    assert_eq!(bench.board().received, [0; 0]);
    bench.hand.set_in_round(false);
    bench.until("a poll", |bench| !bench.board().received.is_empty());
}

#[test]
fn a_native_board_acknowledges_poses_and_switches_its_led() {
    let mut bench = Bench::ready("native");
    let acknowledged = [Pose::Rock, Pose::Paper].map(|pose| {
        let before = bench.status().acknowledged;
        bench.show(pose);
        bench.until("an acknowledgement", |bench| bench.status().acknowledged > before);
        bench.status().last_acknowledgement.unwrap()
    });
    assert!(acknowledged[0].board_micros < acknowledged[1].board_micros);
    assert!(bench.hand.set_led(true));
    bench.until("the LED", |bench| bench.board().device.led());
}
