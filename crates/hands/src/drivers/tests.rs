//! The drivers against packets from the vendors' manuals and libraries, and the decoders against noise.

use super::common::Status;
use super::*;
use crate::HandKind;
use crate::calibration::{Calibration, Move};
use crate::spec::fuzz;
use roshambot_core::rules::Pose;

fn packets() -> impl Iterator<Item = (&'static str, Vec<u8>)> {
    include_str!("golden.tsv").lines().skip(1).map(|line| {
        let mut fields = line.split('\t');
        let meaning = fields.next().unwrap();
        let hex = fields.next().unwrap();
        (meaning, hex.split(' ').map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect())
    })
}

/// The one packet whose meaning holds `words`.
#[track_caller]
fn golden(words: &str) -> Vec<u8> {
    let mut found: Vec<_> = packets().filter(|(meaning, _)| meaning.contains(words)).collect();
    assert_eq!(found.len(), 1, "{words}");
    found.remove(0).1
}

#[track_caller]
fn read<T>(parse: crate::inbox::Parse<T>, words: &str) -> T {
    let bytes = golden(words);
    let (frame, length) = parse(&bytes).unwrap();
    assert_eq!(length, bytes.len());
    frame
}

fn pose(kind: &str, pose: Pose) -> Vec<u8> {
    let calibration = &Calibration::preset(kind.parse().unwrap());
    let goals: Vec<_> = calibration.joints.iter().map(|joint| (*joint, joint.position(pose))).collect();
    (calibration.make.encode)(&Move { calibration, pose, goals: &goals, waking: false, number: 0 })
}

fn relax(kind: &str) -> Vec<u8> {
    let calibration = Calibration::preset(kind.parse().unwrap());
    (calibration.make.relax)(&calibration)
}

#[test]
fn every_preset_lies_within_its_mechanism() {
    for joint in HandKind::all().flat_map(|kind| kind.make().joints) {
        let mut positions = [joint.open, joint.closed, joint.ready].into_iter().chain(joint.scissors);
        assert!(positions.all(|position| (joint.range.0..=joint.range.1).contains(&position)), "{joint:?}");
    }
}

#[test]
fn dextra() {
    for shape in [Pose::Rock, Pose::Paper, Pose::Scissors] {
        assert_eq!(pose("dextra", shape), golden(&format!("Robot shows {shape}")));
    }
    assert!(pose("dextra", Pose::Ready).is_empty());
}

#[test]
fn maestro() {
    assert_eq!(pose("maestro", Pose::Ready)[8..12], golden("Set Target, compact"));
    assert_eq!(relax("maestro"), golden("Relax on any model"));
    assert_eq!(maestro::set_speed(5, 140)[..], golden("Set Speed"));
    assert_eq!([maestro::GET_ERRORS][..], golden("Get Errors request"));
    assert_eq!(maestro::answer(&golden("Get Errors reply")), Some(16));
    assert_eq!(maestro::answer(&golden("Get Position reply")), Some(6000));
}

#[test]
fn firmata() {
    use firmata::{Message, parse, servo_config};

    let analog = |pin, value| Vec::from_iter(firmata::analog(pin, value));
    assert_eq!([servo_config(9).to_vec(), analog(9, 90)].concat(), golden("Servo config"));
    let five = [(3, 0), (5, 180), (6, 180), (9, 0), (10, 0)].map(|(pin, degrees)| analog(pin, degrees));
    assert_eq!(five.concat(), golden("Five analog"));
    assert_eq!(pose("firmata", Pose::Ready)[9..12], golden("carrying microseconds"));
    assert_eq!(analog(22, 1500), golden("Extended analog"));
    let detach = golden("firmata: Switch five pins");
    let and_write_low = detach.chunks(3).flat_map(|mode| [mode, &[0xF5, mode[1], 0]].concat());
    assert_eq!(relax("firmata"), and_write_low.collect::<Vec<_>>());
    assert_eq!(read(parse, "Protocol version report"), Message::Version(2, 5));
    assert_eq!(read(parse, "Firmware report"), Message::Firmware("StandardFirmata.ino".into()));
}

