//! The whole way through threads and real ports, by the clock.

use std::io::{Read, Write};
use std::net::UdpSocket;
use std::time::Duration;

use roshambot_core::rules::{Pose, Wrist};
use roshambot_emulator::{KINDS, Rig, WRIST, each, until};
use serialport::{SerialPort, TTYPort};

use super::bench::{WRISTED, add_wrist, goals, preset, take_poses};
use crate::{Calibration, Hand, HandKind, HandSpec, HandState, Probe, Setting};

/// A hand that keeps nobody waiting.
fn quick(kind: &str) -> Calibration {
    let mut calibration = Calibration { travel: Duration::from_millis(1), ..preset(kind) };
    calibration.own.0.insert("boot_ms", Setting::Number(0));
    calibration
}

fn open(rig: &Rig) -> (Hand, Calibration) {
    let spec: HandSpec = rig.spec().parse().unwrap();
    let calibration = quick(spec.kind.name());
    (Hand::open(&spec, calibration.clone()).unwrap(), calibration)
}

#[test]
fn a_replay_delivers_every_pose_in_order_and_relaxes_at_its_end() {
    each(&KINDS, |kind| {
        let rig = Rig::new(kind);
        let (mut hand, calibration) = open(&rig);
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
            _ => {
                until("a limp hand", || rig.board().device.moves.len() > 40 && rig.goals().is_empty());
                poses.push(Pose::Paper);
            }
        }
        assert_eq!(take_poses(&mut rig.board(), &calibration), poses);
    });
}

#[test]
fn a_new_link_stops_a_hand_that_a_killed_program_left_in_a_fist() {
    each(&KINDS, |kind| {
        let first = Rig::new(kind);
        let (mut hand, calibration) = open(&first);
        hand.send_in_order(Pose::Rock).unwrap();
        let fist = goals(&calibration, Pose::Rock);
        until("a fist", || first.goals() == fist);

        // A second device gets the same bytes, and none of those with which the link ends.
        let rig = Rig::unplugged(kind);
        rig.board().unread = first.board().received.clone();
        rig.board().run(Duration::ZERO);
        assert_eq!(rig.goals(), fist);
        rig.plug_in("ttyUSB0");
        let (hand, _) = open(&rig);
        hand.monitor().set_stopped(true);
        let stays_driven = ["dextra", "lsc", "inspire"].contains(&kind);
        let relaxed = if stays_driven { goals(&calibration, Pose::Paper) } else { Vec::new() };
        until("the stop", || rig.goals() == relaxed && hand.monitor().status().state == HandState::Stopped);
    });
}

#[test]
fn a_hand_that_comes_back_under_another_name_is_found_again() {
    each(&["maestro", "custom"], |kind| {
        let rig = Rig::new(kind);
        let (mut hand, calibration) = open(&rig);
        rig.unplug();
        until("the remedy", || hand.monitor().status().message.contains("USB cable"));
        hand.send(Pose::Scissors);
        rig.plug_in("ttyUSB1");
        until("the pose", || rig.goals() == goals(&calibration, Pose::Scissors));
    });
}

#[test]
fn a_custom_device_that_prints_without_end_is_drained() {
    let (mut far, near) = TTYPort::pair().unwrap();
    far.set_timeout(Duration::from_secs(60)).unwrap();
    let spec = HandSpec { kind: "custom".parse().unwrap(), port: near.name() };
    let mut hand = Hand::open(&spec, Calibration { relax_after: Duration::ZERO, ..quick("custom") }).unwrap();
    for (pose, line) in [(Pose::Rock, b"R\n"), (Pose::Paper, b"P\n")] {
        // Far more than a terminal buffers, so this ends only if the host reads.
        (0..20_000).for_each(|_| far.write_all(b"servo 1 at 90\r\n").unwrap());
        hand.send_in_order(pose).unwrap();
        let mut received = [0; 2];
        far.read_exact(&mut received).unwrap();
        assert_eq!(&received, line);
    }
}

#[test]
fn a_udp_hand_gets_a_datagram_a_pose_and_the_newest_when_its_program_comes_back() {
    // An address of its own, so that no other test can take the port meanwhile.
    let listen = |port| UdpSocket::bind(("127.0.0.77", port)).unwrap();
    let next = |socket: &UdpSocket| {
        let mut bytes = [0; 9];
        socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let (length, sender) = socket.recv_from(&mut bytes).unwrap();
        socket.send_to(b"ok", sender).unwrap();
        bytes[..length].to_vec()
    };
    let socket = listen(0);
    let address = socket.local_addr().unwrap();
    let calibration = Calibration { relax_after: Duration::ZERO, ..preset("custom") };
    let mut hand = Hand::start(&format!("custom:udp://{address}").parse().unwrap(), calibration).unwrap();
    let monitor = hand.monitor();
    hand.send_in_order(Pose::Ready).unwrap();
    assert_eq!(allocation_counter::measure(|| _ = hand.send(Pose::Rock)).count_total, 0);
    assert_eq!([next(&socket), next(&socket)], [b"W\n", b"R\n"]);

    drop(socket);
    hand.send(Pose::Paper);
    until("the remedy", || monitor.status().message.contains("start the program that listens"));
    hand.send(Pose::Scissors);
    let socket = listen(address.port());
    assert_eq!(next(&socket), b"S\n");
    until("its return", || monitor.status().state == HandState::Ready);
    drop(hand);
    let last = std::iter::repeat_with(|| next(&socket)).filter(|bytes| bytes != b"S\n");
    assert_eq!(last.take(2).collect::<Vec<_>>(), [b"P\n", b"X\n"]);
}

