//! A wrist beside the fingers.

use std::time::Duration;

use roshambot_core::rules::Pose;
use roshambot_core::rules::Wrist::{self, Down, Up};
use roshambot_emulator::{KINDS, WRIST, each};

use super::bench::{Bench, WRISTED, add_wrist, goals};
use crate::glide::STEP_MICROS;
use crate::{Calibration, HandState};

/// The kinds that can switch their servos off.
const LIMP: [&str; 4] = ["native", "maestro", "firmata", "custom"];

impl Bench {
    fn with_wrist(kind: &'static str, adjust: impl FnOnce(&mut Calibration)) -> Self {
        let mut bench = Self::start(kind, |hand| {
            hand.calibrated = true;
            add_wrist(hand);
            adjust(hand);
        });
        bench.await_state(HandState::Ready);
        bench.pass(50);
        bench
    }

    fn wrist_address(&self) -> u8 {
        self.calibration.wrist.map_or(WRIST, |servo| servo.address)
    }

    /// What the emulated device holds with the wrist in `place`.
    fn position(&self, place: Wrist) -> u16 {
        self.calibration.wrist.map_or(b"UD"[place as usize].into(), |servo| servo.position(place))
    }

    fn wrist(&self) -> Option<u16> {
        self.board().device.goals.get(&self.wrist_address()).copied()
    }

    fn wrist_path(&self) -> Vec<u16> {
        let board = self.board();
        board
            .device
            .moves
            .iter()
            .filter(|(servo, _)| *servo == self.wrist_address())
            .map(|step| step.1)
            .collect()
    }

    fn holds(&self, pose: Pose, place: Wrist) -> bool {
        self.board().goals() == [goals(&self.calibration, pose), vec![self.position(place)]].concat()
    }

    #[track_caller]
    fn reach(&mut self, pose: Pose, place: Wrist) {
        self.send(pose);
        self.send_wrist(place);
        self.until("the pose and the wrist", |bench| bench.holds(pose, place));
    }
}

#[test]
fn each_make_has_its_own_bytes_for_a_move_of_the_wrist() {
    // 1600 µs, and the servo is awake.
    let cases: [(_, &[u8]); 5] = [
        ("native", &[0x88, 0x02, 0x40, 0x0C]),
        ("maestro", &[0x84, 0x05, 0x00, 0x32]),
        ("firmata", &[0xEB, 0x40, 0x0C]),
        ("lsc", &[0x55, 0x55, 0x08, 0x03, 0x01, 0x14, 0x00, 0x06, 0x40, 0x06]),
        ("custom", b"U\n"),
    ];
    for (kind, bytes) in cases {
        let mut bench = Bench::with_wrist(kind, |_| {});
        assert!(bench.send_wrist(Down));
        bench.pass(20);
        assert!(bench.send_wrist(Up));
        let written = bench.board().unread.clone();
        assert!(written.starts_with(bytes), "{kind}: {written:02X?}");
        let wire = bench.calibration.transport.wire_time(written.len());
        assert_eq!(bench.hand.wrist_travel(), Some(Duration::from_millis(180) + wire));
    }
}

#[test]
fn a_hand_without_a_wrist_is_sent_the_same_bytes_whatever_is_asked_of_one() {
    each(&KINDS, |kind| {
        let [plain, asked] = [&[][..], &[Down, Up]].map(|places| {
            let mut bench = Bench::ready(kind);
            for pose in [Pose::Rock, Pose::Rest] {
                bench.send(pose);
                assert!(places.iter().all(|&place| !bench.send_wrist(place)));
                bench.pass(100);
            }
            assert_eq!(bench.hand.wrist_travel(), None);
            bench.end();
            bench.board().received.clone()
        });
        assert_eq!(plain, asked);
        assert!(kind != "native" || plain.starts_with(&[0x81, 0x42, 0x01]), "it asks for version 1");
    });
}

#[test]
fn a_shape_is_written_at_once_behind_one_move_of_the_wrist_at_most() {
    each(&WRISTED, |kind| {
        let mut bench = Bench::with_wrist(kind, |_| {});
        bench.reach(Pose::Ready, Down);
        bench.pass(40);
        bench.board().device.moves.clear();
        assert!(bench.send_wrist(Up));
        assert!(!bench.send_wrist(Down));
        assert!(bench.send(Pose::Scissors));
        bench.until("both", |bench| bench.holds(Pose::Scissors, Down));
        let board = bench.board();
        let mut is_wrist: Vec<_> =
            board.device.moves.iter().map(|step| step.0 == bench.wrist_address()).collect();
        is_wrist.dedup();
        assert_eq!(is_wrist, [true, false, true]);
    });
}

