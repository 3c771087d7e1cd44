//! The board's logic.

use roshambot_firmware_protocol::*;

const LIMP: [u16; FINGERS] = [0; FINGERS];

struct Board {
    device: Device,
    now: BoardMicros,
}

impl Board {
    fn new(config: Config) -> Self {
        // Every test runs across the clock's wrap.
        let mut board = Self { device: Device::new(), now: BoardMicros(u32::MAX - 15_000) };
        board.send(Command::Hello { version: VERSION });
        assert!(matches!(board.send(Command::Configure(config)), Reply::Ack(_)));
        board
    }

    fn send(&mut self, message: Command) -> Reply {
        let frame = Packet { sequence: Sequence::new(1), message }.encode();
        frame.iter().find_map(|&byte| self.device.receive(byte, self.now)).unwrap().message
    }

    fn pose(&mut self, widths: [u16; FINGERS]) -> Reply {
        self.send(Command::Pose(widths.map(PulseMicros)))
    }

    fn wrist_after(&mut self, ms: u32) -> Option<u16> {
        self.widths_after(ms);
        self.device.outputs().wrist.map(|pulse| pulse.0)
    }

    /// The widths after `ms`, with 0 for no pulses.
    fn widths_after(&mut self, ms: u32) -> [u16; FINGERS] {
        for _ in 0..ms {
            self.now.0 = self.now.0.wrapping_add(1000);
            self.device.tick(self.now);
        }
        self.device.outputs().pulses.map(|pulse| pulse.map_or(0, |pulse| pulse.0))
    }
}

fn limited(min: u16, max: u16) -> Config {
    Config { limits: [Travel { min: PulseMicros(min), max: PulseMicros(max) }; FINGERS], ..Config::DEFAULT }
}

#[test]
fn a_newer_host_is_told_the_version_and_cannot_move_the_hand() {
    let mut board = Board::new(Config::DEFAULT);
    assert_eq!(board.send(Command::Hello { version: VERSION + 1 }), Reply::Welcome { version: VERSION });
    assert_eq!(board.pose([1500; 5]), Reply::Refused(Refusal::NoSession));
    assert_eq!(board.widths_after(0), LIMP);
}

#[test]
fn a_bad_configuration_leaves_the_old_limits() {
    let mut board = Board::new(limited(1200, 1800));
    let no_watchdog = Config { watchdog_ms: 0, ..Config::DEFAULT };
    for bad in [limited(499, 2000), limited(1000, 2501), limited(1600, 1400), no_watchdog] {
        assert_eq!(board.send(Command::Configure(bad)), Reply::Refused(Refusal::BadConfig));
    }
    assert!(matches!(board.pose([0, 1200, 1500, 1800, 9000]), Reply::Ack(Ack { clamped: true, .. })));
    assert_eq!(board.widths_after(0), [1200, 1200, 1500, 1800, 1800]);
}

#[test]
fn only_new_limits_drop_the_pose() {
    let mut board = Board::new(Config::DEFAULT);
    board.pose([2000; 5]);
    board.send(Command::Configure(Config::DEFAULT));
    assert_eq!(board.widths_after(1), [2000; 5]);
    board.send(Command::Configure(limited(1200, 1800)));
    assert_eq!(board.widths_after(1), LIMP);
}

#[test]
fn silence_relaxes_the_hand_until_the_next_pose() {
    let mut board = Board::new(Config::DEFAULT);
    board.pose([1500; 5]);
    board.send(Command::Led(true));
    assert_eq!(board.widths_after(999), [1500; 5]);
    assert_eq!(board.widths_after(1), LIMP);
    assert!(!board.device.outputs().led);
    assert!(matches!(board.send(Command::Heartbeat), Reply::Ack(Ack { holding: false, .. })));
    board.pose([1600; 5]);
    assert_eq!(board.widths_after(1), [1600; 5]);
}