#[test]
fn lsc() {
    assert_eq!(Vec::from_iter(lsc::move_servos(1000, [(1, 2000)].into_iter())), golden("Move one servo"));
    assert_eq!(
        Vec::from_iter(lsc::move_servos(800, [(2, 1200), (9, 2300)].into_iter())),
        golden("Move two servos")
    );
    assert_eq!(lsc::header(lsc::VOLTAGE, 0)[..], golden("supply voltage"));
    assert_eq!(read(lsc::parse, "Voltage reply"), 7500);
    assert_eq!(lsc::parse(&golden("Unprompted notice")), None);
}

#[test]
fn amazinghand() {
    use amazinghand::{PING, READ, packet, parse};

    for shape in [Pose::Rock, Pose::Paper, Pose::Scissors] {
        assert_eq!(pose("amazinghand", shape), golden(&format!("AmazingHand {shape}")));
    }
    assert_eq!(relax("amazinghand"), golden("Torque off for ids 1-8"));
    assert_eq!(packet(1, PING, &[]), golden("scs: Ping id 1"));
    assert_eq!(packet(1, READ, &[56, 2]), golden("Read present position"));
    assert_eq!(packet(1, READ, &[62, 4]), golden("Health read"));
    assert_eq!(read(parse, "no error and no data"), Status { id: 1, error: 0, data: vec![] });
    assert_eq!(read(parse, "position 818"), Status { id: 1, error: 32, data: vec![0x03, 0x32] });
}

#[test]
fn leap() {
    use leap::{PING, READ, packet, parse};

    assert_eq!(pose("leap", Pose::Scissors), golden("LEAP scissors"));
    assert_eq!(relax("leap"), golden("Torque off for ids 0-15"));
    assert_eq!(packet(1, PING, &[]), golden("dynamixel2: Ping id 1"));
    assert_eq!(packet(1, READ, &[70, 0, 1, 0]), golden("Read Hardware Error"));
    let stuffed = [0x7A, 0x02, 255, 255, 253, 255, 255, 253, 255, 255, 253, 255];
    assert_eq!(packet(1, 0x03, &stuffed), golden("Byte stuffing: a write"));
    assert_eq!(read(parse, "Ping reply"), Status { id: 1, error: 0, data: vec![0x06, 0x04, 38] });
    assert_eq!(read(parse, "alert bit"), Status { id: 1, error: 128, data: vec![32] });
    assert_eq!(read(parse, "stuffing in a reply").data, [255, 255, 253, 0]);
}

#[test]
fn inspire() {
    use inspire::{Reply, parse, write_axes};

    assert_eq!(write_axes(1486, [100, 100, 100, 100, 1000, 0]), golden("Set all six angles"));
    let calibration = &Calibration::of(&inspire::MAKE);
    let goals: Vec<_> =
        calibration.joints[..5].iter().map(|joint| (*joint, joint.position(Pose::Scissors))).collect();
    let scissors = Move { calibration, pose: Pose::Scissors, goals: &goals, waking: false, number: 0 };
    assert_eq!((inspire::MAKE.encode)(&scissors), golden("Middle and index open"));
    assert_eq!(write_axes(1522, [1000; 6]), golden("Full speed"));
    assert_eq!(inspire::read(1546, 12), golden("Read the six actual angles"));
    assert_eq!(inspire::read(1606, 6), golden("six error bytes"));
    assert_eq!(inspire::clear_errors(), golden("Clear errors"));
    assert_eq!(read(parse, "Acknowledgement"), Reply { address: 1486, data: vec![1] });
    assert_eq!(read(parse, "Reply with the six").data[8..10], 1000u16.to_le_bytes());
}

/// Pure noise seldom gets past a header, so the noise is made of cut and damaged real packets.
#[test]
fn every_decoder_survives_noise_and_is_back_in_step_by_the_second_good_frame() {
    let mut packets: Vec<_> = packets().map(|(_, bytes)| bytes).collect();
    packets.push(vec![0xC3, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
    let mut random = fastrand::Rng::with_seed(11);
    for round in 0..3000 {
        let mut noise = Vec::new();
        for _ in 0..random.usize(..if round % 50 == 0 { 120 } else { 6 }) {
            let mut packet = packets[random.usize(..packets.len())].clone();
            let at = random.usize(..packet.len());
            match random.u8(..4) {
                0 => packet.truncate(at),
                1 => packet[at] = random.u8(..),
                2 => random.fill(&mut packet[at..]),
                _ => {}
            }
            noise.extend(packet);
        }
        fuzz(&noise);
    }
}
