//! The faults of serial links in the field.

use std::time::Instant;

use super::*;

/// The kinds whose devices answer.
const ANSWERING: [&str; 7] = ["native", "maestro", "firmata", "lsc", "amazinghand", "leap", "inspire"];
const BACKLOG: [Pose; 4] = [Pose::Paper, Pose::Rock, Pose::Paper, Pose::Scissors];

impl Bench {
    /// Sends poses that cannot be delivered, and ends on scissors.
    fn send_backlog(&mut self) {
        for pose in BACKLOG {
            self.hand.send(pose);
            std::thread::sleep(Duration::from_millis(60));
        }
    }

    #[track_caller]
    fn expect_only_the_newest_pose(&self) {
        self.await_pose(Pose::Scissors);
        self.await_state(HandState::Ready);
        assert_eq!(take_poses(&self.rig, &self.calibration), [Pose::Scissors]);
    }
}

fn deaf_after_opening(kind: &'static str) -> Bench {
    let rig = Rig::new(kind);
    rig.board().deaf = true;
    let mut bench = Bench::start(rig, |_| {});
    bench.send_backlog();
    until("a second question", || bench.rig.board().received.len() > 1);
    let mut board = bench.rig.board();
    board.restart();
    board.outgoing.splice(..0, *b"\xFF\xFF\x01\xF0\x55\x55\xC3 ets Jun 8 rst:0x1\r\n\x90\xEB");
    board.deaf = false;
    drop(board);
    bench
}

#[test]
fn a_board_that_is_deaf_after_opening_and_then_prints_noise_gets_the_newest_pose() {
    each(&["native", "maestro", "firmata", "amazinghand", "leap", "inspire"], |kind| {
        let bench = deaf_after_opening(kind);
        bench.expect_only_the_newest_pose();
        assert_eq!(bench.status().restarts, 0);
    });
}

fn blocked(kind: &'static str) -> Bench {
    let mut bench = Bench::ready(kind);
    bench.rig.block_writes(true);
    bench.send_backlog();
    assert!(bench.await_state(HandState::Unresponsive).contains("takes no data"));
    bench.rig.block_writes(false);
    bench
}

#[test]
fn a_blocked_port_holds_nobody_up_and_plays_no_backlog() {
    each(&REAL, |kind| blocked(kind).expect_only_the_newest_pose());
}

#[test]
fn a_blocked_port_does_not_keep_the_program_from_ending() {
    each(&REAL, |kind| {
        let mut bench = Bench::ready(kind);
        bench.rig.block_writes(true);
        assert!(!bench.hand.send(Pose::Rock));
        drop(bench.hand);
        assert_eq!(bench.rig.board().device.moves, []);
    });
}

#[test]
fn a_board_that_stops_reading_is_sent_no_more_poses_until_it_answers() {
    each(&ANSWERING, |kind| {
        let mut bench = Bench::ready(kind);
        bench.rig.board().hung = true;
        assert!(bench.await_state(HandState::Unresponsive).contains("does not answer"));
        bench.send_backlog();
        bench.rig.board().hung = false;
        bench.expect_only_the_newest_pose();
    });
}

fn replugged(kind: &'static str) -> Bench {
    let mut bench = Bench::ready(kind);
    bench.rig.unplug();
    assert!(bench.await_state(HandState::Unavailable).contains("USB cable"));
    bench.send_backlog();
    bench.rig.plug_in("ttyUSB1");
    bench
}

#[test]
fn a_hand_that_comes_back_under_another_name_is_found_again() {
    each(&REAL, |kind| {
        let bench = replugged(kind);
        bench.expect_only_the_newest_pose();
        assert!(bench.status().reconnects > 0);
    });
}

#[test]
fn a_hand_that_appears_late_is_waited_for() {
    each(&REAL, |kind| {
        let mut bench = Bench::start(Rig::unplugged(kind), |_| {});
        assert!(bench.await_state(HandState::Unavailable).contains("does not exist"));
        bench.send_backlog();
        bench.rig.plug_in("ttyUSB0");
        bench.expect_only_the_newest_pose();
    });
}

fn browned_out(kind: &'static str) -> Bench {
    let mut bench = Bench::ready(kind);
    bench.show(Pose::Scissors);
    let mut board = bench.rig.board();
    board.restart();
    board.device.moves.clear();
    drop(board);
    bench
}

const NOTICE_RESTARTS: [&str; 6] = ["native", "maestro", "firmata", "amazinghand", "leap", "inspire"];