#[test]
fn heartbeats_hold_off_the_watchdog_but_not_idleness() {
    let mut board = Board::new(Config { idle_ms: 2000, ..Config::DEFAULT });
    board.pose([1500; 5]);
    for _ in 0..3 {
        assert_eq!(board.widths_after(600), [1500; 5]);
        board.send(Command::Heartbeat);
    }
    assert_eq!(board.widths_after(200), LIMP);
}

#[test]
fn only_fingers_that_move_take_a_staggered_turn() {
    let mut board = Board::new(Config { stagger_ms: 10, ..Config::DEFAULT });
    board.pose([1500; 5]);
    assert_eq!(board.widths_after(19), [1500, 1500, 0, 0, 0]);
    board.widths_after(100);
    board.pose([1500, 1000, 1500, 1500, 1000]);
    assert_eq!(board.widths_after(9), [1500, 1000, 1500, 1500, 1500]);
    assert_eq!(board.widths_after(1), [1500, 1000, 1500, 1500, 1000]);
}

#[test]
fn a_stream_of_poses_reaches_every_staggered_finger() {
    let mut board = Board::new(Config { stagger_ms: 10, ..Config::DEFAULT });
    for step in 0..10 {
        board.pose([1500 + step; 5]);
        board.widths_after(5);
    }
    assert!(!board.widths_after(0).contains(&0));
}

#[test]
fn damaged_frames_are_counted() {
    let mut board = Board::new(Config::DEFAULT);
    assert_eq!(board.device.receive(0xFF, board.now), None);
    assert!(matches!(board.send(Command::Heartbeat), Reply::Ack(Ack { damaged_frames: 1, .. })));
}

#[test]
fn the_wrist_keeps_to_limits_of_its_own() {
    let mut board = Board::new(Config::DEFAULT);
    let limits = |min, max| Command::WristLimits(Travel { min: PulseMicros(min), max: PulseMicros(max) });
    board.send(limits(700, 1400));
    for bad in [limits(499, 2000), limits(1000, 2501), limits(1600, 1400)] {
        assert_eq!(board.send(bad), Reply::Refused(Refusal::BadConfig));
    }
    board.pose([1500; 5]);
    for (asked, given) in [(0, 700), (9000, 1400)] {
        assert!(matches!(
            board.send(Command::Wrist(PulseMicros(asked))),
            Reply::Ack(Ack { clamped: true, .. })
        ));
        assert_eq!(board.wrist_after(0), Some(given));
    }
    board.send(limits(700, 1400));
    assert_eq!(board.wrist_after(1), Some(1400));
    board.send(limits(700, 1300));
    assert_eq!(board.wrist_after(1), None);
    assert_eq!(board.widths_after(0), [1500; 5]);
}

#[test]
fn whatever_relaxes_the_fingers_relaxes_the_wrist() {
    let idling = Config { idle_ms: 300, ..Config::DEFAULT };
    for (config, command, ms) in [
        (Config::DEFAULT, Command::Relax, 0),
        (Config::DEFAULT, Command::Hello { version: VERSION }, 0),
        (Config::DEFAULT, Command::Heartbeat, 1000),
        (idling, Command::Heartbeat, 1),
    ] {
        let mut board = Board::new(config);
        board.widths_after(200);
        board.send(Command::Wrist(PulseMicros(1600)));
        assert_eq!(board.wrist_after(299), Some(1600));
        board.send(command);
        assert_eq!(board.wrist_after(ms), None, "{command:?}");
    }
}

#[test]
fn the_wrist_takes_no_staggered_turn_from_a_finger() {
    let mut board = Board::new(Config { stagger_ms: 10, ..Config::DEFAULT });
    board.send(Command::Wrist(PulseMicros(1600)));
    board.pose([1500; 5]);
    assert_eq!(board.widths_after(0), [1500, 0, 0, 0, 0]);
    board.send(Command::Wrist(PulseMicros(1200)));
    assert_eq!(board.wrist_after(0), Some(1200));
    assert_eq!(board.widths_after(40), [1500; 5]);
}