#[test]
fn a_pose_that_is_awaited_in_vain_is_an_error_with_the_remedy() {
    // A socket that listens only to itself holds the port, and refuses everyone else.
    let deaf = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = deaf.local_addr().unwrap();
    deaf.connect(address).unwrap();
    let mut hand = Hand::open(&format!("custom:udp://{address}").parse().unwrap(), quick("custom")).unwrap();
    hand.send(Pose::Rock);
    until("the refusal", || hand.monitor().status().state == HandState::Unresponsive);
    let error = hand.deliver(Pose::Paper, Duration::from_millis(300)).unwrap_err().0;
    assert!(error.contains("`paper` did not reach") && error.contains("start the program"), "{error}");
}

#[test]
fn sending_allocates_nothing_and_a_blocked_port_does_not_keep_the_program_from_ending() {
    each(&KINDS, |kind| {
        let rig = Rig::new(kind);
        let mut poses = [Pose::Rock, Pose::Paper].into_iter().cycle();
        let (mut hand, _) = open(&rig);
        until("a pose that is written at once", || {
            let pose = poses.next().unwrap();
            let mut written = false;
            assert_eq!(allocation_counter::measure(|| written = hand.send(pose)).count_total, 0);
            written
        });
        rig.block_writes();
        assert!(!hand.send(Pose::Scissors));
        drop(hand);
    });
}

#[test]
fn the_first_step_of_a_slowed_move_is_written_at_once_and_allocates_nothing() {
    each(&["native", "firmata"], |kind| {
        let rig = Rig::new(kind);
        let spec: HandSpec = rig.spec().parse().unwrap();
        let mut hand = Hand::open(&spec, Calibration::preset(spec.kind)).unwrap();
        let mut poses = [Pose::Rock, Pose::Paper].into_iter().cycle();
        until("a step that is written at once", || {
            let pose = poses.next().unwrap();
            let mut written = false;
            assert_eq!(allocation_counter::measure(|| written = hand.send(pose)).count_total, 0);
            written
        });
    });
}

#[test]
fn a_replay_delivers_every_move_of_the_wrist_and_live_play_allocates_nothing_for_one() {
    each(&WRISTED, |kind| {
        let rig = Rig::new(kind);
        let mut calibration = Calibration { calibrated: true, ..quick(kind) };
        add_wrist(&mut calibration);
        let address = calibration.wrist.map_or(WRIST, |servo| servo.address);
        let mut hand = Hand::open(&rig.spec().parse().unwrap(), calibration).unwrap();
        hand.send_in_order(Pose::Ready).unwrap();
        let mut places = [Wrist::Up, Wrist::Down].into_iter().cycle();
        places.by_ref().take(20).for_each(|place| hand.send_wrist_in_order(place).unwrap());
        until("every move", || {
            rig.board().device.moves.iter().filter(|step| step.0 == address).count() >= 20
        });
        until("a move that is written at once", || {
            let place = places.next().unwrap();
            let mut written = false;
            assert_eq!(allocation_counter::measure(|| written = hand.send_wrist(place)).count_total, 0);
            written
        });
    });
}

#[test]
fn the_virtual_hand_has_a_wrist() {
    let mut hand = Hand::open(&HandSpec::default(), Calibration::preset(HandKind::default())).unwrap();
    // Six bytes at 500,000 baud.
    assert_eq!(hand.wrist_travel(), Some(Duration::from_micros(180_120)));
    hand.send_wrist_in_order(Wrist::Up).unwrap();
}

#[test]
fn an_adapter_that_holds_answers_back_is_measured_and_its_setting_named() {
    let rig = Rig::new("native");
    rig.board().latency_timer = Duration::from_millis(80);
    let probe = Probe::of(&open(&rig).0);
    assert!(probe.advice.iter().any(|advice| advice.contains("latency_timer")), "{probe:?}");
    assert_eq!(rig.board().device.moves, []);
}

#[test]
fn the_virtual_hand_acknowledges_the_poses_and_arrival_is_wire_plus_travel() {
    let mut hand = Hand::open(&HandSpec::default(), Calibration::preset(HandKind::default())).unwrap();
    // Fourteen bytes at 500,000 baud, then 0.4 of a stroke or a whole one.
    for (pose, micros) in [(Pose::Ready, 0), (Pose::Rock, 24_280), (Pose::Scissors, 60_280)] {
        hand.send_in_order(pose).unwrap();
        assert!(hand.arrival().abs_diff(Duration::from_micros(micros)) < Duration::from_micros(1), "{pose}");
    }
    assert!(hand.monitor().status().acknowledged >= 3);
}