#[test]
fn a_shape_that_waits_for_a_slow_wire_goes_before_the_wrist_and_only_the_newest_of_each() {
    let mut bench = Bench::with_wrist("lsc", |_| {});
    assert!(bench.send(Pose::Rock));
    for (place, pose) in [(Down, Pose::Paper), (Up, Pose::Scissors)] {
        assert!(!bench.send_wrist(place) && !bench.send(pose));
        bench.pass(5);
    }
    bench.pass(100);
    let made: Vec<_> = bench.board().device.moves.iter().map(|step| step.1).collect();
    let [rock, scissors] = [Pose::Rock, Pose::Scissors].map(|pose| goals(&bench.calibration, pose));
    assert_eq!(made, [rock, scissors, vec![1600]].concat());
}

#[test]
fn any_mixture_of_moves_ends_on_the_newest_of_each() {
    each(&WRISTED, |kind| {
        for calibrated in [false, true] {
            let mut bench = Bench::with_wrist(kind, |hand| hand.calibrated = calibrated);
            let mut random = fastrand::Rng::with_seed(3);
            let mut pose = Pose::Rock;
            let mut place = Up;
            bench.reach(pose, place);
            for _ in 0..20 {
                for _ in 0..random.usize(1..8) {
                    if random.bool() {
                        pose = Pose::ALL[random.usize(..4)];
                        bench.send(pose);
                    } else {
                        place = [Up, Down][random.usize(..2)];
                        bench.send_wrist(place);
                    }
                    bench.pass(random.u32(..30));
                }
                bench.pass(400);
                assert!(bench.holds(pose, place) && !bench.has_missed_shape());
            }
        }
    });
}

#[test]
fn a_lost_move_of_the_wrist_is_sent_again_and_holds_no_shape_back() {
    let mut bench = Bench::with_wrist("native", |_| {});
    bench.board().deaf = true;
    assert!(bench.send_wrist(Up));
    bench.pass(100);
    bench.board().deaf = false;
    assert!(bench.send(Pose::Rock));
    bench.until("both", |bench| bench.holds(Pose::Rock, Up));
}

#[test]
fn the_stop_relaxes_or_lowers_the_wrist_and_drops_its_moves() {
    each(&WRISTED, |kind| {
        let mut bench = Bench::with_wrist(kind, |_| {});
        bench.reach(Pose::Rock, Up);
        bench.hand.monitor().set_stopped(true);
        bench.await_state(HandState::Stopped);
        bench.pass(1);
        assert!(if LIMP.contains(&kind) {
            bench.board().goals().is_empty()
        } else {
            bench.holds(Pose::Paper, Down)
        });
        bench.board().device.moves.clear();
        assert!(!bench.send_wrist(Up));
        bench.hand.monitor().set_stopped(false);
        bench.pass(500);
        assert_eq!(bench.board().device.moves, []);
        bench.reach(Pose::Rock, Up);
    });
}

#[test]
fn a_raised_wrist_has_time_to_come_down_before_it_is_switched_off() {
    let rest: fn(&mut Bench) = |bench| _ = bench.send(Pose::Rest);
    let idle: fn(&mut Bench) = |_| {};
    let end: fn(&mut Bench) =
        |bench| bench.hand.monitor().0.closing.store(true, std::sync::atomic::Ordering::SeqCst);
    each(&WRISTED, |kind| {
        for leave in [rest, idle, end] {
            let mut bench = Bench::with_wrist(kind, |hand| {
                hand.relax_after = Duration::from_secs(2);
                hand.wrist_stroke = Duration::from_millis(600);
            });
            bench.reach(Pose::Paper, Up);
            leave(&mut bench);
            bench.until("a lowered wrist", |bench| bench.wrist() != Some(bench.position(Up)));
            bench.board().run(bench.elapsed);
            assert!(bench.holds(Pose::Paper, Down));
            if LIMP.contains(&kind) {
                bench.pass(600);
                assert!(bench.holds(Pose::Paper, Down));
                bench.pass(200);
                bench.board().run(bench.elapsed);
                assert_eq!(bench.board().goals(), [0u16; 0]);
            }
        }
    });
}

