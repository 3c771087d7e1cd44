//! The faults of serial links in the field.

use std::time::Duration;

use roshambot_core::rules::Pose;
use roshambot_emulator::{KINDS, each};

use super::bench::{Bench, take_poses};
use crate::HandState;

/// The kinds whose devices answer.
const ANSWERING: [&str; 7] = ["native", "maestro", "firmata", "lsc", "amazinghand", "leap", "inspire"];
const NOTICE_RESTARTS: [&str; 6] = ["native", "maestro", "firmata", "amazinghand", "leap", "inspire"];
const BACKLOG: [Pose; 4] = [Pose::Paper, Pose::Rock, Pose::Paper, Pose::Scissors];

impl Bench {
    /// Sends poses that cannot be delivered, and ends on scissors.
    fn send_backlog(&mut self) {
        for pose in BACKLOG {
            self.send(pose);
            self.pass(60);
        }
    }

    #[track_caller]
    fn expect_only_the_newest_pose(&mut self) {
        let back = self.elapsed;
        self.await_pose(Pose::Scissors);
        assert!(self.elapsed - back < Duration::from_millis(500), "back after {:?}", self.elapsed - back);
        self.await_state(HandState::Ready);
        assert_eq!(take_poses(&mut self.board(), &self.calibration), [Pose::Scissors]);
    }
}

#[test]
fn a_board_that_is_deaf_after_opening_and_then_prints_noise_gets_the_newest_pose() {
    each(&NOTICE_RESTARTS, |kind| {
        let mut bench = Bench::start(kind, |_| {});
        bench.board().deaf = true;
        bench.send_backlog();
        bench.board().restart();
        bench.board().outgoing.splice(..0, *b"\xFF\xFF\x01\xF0\x55\x55\xC3 ets Jun 8 rst:0x1\r\n\x90\xEB");
        bench.board().deaf = false;
        bench.expect_only_the_newest_pose();
        assert_eq!(bench.status().restarts, 0);
    });
}

#[test]
fn a_blocked_port_holds_nobody_up_and_plays_no_backlog() {
    each(&KINDS, |kind| {
        let mut bench = Bench::ready(kind);
        bench.board().blocked = true;
        bench.send_backlog();
        assert!(bench.await_state(HandState::Unresponsive).contains("takes no data"));
        bench.board().blocked = false;
        bench.expect_only_the_newest_pose();
    });
}

#[test]
fn a_board_that_stops_reading_is_sent_no_more_poses_until_it_answers() {
    each(&ANSWERING, |kind| {
        let mut bench = Bench::ready(kind);
        bench.board().hung = true;
        assert!(bench.await_state(HandState::Unresponsive).contains("does not answer"));
        bench.send_backlog();
        bench.board().hung = false;
        bench.expect_only_the_newest_pose();
    });
}

#[test]
fn a_hand_that_is_unplugged_or_appears_late_is_waited_for() {
    each(&KINDS, |kind| {
        for (mut bench, reconnects) in [(Bench::ready(kind), 1), (Bench::start(kind, |_| {}), 0)] {
            bench.board().plugged = false;
            bench.board().device.restart();
            bench.await_state(HandState::Unavailable);
            bench.send_backlog();
            bench.board().plugged = true;
            bench.expect_only_the_newest_pose();
            assert_eq!(bench.status().reconnects, reconnects);
        }
    });
}

#[test]
fn a_brown_out_is_counted_and_the_pose_is_restored() {
    each(&NOTICE_RESTARTS, |kind| {
        let mut bench = Bench::ready(kind);
        bench.show(Pose::Scissors);
        bench.board().restart();
        bench.board().device.moves.clear();
        bench.await_warning("restarted once; give the servos a power supply of their own");
        bench.expect_only_the_newest_pose();
    });
}

#[test]
fn the_warning_of_a_brown_out_clears_and_its_count_stays() {
    let mut bench = Bench::ready("native");
    bench.board().restart();
    bench.await_warning("restarted once");
    bench.pass(31_000);
    assert_eq!((bench.status().warning, bench.status().restarts), (None, 1));
}

#[test]
fn a_pose_that_always_browns_the_board_out_is_given_up() {
    let mut bench = Bench::ready("native");
    bench.board().weak_supply = true;
    bench.send(Pose::Rock);
    bench.await_warning("restarted 2 times");
    bench.await_state(HandState::Ready);
    bench.pass(500);
    assert_eq!(bench.status().restarts, 2);
}

#[test]
fn staggered_starts_spare_a_weak_supply() {
    each(&["native", "maestro", "firmata", "lsc", "inspire"], |kind| {
        let mut bench = Bench::start(kind, |hand| hand.stagger = Duration::from_millis(100));
        bench.board().weak_supply = true;
        bench.show(Pose::Rock);
        bench.show(Pose::Paper);
        assert_eq!(bench.status().restarts, 0);
    });
}

#[test]
fn an_adapters_echo_is_not_taken_for_an_answer() {
    each(&ANSWERING, |kind| {
        let mut bench = Bench::start(kind, |_| {});
        bench.board().echoes = true;
        for pose in [Pose::Rock, Pose::Scissors] {
            bench.show(pose);
            bench.pass(500);
        }
        assert_eq!((bench.status().warning, bench.status().restarts), (None, 0));
    });
}

#[test]
fn an_echo_alone_is_not_taken_for_a_hand() {
    each(&NOTICE_RESTARTS, |kind| {
        let mut bench = Bench::start(kind, |_| {});
        bench.board().echoes = true;
        bench.board().deaf = true;
        assert!((0..20_000).all(|_| bench.pass(1) && bench.status().state != HandState::Ready));
    });
}

#[test]
fn play_goes_on_through_corrupt_replies() {
    each(&ANSWERING, |kind| {
        let mut bench = Bench::start(kind, |_| {});
        bench.board().damages_one_in = Some(4);
        for pose in BACKLOG.repeat(2) {
            bench.show(pose);
            bench.pass(250);
        }
        bench.await_state(HandState::Ready);
    });
}

#[test]
fn a_pose_that_a_native_board_missed_is_sent_again() {
    let mut bench = Bench::ready("native");
    bench.board().deaf = true;
    bench.send(Pose::Rock);
    bench.until("the lost pose", |bench| bench.board().received.contains(&0x83));
    bench.board().deaf = false;
    bench.await_pose(Pose::Rock);
}
