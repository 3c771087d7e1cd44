//! What must hold for any bytes at all. The fuzz target includes this file.

use std::fmt::Debug;

use roshambot_firmware_protocol::*;

pub fn check(data: &[u8]) {
    is_in_step_after(data, Command::Pose([PulseMicros(1234); FINGERS]));
    is_in_step_after(data, Reply::Welcome { version: VERSION });
    stays_in_range(data);
    stays_in_range(&with_checksums(data));
}

fn is_in_step_after<M: Message + Debug + PartialEq>(noise: &[u8], message: M) {
    let packet = Packet { sequence: Sequence::new(9), message };
    let mut decoder = Decoder::new();
    let last = noise.iter().chain(&*packet.encode()).filter_map(|&byte| decoder.push(byte)).last();
    assert_eq!(last, Some(Ok(packet)));
}

fn stays_in_range(data: &[u8]) {
    let mut board = Device::new();
    let mut now = BoardMicros(u32::MAX - 5000);
    let hello = Packet { sequence: Sequence::new(0), message: Command::Hello { version: VERSION } };
    for &byte in hello.encode().iter().chain(data) {
        now.0 = now.0.wrapping_add(byte.into());
        board.receive(byte, now);
        board.tick(now);
        for pulse in board.outputs().pulses.into_iter().flatten() {
            assert!((PulseMicros::MIN..=PulseMicros::MAX).contains(&pulse));
        }
    }
}

/// Reads `data` as commands with wild fields, which noise alone would never get past the checksum.
fn with_checksums(data: &[u8]) -> Vec<u8> {
    let command = |bytes: &[u8; 7]| {
        let widths = [1, 2, 3, 4, 5].map(|at| PulseMicros(u16::from(bytes[at]) * 12));
        match bytes[0] % 4 {
            0 => Command::Configure(Config {
                limits: [Travel { min: widths[0], max: widths[1] }; FINGERS],
                stagger_ms: bytes[3] % 4,
                idle_ms: bytes[4].into(),
                watchdog_ms: bytes[5].into(),
                early_pulses: bytes[6] > 127,
            }),
            1 => Command::Relax,
            _ => Command::Pose(widths),
        }
    };
    let encode = |message| Packet { sequence: Sequence::new(0), message }.encode().to_vec();
    data.as_chunks().0.iter().map(command).flat_map(encode).collect()
}