#[test]
fn a_brown_out_is_counted_and_the_pose_is_restored() {
    each(&NOTICE_RESTARTS, |kind| {
        let bench = browned_out(kind);
        bench.await_warning("restarted once; give the servos a power supply of their own");
        bench.expect_only_the_newest_pose();
    });
}

#[test]
fn a_pose_that_always_browns_the_board_out_is_given_up() {
    let mut bench = Bench::ready("native");
    bench.rig.board().weak_supply = true;
    bench.hand.send(Pose::Rock);
    bench.await_warning("restarted 2 times");
    bench.await_state(HandState::Ready);
    std::thread::sleep(Duration::from_millis(500));
    assert_eq!(bench.status().restarts, 2);
}

#[test]
fn staggered_starts_spare_a_weak_supply() {
    each(&["native", "maestro", "firmata", "lsc", "inspire"], |kind| {
        let rig = Rig::new(kind);
        rig.board().weak_supply = true;
        let mut bench = Bench::start(rig, |hand| hand.stagger = Duration::from_millis(100));
        bench.show(Pose::Rock);
        bench.show(Pose::Paper);
        assert_eq!(bench.status().restarts, 0);
    });
}

#[test]
fn an_adapters_echo_is_not_taken_for_an_answer() {
    each(&ANSWERING, |kind| {
        let rig = Rig::new(kind);
        rig.board().echoes = true;
        let mut bench = Bench::start(rig, |_| {});
        for pose in [Pose::Rock, Pose::Scissors] {
            bench.show(pose);
            std::thread::sleep(Duration::from_millis(500));
        }
        assert_eq!((bench.status().warning, bench.status().restarts), (None, 0));
    });
}

#[test]
fn an_echo_alone_is_not_taken_for_a_hand() {
    each(&["native", "maestro", "firmata", "amazinghand", "leap", "inspire"], |kind| {
        let rig = Rig::new(kind);
        (rig.board().echoes, rig.board().deaf) = (true, true);
        let bench = Bench::start(rig, |_| {});
        assert!(!bench.hand.monitor().wait_until_ready(Duration::from_millis(1200)));
    });
}

#[test]
fn play_goes_on_through_corrupt_replies() {
    each(&ANSWERING, |kind| {
        let rig = Rig::new(kind);
        rig.board().damages_one_in = Some(4);
        let mut bench = Bench::start(rig, |_| {});
        for pose in BACKLOG.repeat(2) {
            bench.show(pose);
            std::thread::sleep(Duration::from_millis(250));
        }
        bench.await_state(HandState::Ready);
    });
}

#[test]
fn a_pose_that_a_native_board_missed_is_sent_again() {
    let mut bench = Bench::ready("native");
    bench.rig.board().deaf = true;
    bench.hand.send(Pose::Rock);
    until("the lost pose", || bench.rig.board().received.contains(&0x83));
    bench.rig.board().deaf = false;
    bench.await_pose(Pose::Rock);
}

#[test]
fn an_adapter_that_holds_answers_back_is_measured_and_its_setting_named() {
    let rig = Rig::new("native");
    rig.board().latency_timer = Duration::from_millis(80);
    let spec: HandSpec = rig.spec().parse().unwrap();
    let probe = probe(&spec, Calibration::preset(spec.kind)).unwrap();
    assert!(probe.advice.iter().any(|advice| advice.contains("latency_timer")), "{probe:?}");
    assert_eq!(rig.board().device.moves, []);
}

/// From a device's return until it holds the newest pose.
#[test]
#[ignore = "a benchmark"]
fn recovery_time() {
    type Scenario = fn(&'static str) -> Bench;
    let scenarios: [(&str, Scenario, &[&str]); 4] = [
        ("deaf after opening", deaf_after_opening, &NOTICE_RESTARTS),
        ("blocked write", blocked, &REAL),
        ("replugged", replugged, &REAL),
        ("brown-out", browned_out, &NOTICE_RESTARTS),
    ];
    for (fault, scenario, kinds) in scenarios {
        let time = |kind| {
            let (bench, back) = (scenario(kind), Instant::now());
            bench.await_pose(Pose::Scissors);
            (back.elapsed(), kind)
        };
        let (slowest, kind) = kinds.iter().flat_map(|kind| [*kind; 3]).map(time).max().unwrap();
        println!("{fault}: at most {} ms ({kind})", slowest.as_millis());
        assert!(slowest < Duration::from_secs(2));
    }
}
