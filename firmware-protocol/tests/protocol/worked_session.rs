//! The bytes in session.tsv are the bytes that the code writes and reads.

use roshambot_firmware_protocol::*;

fn documented(from: &str) -> Vec<Vec<u8>> {
    include_str!("../../session.tsv")
        .lines()
        .filter_map(|line| line.strip_prefix(&format!("{from}\t"))?.split('\t').next())
        .map(|hex| hex.split(' ').map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect())
        .collect()
}

fn decode<M: Message>(bytes: &[u8]) -> Vec<Packet<M>> {
    let mut decoder = Decoder::new();
    bytes.iter().filter_map(|&byte| decoder.push(byte)?.ok()).collect()
}

fn commands() -> [Packet<Command>; 10] {
    let limits = [Travel { min: PulseMicros(900), max: PulseMicros(2100) }; FINGERS];
    [
        (127, Command::Pose([PulseMicros(1500); FINGERS])),
        (1, Command::Hello { version: 1 }),
        (2, Command::Configure(Config { limits, ..Config::DEFAULT })),
        (3, Command::Pose([2000, 1000, 1000, 2000, 2200].map(PulseMicros))),
        (4, Command::Heartbeat),
        (5, Command::Led(true)),
        (6, Command::Relax),
        (7, Command::Hello { version: 2 }),
        (8, Command::WristLimits(Travel { min: PulseMicros(1200), max: PulseMicros(1700) })),
        (9, Command::Wrist(PulseMicros(1800))),
    ]
    .map(|(number, message)| Packet { sequence: Sequence::new(number), message })
}

fn replies() -> Vec<Packet<Reply>> {
    let mut board = Device::new();
    let bytes = documented("host").concat();
    let answers = bytes.iter().filter_map(|&byte| board.receive(byte, BoardMicros(1_000_000)));
    [Device::announcement(ResetCause::PowerOn)].into_iter().chain(answers).collect()
}

#[test]
fn commands_are_written_as_documented() {
    assert_eq!(documented("host"), commands().map(|command| command.encode().to_vec()));
}

#[test]
fn the_board_answers_as_documented() {
    let written: Vec<_> = replies().iter().map(|reply| reply.encode().to_vec()).collect();
    assert_eq!(documented("board"), written);
}

#[test]
fn each_end_reads_only_its_own_frames_from_the_stored_sample() {
    let both_directions = include_bytes!("../../../fixtures/formats/wire-protocol-2.bin");
    assert_eq!(decode::<Command>(both_directions), commands());
    assert_eq!(decode::<Reply>(both_directions), replies());
}

#[test]
fn a_host_of_version_1_gets_the_answers_of_version_1() {
    let both_directions = include_bytes!("../../../fixtures/formats/wire-protocol-1.bin");
    assert_eq!(decode::<Command>(both_directions), commands()[..7]);
    let stored = decode::<Reply>(both_directions);
    assert_eq!(stored[0].message, Reply::Booted { version: 1, cause: ResetCause::PowerOn });
    assert_eq!(stored[1..], replies()[1..8]);
}

#[test]
fn a_number_too_large_for_its_field_saturates() {
    let pose = |width| Packet { sequence: Sequence::new(0), message: Command::Pose([PulseMicros(width); 5]) };
    assert_eq!(decode(&pose(16_384 + 1000).encode()), [pose(16_383)]);
}

#[test]
fn the_latest_board_time_survives_the_wire() {
    let ack = Ack { at: BoardMicros(u32::MAX), holding: false, clamped: true, damaged_frames: 127 };
    let reply = Packet { sequence: Sequence::new(127), message: Reply::Ack(ack) };
    assert_eq!(decode(&reply.encode()), [reply]);
}