#[test]
fn a_wrist_pumps_under_limp_fingers_and_goes_limp_after_its_last_stroke() {
    each(&LIMP, |kind| {
        let mut bench = Bench::with_wrist(kind, |_| {});
        for (place, millis) in [(Up, 2000), (Down, 200)] {
            bench.send_wrist(place);
            bench.pass(millis);
            assert_eq!(bench.board().goals(), [bench.position(place)]);
        }
        bench.until("a limp hand", |bench| bench.board().goals().is_empty());
        assert_eq!(bench.status().restarts, 0);
    });
}

#[test]
fn a_hand_that_comes_back_gets_the_newest_place_of_its_wrist() {
    each(&WRISTED, |kind| {
        for places in [&[][..], &[Down, Up]] {
            let mut bench = Bench::with_wrist(kind, |_| {});
            bench.reach(Pose::Rock, Up);
            bench.board().plugged = false;
            bench.board().device.restart();
            bench.board().device.moves.clear();
            bench.await_state(HandState::Unavailable);
            places.iter().for_each(|&place| _ = bench.send_wrist(place));
            bench.board().plugged = true;
            bench.until("both", |bench| bench.holds(Pose::Rock, Up));
            assert_eq!(bench.wrist_path(), [bench.position(Up)]);
        }
    });
}

#[test]
fn an_uncalibrated_wrist_is_slowed_says_so_and_turns_round_in_mid_stroke() {
    let cautious = |hand: &mut Calibration| {
        hand.calibrated = false;
        hand.wrist_stroke = Duration::from_millis(50);
    };
    for (kind, millis) in [("native", 180), ("firmata", 180), ("maestro", 180), ("lsc", 500)] {
        let mut bench = Bench::with_wrist(kind, cautious);
        assert_eq!(bench.calibration.wrist_travel(), Some(Duration::from_millis(millis)));
        for (place, millis) in [(Up, 90), (Down, 30), (Up, 400)] {
            bench.send_wrist(place);
            bench.pass(millis);
        }
        let path = [vec![1000], bench.wrist_path()].concat();
        assert_eq!(path.last(), Some(&1600));
        let board = bench.board();
        match kind {
            "maestro" => assert_eq!(board.device.unlimited_moves, 0),
            "lsc" => assert_eq!(board.device.read(0, 0, 2), 500u16.to_le_bytes()),
            _ => {
                assert!(path.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= STEP_MICROS), "{path:?}");
                assert!(path[1..8].windows(2).any(|pair| pair[0] > pair[1]), "{path:?}");
            }
        }
    }
}

#[test]
fn a_position_that_the_wrist_is_trying_out_is_not_followed_by_an_untried_one() {
    each(&WRISTED[..4], |kind| {
        let mut bench = Bench::with_wrist(kind, |hand| hand.calibrated = false);
        bench.hand.try_out(&[1500; 5]);
        bench.hand.try_out_wrist(1500);
        bench.until("the trial", |bench| bench.wrist().is_some());
        bench.end();
        assert_eq!(bench.wrist_path(), [1500]);
    });
}

#[test]
fn a_board_of_version_1_plays_without_the_wrist_and_the_reason_is_given() {
    let mut bench = Bench::start("native", add_wrist);
    bench.board().device.is_other_model = true;
    bench.send_wrist(Up);
    bench.await_state(HandState::Ready);
    let warning = bench.status().warning.unwrap();
    assert!(warning.contains("without its wrist") && warning.contains("flash"), "{warning}");
    assert_eq!(bench.hand.wrist_travel(), None);
    assert!(!bench.send_wrist(Up) && bench.hand.send_wrist_in_order(Down).is_ok());
    bench.show(Pose::Rock);
    bench.hand.monitor().set_stopped(true);
    bench.await_state(HandState::Stopped);
    bench.hand.monitor().set_stopped(false);

    bench.board().device.is_other_model = false;
    bench.board().restart();
    bench.until("the new firmware", |bench| bench.hand.wrist_travel().is_some());
    bench.reach(Pose::Paper, Up);
}
